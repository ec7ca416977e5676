#include "suppress/suppress.h"
#include "traces.h"
#include "unit.h"

#include <stdio.h>
#include <unistd.h>

#define LEAK(lines) "{\n name\n Memcheck:Leak\n" lines "}\n"

static bool suppresses(const char *file, const char *stack)
{
    struct suppressions set = {0};
    struct trace trace = trace_of(stack);

    ck_assert_msg(suppressions_parse(&set, "f", file) == 0, "%s", error_message());
    bool matched = suppressions_match(&set, &trace, true);
    suppressions_free(&set);
    return matched;
}

static const char STACK[] = "calloc grow@libx.so,/src/pool.c:12 ?@libx.so x_open@libx.so main";

START_TEST(valgrind_entries_match_from_the_allocator)
{
    ck_assert(suppresses(LEAK("fun:calloc\nfun:grow\n"), STACK));
    ck_assert(suppresses(LEAK("fun:*alloc\nfun:gr?w\nfun:*\nfun:x_open\nfun:main\n"), STACK));
    ck_assert(suppresses(LEAK("obj:*/vgpreload_memcheck-amd64-linux.so\nfun:grow\n"), STACK));
    ck_assert(!suppresses(LEAK("fun:grow\n"), STACK));
    ck_assert(!suppresses(LEAK("fun:malloc\nfun:grow\n"), STACK));
    ck_assert(!suppresses(LEAK("fun:calloc\nfun:gro\n"), STACK));
    ck_assert(!suppresses(LEAK("fun:calloc\nfun:x_open\n"), STACK));
    ck_assert(!suppresses(LEAK("...\nfun:main\nfun:*\n"), STACK));
}
END_TEST

START_TEST(dots_stand_for_any_number_of_frames)
{
    ck_assert(suppresses(LEAK("...\nfun:x_open\n"), STACK));
    ck_assert(suppresses(LEAK("...\nfun:calloc\n...\n...\nfun:grow\n...\nfun:main\n...\n"), STACK));
    ck_assert(suppresses(LEAK("...\nfun:a\nfun:b\n"), "malloc a c a a b"));
    ck_assert(!suppresses(LEAK("...\nfun:main\n...\nfun:grow\n"), STACK));
}
END_TEST

START_TEST(objects_and_sources_match)
{
    ck_assert(suppresses(LEAK("fun:calloc\nobj:/lib/libx.so\nobj:/usr/lib/libx.so.1\n"), STACK));
    ck_assert(suppresses(LEAK("fun:calloc\nsrc:pool.c\nfun:???\n"), STACK));
    ck_assert(suppresses(LEAK("...\nsrc:pool.c:12\n"), STACK));
    ck_assert(!suppresses(LEAK("...\nsrc:pool.c:13\n"), STACK));
    ck_assert(!suppresses(LEAK("...\nobj:libx.so\n"), STACK));
    ck_assert(!suppresses(LEAK("obj:*libx*\n"), STACK));
}
END_TEST

START_TEST(frames_are_spelt_as_valgrind_spells_them)
{
    ck_assert(suppresses(LEAK("fun:_Znwm\nfun:_ZN1a1bEi\n"), "_Znwm _ZN1a1bEi"));
    ck_assert(suppresses(LEAK("fun:malloc\nfun:realloc\nfun:a\n"), "realloc a"));
    ck_assert(suppresses(LEAK("fun:malloc\nfun:a\n"), "realloc a"));
    ck_assert(suppresses(LEAK("fun:memalign\nfun:posix_memalign\nfun:a\n"), "posix_memalign a"));
    ck_assert(suppresses(LEAK("fun:calloc\nfun:a\n"), "? a"));
    ck_assert(suppresses(LEAK("fun:malloc\nfun:a\nfun:c\n"), "malloc a ~b c"));
    ck_assert(suppresses(LEAK("fun:malloc\nfun:a@@V_1\nfun:(below main)\n"),
                         "malloc a __libc_start_call_main@libc.so"));
}
END_TEST

START_TEST(an_inlined_frame_may_be_named_or_left_out)
{
    const char *stack = "malloc +a +b c d";

    ck_assert(suppresses(LEAK("fun:malloc\nfun:a\nfun:b\nfun:c\nfun:d\n"), stack));
    ck_assert(suppresses(LEAK("fun:malloc\nfun:c\nfun:d\n"), stack));
    ck_assert(!suppresses(LEAK("fun:malloc\nfun:a\nfun:b\nfun:d\n"), stack));
    ck_assert(!suppresses(LEAK("fun:malloc\nfun:b\nfun:a\n"), stack));
}
END_TEST

START_TEST(only_entries_about_leaks_apply)
{
    ck_assert(suppresses(LEAK("match-leak-kinds: possible, reachable\nfun:calloc\n"), STACK));
    ck_assert(suppresses("{\nn\nAddrcheck,MEMCHECK:leak\nFUN: calloc\n}", STACK));
    ck_assert(!suppresses(LEAK("match-leak-kinds: none\nfun:calloc\n"), STACK));
    ck_assert(!suppresses("{\nn\nMemcheck:Addr4\n...\nfun:grow\n}", STACK));
    ck_assert(!suppresses("{\nn\nMemcheck:Param\nwrite(buf)\n...\nfun:grow\n}", STACK));
    ck_assert(!suppresses("{\nn\ndrd:ConflictingAccess\n...\nfun:grow\n}", STACK));
    ck_assert(!suppresses("race:grow\n# leak:grow\n", STACK));
    ck_assert(!suppresses("", STACK));
}
END_TEST

START_TEST(sanitizer_patterns_match_anywhere)
{
    ck_assert(suppresses("leak:open", STACK));
    ck_assert(suppresses("leak:^x_*en$", STACK));
    ck_assert(suppresses("leak:src/pool.c", STACK));
    ck_assert(suppresses("Leak: libx.so", STACK));
    ck_assert(suppresses("leak:a::b(int)$", "_Znwm _ZN1a1bEi"));
    ck_assert(suppresses("leak:operator new[]", "_Znam main"));
    ck_assert(!suppresses("leak:^open", STACK));
    ck_assert(!suppresses("leak:x_op$", STACK));
    ck_assert(!suppresses("leak:gr?w", STACK));
    ck_assert(!suppresses("leak:GROW", STACK));
    ck_assert(!suppresses("leak:*", "?"));
}
END_TEST

START_TEST(a_malformed_file_names_its_line)
{
    static const char *const cases[][2] = {
        {"leak:a\n\n# b\nlaek:c\n", "f: line 4: expected 'leak:PATTERN'"},
        {"leak:\n", "f: line 1: 'leak:' needs"},
        {"}\n", "f: line 1: expected"},
        {"\n{\nn\nMemcheck:Leak\nfun:a\n", "f: line 2: this '{' has no closing"},
        {"{\nn\nMemcheck:Cond\nfun:a\n" LEAK("fun:b\n"), "f: line 1: this '{' has no closing"},
        {"{\nMemcheck:Leak\nfun:a\n}\n", "f: line 3: expected 'Memcheck:Leak'"},
        {"{\nn\nMemcheck:Leek\nfun:a\n}\n", "f: line 3: 'Leek' is not a kind"},
        {"{\nn\nMemchek:Leak\nfun:a\n}\n", "f: line 3: 'Memchek' is not a tool"},
        {"{\n}\n", "f: line 2: an entry needs"},
        {LEAK("fun:a\nfnu:b\n"), "f: line 5: expected 'fun:NAME'"},
        {LEAK("match-leak-kinds: lost\nfun:a\n"), "f: line 4: 'lost' is not a leak kind"},
        {LEAK("src:a.c:x\n"), "f: line 4: 'x' is not a line number"},
        {LEAK("...\n"), "f: line 5: the entry needs"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct suppressions set = {0};
        ck_assert_int_eq(suppressions_parse(&set, "f", cases[i][0]), -1);
        ck_assert_msg(text_starts_with(error_message(), cases[i][1]), "%s", error_message());
        ck_assert_uint_eq(set.count, 0);
        suppressions_free(&set);
    }
}
END_TEST

START_TEST(an_entry_that_is_cut_off_anywhere_is_refused)
{
    static const char whole[] = LEAK("match-leak-kinds: all\nfun:malloc\n...\nsrc:a.c:12\n");

    for (size_t length = 1; !memchr(whole, '}', length); length++) {
        struct suppressions set = {0};
        char *cut = xstrndup(whole, length);

        ck_assert_int_eq(suppressions_parse(&set, "f", cut), -1);
        ck_assert_msg(text_starts_with(error_message(), "f: line "), "%s", error_message());
        suppressions_free(&set);
        free(cut);
    }
}
END_TEST

static const char *error_for_repeated(const char *start, const char *piece, size_t count)
{
    struct suppressions set = {0};
    char *text = xmalloc(strlen(start) + count * strlen(piece) + 1), *end = stpcpy(text, start);

    while (count-- > 0)
        end = stpcpy(end, piece);
    const int status = suppressions_parse(&set, "f", text);
    suppressions_free(&set);
    free(text);
    return status == 0 ? "" : error_message();
}

START_TEST(lines_and_entries_have_limits)
{
    ck_assert_str_eq(error_for_repeated("\nleak:", "x", 65536 - strlen("leak:")), "");
    ck_assert_str_eq(error_for_repeated("\nleak:", "x", 65536),
                     "f: line 2: it is over the limit of 65536 bytes");
    ck_assert_str_eq(error_for_repeated("", "leak:x\n", 300000),
                     "f: line 250001: this is over the limit of 250000 entries");
}
END_TEST

static int load_bytes(struct suppressions *set, const char *bytes, size_t size)
{
    int ends[2];
    char path[32];

    ck_assert_int_eq(pipe(ends), 0);
    ck_assert_int_eq(write(ends[1], bytes, size), size);
    close(ends[1]);
    snprintf(path, sizeof path, "/dev/fd/%d", ends[0]);
    int status = suppressions_load(set, path);
    close(ends[0]);
    return status;
}

#define LOAD(set, bytes) load_bytes(set, bytes, sizeof(bytes) - 1)

START_TEST(files_are_read_however_they_were_saved)
{
    struct suppressions set = {0};

    ck_assert_int_eq(LOAD(&set, "\xef\xbb\xbf# c\r\nleak:x\r\n\r\n"), 0);
    ck_assert_int_eq(LOAD(&set, "# c\r\xc2\xa0leak:x\r"), 0);
    ck_assert_int_eq(LOAD(&set, "\xff\xfe\n\0l\0e\0a\0k\0:\0x\0"), 0);
    ck_assert_uint_eq(set.count, 3);
    for (size_t i = 0; i < set.count; i++) {
        ck_assert_str_eq(set.items[i].name, "leak:x");
        ck_assert_int_eq(set.items[i].line, 2);
    }

    ck_assert_int_eq(LOAD(&set, "leak:x\0\1"), -1);
    ck_assert_ptr_nonnull(strstr(error_message(), "is not a text file"));
    ck_assert_int_eq(LOAD(&set, "\xff\xfel\0e\0a\0k\0:\0x\0y"), -1);
    ck_assert_ptr_nonnull(strstr(error_message(), "is cut off"));
    ck_assert_int_eq(suppressions_load(&set, "/"), -1);
    ck_assert_str_eq(error_message(), "cannot read /: Is a directory");
    suppressions_free(&set);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_test(tests, valgrind_entries_match_from_the_allocator);
    tcase_add_test(tests, dots_stand_for_any_number_of_frames);
    tcase_add_test(tests, objects_and_sources_match);
    tcase_add_test(tests, frames_are_spelt_as_valgrind_spells_them);
    tcase_add_test(tests, an_inlined_frame_may_be_named_or_left_out);
    tcase_add_test(tests, only_entries_about_leaks_apply);
    tcase_add_test(tests, sanitizer_patterns_match_anywhere);
    tcase_add_test(tests, a_malformed_file_names_its_line);
    tcase_add_test(tests, an_entry_that_is_cut_off_anywhere_is_refused);
    tcase_add_test(tests, lines_and_entries_have_limits);
    tcase_add_test(tests, files_are_read_however_they_were_saved);
}
