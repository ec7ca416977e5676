#include "support/error.h"
#include "support/units.h"
#include "unit.h"

#include <string.h>

START_TEST(formats_for_people)
{
    ck_assert_str_eq(format_bytes(8129).text, "8.1 kB");
    ck_assert_str_eq(format_bytes(8129e6).text, "8.1 GB");
    ck_assert_str_eq(format_bytes(0.64).text, "0.64 B");
    ck_assert_str_eq(format_bytes(0).text, "0 B");
    ck_assert_str_eq(format_bytes(999.7).text, "1 kB");
    ck_assert_str_eq(format_bytes(-16777216).text, "-16.8 MB");
    ck_assert_str_eq(format_limit(16 << 20).text, "16 MiB");
    ck_assert_str_eq(format_limit(UINT64_C(4) << 30).text, "4 GiB");
    ck_assert_str_eq(format_limit(256000000).text, "256 MB");
    ck_assert_str_eq(format_number(16384).text, "16,384");
    ck_assert_str_eq(format_number(10).text, "10");
    ck_assert_str_eq(format_number(0.000123).text, "0.00012");
    ck_assert_str_eq(format_duration(0.000085).text, "85 us");
    ck_assert_str_eq(format_duration(1.5).text, "1.5 s");
}
END_TEST

static int64_t size_of(const char *text)
{
    int64_t bytes = -1;
    parse_size(text, &bytes);
    return bytes;
}

START_TEST(sizes_take_the_usual_spellings)
{
    ck_assert_int_eq(size_of("4096"), 4096);
    ck_assert_int_eq(size_of("1.5G"), 3LL << 29);
    ck_assert_int_eq(size_of(" 64 mib "), 64 << 20);
    ck_assert_int_eq(size_of("10kB"), 10000);
    ck_assert_int_eq(size_of("1,024 K"), 1 << 20);
    ck_assert_int_eq(size_of("1e3"), 1000);

    ck_assert_int_eq(size_of("+2 Gigabytes"), 2000000000);
    ck_assert_int_eq(size_of("1 mebibyte"), 1 << 20);
    ck_assert_int_eq(size_of("64\xc2\xa0MiB"), 64 << 20);
    ck_assert_int_eq(size_of("1.250k"), 1280);

    const char *bad[] = {"",     "-1",   "1,5G",     "0,500G",   "G",     "1.2.3", "12 parsecs",
                         "0x10", "1e30", "1234,567", "1.5,000G", "4.096", "inf",   "1 2"};
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        ck_assert_msg(size_of(bad[i]) == -1, "'%s' was accepted", bad[i]);
        ck_assert_ptr_nonnull(strstr(error_message(), bad[i]));
    }
}
END_TEST

START_TEST(counts_are_whole)
{
    int64_t count;
    ck_assert_int_eq(parse_count("16,384", &count), 0);
    ck_assert_int_eq(count, 16384);
    ck_assert_int_eq(parse_count("1e6", &count), 0);
    ck_assert_int_eq(count, 1000000);
    ck_assert_int_eq(parse_count("1.5", &count), -1);
    ck_assert_int_eq(parse_count("12x", &count), -1);
    ck_assert_int_eq(parse_count("10.000", &count), -1);
    ck_assert_str_eq(error_message(), "'10.000' is ambiguous; write it without the point");
}
END_TEST

static double seconds_of(const char *text)
{
    double seconds = -1;
    parse_duration(text, &seconds);
    return seconds;
}

START_TEST(durations_take_the_usual_spellings)
{
    ck_assert_double_eq(seconds_of("90"), 90);
    ck_assert_double_eq(seconds_of("250ms"), 0.25);
    ck_assert_double_eq(seconds_of("1m30s"), 90);
    ck_assert_double_eq(seconds_of("2 Hours"), 7200);
    ck_assert_double_eq(seconds_of("1:30:00"), 5400);
    ck_assert_double_eq(seconds_of("2-03:00:10"), 2 * 86400 + 3 * 3600 + 10);
    ck_assert_double_eq(seconds_of("1-12"), 1.5 * 86400);
    ck_assert_double_eq(seconds_of("0-1:30"), 5400);
    ck_assert_double_eq(seconds_of("500 milliseconds"), 0.5);
    ck_assert_double_eq_tol(seconds_of("250\xc2\xb5s"), 250e-6, 1e-12);
    ck_assert_double_eq(seconds_of("1,5s"), -1);
    ck_assert_double_eq(seconds_of("1m30"), -1);
    ck_assert_double_eq(seconds_of("soon"), -1);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_test(tests, formats_for_people);
    tcase_add_test(tests, sizes_take_the_usual_spellings);
    tcase_add_test(tests, counts_are_whole);
    tcase_add_test(tests, durations_take_the_usual_spellings);
}
