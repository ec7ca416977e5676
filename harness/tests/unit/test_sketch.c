#include "record/sketch.h"
#include "unit.h"

static struct sketch sketch;

START_TEST(a_short_series_is_kept_whole)
{
    sketch_start(&sketch, 7);
    for (int64_t i = 1; i <= SKETCH_BUCKETS; i++)
        sketch_add(&sketch, i, 3 * i);

    ck_assert_uint_eq(sketch.count, SKETCH_BUCKETS);
    for (int64_t i = 1; i <= SKETCH_BUCKETS; i++) {
        ck_assert_int_eq(sketch.points[i - 1].iteration, i);
        ck_assert_int_eq(sketch.points[i - 1].value, 3 * i);
    }
    ck_assert_int_eq(sketch.before, 7);
    ck_assert_int_eq(sketch.first.value, 3);
    ck_assert_int_eq(sketch.last.iteration, SKETCH_BUCKETS);
}
END_TEST

START_TEST(the_peak_includes_the_level_before)
{
    sketch_start(&sketch, 100);
    sketch_add(&sketch, 1, 50);
    ck_assert_int_eq(sketch.peak, 100);
    sketch_add(&sketch, 2, 150);
    sketch_add(&sketch, 3, 0);
    ck_assert_int_eq(sketch.peak, 150);
}
END_TEST

/* Few distinct values make many ties, and random gaps leave buckets empty. */
START_TEST(each_point_is_the_latest_lowest_sample_of_its_bucket)
{
    enum { SAMPLES = 5000 };
    static struct sample samples[SAMPLES];
    uint64_t seed = _i;
    int64_t iteration = 0;

    sketch_start(&sketch, 0);
    for (int i = 0; i < SAMPLES; i++) {
        iteration += 1 + (int64_t)unit_random(&seed, 1 << 2 * _i);
        samples[i] = (struct sample){iteration, (int64_t)unit_random(&seed, 5) - 2};
        sketch_add(&sketch, iteration, samples[i].value);
    }

    uint32_t count = 0;
    for (int i = 0; i < SAMPLES; count++) {
        struct sample low = samples[i];
        int64_t bucket = sketch_bucket(&sketch, low.iteration);
        for (; i < SAMPLES && sketch_bucket(&sketch, samples[i].iteration) == bucket; i++)
            if (samples[i].value <= low.value)
                low = samples[i];
        ck_assert_int_eq(sketch.points[count].iteration, low.iteration);
        ck_assert_int_eq(sketch.points[count].value, low.value);
    }
    ck_assert_uint_eq(sketch.count, count);
    ck_assert_int_ge(sketch_bucket(&sketch, iteration), SKETCH_BUCKETS / 2);
}
END_TEST

START_TEST(one_long_gap_widens_many_times)
{
    sketch_start(&sketch, 0);
    sketch_add(&sketch, 1, 5);
    sketch_add(&sketch, 2, 4);
    sketch_add(&sketch, INT64_C(1) << 60, 9);

    ck_assert_uint_eq(sketch.count, 2);
    ck_assert_int_eq(sketch.points[0].value, 4);
    ck_assert_int_eq(sketch.points[1].value, 9);
    ck_assert_int_eq(sketch.first.value, 5);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_test(tests, a_short_series_is_kept_whole);
    tcase_add_test(tests, the_peak_includes_the_level_before);
    tcase_add_loop_test(tests, each_point_is_the_latest_lowest_sample_of_its_bucket, 0, 6);
    tcase_add_test(tests, one_long_gap_widens_many_times);
}
