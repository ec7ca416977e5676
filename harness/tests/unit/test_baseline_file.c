#include "baseline/file.h"
#include "baseline/options.h"
#include "scratch.h"
#include "support/memory.h"

/* In these tests, ' stands for ". */
#define ENTRY(libraries, more)                                                                     \
    "{'libraries': {" libraries "}, 'ranks': 1, 'iterations': 9, 'metrics': {}" more "}"
#define DOCUMENT(entries) "{'format': 1, 'entries': [\n" entries "\n]}"
#define WITH(more)        DOCUMENT(ENTRY("", ", " more))
#define OPTIONS(options)  WITH("'options': {" options "}")

static struct entries entries;

static bool read_text(const char *quoted)
{
    char *text = text_replace_all(quoted, "'", "\"");

    unlink("b"); /* replacing a file would wait for the disk */
    ck_assert_int_eq(file_replace("b", text, strlen(text)), 0);
    free(text);
    return baseline_read("b", false, &entries) == 0;
}

static void assert_accepted(const char *text)
{
    ck_assert_msg(read_text(text), "%.200s", error_message());
}

static void assert_refused(const char *text, const char *message)
{
    ck_assert_msg(!read_text(text), "accepted: %.200s", text);
    ck_assert_msg(*error_message() == 'b' && strstr(error_message(), message), "%.200s: %.200s",
                  text, error_message());
}

START_TEST(a_mistake_of_syntax_is_named_with_its_line)
{
    static const char *const cases[][2] = {
        {DOCUMENT(ENTRY("", "") ","), "b:3: no comma may come before a closing bracket"},
        {DOCUMENT("// why"), "b:2: JSON has no comments"},
        {"{\r\r# why\r}", "b:3: JSON has no comments"},
        {DOCUMENT("<<<<<<< HEAD"), "b:2: a merge conflict is not resolved"},
        {DOCUMENT("\xc2\xa0"), "b:2: a no-break space"},
        {WITH("'reason': 'caf\xe9'"), "b:2: save the file as UTF-8"},
        {WITH("'ranks': 2"), "b:2: duplicate object key near '\"ranks\"'"},
        {WITH("'launches': three"), "b:2: invalid token near 'three'"},
        {DOCUMENT("") "}", "b:3: end of file expected"},
        {" \r\n", "b is empty"},
        {"[]", "b: expected a JSON object"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(cases[i][0], cases[i][1]);
}
END_TEST

START_TEST(a_file_that_is_cut_off_anywhere_says_so)
{
    static const char whole[] = WITH("'reason': 'caf\xc3\xa9 \\u00e9 \\n [sic]', 'phases': {'a': "
                                     "{'heap': -1.5e+3}}, 'options': {'no-stacks': true}");

    assert_accepted(whole);
    for (size_t length = 1; length < strlen(whole); length++) {
        char *cut = xstrndup(whole, length);
        assert_refused(cut, ": the file is cut off");
        free(cut);
    }
}
END_TEST

START_TEST(a_mistake_of_meaning_is_named_with_its_key)
{
    static const char *const cases[][2] = {
        {"{'novelty': 0, 'FORMAT': 3}", "it has baseline format 3, and memslope"},
        {"{'format': 1, 'verdict': 'flat'}", "it is a result"},
        {"{'entries': []}", "the file lacks \"format\""},
        {WITH("'causes': [{'metric': 'heap', 'slope': 1}]"), "causes[0] is of heap, which"},
        {WITH("'causes': [{'metric': 'heap', 'entry': 'f', 'slope': 1}]"), "takes a \"library\""},
        {WITH("'also': [{'libraries': {}}]"), "entries[0] and entries[0] are for the same"},
        {WITH("'RANKS': 2"), "entries[0].RANKS is given twice"},
        {WITH("'reason': null"), "entries[0].reason must be text in quotes, not null"},
        {WITH("'tolerances': {'slope': '5%'}"), "such as 0.05 for 5%, not \"5%\""},
        {WITH("'tolerances': {'slope': -1}"), "tolerances.slope must be a number from 0 up"},
        {OPTIONS("'tick_on': 'f'"), "options.tick_on; did you mean \"tick-on\"?"},
        {OPTIONS("'capacity': '1,5G'"), "options.capacity must be a size"},
        {OPTIONS("'tick-every': 'often'"), "options.tick-every must be a duration"},
        {OPTIONS("'ignore': 'fds'"), "options.ignore must be a list"},
        {OPTIONS("'gate': ['fds'], 'ignore': ['fds']"), "entries[0].options: fds is under both"},
        {OPTIONS("'watch': ['count']"), "entries[0].options: --watch count: it must end in a type"},
        {OPTIONS("'tick-on': 'f', 'tick-every': 1"), "entries[0].options: --tick-on and"},
        {DOCUMENT(ENTRY("'hfd5': '1'", "")),
         "libraries.hfd5 is not a library that memslope records; did you mean \"hdf5\""},
        {DOCUMENT(ENTRY("'Open MPI': '4'", "")), "did you mean \"openmpi\"?"},
        {DOCUMENT(ENTRY("'hdf5': 1.10", "")), "libraries.hdf5 must be text"},
        {DOCUMENT(ENTRY("'_why': 'x'", "")), "libraries._why: a comment cannot stand here"},
        {WITH("'builds': {'mpihc': 'ab'}"), "entries[0].builds.mpihc is not a library"},
        {DOCUMENT(ENTRY("'hdf5': '1', 'mpi': '2'",
                        "") "," ENTRY("", "") "," ENTRY("'MPI': '2', 'hdf5': '1'", "")),
         "entries[0] and entries[2] are for the same libraries"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(cases[i][0], cases[i][1]);
}
END_TEST

START_TEST(options_take_the_spellings_of_the_command_line)
{
    assert_accepted(OPTIONS("'Tick-Every': '250 ms', 'skip-ticks': 0, 'capacity': "
                            "'1.5 kB', 'gate': ['RSS'], 'ignore': ['FDs', 'Queue']"));

    const struct entry *entry = entries.items;
    struct measure_options options = baseline_options_merge(&(struct measure_options){0}, entry);

    ck_assert_double_eq(options.tick_every, 0.25);
    ck_assert_int_eq(options.capacity, 1500);
    ck_assert_str_eq(options.gate.items[0], "rss");
    ck_assert_str_eq(options.ignore.items[0], "fds");
    ck_assert_str_eq(options.ignore.items[1], "Queue");
    ck_assert_int_eq(baseline_options_check(&options, entry), 0);
    options.tick_every = 0.5;
    ck_assert_int_eq(baseline_options_check(&options, entry), -1);
}
END_TEST

/* Replaces each < and > in the pattern by that many of its piece. */
static char *repeated(const char *pattern, const char *opening, const char *closing, size_t count)
{
    char *text = xcalloc(strlen(pattern) + count * (strlen(opening) + strlen(closing)) + 1, 1);

    for (char *end = text; *pattern; pattern++) {
        if (*pattern != '<' && *pattern != '>')
            *end++ = *pattern;
        for (size_t i = 0; (*pattern == '<' || *pattern == '>') && i < count; i++)
            end = stpcpy(end, *pattern == '<' ? opening : closing);
    }
    return text;
}

START_TEST(what_is_at_a_limit_is_read_and_what_is_over_it_refused)
{
    static const struct {
        const char *pattern, *opening, *closing;
        size_t most;
        const char *message;
    } limits[] = {
        {WITH("'phases': {'<': {}}"), "x", "", 4096, "phases has a key over the limit of 4096"},
        {DOCUMENT(ENTRY("'hdf5': '<'", "")), "1", "", 4096, "hdf5 is over the limit of 4096 bytes"},
        {OPTIONS("'gate': [<'a']"), "'a',", "", 2047, "gate is over the limit of 2048 items"},
        {WITH("'note': <1>"), "[", "]", 16, "nested over the limit of 16 deep"},
    };

    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        char *at =
            repeated(limits[i].pattern, limits[i].opening, limits[i].closing, limits[i].most);
        char *over =
            repeated(limits[i].pattern, limits[i].opening, limits[i].closing, limits[i].most + 1);

        assert_accepted(at);
        assert_refused(over, limits[i].message);
        free(at);
        free(over);
    }
    assert_accepted(WITH("'launches': 1024"));
    assert_refused(WITH("'launches': 1025"), "launches is over the limit of 1024");

    char *deep = repeated(DOCUMENT("<>"), "[", "]", 100000);
    assert_refused(deep, "b:2: brackets are nested too deeply");
    free(deep);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, scratch_enter, scratch_leave);
    tcase_add_test(tests, a_mistake_of_syntax_is_named_with_its_line);
    tcase_add_test(tests, a_file_that_is_cut_off_anywhere_says_so);
    tcase_add_test(tests, a_mistake_of_meaning_is_named_with_its_key);
    tcase_add_test(tests, options_take_the_spellings_of_the_command_line);
    tcase_add_test(tests, what_is_at_a_limit_is_read_and_what_is_over_it_refused);
}
