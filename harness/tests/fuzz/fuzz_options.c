/* A command line, a word to a line, and each word as every kind of value. */
#include "fuzz.h"

#include "cli/arguments.h"
#include "support/memory.h"
#include "support/units.h"
#include "support/version.h"
#include "watch/spec.h"

#include <stdlib.h>

struct values {
    bool flag;
    const char *text;
    struct texts list, names;
    int64_t count, size, optional;
    double seconds;
};

#define FIELD(name) offsetof(struct values, name)

static void parse_line(const struct string_list *words)
{
    static const struct option_spec specs[] = {
        {"flag", NULL, OPTION_FLAG, FIELD(flag), .help = ""},
        {"text", "X", OPTION_TEXT, FIELD(text), .help = ""},
        {"list", "X", OPTION_LIST, FIELD(list), .help = ""},
        {"names", "X", OPTION_NAMES, FIELD(names), .help = ""},
        {"count", "X", OPTION_COUNT, FIELD(count), .help = "", .bound = 1000, .letter = 'n'},
        {"size", "X", OPTION_SIZE, FIELD(size), .help = ""},
        {"optional", "X", OPTION_OPTIONAL_SIZE, FIELD(optional), .help = "", .bound = 1},
        {"seconds", "X", OPTION_DURATION, FIELD(seconds), .help = ""},
        {0},
    };
    struct values values = {0};
    const struct option_group groups[] = {{"Options", specs, &values}, {0}};
    const struct command_syntax syntax = {.usage = "", .summary = "", .groups = groups};
    struct arguments arguments;

    if (arguments_parse(&syntax, (int)words->count, words->items, &arguments) == 0)
        FUZZ_REQUIRE(values.count <= 1000);
    for (size_t i = 0; i < values.names.count; i++)
        FUZZ_REQUIRE(*values.names.items[i]);
    pool_release(0);
}

static void parse_value(const char *word, const char *previous)
{
    int64_t count = 0, bytes = 0;
    double seconds = 0;
    struct watch_spec spec;

    parse_size(word, &bytes);
    parse_duration(word, &seconds);
    FUZZ_REQUIRE(bytes >= 0 && seconds >= 0 && seconds <= 1e9);
    FUZZ_REQUIRE(parse_count(word, &count) != 0 || count == bytes);
    FUZZ_REQUIRE(*format_bytes((double)bytes).text && *format_duration(seconds).text);
    FUZZ_REQUIRE(version_compare(word, previous) == -version_compare(previous, word));
    if (!watch_spec_parse(word, strlen(word), &spec))
        FUZZ_REQUIRE(watch_spec_names(&spec, spec.symbol) && !strchr(word, ','));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = xcalloc(size + 2, 1);

    *text = '\n'; /* the first word is the command's name */
    if (size > 0)
        memcpy(text + 1, data, size);

    struct string_list words = text_lines(text);

    parse_line(&words);
    for (size_t i = 1; i < words.count; i++)
        parse_value(words.items[i], words.items[i - 1]);
    string_list_free(&words);
    free(text);
    return 0;
}
