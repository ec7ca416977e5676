#include "support/memory.h"
#include "support/text.h"
#include "support/text_file.h"
#include "suppress/suppress.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_FILE_SIZE = 64 << 20, MAX_LINE_LENGTH = 65536, MAX_ENTRIES = 250000 };

struct parser {
    struct suppressions *set;
    const char *path;
    char *rest; /* NULL after the last line */
    char *line;
    int number;
};

static int PRINTF_LIKE(2, 3) fail(const struct parser *parser, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = xvasprintf(format, arguments), *printable = text_printable(message);
    va_end(arguments);

    error_set("%s: line %d: %s", parser->path, parser->number, printable);
    free(printable);
    free(message);
    return -1;
}

static char *trim(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    for (char *end = text + strlen(text); end > text && isspace((unsigned char)end[-1]);)
        *--end = '\0';
    return text;
}

/* Moves to the next line that is neither blank nor a comment. */
static bool advance(struct parser *parser)
{
    while (parser->rest && *parser->rest) {
        parser->line = trim(strsep(&parser->rest, "\n"));
        parser->number++;
        if (*parser->line && *parser->line != '#')
            return true;
    }
    return false;
}

/* What follows "keyword:" on a line, or NULL. */
static char *value_of(char *line, const char *keyword)
{
    if (strncasecmp(line, keyword, strlen(keyword)) != 0)
        return NULL;
    line += strlen(keyword);
    line += strspn(line, " \t");
    return *line == ':' ? trim(line + 1) : NULL;
}

static bool is_one_of(const char *word, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcasecmp(word, words[i]) == 0)
            return true;
    return false;
}

static struct suppression *add_entry(struct parser *parser)
{
    struct suppression *entry = ARRAY_PUSH(parser->set->items, parser->set->count);

    entry->name = xstrdup(parser->line);
    entry->file = xstrdup(parser->path);
    entry->line = parser->number;
    return entry;
}

static void drop_entries(struct suppressions *set, size_t kept)
{
    while (set->count > kept) {
        struct suppression *entry = &set->items[--set->count];
        for (size_t i = 0; i < entry->pattern_count; i++)
            free(entry->patterns[i].text);
        free(entry->patterns);
        free(entry->name);
        free(entry->file);
    }
}

static void add_pattern(struct suppression *entry, enum pattern_kind kind, char *text, int line)
{
    *ARRAY_PUSH(entry->patterns, entry->pattern_count) = (struct pattern){kind, text, line};
}

static int parse_sanitizer_line(struct parser *parser)
{
    /* Projects often keep one file for all the sanitizers. */
    static const char *const other_types[] = {
        "race",
        "race_top",
        "thread",
        "mutex",
        "signal",
        "deadlock",
        "called_from_lib",
        "interceptor_name",
        "odr_violation",
        "interceptor_via_fun",
        "interceptor_via_lib",
        "alloc_dealloc_mismatch",
    };

    for (size_t i = 0; i < COUNT_OF(other_types); i++)
        if (value_of(parser->line, other_types[i]))
            return 0;

    const char *text = value_of(parser->line, "leak");
    if (!text)
        return fail(parser,
                    "expected 'leak:PATTERN' (LeakSanitizer) or '{' (valgrind), found '%.60s'",
                    parser->line);

    bool at_start = *text == '^';
    text += at_start;
    int length = (int)strcspn(text, "$");
    if (length == 0)
        return fail(parser, "'leak:' needs a function, file or library to match");
    add_pattern(add_entry(parser), PATTERN_ANYWHERE,
                xasprintf("%s%.*s%s", at_start ? "" : "*", length, text, text[length] ? "" : "*"),
                0);
    return 0;
}

static int parse_source(struct parser *parser, struct suppression *entry, char *text)
{
    char *file = strsep(&text, ":"), *end = NULL;
    long line = text ? strtol(text, &end, 10) : 0;

    if (text && (*end || line < 1 || line > INT_MAX))
        return fail(parser, "'%.60s' is not a line number", text);
    add_pattern(entry, PATTERN_SOURCE, xstrdup(trim(file)), (int)line);
    return 0;
}

static int parse_location(struct parser *parser, struct suppression *entry)
{
    char *function = value_of(parser->line, "fun"), *object = value_of(parser->line, "obj");
    char *source = value_of(parser->line, "src");

    if (strcmp(parser->line, "...") == 0)
        add_pattern(entry, PATTERN_ANY_FRAMES, NULL, 0);
    else if (function && *function) /* a symbol's version is no part of its name here */
        add_pattern(entry, PATTERN_FUNCTION, xstrndup(function, strcspn(function, "@")), 0);
    else if (object && *object)
        add_pattern(entry, PATTERN_OBJECT, xstrdup(object), 0);
    else if (source && *source)
        return parse_source(parser, entry, source);
    else
        return fail(parser,
                    "expected 'fun:NAME', 'obj:PATH', 'src:FILE', '...' or '}', found '%.60s'",
                    parser->line);
    return 0;
}

/* Growth is growth whether or not it is reachable, so only "none" makes a difference. */
static int parse_leak_kinds(struct parser *parser, char *list, bool *applies)
{
    static const char *const kinds[] = {"definite", "indirect", "possible", "reachable", "all"};

    *applies = false;
    for (char *word; (word = strsep(&list, ","));) {
        word = trim(word);
        if (is_one_of(word, kinds, COUNT_OF(kinds)))
            *applies = true;
        else if (strcasecmp(word, "none") != 0)
            return fail(parser,
                        "'%.60s' is not a leak kind: use definite, indirect, possible, reachable, "
                        "all or none",
                        word);
    }
    return 0;
}

/* What an entry's "tools:kind" line says about the lines after it. */
enum entry_kind { ENTRY_LEAK, ENTRY_ERROR, ENTRY_ERROR_WITH_DETAIL, ENTRY_OTHER_TOOL };

static int parse_kind(struct parser *parser, enum entry_kind *kind)
{
    static const char *const detailed[] = {"Param", "FishyValue"};
    static const char *const plain[] = {
        "Addr",    "Value",   "Cond",        "User",     "CoreMem", "Jump",         "Free",
        "Overlap", "Mempool", "ReallocZero", "BadAlign", "BadSize", "SizeMismatch", "AlignMismatch",
    };

    if (!strchr(parser->line, ':') || value_of(parser->line, "fun") ||
        value_of(parser->line, "obj") || value_of(parser->line, "match-leak-kinds"))
        return fail(parser, "expected 'Memcheck:Leak' or the like after the name, found '%.60s'",
                    parser->line);

    char *name = parser->line, *tools = strsep(&name, ":");
    bool memcheck = false, addrcheck = false;
    for (char *tool; (tool = strsep(&tools, ","));) {
        memcheck |= strcasecmp(trim(tool), "Memcheck") == 0;
        addrcheck |= strcasecmp(trim(tool), "Addrcheck") == 0;
    }

    name = trim(name);
    name[strcspn(name, "0123456789")] = '\0'; /* Addr4, Value8 */
    /* No other tool has ever looked for leaks, so another name is a misspelling. */
    if (!memcheck && !addrcheck && strcasecmp(name, "Leak") == 0)
        return fail(parser, "'%.60s' is not a tool that finds leaks; write 'Memcheck:Leak'",
                    parser->line);
    if (!memcheck)
        *kind = ENTRY_OTHER_TOOL;
    else if (strcasecmp(name, "Leak") == 0)
        *kind = ENTRY_LEAK;
    else if (is_one_of(name, detailed, COUNT_OF(detailed)))
        *kind = ENTRY_ERROR_WITH_DETAIL;
    else if (is_one_of(name, plain, COUNT_OF(plain)))
        *kind = ENTRY_ERROR;
    else
        return fail(parser, "'%.60s' is not a kind of Memcheck error; leaks are 'Memcheck:Leak'",
                    name);
    return 0;
}

/* Moves to an entry's next line. Returns 1 if there is one, 0 at its closing brace, or -1. */
static int advance_in_entry(struct parser *parser, int opened_at)
{
    if (advance(parser) && strcmp(parser->line, "{") != 0)
        return strcmp(parser->line, "}") != 0;
    parser->number = opened_at;
    return fail(parser, "this '{' has no closing '}'");
}

static bool names_a_frame(const struct suppression *entry)
{
    for (size_t i = 0; i < entry->pattern_count; i++)
        if (entry->patterns[i].kind != PATTERN_ANY_FRAMES)
            return true;
    return false;
}

static int parse_entry_body(struct parser *parser, struct suppression *entry, enum entry_kind kind,
                            int opened_at, bool *applies)
{
    int more;

    *applies = kind == ENTRY_LEAK;
    for (bool first = true; (more = advance_in_entry(parser, opened_at)) > 0; first = false) {
        if (kind == ENTRY_OTHER_TOOL || (first && kind == ENTRY_ERROR_WITH_DETAIL))
            continue;
        char *kinds = first && *applies ? value_of(parser->line, "match-leak-kinds") : NULL;
        if ((kinds ? parse_leak_kinds(parser, kinds, applies) : parse_location(parser, entry)) < 0)
            return -1;
    }
    if (more == 0 && kind == ENTRY_LEAK && !names_a_frame(entry))
        return fail(parser, "the entry needs at least one 'fun:', 'obj:' or 'src:' line");
    return more;
}

static int advance_in_heading(struct parser *parser, int opened_at)
{
    int more = advance_in_entry(parser, opened_at);

    if (more == 0)
        return fail(parser, "an entry needs a name, a line such as 'Memcheck:Leak', and frames");
    return more;
}

static int parse_valgrind_entry(struct parser *parser)
{
    const int opened_at = parser->number;
    enum entry_kind kind = ENTRY_OTHER_TOOL;
    bool applies;

    if (advance_in_heading(parser, opened_at) < 0)
        return -1;
    struct suppression *entry = add_entry(parser);
    if (advance_in_heading(parser, opened_at) < 0 || parse_kind(parser, &kind) < 0 ||
        parse_entry_body(parser, entry, kind, opened_at, &applies) < 0)
        return -1;
    if (!applies)
        drop_entries(parser->set, parser->set->count - 1);
    return 0;
}

static int check_line_lengths(struct parser parser)
{
    for (const char *line = parser.rest; *line; line += *line == '\n') {
        const size_t length = strcspn(line, "\n");

        parser.number++;
        if (length > MAX_LINE_LENGTH)
            return fail(&parser, "it is over the limit of %d bytes", MAX_LINE_LENGTH);
        line += length;
    }
    return 0;
}

int suppressions_parse(struct suppressions *set, const char *path, const char *text)
{
    const size_t before = set->count;
    char *copy = xstrdup(text);
    text_make_plain(copy, PLAIN_SPACES); /* as pasted from a web page */

    struct parser parser = {.set = set, .path = path, .rest = copy};
    int status = check_line_lengths(parser);

    while (status == 0 && advance(&parser)) {
        status = strcmp(parser.line, "{") == 0 ? parse_valgrind_entry(&parser)
                                               : parse_sanitizer_line(&parser);
        if (status == 0 && set->count > MAX_ENTRIES)
            status = fail(&parser, "this is over the limit of %d entries", MAX_ENTRIES);
    }
    if (status < 0)
        drop_entries(set, before);
    free(copy);
    return status;
}

int suppressions_load(struct suppressions *set, const char *path)
{
    char *text = text_file_read(path, MAX_FILE_SIZE);
    int status = text ? suppressions_parse(set, path, text) : -1;

    free(text);
    return status;
}

void suppressions_free(struct suppressions *set)
{
    drop_entries(set, 0);
    free(set->items);
    *set = (struct suppressions){0};
}
