#include "measure/result/resident.h"

#include "support/units.h"

/* Growth that has come to less is a few pages of stack and code. */
enum { NOTABLE_GROWTH = 256 << 10, NOTABLE_IN_JOB = 64 << 20 };

/* NULL where another metric has the growth, and its sites say what to mend. */
static const char *explanation_of(const struct resident_rise *rise)
{
    switch (rise->cause) {
    case RSS_FRAGMENTATION:
        return rise->by_glibc
                   ? "fragmentation: malloc holds free memory between blocks that live on. To cure "
                     "it, reuse the large buffers in place of allocating them anew; or call "
                     "malloc_trim(0) now and then, which gives back the whole pages in the holes"
                   : "fragmentation: the allocator holds free memory that it does not use again. "
                     "To "
                     "cure it, reuse the large buffers in place of allocating them anew";
    case RSS_ARENAS:
        return "free in malloc's arenas: threads have one each, and each keeps the most that it "
               "ever needed. To cure it, set MALLOC_ARENA_MAX=1, or allocate from fewer threads";
    case RSS_FIRST_TOUCH:
        return "first touches of memory that was allocated earlier, so it ends when that is full. "
               "If that would be too much, allocate less; to take the rise out of the loop, write "
               "to the memory beforehand";
    default:
        return NULL;
    }
}

/* Their stacks are in no metric, but glibc keeps a block for each until it is joined. */
static bool leaves_threads(const struct result *result)
{
    FOR_EACH (site, result->sites)
        if (strcmp(site->entry, "pthread_create") == 0)
            return true;
    return false;
}

void result_explain_rss(struct result *result, const struct measurement *measurement)
{
    const char *name = builtin_metric_name(METRIC_RSS);
    const struct metric_tally tally = measurement_tally(measurement, name);
    struct result_metric *rss = LIST_FIND(result->metrics, name);

    if (!rss)
        return;

    const struct resident_rise *rise = &tally.launch->ranks[tally.worst->rank_index].resident;
    const char *explanation = explanation_of(rise);

    rss->cause = rise->cause;
    if (rise->cause == RSS_FIRST_TOUCH && leaves_threads(result)) {
        rss->cause = RSS_MAPPED;
        explanation = "the stacks of threads that are never joined. To cure it, let each end, and "
                      "call pthread_join() or pthread_detach() for it";
    }
    /* Every job's start-up touches memory, and leaves some of it free. */
    if (result->options.is_job && verdict_passes(rss->verdict) &&
        (rise->cause == RSS_FIRST_TOUCH || rise->bytes < NOTABLE_IN_JOB))
        return;
    if (explanation && (rise->bytes >= NOTABLE_GROWTH || metric_is_gated(rss)))
        texts_add(&result->notes, "rss %s %s. Most of that is %s.%s",
                  rss->verdict == VERDICT_GROWING ? "keeps rising, so far by" : "rose by",
                  format_bytes((double)rise->bytes).text, explanation,
                  metric_is_gated(rss) ? ""
                                       : " It does not fail the run; --gate rss would judge it.");
}
