#include "fit/match.h"

#include "fit/column_names.h"
#include "fit/free_text.h"
#include "fit/time_value.h"
#include "support/buffer.h"

#include <ctype.h>
#include <stdlib.h>

enum { MOST_GROUPS = 2 };

/* People write \d, which POSIX lacks. It would take .*? for a greedy match, and so misread. */
static const char *as_posix(const char *pattern)
{
    struct buffer posix;
    FILE *stream = buffer_open(&posix);
    bool in_brackets = false, lazy = false;

    for (const char *at = pattern; *at; at++) {
        const size_t length = *at == '\\' && at[1] ? 2 : 1;

        if (text_starts_with(at, "\\d"))
            fputs(in_brackets ? "0-9" : "[0-9]", stream);
        else
            fwrite(at, 1, length, stream);
        in_brackets = *at == '[' || (in_brackets && *at != ']');
        lazy |= !in_brackets && strchr("*+(", *at) && at[1] == '?';
        at += length - 1;
    }

    const char *text = pool_keep(buffer_close(&posix));
    return lazy ? NULL : text;
}

int matcher_open(struct matcher *matcher, const char *pattern, const char *x)
{
    const char *posix = as_posix(pattern);
    char problem[128];

    *matcher = (struct matcher){0};
    if (!posix)
        return error_set("--match takes what `grep -E` does, which has no *?, +? or (?");

    const int fault = regcomp(&matcher->regex, posix, REG_EXTENDED);
    if (fault) {
        regerror(fault, &matcher->regex, problem, sizeof problem);
        return error_set("--match: %s", problem);
    }

    const size_t groups = matcher->regex.re_nsub;
    if (groups == MOST_GROUPS)
        matcher->x_group = x && strcmp(x, "2") == 0 ? 2 : 1;
    if (groups >= 1 && groups <= MOST_GROUPS)
        return 0;
    matcher_close(matcher);
    return error_set("--match needs one group in parentheses for the value, or two for x and the "
                     "value; it has %zu",
                     groups);
}

void matcher_close(struct matcher *matcher)
{
    regfree(&matcher->regex);
}

static const char *name_of(const char *line, const regmatch_t *group, bool is_x)
{
    const char *label = free_text_label(line, line + group->rm_so);
    const char *text = pool_printf("%.*s", (int)(group->rm_eo - group->rm_so), line + group->rm_so);

    if (!is_x)
        return *label ? label : "value";
    if (name_meaning(label) == MEANS_ITERATION || name_meaning(label) == MEANS_TIME)
        return label;
    return is_time(text) || could_be_unix_time(strtod(text, NULL)) ? "time" : "iteration";
}

static bool cuts_a_number(const char *line, regoff_t at)
{
    if (at == 0 || !strchr("0123456789.", line[at - 1]) || !line[at])
        return false;
    return isdigit((unsigned char)line[at]) ||
           (line[at] == '.' && isdigit((unsigned char)line[at + 1]));
}

/* "1" of "1,024" or "1e6", where the pattern does not go on to say what follows. */
static bool goes_on(const char *rest)
{
    const size_t lead = *rest == 'e' || *rest == 'E' ? 1 + strspn(rest + 1, "+-") : *rest == ',';

    return lead > 0 && isdigit((unsigned char)rest[lead]);
}

/* Each of these would give a number that the log does not mean. */
static int check_group(const struct matcher *matcher, const struct line *line, size_t index,
                       const regmatch_t *groups)
{
    const regmatch_t *group = &groups[index + 1];
    const char *text = line->text, *first_unit = matcher->units.items[index];
    const size_t length = free_text_unit(text + group->rm_eo, &text);

    if (cuts_a_number(line->text, group->rm_so) || cuts_a_number(line->text, group->rm_eo) ||
        (group->rm_eo == groups[0].rm_eo && goes_on(line->text + group->rm_eo)))
        return error_set("line %ld: group %zu of --match takes only '%.*s', which is part of a "
                         "number; give the group all its characters, and put [^0-9] after a .*",
                         line->number, index + 1, (int)(group->rm_eo - group->rm_so),
                         line->text + group->rm_so);
    if (!line->unfinished &&
        (length != strlen(first_unit) || strncmp(text, first_unit, length) != 0))
        return error_set("line %ld: the unit after group %zu of --match changes; take it into the "
                         "group, as in ([0-9.]+ *[A-Za-z]+)",
                         line->number, index + 1);
    return 0;
}

int matcher_take(struct matcher *matcher, struct line *line)
{
    const size_t count = matcher->regex.re_nsub;
    regmatch_t groups[1 + MOST_GROUPS];

    if (regexec(&matcher->regex, line->text, COUNT_OF(groups), groups, 0) != 0)
        return 0;
    for (size_t i = 1; i <= count; i++)
        if (groups[i].rm_so < 0)
            return 0;
    if (count == MOST_GROUPS && groups[2].rm_so <= groups[1].rm_eo)
        return error_set("line %ld: the two groups of --match must have some text between them; "
                         "parentheses cannot be used for anything else",
                         line->number);

    for (size_t i = matcher->names.count; i < count; i++) {
        const char *unit;
        const int length = (int)free_text_unit(line->text + groups[i + 1].rm_eo, &unit);

        *LIST_PUSH(matcher->names) = name_of(line->text, &groups[i + 1], i + 1 == matcher->x_group);
        texts_add(&matcher->units, "%.*s", length, unit);
    }
    for (size_t i = 0; i < count; i++)
        if (check_group(matcher, line, i, groups) != 0)
            return -1;

    char *end = line->text;
    for (size_t i = 1; i <= count; i++) {
        const size_t length = (size_t)(groups[i].rm_eo - groups[i].rm_so);
        end = (char *)memmove(end, line->text + groups[i].rm_so, length) + length;
        *end++ = i < count ? '\t' : '\0';
    }
    return 1;
}

int matcher_lay_out(const struct matcher *matcher, struct layout *layout)
{
    if (matcher->names.count == 0)
        return error_set("no line matches --match");

    *layout = (struct layout){.splitter.delimiter = '\t', .columns = matcher->names.count};
    for (size_t i = 0; i < matcher->names.count; i++) {
        const char *name = matcher->names.items[i], *unit = matcher->units.items[i];
        string_list_add(&layout->names, *unit ? pool_printf("%s (%s)", name, unit) : name);
    }
    return 0;
}
