#include "measure/launch/rank.h"
#include "record/reader.h"
#include "support/memory.h"
#include "unit.h"

#include <stdlib.h>
#include <string.h>

enum { ITERATIONS = 1024, SLOPE = 48 };

static struct record *leaking_record(void)
{
    struct record *record = xcalloc(1, record_size(BUILTIN_METRICS));

    memcpy(record->magic, RECORD_MAGIC, sizeof record->magic);
    record->format = RECORD_FORMAT;
    record->series_count = BUILTIN_METRICS;
    record->iterations = ITERATIONS;
    for (int metric = 0; metric < BUILTIN_METRICS; metric++)
        for (int64_t i = 1; i <= ITERATIONS; i++)
            sketch_add(&record->series[metric].sketch, i, metric == METRIC_HEAP ? SLOPE * i : 0);
    return record;
}

static struct rank judged(const struct record *record)
{
    struct rank rank;
    rank_judge(&rank, record, "", &(struct measure_options){0});
    return rank;
}

START_TEST(a_kill_in_mid_merge_loses_nothing)
{
    struct record *record = leaking_record();
    struct sketch *heap = &record->series[METRIC_HEAP].sketch, merged = *heap;

    sketch_widen(&merged, ITERATIONS + 1);
    memcpy(heap->points, merged.points, (size_t)_i * 100 * sizeof *merged.points);
    ck_assert_int_eq(record_validate(record, record_size(BUILTIN_METRICS)), 0);

    struct rank rank = judged(record);
    ck_assert_int_eq(rank_verdict(&rank), VERDICT_GROWING);
    ck_assert_double_eq(rank.metrics[METRIC_HEAP].judgement.slope, SLOPE);
    rank_free(&rank);
    free(record);
}
END_TEST

START_TEST(a_short_or_newer_record_is_refused)
{
    struct record *record = leaking_record();

    ck_assert_int_eq(record_validate(record, record_size(BUILTIN_METRICS) - 1), -1);
    ck_assert_ptr_nonnull(strstr(error_message(), "cut off"));
    record->format = 99;
    ck_assert_int_eq(record_validate(record, record_size(BUILTIN_METRICS)), -1);
    ck_assert_ptr_nonnull(strstr(error_message(), "format 99"));
    free(record);
}
END_TEST

/* The record is mapped in the program, which may write anywhere. */
START_TEST(a_scribbled_record_is_refused_or_in_order)
{
    uint64_t seed = (uint64_t)_i;
    struct record *record = leaking_record();
    const struct sketch *heap = &record->series[METRIC_HEAP].sketch;
    size_t size = record_size(BUILTIN_METRICS);

    for (int i = 0; i < 2000; i++)
        ((unsigned char *)record)[unit_random(&seed, size)] =
            (unsigned char)unit_random(&seed, 256);
    if (record_validate(record, size) == 0) {
        ck_assert_uint_le(heap->count, SKETCH_BUCKETS);
        for (uint32_t i = 1; i < heap->count; i++)
            ck_assert(heap->points[i - 1].iteration < heap->points[i].iteration);
        struct rank rank = judged(record);
        rank_free(&rank);
    }
    free(record);
}
END_TEST

START_TEST(estimated_phases_add_up)
{
    struct record *record = leaking_record();
    struct record_series *rss = &record->series[METRIC_RSS];
    const int64_t seen[] = {500, 30, 10, -20};

    record->phase_count = COUNT_OF(seen);
    for (size_t i = 0; i < COUNT_OF(seen); i++) {
        record->phases[i] = (struct record_phase){.visits = i ? 1000 : 1, .surveyed_visits = 1};
        rss->phase_changes[i] = seen[i];
    }
    rss->phases_to = 4520;

    struct rank rank = judged(record);
    const int64_t expected[] = {500, 3030, 1010, -20};
    ck_assert_mem_eq(rank.metrics[METRIC_RSS].phase_changes, expected, sizeof expected);
    rank_free(&rank);
    free(record);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_kill_in_mid_merge_loses_nothing, 0, 6);
    tcase_add_test(tests, a_short_or_newer_record_is_refused);
    tcase_add_loop_test(tests, a_scribbled_record_is_refused_or_in_order, 0, 30);
    tcase_add_test(tests, estimated_phases_add_up);
}
