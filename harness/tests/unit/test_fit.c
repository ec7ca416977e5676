#include "fit/result.h"
#include "support/memory.h"
#include "unit.h"

#include <stdlib.h>
#include <string.h>

enum { ROWS = 40 };

static const struct result *fit_with(const char *text, size_t size, struct table_options options)
{
    FILE *file = fmemopen((void *)text, size, "r");
    struct series_table table;
    const struct result *result = NULL;

    if (series_table_read(file, &options, &table) == 0)
        result = result_from_table(&table, &(struct fit_limits){0});
    series_table_free(&table);
    fclose(file);
    return result;
}

static const struct result *fit(const char *text)
{
    return fit_with(text, strlen(text), (struct table_options){0});
}

/* In a row, {A} stands for its number from 0, {B} for 100 more and {C} for 10 more. */
static char *expand(const char *before, const char *row, const char *after)
{
    char *text;
    size_t size;
    FILE *file = open_memstream(&text, &size);

    fputs(before, file);
    for (int i = 0; i < ROWS; i++) {
        for (const char *at = row; *at; at++) {
            if (*at == '{' && at[1] && at[2] == '}') {
                fprintf(file, "%d", i + (at[1] == 'B' ? 100 : at[1] == 'C' ? 10 : 0));
                at += 2;
            } else {
                fputc(*at, file);
            }
        }
    }
    fputs(after, file);
    fclose(file);
    return text;
}

static void expect_growth(const struct result *result, const char *name, double slope,
                          const char *unit)
{
    ck_assert_msg(result, "%s", error_message());
    ck_assert_uint_eq(result->metrics.count, 1);
    ck_assert_str_eq(result->metrics.items[0].name, name);
    ck_assert_int_eq(result->metrics.items[0].verdict, VERDICT_GROWING);
    ck_assert_double_eq_tol(result->metrics.items[0].slope, slope, 1e-6 * slope);
    ck_assert_str_eq(result->x.unit, unit);
}

static const struct {
    const char *before, *row, *after, *name;
    double slope;
    const char *unit;
} FORMS[] = {
    /* Delimiters and line endings */
    {"iteration,bytes\n", "{A},{B}000\n", "", "bytes", 1000, "iteration"},
    {"\ufeffITERATION;Bytes\r\n", "{A};{B}000\r\n", "", "Bytes", 1000, "iteration"},
    {"step\tbytes\r", "{A}\t{B}000\r", "", "bytes", 1000, "iteration"},
    {"  Step   RSS (kB)\n", "  {A}   {B}000\n", "", "RSS (kB)", 1000, "iteration"},
    {"Step   Heap in use\n", "{A}   {B}000\n", "", "Heap in use", 1000, "iteration"},
    {"iter, bytes,\n", "{A}, {B}000,\n", "", "bytes", 1000, "iteration"},
    {"| step | heap |\n|---|---|\n", "| {A} | {B} |\n", "", "heap", 1, "iteration"},
    {"\"step\",\"heap\nin \"\"use\"\"\"\n", "\"{A}\",\"{B}\"\n", "", "heap in \"use\"", 1,
     "iteration"},

    /* Titles, comments and footers */
    {"Run 7, on 4 nodes\nnodes,4\n\nstep,heap\n,\n", "{A},{B}\n\n# ok\n", "Total,99\n", "heap", 1,
     "iteration"},
    {"# by numpy\n# step heap\n", "{A}.0e+00 {B}.00e+03 # fine\n", "", "heap", 1000, "iteration"},
    {"sep=;\nLog;;\ntime;rss;note\ns;kB;\n", "{A};{B};a b\n", "", "rss", 1, "unit"},
    {"", "step heap\n{A} {B}\n", "4", "heap", 1, "iteration"},
    {"", "-- memory --\nstep heap\n{A} {B}\n", "", "heap", 1, "iteration"},
    {"Heap of run 3\nbytes\n", "{B}\n", "", "bytes", 1, "row"},

    /* No header */
    {"", "MEM {B}.5 17000000{C}.25\n", "", "column 2", 1, "second"},
    {"", "step {A}0 rss {B} MB\n", "", "column 4", 1e5, "iteration"},
    {"", "{B}\n", "", "value", 1, "row"},
    {"", "{A},{B}\n", "", "column 2", 1, "iteration"},
    {"", "{A}0 {B}\n", "", "column 2", 0.1, "iteration"},
    {"", "17000000{C} {B}0\n", "", "column 2", 10, "second"},
    {"", "17000000{C} {B}0\n", "17", "column 2", 10, "second"},
    {"", "16,{B},216\n", "", "value", 1000, "row"},
    {"", "{A} 16,{B},216\n", "", "column 2", 1000, "iteration"},
    {"Schritt;RSS\n", "{A}0;{B}\n", "", "RSS", 0.1, "iteration"},
    {",heap\n", "{A},{B}\n", "", "heap", 1, "iteration"},

    /* Decimal marks, thousands and sizes */
    {"step;MB\n", "{A};{B},5\n", "", "MB", 1, "iteration"},
    {"rss\n", "1,{C}\n", "", "rss", 0.01, "row"},
    {"step rss\n", "{A} 1,{C}\n", "", "rss", 0.01, "iteration"},
    {"step;rss\n", "{A};1.{B},50\n", "", "rss", 1, "iteration"},
    {"step;rss\n", "{A};16.{B}.216\n", "", "rss", 1000, "iteration"},
    {"step,rss\n", "{A},\"16,{B}\"\n", "", "rss", 1, "iteration"},
    {"step,rss\n", "{A},16.{B}\n", "", "rss", 0.001, "iteration"},
    {"step,rss\n", "{A},16 {B} 216\n", "", "rss", 1000, "iteration"},
    {"rss\n", "16 {B} 216\n", "", "rss", 1000, "row"},
    {"step rss\n", "{A} 16\u202f{B}\n", "", "rss", 1, "iteration"},
    {"step;rss\n", "{A};1'{B}\n", "", "rss", 1, "iteration"},
    {"bytes\n", "16,{B}\n", "", "bytes", 1, "row"},
    {"time;rss\n", "{A},5;16.{B}\n", "", "rss", 1, "unit"},
    {"step,rss\n", "{A},{B}.5G\n", "", "rss", 1 << 30, "iteration"},
    {"step rss\n", "{A} {B} MiB\n", "", "rss", 1 << 20, "iteration"},
    {"step,heap\n", "{A},-9{C}e-9\n{A},-9{C}e-9\n", "", NULL, 0, NULL},

    /* key=value */
    {"", "iter={A} rss={B}000\n", "", "rss", 1000, "iteration"},
    {"", "heap={B}\n", "", "heap", 1, "row"},
    {"Starting\n", "2026-01-31 10:00:{C} INFO [mem] rss={B} kB\n", "", "rss", 1000, "second"},
    {"ranks=4 n=40\n", "[mem] step={A}, rss={B}.5M\n", "Done\n", "rss", 1 << 20, "iteration"},
    {"steps=40 threads=4\n", "step={A} rss={B}\n", "", "rss", 1, "iteration"},
    {"", "rank=3;step={A};rss={B},5\n", "", "rss", 1, "iteration"},
    {"", "{B} pid=3\n", "", "column 1", 1, "row"},
    {"", "rss= {B}\n", "", "column 2", 1, "row"},
    {"", "{A} {B} pid=3\n", "", "column 2", 1, "iteration"},
    {"", "{A} {B} t={A}.5\n", "", "column 2", 1, "iteration"},
    {"", "{A} {B} step={A}\n", "", "column 2", 1, "iteration"},
    {"", "rank=0 step {A} rss {B}\n", "", "column 5", 1, "iteration"},
    {"", "pid=3 17000000{C} {B}\n", "", "column 3", 1, "second"},
    {"step,rss,remark\n", "{A},{B},threads=4\n", "", "rss", 1, "iteration"},

    /* sacct */
    {"JobID|MaxRSS|Elapsed|\n", "77.{A}|{B}k|00:01:00|\n", "", "MaxRSS", 1024, "row"},
    {"JobID     JobName     MaxRSS\n-------- -------- ----------\n",
     "{B}        my run           \n{B}.0        step       {B}K\n", "", "MaxRSS", 1024, "row"},

    /* pidstat, ps, top and nvidia-smi */
    {"Linux 6.1.0 (n1) \t03/14/2026 \t_x86_64_\t(64 CPU)\n\n"
     "11:58:00 AM  UID  PID  minflt/s  RSS  Command\n",
     "11:58:{C} AM  1000  42  {A}.00  {B}  solver\n", "Average:  1000  42  9.00  120  solver\n",
     "RSS", 1, "second"},
    {"", "11:58:00 PID RSS\n11:58:{C} 42 {B}\n", "", "RSS", 1, "second"},
    {"",
     "top - 11:58:{C} up 3 days,  2 users,  load average: 1.05, 1.61, 0.83\n"
     "MiB Mem :  15995.0 total,   9000.1 free\n\n  PID  RES COMMAND\n   42  {B} solver\n\n",
     "", "RES", 1, "row"},
    {"PID %CPU RSS COMMAND\n", "42 {A}.0 {B} solver -n 4 in.h5\n", "", "RSS", 1, "row"},
    {"PID PR RES COMMAND\n", "42 20 {B}0 solver\n", "42 20 1400k solver\n", "RES", 10240, "row"},
    {"memory.used [MiB], temperature.gpu\n", "{B} MiB, {C}\n", "", "memory.used [MiB]", 1 << 20,
     "row"},

    /* Time */
    {"when,rss\n", "2026-01-31T23:{C}:00.5+01:00,{B}0\n", "", "rss", 1 / 6.0, "second"},
    {"time rss\n", "2026-01-31 23:59:{C} {B}\n", "", "rss", 1, "second"},
    {"date;time;rss\n", "01.02.2026;9:30:{C} PM;{B}\n", "", "rss", 1, "second"},
    {"date,rss\n", "Sat Jan 31 10:00:{C} UTC 2026,{B}\n", "", "rss", 1, "second"},
    {"elapsed,rss\n", "{C}-01:00:00,{B}\n", "", "rss", 1 / 86400.0, "second"},
    {"elapsed,rss\n", "{A}.5s,{B}\n", "", "rss", 1, "second"},
    {"Time (min),rss\n", "0.{C},{B}\n", "", "rss", 100, "minute"},
    {"time,step,pid,rss\n", "{A}.5,{A}00,77,{B}\n", "", "rss", 0.01, "iteration"},
};

START_TEST(each_form_gives_its_slope)
{
    char *text = expand(FORMS[_i].before, FORMS[_i].row, FORMS[_i].after);
    const struct result *result = fit(text);

    if (FORMS[_i].name) {
        expect_growth(result, FORMS[_i].name, FORMS[_i].slope, FORMS[_i].unit);
    } else {
        ck_assert_str_eq(verdict_words[result->verdict], "flat");
    }
    free(text);
}
END_TEST

static const struct {
    const char *before, *row, *after, *message;
} FAULTS[] = {
    {"step;rss\n", "{A};1,{B}\n", "", "line 2: '1,100' in rss could be a fraction or thousands"},
    {"", "{B},5\n", "", "line 1: '100,5' could be one number or two"},
    {"step,rss\n", "{A},16,{B},216\n", "", "line 2 has 4 fields, more than the header on line 1"},
    {"step,rss\n", "{A},{B}\n", "40,1,400\n", "line 42 has 3 fields"},
    {"step fds rss\n", "{A} 3 {B}\n", "40 140\n", "line 42 has 2 fields"},
    {"step,rss\n", "{A},{B}\n", "40,14O\n", "line 42: '14O' in rss is not a number"},
    {"step,rss\noops,5\n", "{A},{B}\n", "", "line 2: 'oops,5' is not a row of numbers"},
    {"step;rss\n", "{A};{B},5\n", "40;140.5\n",
     "line 42: '140.5' in rss does not fit the decimal comma"},
    {"step,rss\n", "{A},{B}\n", "3,140\n", "line 42: step goes back to '3'"},
    {"step,rss\n", "{A},{B}\n{A},7\n", "", "line 3: rss has a second value for the same step"},
    {"rank,rss\n", "0,{B}\n1,7\n", "", "line 4: the rows of rank 0 are mixed with others"},
    {"rank,rss\n", "0,{B}\n", "1,7\n", "line 42: the rows of rank 0 are mixed with others"},
    {"", "rank=0 rss={B}\nrank=1 rss=7\n", "", "line 3: the rows of rank 0 are mixed with others"},
    {"", "step={A} rss={B}\n", "step=40 loss=3\n", "line 41 does not have the keys of line 1"},
    {"", "step={A} dt=1\nstep={A} dt=1\nrss={B}\n", "", "line 3 does not have the keys"},
    {"", "rss={B}\nfds=3\n", "", "does not have the keys of line"},
    {"memory.used\n", "3 MiB\n{B} MiB\n3 MiB\n3 MiB\n", "",
     "line 2: from here on, the rows of memory.used look like 4 series"},
    {"date,rss\n01/02/2026,1\n01/03/2026,2\n", "", "", "line 2: '01/02/2026' in date could have"},
    {"step,rss\n", "{A},{B}\n", "40,1e30\n", "line 42: '1e30' in rss is too large"},
    {"step,rss\n0,\"1\n", "{A},{B}\n", "", "line 2: a quote is never closed"},
    {"step,rss\n", "", "", "found no column of numbers"},
    {"step,host\n", "{A},node{A}\n", "", "found no column to judge"},
};

START_TEST(each_fault_is_named_with_its_line)
{
    char *text = expand(FAULTS[_i].before, FAULTS[_i].row, FAULTS[_i].after);
    ck_assert_ptr_null(fit(text));
    ck_assert_msg(strstr(error_message(), FAULTS[_i].message), "%s", error_message());
    free(text);
}
END_TEST

START_TEST(options_settle_what_is_ambiguous)
{
    char *text = expand("step;a;Max RSS\n", "{A}0;7;1,{B}\n", "");
    struct table_options options = {.decimal_mark = ','};

    texts_add(&options.columns, "max_rss");
    expect_growth(fit_with(text, strlen(text), options), "Max RSS", 0.0001, "iteration");
    options.decimal_mark = '.';
    options.x = "none";
    expect_growth(fit_with(text, strlen(text), options), "Max RSS", 1, "row");

    texts_add(&options.columns, "heap");
    ck_assert_ptr_null(fit_with(text, strlen(text), options));
    ck_assert_str_eq(error_message(),
                     "there is no column 'heap'; the columns are: step, a, Max RSS");
    free(text);
}
END_TEST

/* What `write_row` prints for each of `count` rows. The caller frees it. */
static char *generate(const char *header, int count, void (*write_row)(FILE *file, int row))
{
    char *text;
    size_t size;
    FILE *file = open_memstream(&text, &size);

    fputs(header, file);
    for (int row = 0; row < count; row++)
        write_row(file, row);
    fclose(file);
    return text;
}

static void past_midnight(FILE *file, int row)
{
    fprintf(file, "%02d:00:00 %d\n", (20 + row) % 24, 3600 * row);
}

static void newest_first(FILE *file, int row)
{
    fprintf(file, "2026-01-%02d,%d\n", 31 - row, 1000 - 5 * row);
}

static void grouped_from_a_thousand(FILE *file, int row)
{
    if (row < 1000)
        fprintf(file, "%d\t%d\n", row, row);
    else
        fprintf(file, "1,%03d\t1,%03d\n", row - 1000, row - 1000);
}

static void finer_after_the_head(FILE *file, int row)
{
    fprintf(file, "%.10g\n", row < 50000 ? 100 : 100 + (row - 50000) / 8.0);
}

START_TEST(rows_are_read_in_the_light_of_others)
{
    char *texts[] = {
        generate("time rss\n", 60, past_midnight),
        generate("date,rss\n", 31, newest_first),
        generate("step\trss\n", 1100, grouped_from_a_thousand),
        generate("rss\n", 100000, finer_after_the_head),
    };

    expect_growth(fit(texts[0]), "rss", 1, "second");
    expect_growth(fit(texts[1]), "rss", 5, "day");
    expect_growth(fit(texts[2]), "rss", 1, "iteration");
    expect_growth(fit(texts[3]), "rss", 0.125, "row");
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        free(texts[i]);
}
END_TEST

START_TEST(utf16_is_read)
{
    char *text = expand("step\trss\r\n", "{A}\t{B}\r\n", "");
    size_t size = 2 + 2 * strlen(text);
    char *wide = xcalloc(size, 1);

    wide[0] = '\xff';
    wide[1] = '\xfe';
    for (size_t i = 0; text[i]; i++)
        wide[2 + 2 * i] = text[i];
    expect_growth(fit_with(wide, size, (struct table_options){0}), "rss", 1, "iteration");
    expect_growth(fit_with(wide, size - 1, (struct table_options){0}), "rss", 1, "iteration");
    free(wide);
    free(text);
}
END_TEST

START_TEST(utf16_without_a_byte_order_mark_is_refused)
{
    ck_assert_ptr_null(fit_with("7\0\n\0", 4, (struct table_options){0}));
    ck_assert_ptr_nonnull(strstr(error_message(), "saved as UTF-8"));
}
END_TEST

START_TEST(damaged_utf16_is_refused_wherever_the_damage_is)
{
    enum { SIZE = 1 << 15 };
    static uint16_t wide[SIZE / 2];

    for (size_t i = 0; i < COUNT_OF(wide); i++)
        wide[i] = i % 2 ? '\n' : '7';
    wide[0] = 0xfeff;
    wide[SIZE / 4 + _i] = 0xdc00; /* half of a pair, around the edge of a chunk */
    ck_assert_ptr_null(fit_with((const char *)wide, SIZE, (struct table_options){0}));
    ck_assert_ptr_nonnull(strstr(error_message(), "the UTF-16 text is damaged"));
}
END_TEST

static bool has_note(const struct result *result, const char *text)
{
    FOR_EACH (note, result->notes)
        if (strstr(*note, text))
            return true;
    return false;
}

START_TEST(a_cut_in_the_last_row_never_hides_growth)
{
    int refused = 0;

    for (size_t form = 0; form < COUNT_OF(FORMS); form++) {
        if (!FORMS[form].name || *FORMS[form].after)
            continue;
        char *text = expand(FORMS[form].before, FORMS[form].row, "");
        const size_t size = strlen(text);
        for (size_t lost = 1; lost <= 6; lost++) {
            const struct result *result = fit_with(text, size - lost, (struct table_options){0});
            ck_assert_msg(!result || result->verdict == VERDICT_GROWING, "%s less %zu bytes",
                          FORMS[form].row, lost);
            refused += !result;
        }
        free(text);
    }
    ck_assert_int_lt(refused, COUNT_OF(FORMS) / 4); /* of six cuts in each */
}
END_TEST

static const struct {
    const char *before, *row, *after, *verdict, *note;
} ENDINGS[] = {
    {"step,rss\n", "{A},{B}\n", "40,14", "growing", "line 42, where the file is cut off"},
    {"step,rss\n", "{A},7\n", "40", "flat", "line 42, where the file is cut off"},
    {"step,rss\n", "{A},7\n", "40,NaN\n41,\n", "flat", "rss has no value beyond line 41"},
    {"rss\n", "{B}\n", "0\n0\n0\n0\n0\n0\n0\n0\n0\n0\n0\n0\n0\n0\n0\n0\n0\n0\n0\n0\n0\n0\n",
     "growing", "rss grows until row 39, and then falls to 0"},
    {"used\n", "{B}\n", "3\n3\n3\n3\n3\n3\n3\n3\n3\n3\n3\n3\n3\n3\n3\n3\n3\n3\n3\n3\n3\n3\n",
     "flat", "used grows until row 39, and then falls for good"},
};

START_TEST(an_early_end_is_told)
{
    char *text = expand(ENDINGS[_i].before, ENDINGS[_i].row, ENDINGS[_i].after);
    const struct result *result = fit(text);

    ck_assert_str_eq(verdict_words[result->verdict], ENDINGS[_i].verdict);
    ck_assert(has_note(result, ENDINGS[_i].note));
    free(text);
}
END_TEST

START_TEST(a_whole_last_row_needs_no_line_end)
{
    char *text = expand("step,rss\n", "{A},500\n", "40,499");
    const struct result *result = fit(text);

    ck_assert_double_eq(result->iterations, 40);
    ck_assert(!has_note(result, "cut off"));
    free(text);
}
END_TEST

/* The file is `before`, `piece` so many times, and `after`. One more piece is too many. */
static const struct {
    const char *before, *piece;
    size_t most;
    const char *after, *message;
} LIMITS[] = {
    {"", "x", 1024, "\n1\n2\n", "the name of column 1 is longer than 1024 bytes"},
    {"step;rss", ";a", 4094, "\n1;2\n2;3\n", "the header has 4097 fields, and the limit is 4096"},
    {"7", ";7", 4095, "\n", "line 1 has 4097 fields, and the limit is 4096"},
    {"1\n2\n", "#", (1 << 20) - 1, "\n", "line 3 is longer than a megabyte"},
};

START_TEST(each_limit_is_exact)
{
    for (size_t extra = 0; extra <= 1; extra++) {
        char *text = xmalloc((LIMITS[_i].most + 1) * strlen(LIMITS[_i].piece) + 64);
        char *end = stpcpy(text, LIMITS[_i].before);
        for (size_t i = 0; i < LIMITS[_i].most + extra; i++)
            end = stpcpy(end, LIMITS[_i].piece);
        stpcpy(end, LIMITS[_i].after);

        const struct result *result = fit(text);
        ck_assert_msg(extra ? !result && strstr(error_message(), LIMITS[_i].message)
                            : result != NULL,
                      "%s", error_message());
        free(text);
    }
}
END_TEST

START_TEST(a_damaged_file_gives_a_result_or_an_error)
{
    static const char junk[] = "\n\r\t ,;|\"'#-.:/09eK(\xa0\xef";
    uint64_t seed = 1;

    for (int trial = 0; trial < 400; trial++) {
        size_t form = unit_random(&seed, COUNT_OF(FORMS));
        char *text = expand(FORMS[form].before, FORMS[form].row, FORMS[form].after);
        size_t size = 1 + unit_random(&seed, strlen(text) / 2);
        for (int i = 0; i <= trial % 8; i++)
            text[unit_random(&seed, size)] = junk[unit_random(&seed, sizeof junk - 1)];

        error_set("%s", "");
        const struct result *result = fit_with(text, size, (struct table_options){0});
        ck_assert(result ? result->metrics.count > 0 : *error_message() != 0);
        free(text);
    }
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_form_gives_its_slope, 0, COUNT_OF(FORMS));
    tcase_add_loop_test(tests, each_fault_is_named_with_its_line, 0, COUNT_OF(FAULTS));
    tcase_add_test(tests, options_settle_what_is_ambiguous);
    tcase_add_test(tests, rows_are_read_in_the_light_of_others);
    tcase_add_test(tests, utf16_is_read);
    tcase_add_test(tests, utf16_without_a_byte_order_mark_is_refused);
    tcase_add_loop_test(tests, damaged_utf16_is_refused_wherever_the_damage_is, -1, 2);
    tcase_add_test(tests, a_cut_in_the_last_row_never_hides_growth);
    tcase_add_loop_test(tests, an_early_end_is_told, 0, COUNT_OF(ENDINGS));
    tcase_add_test(tests, a_whole_last_row_needs_no_line_end);
    tcase_add_loop_test(tests, each_limit_is_exact, 0, COUNT_OF(LIMITS));
    tcase_add_test(tests, a_damaged_file_gives_a_result_or_an_error);
}
