#include "unit.h"

#include "measure/search/policy.h"
#include "run/retry.h"

/* clang-format off */
#define SHOWED(what, count, ...)                                                                   \
    {.verdict = VERDICT_##what, .planned = (count), .iterations = (count), __VA_ARGS__}
#define ONE(what, count, ...)                                                                      \
    SHOWED(what, count, .launches = 1, .seconds = 0.1, .count_use = COUNT_TAKEN, __VA_ARGS__)
#define FAILED .outcome = LAUNCH_FAILED
#define ROOMY  .seconds_left = 9, .reach = {INFINITY, LIMIT_NONE}
#define SPENT(time, most) .budget = 10, .seconds_left = 10 - (time), .reach = {most, LIMIT_WRITES}
#define PASSED(count, time, ...)                                                                   \
    .current = SHOWED(FLAT, count, .launches = 1, .count_use = COUNT_TAKEN, .seconds = (time), __VA_ARGS__)

static const struct {
    const char *name;
    struct search_state state;
    struct search_step expected;
} steps[] = {
    {"the first launch is short", {.skipped_ticks = 0}, {SEARCH_START, 16, LIMIT_NONE}},
    {"skipped ticks add to it", {.skipped_ticks = 5}, {SEARCH_START, 21, LIMIT_NONE}},
    {"a given count is taken", {.given_count = 99}, {SEARCH_START, 99, LIMIT_NONE}},
    {"and is final", {.given_count = 99, .current = ONE(INCONCLUSIVE, 99,)},
     {SEARCH_FINISH, 0, LIMIT_ITERATIONS}},
    {"and is repeated on request", {.given_count = 99, .launches_wanted = 3, .current = ONE(FLAT, 99,)},
     {SEARCH_REPEAT, 3, LIMIT_ITERATIONS}},
    {"a short pass is not enough", {ROOMY, .current = ONE(FLAT, 16,)},
     {SEARCH_LENGTHEN, 512, LIMIT_NONE}},
    {"the next is what a pass needs", {ROOMY, .current = ONE(FLAT, 1000,)},
     {SEARCH_LENGTHEN, 16384, LIMIT_NONE}},
    {"and that passes after a tenth of the budget",
     {SPENT(1, INFINITY), PASSED(16384, 0.9, .loop_seconds = 0.9)}, {SEARCH_FINISH, 0, LIMIT_NONE}},
    {"unless there is a sign of growth to come",
     {SPENT(1, INFINITY), PASSED(16384, 0.9, .loop_seconds = 0.9, .may_grow_later = true)},
     {SEARCH_LENGTHEN, 131072, LIMIT_NONE}},
    {"a quick pass is not enough", {SPENT(0.01, INFINITY), PASSED(16384, 0.001, .loop_seconds = 0.001)},
     {SEARCH_LENGTHEN, 524288, LIMIT_NONE}},
    {"the last step aims a little over the tenth",
     {SPENT(0.14, INFINITY), PASSED(16384, 0.1, .loop_seconds = 0.1)}, {SEARCH_LENGTHEN, 212992, LIMIT_NONE}},
    {"a near miss costs the smallest step",
     {SPENT(0.95, INFINITY), PASSED(16384, 0.8, .loop_seconds = 0.8)}, {SEARCH_LENGTHEN, 18432, LIMIT_NONE}},
    {"a slow start is no time in the loop",
     {SPENT(3, INFINITY), .fixed_seconds = 0.99, PASSED(16384, 1, .loop_seconds = 0.0099)},
     {SEARCH_LENGTHEN, 327680, LIMIT_NONE}},
    {"a pass stays within the other limits",
     {SPENT(0.01, 70000), PASSED(16384, 0.001, .loop_seconds = 0.001)}, {SEARCH_LENGTHEN, 65536, LIMIT_NONE}},
    {"and ends at them", {SPENT(0.01, 70000), PASSED(65536, 0.004, .loop_seconds = 0.004)},
     {SEARCH_FINISH, 0, LIMIT_WRITES}},
    {"its count fits an int", {SPENT(0.1, INFINITY), PASSED(15 << 27, 0.1, .loop_seconds = 0.1)},
     {SEARCH_FINISH, 0, LIMIT_NONE}},
    {"growth goes on to a limit, in a round count",
     {.reach = {100000, LIMIT_BUDGET}, .current = ONE(GROWING, 16384,)},
     {SEARCH_LENGTHEN, 98304, LIMIT_NONE}},
    {"growth that loses blocks ends the search", {ROOMY, .current = ONE(GROWING, 512, .loses_blocks = true)},
     {SEARCH_FINISH, 0, LIMIT_LOST}},
    {"but not in a warm-up", {ROOMY, .current = ONE(GROWING, 16, .loses_blocks = true)},
     {SEARCH_LENGTHEN, 512, LIMIT_NONE}},
    {"nor growth that is held", {ROOMY, .current = ONE(GROWING, 512,)},
     {SEARCH_LENGTHEN, 16384, LIMIT_NONE}},
    {"nor losses without growth", {ROOMY, .current = ONE(INCONCLUSIVE, 512, .loses_blocks = true)},
     {SEARCH_LENGTHEN, 16384, LIMIT_NONE}},
    {"the launches that were asked for are still made",
     {ROOMY, .launches_wanted = 3, .current = ONE(GROWING, 512, .loses_blocks = true)},
     {SEARCH_REPEAT, 3, LIMIT_LOST}},
    {"and a given count stays the reason", {.given_count = 999, .current = ONE(GROWING, 999, .loses_blocks = true)},
     {SEARCH_FINISH, 0, LIMIT_ITERATIONS}},
    {"a small step is not made", {.reach = {20000, LIMIT_DISK}, .current = ONE(GROWING, 16384,)},
     {SEARCH_FINISH, 0, LIMIT_DISK}},
    {"a stopped loop gets no longer", {ROOMY, .current = ONE(GROWING, 300, .stop = LIMIT_WRITES)},
     {SEARCH_FINISH, 0, LIMIT_WRITES}},
    {"nor does one that ignores the count",
     {ROOMY, .current = SHOWED(FLAT, 100, .launches = 1, .count_use = COUNT_IGNORED)},
     {SEARCH_FINISH, 0, LIMIT_PROGRAM}},
    {"a failure is not repeated", {ROOMY, .launches_wanted = 3, .current = ONE(FLAT, 3, FAILED)},
     {SEARCH_FINISH, 0, LIMIT_NONE}},
    {"a rare call gets a longer start",
     {ROOMY, .current = ONE(FLAT, 16, FAILED, .never_called = true)}, {SEARCH_START, 512, LIMIT_NONE}},
    {"but not without time", {.seconds_left = 0.1, .current = ONE(FLAT, 16, FAILED, .never_called = true)},
     {SEARCH_FINISH, 0, LIMIT_NONE}},

    {"a filled cache passes",
     {ROOMY, .shorter = ONE(GROWING, 512,), .current = ONE(BOUNDED, 16384,), .repeats_growth = true},
     {KEEP_LONGER, 0, LIMIT_NONE}},
    {"so does a warm-up", {ROOMY, .shorter = ONE(GROWING, 16,), .current = ONE(FLAT, 512,)},
     {KEEP_LONGER, 0, LIMIT_NONE}},
    {"growth that vanished is sought", {ROOMY, .shorter = ONE(GROWING, 512,), .current = ONE(FLAT, 16384,)},
     {SEARCH_REPEAT, 2, LIMIT_NONE}},
    {"and stands if it is not found",
     {ROOMY, .shorter = ONE(GROWING, 512,), .current = SHOWED(FLAT, 16384, .launches = 8)},
     {KEEP_BOTH, 0, LIMIT_BUDGET}},
    {"a launch that got no longer is dropped", {.shorter = ONE(FLAT, 77,), .current = ONE(FLAT, 77,)},
     {KEEP_SHORTER, 0, LIMIT_PROGRAM}},
    {"unless only it grows", {.shorter = ONE(FLAT, 77,), .current = ONE(GROWING, 77,)},
     {KEEP_LONGER, 0, LIMIT_PROGRAM}},
    {"growth outlives the failure that it may have caused",
     {.shorter = ONE(GROWING, 512,), .current = ONE(GROWING, 900, FAILED)},
     {KEEP_SHORTER_GROWTH, 0, LIMIT_FAILURE}},
    {"but not a runaway of another cause",
     {.shorter = ONE(GROWING, 512,), .current = ONE(GROWING, 900, FAILED), .has_new_growth = true},
     {KEEP_LONGER, 0, LIMIT_NONE}},
    {"an interrupt fails the run, and keeps the figures",
     {.interrupted = true, .shorter = ONE(GROWING, 512,), .current = ONE(FLAT, 5, FAILED)},
     {KEEP_SHORTER_AS_FAILED, 0, LIMIT_NONE}},
    {"a pass does not excuse a failure", {.shorter = ONE(FLAT, 512,), .current = ONE(FLAT, 5, FAILED)},
     {KEEP_LONGER, 0, LIMIT_NONE}},
    {"a program that cannot run twice has not failed",
     {.shorter = SHOWED(FLAT, 77, .launches = 1, .count_use = COUNT_PERHAPS_TAKEN),
      .current = ONE(FLAT, 0, FAILED, .count_is_blameless = true)},
     {KEEP_SHORTER_FOR_IGNORED_COUNT, 0, LIMIT_PROGRAM}},
};

static const struct {
    struct retry_state state;
    enum retry expected;
} retries[] = {
    {{OUTCOME_SAME,         100,  100, LIMIT_ITERATIONS, 0}, RETRY_NONE},
    {{OUTCOME_BETTER,       100,  100, LIMIT_ITERATIONS, 0}, RETRY_NONE},
    {{OUTCOME_INCONCLUSIVE, 100,  100, LIMIT_ITERATIONS, 0}, RETRY_LONGER},
    {{OUTCOME_INCONCLUSIVE, 400,  100, LIMIT_ITERATIONS, 1}, RETRY_LONGER},
    {{OUTCOME_INCONCLUSIVE, 1600, 100, LIMIT_ITERATIONS, 0}, RETRY_NONE},
    {{OUTCOME_INCONCLUSIVE, 100,  100, LIMIT_PROGRAM,    0}, RETRY_NONE},
    {{OUTCOME_INCONCLUSIVE, INT64_MAX / 2, INT64_MAX / 2, LIMIT_ITERATIONS, 0}, RETRY_NONE},
    {{OUTCOME_WORSE,        100,  100, LIMIT_ITERATIONS, 0}, RETRY_TO_CONFIRM},
    {{OUTCOME_WORSE,        100,  100, LIMIT_ITERATIONS, 1}, RETRY_NONE},
    {{OUTCOME_SAME,         100,  100, LIMIT_ITERATIONS, 1}, RETRY_TO_CONFIRM},
    {{OUTCOME_WORSE,        100,  100, LIMIT_ITERATIONS, 2}, RETRY_NONE},
    {{OUTCOME_SAME,         100,  100, LIMIT_ITERATIONS, 2}, RETRY_NONE_UNCONFIRMED},
};
/* clang-format on */

START_TEST(the_search_takes_its_next_step)
{
    const struct search_step step = policy_next(&steps[_i].state), *expected = &steps[_i].expected;

    ck_assert_msg(step.action == expected->action && step.count == expected->count &&
                      step.limit == expected->limit,
                  "%s: action %d, count %lld, limit %d", steps[_i].name, step.action,
                  (long long)step.count, step.limit);
}
END_TEST

START_TEST(a_comparison_is_retried_or_stands)
{
    ck_assert_int_eq(retry_next(&retries[_i].state), retries[_i].expected);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_search_takes_its_next_step, 0, (int)COUNT_OF(steps));
    tcase_add_loop_test(tests, a_comparison_is_retried_or_stands, 0, (int)COUNT_OF(retries));
}
