#include "measure/launch/clocked.h"

#include "analysis/holders/fates.h"
#include "analysis/sites/recurring.h"
#include "model/runtimes.h"

#include <math.h>
#include <stdlib.h>

/* Of a rise in `rss`. The blocks' headers, and the code that made them, come on top of the heap. */
static const double HEAP_SHARE = 1.0 / 3;

/* A table that doubles takes at least so much more from the kernel in each half of its rise. */
static const double TAKEN_SHARE = 1.0 / 16;

/* Untouched memory of more than this, and of so many times the rise, is no bound. */
static const double VAST = 2e9, VAST_FACTOR = 8;

/* By then a collector has found the size that it needs. */
static const double COLLECTOR_SECONDS = 60;

enum { FEWEST_CALLS = 2 * VERDICT_MIN_ITERATIONS };

struct process {
    struct attribution *attribution;
    struct rank *rank;
    const struct record *record;
    const struct measure_options *options;

    enum { STACKS_UNREAD, STACKS_READ, STACKS_LACKING } state;
    struct stack_record stacks;
};

struct course_scale clocked_scale(const struct record *record, size_t series, double period)
{
    const struct sketch *rss = &record->series[METRIC_RSS].sketch;

    if (record->series[series].unit != UNIT_BYTES)
        return course_scale_of(COURSE_OF_COUNT, period);

    const bool in_pages = series < BUILTIN_METRICS && metric_specs[series].in_pages;
    struct course_scale scale =
        course_scale_of(in_pages ? COURSE_OF_PAGES : COURSE_OF_BYTES, period);
    scale.size = course_level_at(rss, rss->last.iteration / 2);
    return scale;
}

/* Most processes pass without them. */
static bool has_stacks(struct process *process)
{
    struct rank whole = *process->rank;

    if (process->state != STACKS_UNREAD)
        return process->state == STACKS_READ;
    process->state = STACKS_LACKING;
    whole.stacks_end = whole.iterations;
    if (process->options->no_stacks ||
        attribution_read(process->attribution, &whole, &process->stacks) != 0)
        return false;
    if (process->stacks.cut_short || process->stacks.checkpoint_count == 0) {
        stack_record_free(&process->stacks);
        return false;
    }
    for (size_t i = 0; !process->rank->runtime && i < process->stacks.module_count; i++)
        process->rank->runtime = runtime_of_file(process->stacks.modules[i].path);
    process->state = STACKS_READ;
    return true;
}

static double rise_over(const struct sketch *series, int64_t from, int64_t to)
{
    return course_level_at(series, to) - course_level_at(series, from);
}

static bool is_allocated_by_stacks(const struct metric *metric)
{
    return metric->series == METRIC_HEAP || metric->series == METRIC_MAPPED;
}

/* The sum of the stacks that are not suppressed, in a known cache, or done after one spell. */
static bool sum_suspects(struct process *process, const struct metric *metric,
                         const struct judgement *rise, struct sketch *sum)
{
    if (!(is_allocated_by_stacks(metric) || metric->refinement.suppressed) || !has_stacks(process))
        return false;

    struct stack_set set =
        attribution_stacks(process->attribution, &process->stacks, metric->name, NULL);
    if (is_allocated_by_stacks(metric))
        recurring_keep(&set, rise->from, rise->to);
    stack_set_sketch(&set, sum);
    free(set.stacks);
    return true;
}

/* Whether known caches have gained a good part of that rise. */
static bool fills_caches(const struct process *process, const struct metric *metric,
                         const struct judgement *rise)
{
    const struct rank_looks *looks = &process->rank->looks;
    double gain = 0;

    if (metric->series != METRIC_HEAP || looks->cached_count == 0)
        return false;
    for (enum cache_id id = 1; id < CACHES; id++)
        gain += (double)looks->caches[id].gain;
    return gain >= HEAP_SHARE * rise->slope * (double)(rise->to - rise->from);
}

/* What was left out still counts towards the level that the rest rises from. */
static void raise_to(struct sketch *sum, const struct sketch *total, int64_t tick)
{
    const int64_t lack =
        (int64_t)fmax(0, course_level_at(total, tick) - course_level_at(sum, tick));

    for (uint32_t i = 0; i < sum->count; i++)
        sum->points[i].value += lack;
    sum->last.value += lack;
}

static void judge_by_stacks(struct process *process, const struct metric *metric,
                            const struct course_scale *scale, struct judgement *total)
{
    const bool is_cached = fills_caches(process, metric, total);
    const bool is_reduced = metric->refinement.suppressed || is_cached;
    struct sketch sum;

    if (!sum_suspects(process, metric, total, &sum))
        return;
    raise_to(&sum, &process->record->series[metric->series].sketch, total->to);

    const struct judgement rest = course_judge(&sum, scale);

    /* What fills a library's caches also adds a little to the tables beside them. */
    if (verdict_passes(rest.verdict) ||
        (is_cached && rest.verdict == VERDICT_INCONCLUSIVE && rest.doubt == DOUBT_SMALL_RISE)) {
        const enum course why = rest.course == COURSE_GIVEN_BACK ? rest.course : COURSE_ONE_TIME;
        course_excuse(total, is_reduced ? COURSE_EXCUSED : why, fmax(rest.floor, rest.slope));
        total->within_caches = is_cached;
    } else if (rest.doubt != DOUBT_TOO_SHORT || rest.verdict == VERDICT_GROWING) {
        if (rest.verdict < total->verdict || (rest.verdict == total->verdict && is_reduced))
            *total = rest;
    }
}

/* No cache explains blocks that are being lost, so less of them is enough. */
static void judge_losses(const struct judgement *loop, const struct course_scale *scale,
                         struct judgement *course)
{
    const bool is_small = course->course == COURSE_SLIGHT || course->doubt == DOUBT_SMALL_RISE;

    if (is_small && loop->verdict == VERDICT_GROWING && loop->slope >= scale->costly_rate &&
        loop->slope * (double)(course->to - course->from) >= scale->least) {
        const struct judgement window = *course;
        *course = *loop;
        course->from = window.from;
        course->to = window.to;
    }
}

static double taken_over(const struct record *record, int64_t from, int64_t to)
{
    double taken = rise_over(&record->allocator.series[ALLOCATOR_SPARE], from, to);

    for (enum builtin_metric metric = METRIC_HEAP; metric <= METRIC_SHARED; metric++)
        taken += rise_over(&record->series[metric].sketch, from, to);
    /* Other allocators than glibc's reserve far ahead. */
    if (!record->allocator.is_glibc)
        taken = fmax(taken, rise_over(&record->series[METRIC_HEAP].sketch, from, to) +
                                rise_over(&record->allocator.series[ALLOCATOR_SURPLUS], from, to));
    return taken;
}

/* Short of the end of its rise, since the heap may be freed a moment before `rss` stops. */
static int64_t sure_end_of(const struct judgement *rss)
{
    return rss->to - (rss->to - rss->from) / 16;
}

static bool is_first_touch(const struct record *record, const struct judgement *rss, double rise)
{
    const int64_t eighth = (rss->to - rss->from) / 8, middle = rss->from + 4 * eighth;

    return fmin(taken_over(record, rss->from + eighth, middle + eighth),
                taken_over(record, middle - eighth, sure_end_of(rss))) < TAKEN_SHARE * rise;
}

/* A buffer that is allocated just as the rise begins, and filled all through it. */
static bool fills_early_buffer(const struct record *record, const struct judgement *rss,
                               double rise)
{
    const int64_t begun = rss->from + (rss->to - rss->from) / 8;

    return taken_over(record, begun, sure_end_of(rss)) < TAKEN_SHARE * rise &&
           is_first_touch(record, rss, rise);
}

static double untouched_at(const struct record *record, int64_t tick)
{
    double untouched = -course_level_at(&record->series[METRIC_RSS].sketch, tick);

    for (enum builtin_metric metric = METRIC_HEAP; metric <= METRIC_SHARED; metric++)
        untouched += course_level_at(&record->series[metric].sketch, tick);
    return untouched;
}

static void doubt(struct judgement *judgement, enum doubt why)
{
    judgement->verdict = VERDICT_INCONCLUSIVE;
    judgement->doubt = why;
}

/* `rss` has no stacks, so it is judged by what became of the memory that was allocated. */
static void judge_resident(struct process *process, struct judgement *rss)
{
    const struct record *record = process->record;
    const struct metric *heap = &process->rank->metrics[METRIC_HEAP];
    const int64_t end = sure_end_of(rss);
    const double rise = rss->slope * (double)(end - rss->from);
    const double heap_rise = rise_over(&record->series[METRIC_HEAP].sketch, rss->from, end);
    const double floor = heap->judgement.floor;
    struct sketch suspects;

    /* The heap is exact, and so the better witness of its own rise. */
    if (verdict_passes(heap->judgement.verdict) && rss->verdict == VERDICT_INCONCLUSIVE &&
        heap_rise >= (1 - HEAP_SHARE) * rise) {
        course_excuse(rss, heap->judgement.course, floor);
        return;
    }
    if (verdict_passes(heap->judgement.verdict) && heap_rise >= HEAP_SHARE * rise) {
        const bool is_waived = heap->judgement.within_capacity || !heap->gated;
        if (is_waived || (sum_suspects(process, heap, rss, &suspects) &&
                          heap_rise - rise_over(&suspects, rss->from, end) >= HEAP_SHARE * rise)) {
            const bool is_reduced = heap->refinement.suppressed || fills_caches(process, heap, rss);
            const enum course why =
                fills_early_buffer(record, rss, rise) ? COURSE_FIRST_TOUCH : COURSE_ONE_TIME;
            course_excuse(rss, is_waived || is_reduced ? COURSE_EXCUSED : why, floor);
            return;
        }
    }
    has_stacks(process); /* which may name a runtime */
    if (process->rank->runtime || !is_first_touch(record, rss, rise))
        return;
    if (untouched_at(record, end) > fmax(VAST, VAST_FACTOR * rise))
        doubt(rss, DOUBT_VAST_RESERVE);
    else
        course_excuse(rss, COURSE_FIRST_TOUCH, floor);
}

/* A collector lets garbage fill new memory, until its heap has the size that suits it. */
static void judge_in_runtime(const struct process *process, const struct metric *metric,
                             struct judgement *judgement)
{
    const struct runtime_spec *runtime = process->rank->runtime;
    const double ticks = (double)(judgement->to - judgement->from), rise = judgement->slope * ticks;

    if (metric->series > METRIC_MAPPED && metric->series != METRIC_RSS)
        return;
    if (ticks * process->options->tick_every >= COLLECTOR_SECONDS && rise >= runtime->warm_up)
        return;
    if (rise < runtime->warm_up)
        course_excuse(judgement, COURSE_WARM_UP, judgement->slope);
    else if (metric->series != METRIC_HEAP && rise < runtime->slack)
        doubt(judgement, DOUBT_HIDDEN_HEAP);
}

static void judge_capacity(const struct metric *metric, int64_t capacity, struct judgement *course)
{
    const double slope = course->slope;

    if (metric->unit != UNIT_BYTES || metric->judgement.peak > capacity)
        return;
    course_excuse(course, COURSE_EXCUSED, course->slope_high);
    course->slope = slope;
    course->within_capacity = true;
}

/* A job that was over at once, and gained next to nothing, cannot run out of memory. */
static void judge_brief(const struct sketch *series, const struct course_scale *scale,
                        struct judgement *course)
{
    const double gain = fmax(0, (double)series->last.value - (double)series->first.value);

    course->slope = course->slope_high =
        (gain + scale->resolution) / fmax(1, (double)series->last.iteration);
    if (gain < scale->least) {
        course_excuse(course, COURSE_LEVEL, course->slope);
        course->verdict = VERDICT_FLAT;
    }
}

static bool has_risen(const struct judgement *judgement)
{
    return !verdict_passes(judgement->verdict) && judgement->to > 0;
}

static void judge_metric(struct process *process, struct metric *metric)
{
    const struct measure_options *options = process->options;
    const struct course_scale scale =
        clocked_scale(process->record, metric->series, options->tick_every);
    const struct sketch *series = &process->record->series[metric->series].sketch;
    struct judgement course = course_judge(series, &scale);

    if (options->is_job && course.verdict == VERDICT_INCONCLUSIVE && course.to == 0)
        judge_brief(series, &scale, &course);
    if (has_risen(&course) && metric->series == METRIC_RSS)
        judge_resident(process, &course);
    else if (has_risen(&course))
        judge_by_stacks(process, metric, &scale, &course);
    if (metric->series == METRIC_HEAP && process->rank->looks.loses)
        judge_losses(&metric->judgement, &scale, &course);
    if (has_risen(&course) && process->rank->runtime)
        judge_in_runtime(process, metric, &course);
    if (has_risen(&course) && options->capacity > 0)
        judge_capacity(metric, options->capacity, &course);

    /* A loop that the user had stopped for its growth may be too short for a course. */
    if (rank_was_stopped(process->rank) && metric->judgement.verdict == VERDICT_GROWING &&
        course.verdict == VERDICT_INCONCLUSIVE)
        return;
    course.retained = metric->judgement.retained;
    course.peak = metric->judgement.peak;
    metric->judgement = course;
    metric->refinement.sharpened = false;
    metric->refinement.offset_slope = 0;
    if (course.verdict == VERDICT_GROWING && course.from > course.to / 8)
        metric->surge_onset = course.from;
}

/* One that is called often, through half of the process's life, and with no long pause. */
static const char *find_regular_call(const struct record *record)
{
    static const char *const names[] = TALLIED_CALLS;
    const double life = (double)record->iterations;

    for (int i = 0; i < TALLIED_COUNT; i++) {
        const struct call_tally *tally = &record->tallies[i];
        if (tally->calls >= FEWEST_CALLS && (double)tally->longest_pause <= life / 4 &&
            (double)tally->last - (double)tally->first >= life / 2 &&
            (double)tally->last >= 0.75 * life)
            return names[i];
    }
    return NULL;
}

void clocked_judge(struct attribution *attribution, struct rank *rank, const struct record *record,
                   const struct measure_options *options)
{
    struct process process = {attribution, rank, record, options, .state = STACKS_UNREAD};

    rank->runtime = runtime_of_file(rank->program);
    rank->regular_call = find_regular_call(record);
    for (size_t i = 0; i < rank->metric_count; i++)
        judge_metric(&process, &rank->metrics[i]);
    if (process.state == STACKS_READ)
        stack_record_free(&process.stacks);
}
