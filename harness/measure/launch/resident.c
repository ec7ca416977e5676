#include "measure/launch/resident.h"

#include <math.h>
#include <unistd.h>

/* Less than this is stack, code and buffers being touched, in any program. */
enum { NOTABLE_RISE = 4 << 20 };

/* A level is the lowest in this share of the run, which leaves out what an iteration borrows. */
enum { LEVEL_DIVISOR = 8 };

/* Other allocators than glibc's have no headers, and round a byte up to 8. */
enum { MOST_FOREIGN_OVERHEAD = 7 };

struct span {
    int64_t from, to, width;
};

static double level_at(const struct sketch *series, int64_t iteration, int64_t width)
{
    int64_t level = series->first.value;
    bool in_width = false;

    for (const struct sample *point = series->points;
         point < series->points + series->count && point->iteration <= iteration; point++) {
        if (!in_width || point->value < level)
            level = point->value;
        in_width = point->iteration >= iteration - width;
    }
    return (double)level;
}

static double rise_over(const struct sketch *series, struct span span)
{
    return level_at(series, span.to, span.width) - level_at(series, span.from, span.width);
}

/* A pool's steps may all lie outside the span, while its pages are touched inside. */
static double growth_over(const struct rank *rank, const struct record *record,
                          enum builtin_metric metric, struct span span)
{
    const struct judgement *judgement = &rank->metrics[metric].judgement;
    const double slope = judgement_growth(judgement);

    return fmax(rise_over(&record->series[metric].sketch, span),
                slope * (double)(span.to - span.from));
}

/* The part of `spare` that is the headers and padding of `live`: as weighed, or else at the most.
 */
static double overhead_in(double spare, double live, const struct record_allocator *allocator)
{
    const double most = live * (allocator->is_glibc ? MOST_BLOCK_OVERHEAD : MOST_FOREIGN_OVERHEAD);
    const double share = allocator->weighed_spare > 0 ? (double)allocator->weighed_overhead /
                                                            (double)allocator->weighed_spare
                                                      : 1;

    return fmin(most, spare * fmin(1, fmax(0, share)));
}

/*
 * The rise in what the allocator holds beyond the live blocks. glibc's takes memory as it needs it.
 * Others reserve far ahead, so what is resident tells more; but live blocks that were never touched
 * can hide that.
 */
static double spare_over(const struct record *record, struct span span)
{
    const struct sketch *series = record->allocator.series;
    const double live = rise_over(&record->series[METRIC_HEAP].sketch, span);
    const double taken = rise_over(&series[ALLOCATOR_SPARE], span);
    double spare = taken;

    if (!record->allocator.is_glibc) {
        const bool hidden = level_at(&series[ALLOCATOR_SURPLUS], span.from, span.width) == 0;
        spare = rise_over(&series[ALLOCATOR_SURPLUS], span);
        if (hidden && live < (double)getpagesize())
            spare = fmax(spare, taken);
    }
    return fmax(0, spare + fmin(0, live)); /* what was merely freed was resident before */
}

static void split(double parts[static RSS_CAUSES], const struct rank *rank,
                  const struct record *record, struct span span)
{
    const double resident = rise_over(&record->series[METRIC_RSS].sketch, span);
    const double live = growth_over(rank, record, METRIC_HEAP, span);
    const double spare = fmin(spare_over(record, span), fmax(0, resident));
    const double overhead = overhead_in(spare, live, &record->allocator);
    const double arenas = rise_over(&record->allocator.series[ALLOCATOR_EXTRA_ARENAS], span);

    parts[RSS_HEAP] = live + overhead;
    parts[RSS_MAPPED] = growth_over(rank, record, METRIC_MAPPED, span) +
                        growth_over(rank, record, METRIC_SHARED, span);
    parts[RSS_ARENAS] = fmin(spare - overhead, fmax(0, arenas));
    parts[RSS_FRAGMENTATION] = spare - overhead - parts[RSS_ARENAS];
    parts[RSS_FIRST_TOUCH] = resident - live - parts[RSS_MAPPED] - spare;
}

struct resident_rise resident_explain(const struct rank *rank, const struct record *record)
{
    const struct sketch *rss = &record->series[METRIC_RSS].sketch;
    const bool grows = rank->metrics[METRIC_RSS].judgement.verdict == VERDICT_GROWING;
    const int64_t end = rss->last.iteration;
    struct resident_rise rise = {RSS_UNSTATED, .bytes = rss->last.value - rss->first.value,
                                 .by_glibc = record->allocator.is_glibc};
    double parts[RSS_CAUSES] = {0};

    if (!grows && rise.bytes < NOTABLE_RISE)
        return rise;
    /* Growth is what goes on late, whatever the start has cost. */
    split(parts, rank, record, (struct span){grows ? end / 2 : 0, end, end / LEVEL_DIVISOR});
    for (enum rss_cause cause = RSS_HEAP; cause < RSS_CAUSES; cause++)
        if (parts[cause] > parts[rise.cause])
            rise.cause = cause;
    if (grows && rise.cause == RSS_UNSTATED)
        rise.cause = RSS_FIRST_TOUCH;
    return rise;
}
