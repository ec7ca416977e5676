#include "measure/search/omens.h"

#include "analysis/series/pace.h"

/* Less than these happens in any program: a string gains a digit, an allocator touches a page. */
enum { NOTABLE_STEP = 1024, NOTABLE_CLIMB = 256 << 10 };

/* A pool that is being used up takes no more memory until it is empty, but touches more. */
static bool resident_memory_climbs(const struct launch *launch)
{
    const struct worst_metric *rss = launch_metric(launch, builtin_metric_name(METRIC_RSS));
    if (!rss)
        return false;

    const struct judgement *judgement = &rss->metric->judgement;
    const struct sample end = rss->series.last;
    if (judgement->verdict != VERDICT_INCONCLUSIVE)
        return judgement->verdict == VERDICT_GROWING;
    return judgement->doubt != DOUBT_TOO_NOISY &&
           end.value - pace_sample_at(&rss->series, end.iteration / 2).value > NOTABLE_CLIMB;
}

bool omens_in_metric(const struct metric *metric)
{
    return metric->judgement.within_capacity || metric->refinement.offset_slope > 0 ||
           metric->judgement.within_caches ||
           metric->judgement.recent_step > (metric->unit == UNIT_BYTES ? NOTABLE_STEP : 0);
}

bool omens_of_growth(const struct launch *launch)
{
    for (const struct rank *rank = launch->ranks; rank < launch->ranks + launch->rank_count; rank++)
        for (size_t i = 0; i < rank->metric_count; i++)
            if (rank->metrics[i].gated && omens_in_metric(&rank->metrics[i]))
                return true;
    return resident_memory_climbs(launch);
}
