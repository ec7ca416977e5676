#include "measure/search/count.h"

#include <math.h>
#include <stdlib.h>

/* A program may tick a few times besides those of its loop, and should not fall short for it. */
static const double COUNT_MARGIN = 1.02;

enum {
    SURE_LOOPS = 3, /* a larger multiple is as likely to be the program's own choice */
    MOST_LOOPS = 10,
    FEW_TICKS = 100,
    ROUND_NUMBER = 50,
};

/* To the nearest whole number, from 1 up. */
static int64_t ticks_per_count(const struct launch *launch)
{
    int64_t ratio = (launch->iterations + launch->planned / 2) / launch->planned;
    return ratio > 1 ? ratio : 1;
}

static int64_t extra_ticks(const struct launch *launch)
{
    return launch->iterations - ticks_per_count(launch) * launch->planned;
}

/* Whole loops of the count, give or take a tick. */
static bool ran_whole_loops(const struct launch *launch)
{
    return !launch->by_calls && llabs(extra_ticks(launch)) <= 1;
}

static bool surely_took_count(const struct launch *launch, bool as_argument, bool ran_own_count)
{
    if (launch->by_calls || launch->iterations == launch->planned)
        return true;
    if (launch->stop)
        return launch->iterations < launch->planned;
    if (launch->shorter_ticks > 0)
        return launch->iterations > launch->shorter_ticks;
    return ran_whole_loops(launch) &&
           (as_argument || (!ran_own_count && ticks_per_count(launch) <= SURE_LOOPS));
}

/* As after a warm-up of 10 or of 1,000. People choose round numbers, and the search does not. */
static bool is_odd_for_own_count(const struct launch *launch)
{
    const int64_t ticks = launch->iterations;

    return ticks % ROUND_NUMBER != 0 &&
           (ticks < FEW_TICKS || (ticks - launch->planned) % ROUND_NUMBER == 0 ||
            (ran_whole_loops(launch) && ticks_per_count(launch) <= MOST_LOOPS));
}

/*
 * One that ignores the count is to be launched once. But one that is taken for such by mistake
 * would pass on the few iterations of the search's first launch, which is the worse error.
 */
void count_weigh(struct launch *launch, const struct measure_options *options,
                 const struct collection *collection)
{
    const bool as_argument = options_pass_count(options), own = collection->ran_own_count;

    launch->count_is_blameless =
        !as_argument && launch->iterations == 0 && !collection->failed_early;
    if (!(as_argument || collection->began) || options->tick_every > 0)
        launch->count_use = COUNT_NOT_TOLD;
    else if (surely_took_count(launch, as_argument, own))
        launch->count_use = COUNT_TAKEN;
    else if (launch->shorter_ticks == 0 && (as_argument || (!own && is_odd_for_own_count(launch))))
        launch->count_use = COUNT_PERHAPS_TAKEN;
    else
        launch->count_use = COUNT_IGNORED;
}

int64_t count_for_ticks(const struct launch *launch, int64_t ticks)
{
    if (ran_whole_loops(launch))
        return (ticks - extra_ticks(launch) + ticks_per_count(launch) - 1) /
               ticks_per_count(launch);

    const int64_t seen = launch->iterations + launch->skipped_ticks;
    const double count =
        (double)(ticks + launch->skipped_ticks) * (double)launch->planned / (double)seen;
    return (int64_t)fmin(ceil(seen % launch->planned ? COUNT_MARGIN * count : count), 1e15);
}
