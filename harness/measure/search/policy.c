#include "measure/search/policy.h"

enum {
    EARLY_FACTOR = 32, /* 16, 512, 16,384: a forecast is not trusted further than this */
    LATE_FACTOR = 8,
    SOLID_ITERATIONS = 256, /* growth in a shorter run is often a warm-up that differs by launch */
    VARIANCE_LAUNCHES = 8,
};

static const double WORTHWHILE_FACTOR = 1.5;
static const double LAST_STEP_FACTOR = 3; /* with less room than this beyond a step, take it all */
static const double MOST_ITERATIONS = 1e15;

/* Shares of the budget. A program that is slow to start must not pass without time in its loop. */
static const double PASS_SHARE = 0.1, PASS_LOOP_SHARE = 0.01;
static const double PASS_MARGIN = 1.5; /* a launch that falls just short has to be made again */
static const double SMALLEST_FACTOR = 1.125; /* the least that round_count() keeps */

static struct search_step step(enum search_action action, int64_t count, enum length_limit limit)
{
    return (struct search_step){action, count, limit};
}

static bool is_early(const struct search_state *state)
{
    return state->current.iterations < SEARCH_PASS_ITERATIONS;
}

/* Launches that were asked for never push the count below what a pass needs. */
double policy_allowed_seconds(const struct search_state *state)
{
    return state->seconds_left / (is_early(state) ? 1 : (double)state->launches_wanted);
}

/* Rounded down to three significant bits, which reads better and repeats more often. */
static int64_t round_count(double count)
{
    int64_t whole = (int64_t)count, unit = 1;

    while (whole / unit >= 16)
        unit *= 2;
    return whole / unit * unit;
}

/* 0 if no longer launch is worth making. */
static int64_t longer_count(const struct search_state *state)
{
    const double last = (double)state->current.iterations, reach = state->reach.iterations;
    double count = last * (is_early(state) ? EARLY_FACTOR : LATE_FACTOR);

    if (is_early(state) && fmin(count, reach) >= SEARCH_PASS_ITERATIONS)
        return SEARCH_PASS_ITERATIONS;
    if (reach < LAST_STEP_FACTOR * count)
        count = reach;
    return count >= WORTHWHILE_FACTOR * last && count < MOST_ITERATIONS ? round_count(count) : 0;
}

/* How many times longer the next launch must be to earn a pass; 0 if this one has. */
static double factor_for_pass(const struct search_state *state)
{
    const struct showing *last = &state->current;
    const double spent = state->budget - state->seconds_left;
    const double least = PASS_SHARE * state->budget, least_loop = PASS_LOOP_SHARE * state->budget;

    if (spent >= least && last->loop_seconds >= least_loop)
        return 0;

    const double work = fmax(last->seconds - state->fixed_seconds, last->loop_seconds);
    const double wanted = fmax((PASS_MARGIN * least - spent - state->fixed_seconds) / work,
                               2 * least_loop / last->loop_seconds);

    /* Where it takes two steps, the first is to leave most of the time to the second. */
    if (wanted > EARLY_FACTOR)
        return fmin(EARLY_FACTOR, wanted / LATE_FACTOR);
    return fmax(wanted, SMALLEST_FACTOR);
}

/* The launches in hand are as long as they get. One more may yet disagree, and reopen the search.
 */
static struct search_step complete(const struct search_state *state, enum length_limit limit)
{
    if (state->current.outcome == LAUNCH_MEASURED &&
        state->current.launches < state->launches_wanted)
        return step(SEARCH_REPEAT, (int64_t)state->launches_wanted, limit);
    return step(SEARCH_FINISH, 0, limit);
}

bool policy_prefers_earlier(const struct showing *current, const struct showing *earlier)
{
    return earlier->launches > 0 && current->outcome == LAUNCH_FAILED &&
           !verdict_passes(earlier->verdict) &&
           (current->iterations < earlier->iterations || current->verdict < earlier->verdict);
}

static struct search_step weigh_failure(const struct search_state *state)
{
    const struct showing *longer = &state->current, *shorter = &state->shorter;

    /* Not every program that ignores the count can run twice: its input may have been a pipe. */
    if (shorter->count_use != COUNT_TAKEN && longer->launches == 1 &&
        longer->outcome == LAUNCH_FAILED && longer->count_is_blameless && !state->interrupted)
        return step(KEEP_SHORTER_FOR_IGNORED_COUNT, 0, LIMIT_PROGRAM);

    /* With new growth, the shorter launch's is not what the longer one may have died of. */
    if (shorter->verdict == VERDICT_GROWING && !state->interrupted && !state->has_new_growth)
        return step(KEEP_SHORTER_GROWTH, 0, LIMIT_FAILURE);
    return step(policy_prefers_earlier(longer, shorter) ? KEEP_SHORTER_AS_FAILED : KEEP_LONGER, 0,
                LIMIT_NONE);
}

static struct search_step weigh_longer(const struct search_state *state)
{
    const struct showing *longer = &state->current, *shorter = &state->shorter;
    const bool grew = shorter->verdict == VERDICT_GROWING;

    if (longer->outcome != LAUNCH_MEASURED)
        return weigh_failure(state);

    /* Unless it was stopped, the count does not govern the program. */
    if (longer->launches == 1 && longer->iterations <= shorter->iterations)
        return step(longer->verdict == VERDICT_GROWING && !grew ? KEEP_LONGER : KEEP_SHORTER, 0,
                    longer->stop ? longer->stop : LIMIT_PROGRAM);

    if (!grew || shorter->iterations < SOLID_ITERATIONS ||
        (longer->launches == 1 && state->repeats_growth))
        return step(KEEP_LONGER, 0, LIMIT_NONE);

    /* The two differ, so the longer one's pass says nothing of the other's growth. */
    if (longer->launches < VARIANCE_LAUNCHES && longer->seconds < state->seconds_left)
        return step(SEARCH_REPEAT, (int64_t)longer->launches + 1, LIMIT_NONE);
    return state->repeats_growth ? step(KEEP_LONGER, 0, LIMIT_NONE)
                                 : step(KEEP_BOTH, 0, LIMIT_BUDGET);
}

/* A function that is called only now and then, as for a checkpoint, needs a longer first launch. */
static int64_t count_to_be_called(const struct search_state *state)
{
    const struct showing *first = &state->current;
    const double factor = fmin(EARLY_FACTOR, state->seconds_left / first->seconds);

    if (!first->never_called || first->launches > 1 || first->was_lengthened ||
        first->count_use == COUNT_NOT_TOLD || first->planned >= SEARCH_PASS_ITERATIONS ||
        factor < 2)
        return 0;
    return first->planned * (int64_t)factor;
}

/* A leak may start late or strike rarely. Nothing hints at one, so the count stays within an int.
 */
static struct search_step earn_pass(const struct search_state *state)
{
    const double last = (double)state->current.iterations;
    const double wanted = fmin(last * factor_for_pass(state), INT32_MAX);

    if (state->reach.iterations < fmin(wanted, WORTHWHILE_FACTOR * last))
        return complete(state, state->reach.limit);

    const int64_t count = round_count(fmin(wanted, state->reach.iterations));
    if (count <= state->current.iterations)
        return complete(state, LIMIT_NONE);
    return step(SEARCH_LENGTHEN, count, LIMIT_NONE);
}

static struct search_step choose_count(const struct search_state *state)
{
    const struct showing *last = &state->current;
    int64_t count = count_to_be_called(state);

    if (count > 0)
        return step(SEARCH_START, count, LIMIT_NONE);
    if (last->outcome != LAUNCH_MEASURED)
        return step(SEARCH_FINISH, 0, LIMIT_NONE);
    if (last->stop || last->count_use < COUNT_PERHAPS_TAKEN)
        return complete(state, last->stop ? last->stop : LIMIT_PROGRAM);

    /* No cache explains that, so there is nothing to wait for. */
    if (last->verdict == VERDICT_GROWING && last->loses_blocks &&
        last->iterations >= SOLID_ITERATIONS)
        return complete(state, LIMIT_LOST);
    if (verdict_passes(last->verdict) && !is_early(state) && !last->may_grow_later)
        return earn_pass(state);

    count = longer_count(state);
    if (count > 0)
        return step(SEARCH_LENGTHEN, count, LIMIT_NONE);
    return complete(state, state->reach.limit ? state->reach.limit : LIMIT_BUDGET);
}

struct search_step policy_next(const struct search_state *state)
{
    const struct showing *last = &state->current;

    if (last->launches == 0)
        return step(SEARCH_START,
                    state->given_count ? state->given_count
                                       : VERDICT_MIN_ITERATIONS + state->skipped_ticks,
                    LIMIT_NONE);
    if (state->shorter.launches > 0)
        return weigh_longer(state);
    if (state->limit)
        return complete(state, state->limit);
    if (!state->given_count)
        return choose_count(state);
    if (last->stop)
        return complete(state, last->stop);
    return complete(state, last->count_use == COUNT_TAKEN ? LIMIT_ITERATIONS : LIMIT_PROGRAM);
}
