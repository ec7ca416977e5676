#include "cli/arguments.h"

#include "support/text_file.h"
#include "support/units.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { HELP_COLUMN = 26, SHORTEST_LIKENESS = 4 };

static void print_option(const struct option_spec *spec)
{
    int width = printf("  ");

    if (spec->letter)
        width += printf("-%c, ", spec->letter);
    width += printf("--%s", spec->name);
    if (spec->value_name)
        width += printf(spec->type == OPTION_OPTIONAL_SIZE ? "[=%s]" : " %s", spec->value_name);
    for (const char *line = spec->help; *line; width = 0) {
        int length = (int)strcspn(line, "\n");
        printf("%*s%.*s\n", width < HELP_COLUMN ? HELP_COLUMN - width : 1, "", length, line);
        line += length + (line[length] == '\n');
    }
}

static void print_help(const struct command_syntax *syntax)
{
    printf("usage: %s\n\n%s\n", syntax->usage, syntax->summary);
    for (const struct option_group *group = syntax->groups; group->title; group++) {
        printf("\n%s:\n", group->title);
        for (const struct option_spec *spec = group->specs; spec->name; spec++)
            print_option(spec);
    }
    if (syntax->epilogue)
        printf("\n%s\n", syntax->epilogue);
}

static int add_names(struct texts *names, const char *value)
{
    for (const char *at = value;; at++) {
        at += strspn(at, " ");
        size_t length = strcspn(at, ",");
        while (length > 0 && at[length - 1] == ' ')
            length--;
        if (length == 0)
            return error_set("'%s' has an empty name", value);
        texts_add(names, "%.*s", (int)length, at);
        at += strcspn(at, ",");
        if (!*at)
            return 0;
    }
}

static int set_number(const struct option_spec *spec, void *field, const char *value)
{
    int64_t *whole = field;
    double *seconds = field;

    if (spec->type == OPTION_DURATION) {
        if (parse_duration(value, seconds) != 0)
            return -1;
        return *seconds > 0 ? 0 : error_set("it must be above 0");
    }
    const bool is_count = spec->type == OPTION_COUNT || spec->type == OPTION_COUNT_OR_ZERO;
    if ((is_count ? parse_count(value, whole) : parse_size(value, whole)) != 0)
        return -1;
    if (is_count && spec->bound && *whole > spec->bound)
        return error_set("%s is over the limit of %lld", value, (long long)spec->bound);
    return *whole > 0 || spec->type == OPTION_COUNT_OR_ZERO ? 0 : error_set("it must be above 0");
}

static int set_value(const struct option_spec *spec, void *field, const char *value)
{
    switch (spec->type) {
    case OPTION_FLAG:
        *(bool *)field = true;
        return value ? error_set("it takes no value") : 0;
    case OPTION_OPTIONAL_SIZE:
        *(int64_t *)field = spec->bound;
        return value ? set_number(spec, field, value) : 0;
    default:
        break;
    }
    if (!value || !*value)
        return error_set("it needs a value, %s", spec->value_name);
    if (spec->type == OPTION_NAMES)
        return add_names(field, value);
    if (spec->type == OPTION_TEXT)
        *(const char **)field = value;
    else if (spec->type == OPTION_LIST)
        texts_add(field, "%s", value);
    else
        return set_number(spec, field, value);
    return 0;
}

/* If the word names this option, sets `value` to what is attached to it, or NULL. */
static bool names_option(const struct option_spec *spec, const char *word, const char **value)
{
    if (spec->letter && word[1] == spec->letter && strchr("=0123456789", word[2])) {
        *value = word[2] ? word + 2 + (word[2] == '=') : NULL;
        return true;
    }
    if (word[1] != '-' || !text_starts_with(word + 2, spec->name))
        return false;

    const char *rest = word + 2 + strlen(spec->name);
    *value = *rest == '=' ? rest + 1 : NULL;
    return !*rest || *value;
}

/* The length of the dashes that a word starts with. Word processors turn two into a long one. */
static size_t dashes_of(const char *word)
{
    const size_t long_dash = text_lookalike(word, '-');

    return long_dash + strspn(word + long_dash, "-");
}

/* A misspelling, else one that starts alike (--iters), else one that has the word (--growth). */
static const char *nearest_name(const char *name, struct texts known)
{
    const char *nearest = text_nearest(name, known.items, known.count);

    for (size_t i = 0; !nearest && i < known.count; i++)
        if (strncasecmp(known.items[i], name, SHORTEST_LIKENESS) == 0)
            nearest = known.items[i];
    for (size_t i = 0; !nearest && strlen(name) >= SHORTEST_LIKENESS && i < known.count; i++)
        if (strcasestr(known.items[i], name))
            nearest = known.items[i];
    return nearest;
}

static int refuse_unknown(const struct command_syntax *syntax, const char *word)
{
    struct texts known = {0};
    const char *start = word + dashes_of(word), *by_letter = NULL;
    const char *name = pool_keep(xstrndup(start, strcspn(start, "=")));

    *LIST_PUSH(known) = "help";
    for (const struct option_group *group = syntax->groups; group->title; group++) {
        for (const struct option_spec *spec = group->specs; spec->name; spec++) {
            *LIST_PUSH(known) = spec->name;
            if (spec->letter && *name == spec->letter && strlen(name) <= 2) /* mpirun's -np */
                by_letter = spec->name;
        }
    }

    const char *nearest = by_letter ? by_letter : nearest_name(name, known);
    if (nearest)
        return error_set("unknown option %s; did you mean --%s?", word, nearest);
    return error_set("unknown option %s; --help lists them", word);
}

static bool takes_as_value(const struct option_spec *spec, const char *next)
{
    int64_t bytes;

    if (!next || spec->type == OPTION_FLAG)
        return false;
    if (spec->type == OPTION_OPTIONAL_SIZE) /* no program is called 64MiB */
        return parse_size(next, &bytes) == 0;
    return !text_starts_with(next, "--");
}

/* Moves `words` past the option's value, if that is the next word. */
static int parse_option(const struct command_syntax *syntax, char ***words)
{
    const char *word = **words, *value;

    for (const struct option_group *group = syntax->groups; group->title; group++) {
        for (const struct option_spec *spec = group->specs; spec->name; spec++) {
            if (!names_option(spec, word, &value))
                continue;
            if (!value && takes_as_value(spec, (*words)[1]))
                value = *++*words;
            if (set_value(spec, (char *)group->target + spec->field, value) != 0)
                return error_prefix("%.*s", (int)strcspn(word, "="), word);
            return 0;
        }
    }
    return refuse_unknown(syntax, word);
}

int arguments_parse(const struct command_syntax *syntax, int argc, char **argv,
                    struct arguments *arguments)
{
    char **words = argv + 1, **end = argv + argc;

    *arguments = (struct arguments){0};
    for (; words < end && *words; words++) {
        const char *word = *words;
        if (strcmp(word, "--") == 0) {
            words++;
            break;
        }
        if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
            print_help(syntax);
            arguments->helped = true;
            return 0;
        }
        if (dashes_of(word) > 0 && strcmp(word, "-") != 0) {
            if (parse_option(syntax, &words) != 0)
                return -1;
        } else if (syntax->starts_program && syntax->starts_program(word)) {
            break;
        } else {
            *LIST_PUSH(arguments->operands) = word;
        }
    }
    for (; words < end; words++)
        *LIST_PUSH(arguments->program) = *words;
    return 0;
}

int arguments_act_on_files(const struct command_syntax *syntax, int argc, char **argv,
                           int (*act)(const void *target, struct texts files))
{
    struct arguments arguments;

    if (arguments_parse(syntax, argc, argv, &arguments) != 0)
        return -1;
    FOR_EACH (file, arguments.program)
        *LIST_PUSH(arguments.operands) = *file;
    return arguments.helped ? 0 : act(syntax->groups[0].target, arguments.operands);
}
