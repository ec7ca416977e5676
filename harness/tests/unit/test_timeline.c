#include "analysis/sites/timeline.h"
#include "support/memory.h"
#include "unit.h"

static const struct module PROGRAM = {.name = "app", .is_program = true};
static const char *const NO_SYMBOLS[] = {NULL};
static const struct frame FRAMES[] = {
    {.module = &PROGRAM, .function = "steady", .symbols = NO_SYMBOLS},
    {.module = &PROGRAM, .function = "rising", .symbols = NO_SYMBOLS},
};

static struct trace name_stack(void *unused, const struct stack *stack)
{
    const struct trace trace = {xmalloc(sizeof(struct frame *)), 1, unused};

    trace.frames[0] = &FRAMES[stack->frames[0].address];
    return trace;
}

static uint64_t key_of(void *unused, const struct stack *stack)
{
    (void)unused;
    return stack->frames[0].address;
}

static const struct stack_namer NAMER = {key_of, {name_stack, NULL}};
static const double SECONDS[] = {0, 5, 6, 7, 10, 11};

/* One stack holds 1,000 all along. Another rises from 0 to 100, and has 5,000 at the peak. */
static struct stack stacks[] = {
    {"heap", &(struct stack_frame){.address = 0}, 1, .before = 1000, .at_peak = 1000},
    {"heap", &(struct stack_frame){.address = 1}, 1, .at_peak = 5000,
     .changes = &(struct stack_change){1, 100}, .change_count = 1},
};
static const struct stack_record RECORD = {.stacks = stacks,
                                           .stack_count = COUNT_OF(stacks),
                                           .times = (double[]){100, 110},
                                           .time_count = 2,
                                           .has_peak = true};

static struct timeline_process process_with_peak(double from, double until)
{
    return (struct timeline_process){&RECORD,      .origin = 100,     .to = 10,
                                     .peak = 6000, .peak_from = from, .peak_until = until};
}

static struct timeline timeline_of(struct timeline_process first, struct timeline_process second)
{
    struct timeline timeline = {SECONDS, .count = COUNT_OF(SECONDS)};

    timeline_add(&timeline, &first, NAMER);
    timeline_add(&timeline, &second, NAMER);
    return timeline;
}

START_TEST(peaks_that_overlap_add_up)
{
    struct timeline timeline = timeline_of(process_with_peak(5, 6.5), process_with_peak(6, 6.1));
    const double expected[] = {2000, 7000, 12000, 2140, 2200, 0};
    struct site_list sites = timeline_sites_at(&timeline, timeline_highest(&timeline));

    for (size_t i = 0; i < COUNT_OF(expected); i++)
        ck_assert_double_eq_tol(timeline.totals[i], expected[i], 1e-6);
    ck_assert_uint_eq(sites.count, 2);
    ck_assert_str_eq(sites.items[0].blame.caller->function, "rising");
    ck_assert_double_eq(sites.items[0].slope, 10000);
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        ck_assert_double_eq(timeline_site_level(&sites.items[0], i) +
                                timeline_site_level(&sites.items[1], i),
                            expected[i]);
    sites_free(&sites);
    timeline_free(&timeline);
}
END_TEST

START_TEST(peaks_in_turn_do_not)
{
    struct timeline timeline = timeline_of(process_with_peak(5, 5.1), process_with_peak(7, 7.1));

    ck_assert_double_eq_tol(timeline.totals[timeline_highest(&timeline)], 7070, 1e-6);
    timeline_free(&timeline);
}
END_TEST

START_TEST(what_a_fork_inherits_counts_once)
{
    struct timeline_process child = process_with_peak(7, 7.1);

    child.from = 5.5;
    child.inherited = 1000;

    struct timeline timeline = timeline_of(process_with_peak(1, 1), child);
    struct site_list sites = timeline_sites_at(&timeline, 3);
    ck_assert_double_eq_tol(timeline.totals[3], 6070, 1e-6);
    ck_assert_double_eq(sites.items[0].slope, 5070);
    ck_assert_double_eq(sites.items[1].slope, 1000);
    sites_free(&sites);
    timeline_free(&timeline);
}
END_TEST

/* The third checkpoint came late, and a look took two seconds before the fifth. */
START_TEST(ticked_time_leaves_out_a_look_but_not_a_delay)
{
    const struct stack_record record = {.checkpoints = (int64_t[]){1, 2, 3, 4, 5, 6},
                                        .times = (double[]){1, 2, 3.5, 4, 7, 8},
                                        .time_count = 6};
    const struct timeline_process process = {.stacks = &record};
    const double times[][2] = {{0, 0}, {3.5, 3.5}, {4, 4}, {5.5, 4.5}, {7, 5}, {9, 7}};

    for (size_t i = 0; i < COUNT_OF(times); i++)
        ck_assert_double_eq_tol(timeline_ticked_time(&process, 1, times[i][0]), times[i][1], 1e-9);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_test(tests, peaks_that_overlap_add_up);
    tcase_add_test(tests, ticked_time_leaves_out_a_look_but_not_a_delay);
    tcase_add_test(tests, peaks_in_turn_do_not);
    tcase_add_test(tests, what_a_fork_inherits_counts_once);
}
