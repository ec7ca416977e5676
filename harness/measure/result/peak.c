#include "measure/result/peak.h"

#include "analysis/sites/timeline.h"
#include "measure/result/frames.h"
#include "model/result_job.h"
#include "record/reader.h"
#include "support/files.h"
#include "support/sort.h"
#include "support/units.h"
#include "symbols/symbols.h"

#include <stdlib.h>
#include <unistd.h>

enum { EVEN_MOMENTS = 240, MOST_PEAK_MOMENTS = 32, MOST_PEAK_SITES = 20, MOST_BANDS = 7 };

static const double LEAST_BAND_SHARE = 0.01; /* of the peak */
static const double DYING_SECONDS = 10;      /* a process that ends this soon died of a refusal */

/* Every process that ticked, however briefly: the largest may have lived for a moment. */
struct process {
    const char *path, *host;
    int rank;
    bool has_ended, is_paused;
    double born_at, resident;
    struct record_refusal refusal;
    struct timeline_process line;
};

struct processes {
    LIST_OF(struct process);
};

static double seconds_of(int64_t nanoseconds)
{
    return (double)nanoseconds * 1e-9;
}

static struct process process_of(const char *path, const struct record *header)
{
    const struct record_peak *peak = &header->peak;

    return (struct process){
        .path = pool_printf("%s" STACK_RECORD_SUFFIX, path),
        .host = pool_keep(text_printable(header->host)),
        .rank = header->rank,
        .has_ended = header->state != RECORD_RUNNING,
        .is_paused = peak->is_paused,
        .born_at = seconds_of(header->lineage.born_at),
        .resident = (double)peak->resident,
        .refusal = header->refusal,
        .line = {.from = seconds_of(header->lineage.born_at),
                 .to = fmax(seconds_of(peak->watched_until), seconds_of(peak->until)),
                 .peak = (double)peak->bytes,
                 .peak_from = seconds_of(peak->from),
                 .peak_until = seconds_of(peak->until),
                 .inherited = (double)peak->inherited}};
}

static int eldest_first(const void *left, const void *right)
{
    const struct process *a = left, *b = right;

    return (a->born_at > b->born_at) - (a->born_at < b->born_at);
}

/* Each node has its own clock. On any other than this, the job starts with its first process. */
static void count_from_start(struct processes processes, const struct launch *launch)
{
    struct map eldest = {0};
    char here[RECORD_NAME_SIZE] = "";

    gethostname(here, sizeof here - 1);
    FOR_EACH (process, processes) {
        const uint64_t host = map_mix_text(0, process->host);
        struct timeline_process *line = &process->line;

        if (!map_get(&eldest, host))
            map_put(&eldest, host, process);
        line->origin = ((const struct process *)map_get(&eldest, host))->born_at;
        if (strcmp(process->host, here) == 0)
            line->origin = fmin(line->origin, seconds_of(launch->started_at));
        line->from -= line->origin;
        line->to -= line->origin;
        line->peak_from -= line->origin;
        line->peak_until -= line->origin;
    }
    map_free(&eldest, NULL);
}

static struct processes read_processes(const struct launch *launch)
{
    struct record *header = xmalloc(sizeof *header);
    struct string_list paths = {0};
    struct processes processes = {0};

    folder_list(launch->folder, FILE_RECORD_SUFFIX, &paths);
    for (size_t i = 0; i < paths.count; i++)
        if (record_read_header(paths.items[i], header) && header->peak.bytes > 0)
            *LIST_PUSH(processes) = process_of(paths.items[i], header);
    if (processes.count > 0)
        qsort(processes.items, processes.count, sizeof *processes.items, eldest_first);
    count_from_start(processes, launch);
    string_list_free(&paths);
    free(header);
    return processes;
}

static double own_peak(const struct process *process)
{
    return process->line.peak - process->line.inherited;
}

static const char *fullest_host(struct processes processes)
{
    struct map sums = {0};
    const char *fullest = "";
    double most = -INFINITY;

    FOR_EACH (process, processes) {
        const uint64_t host = map_mix_text(0, process->host);
        if (!map_get(&sums, host))
            map_put(&sums, host, pool_alloc(sizeof(double)));

        double *sum = map_get(&sums, host);
        *sum += own_peak(process);
        if (*sum > most) {
            most = *sum;
            fullest = process->host;
        }
    }
    map_free(&sums, NULL);
    return fullest;
}

static struct processes on_host(struct processes all, const char *host)
{
    struct processes local = {0};

    FOR_EACH (process, all)
        if (strcmp(process->host, host) == 0)
            *LIST_PUSH(local) = *process;
    return local;
}

static int largest_peak_first(const void *left, const void *right)
{
    return (own_peak(left) < own_peak(right)) - (own_peak(left) > own_peak(right));
}

/* Evenly spaced, and at the peaks of the largest processes. */
static struct numbers choose_moments(struct processes processes, double period)
{
    struct process *by_peak = pool_copy(processes.items, processes.count * sizeof *by_peak);
    struct numbers moments = {0};
    double end = 0;

    FOR_EACH (process, processes)
        end = fmax(end, process->line.to);
    /* Those that were still running did not all take their last tick at once. */
    FOR_EACH (process, processes)
        if (!process->has_ended &&
            (process->is_paused || process->line.to > end - end / EVEN_MOMENTS - 2 * period))
            process->line.to = end;

    for (int i = 0; i <= EVEN_MOMENTS; i++)
        *LIST_PUSH(moments) = end * ((double)i / EVEN_MOMENTS);
    qsort(by_peak, processes.count, sizeof *by_peak, largest_peak_first);
    for (size_t i = 0; i < processes.count && i < MOST_PEAK_MOMENTS; i++)
        *LIST_PUSH(moments) = by_peak[i].line.peak_from;
    sort_doubles(moments.items, moments.count);
    return moments;
}

static uint64_t stack_key(void *symbols, const struct stack *stack)
{
    return symbols_stack_key(symbols, stack);
}

static bool read_stacks(struct attribution *attribution, const struct process *process,
                        struct stack_record *stacks)
{
    if (stack_record_read(process->path, stacks) != 0)
        return false;
    symbols_select(attribution_symbols(attribution), stacks);
    return true;
}

static void fill_timeline(struct timeline *timeline, struct processes processes,
                          struct attribution *attribution)
{
    const struct stack_namer namer = {stack_key, attribution_tracer(attribution, true)};
    struct stack_record stacks;

    FOR_EACH (process, processes) {
        struct timeline_process line = process->line;
        if (!timeline_meets(timeline, &line) || !read_stacks(attribution, process, &stacks))
            continue;
        line.stacks = &stacks;
        timeline_add(timeline, &line, namer);
        stack_record_free(&stacks);
    }
}

/* A site whose slope stands for bytes, with its largest stack alone. */
static struct result_site weighed_site(struct site site, int rank)
{
    const struct site_origin origin = {&(struct stack_record){0}, &(struct result_axis){0},
                                       site.stacks[0].stack->metric, rank, NULL};
    struct result_sites described = {0};

    frames_add_sites(&described, &(struct site_list){&site, .count = 1}, origin);

    struct result_site weighed = described.items[0];
    weighed.bytes = known(site.slope);
    weighed.slope = weighed.retained = 0;
    weighed.stacks.count = 0;
    return weighed;
}

static struct result_peak *peak_of(const struct timeline *timeline, struct processes processes)
{
    const size_t moment = timeline_highest(timeline);
    struct result_peak *peak = POOL_NEW(struct result_peak, round(timeline->totals[moment]),
                                        timeline->seconds[moment], .host = processes.items->host);
    struct site_list sites = timeline_sites_at(timeline, moment);
    const struct process *largest = NULL;
    bool knows_resident = true;

    FOR_EACH (process, processes) {
        if (process->line.from > peak->seconds || process->line.to < peak->seconds)
            continue;
        peak->processes++;
        peak->resident += process->resident;
        knows_resident &= process->resident > 0;
        largest = largest && own_peak(largest) >= own_peak(process) ? largest : process;
    }
    if (!knows_resident)
        peak->resident = 0;
    for (size_t i = 0; largest && i < sites.count && i < MOST_PEAK_SITES; i++)
        *LIST_PUSH(peak->sites) = weighed_site(sites.items[i], largest->rank);
    sites_free(&sites);
    return peak;
}

static int largest_band_first(const void *left, const void *right)
{
    const double a = ((const struct result_band *)left)->site.bytes.value;
    const double b = ((const struct result_band *)right)->site.bytes.value;

    return (a < b) - (a > b);
}

static struct result_timeline *bands_of(const struct timeline *timeline,
                                        const struct result_peak *peak)
{
    struct result_timeline *result = pool_alloc(sizeof *result);
    struct site_list sites = timeline_sites_ever(timeline);
    const double least = LEAST_BAND_SHARE * peak->bytes;

    for (size_t i = 0; i < timeline->count; i++) {
        *LIST_PUSH(result->seconds) = timeline->seconds[i];
        *LIST_PUSH(result->total) = round(timeline->totals[i]);
    }
    FOR_EACH (site, sites) {
        struct numbers values = {0};
        double most = 0;

        for (size_t i = 0; site->slope >= least && i < timeline->count; i++) {
            *LIST_PUSH(values) = timeline_site_level(site, i);
            most = fmax(most, values.items[i]);
        }
        site->slope = most;
        if (most >= least && most > 0)
            *LIST_PUSH(result->bands) = (struct result_band){
                weighed_site(*site, peak->sites.count ? peak->sites.items->rank : 0), values};
    }
    if (result->bands.count > 0)
        qsort(result->bands.items, result->bands.count, sizeof(struct result_band),
              largest_band_first);
    if (result->bands.count > MOST_BANDS)
        result->bands.count = MOST_BANDS;
    sites_free(&sites);
    return result;
}

/* Without stacks there are no levels over time, so only one process's peak is known. */
static struct result_peak *largest_peak(struct processes processes)
{
    qsort(processes.items, processes.count, sizeof *processes.items, largest_peak_first);

    const struct process *largest = processes.items;
    return POOL_NEW(struct result_peak, largest->line.peak, largest->line.peak_from,
                    largest->resident, largest->host, .processes = 1);
}

static double refusal_time(const struct process *process)
{
    return seconds_of(process->refusal.at) - process->line.origin;
}

static bool ended_after_refusal(const struct process *process)
{
    return process->line.to - refusal_time(process) <= DYING_SECONDS;
}

/* The first that a process did not outlive, since its end may have caused others; else the last. */
static const struct process *choose_refused(struct processes processes, bool has_failed)
{
    const struct process *fatal = NULL, *last = NULL;

    FOR_EACH (process, processes) {
        if (process->refusal.count <= 0)
            continue;
        if (has_failed && ended_after_refusal(process) &&
            (!fatal || refusal_time(process) < refusal_time(fatal)))
            fatal = process;
        if (!last || refusal_time(process) > refusal_time(last))
            last = process;
    }
    return fatal ? fatal : last;
}

static const struct result_site *refused_site(const struct process *process,
                                              struct attribution *attribution)
{
    const struct tracer tracer = attribution_tracer(attribution, true);
    const size_t number = process->refusal.stack;
    const struct result_site *site = NULL;
    struct stack_record stacks;

    if (number == 0 || !read_stacks(attribution, process, &stacks))
        return NULL;
    if (number <= stacks.stack_count && stacks.stacks[number - 1].frame_count > 0) {
        const struct stack *stack = &stacks.stacks[number - 1];
        const struct site_stack asker = {stack, tracer.trace(tracer.context, stack),
                                         (double)process->refusal.bytes};
        struct site_list sites = sites_of_weighed(&asker, 1, &stacks);
        struct result_site weighed = weighed_site(sites.items[0], process->rank);

        weighed.metric = pool_printf("%s", weighed.metric);
        site = pool_copy(&weighed, sizeof weighed);
        sites_free(&sites);
        free(asker.trace.frames);
    }
    stack_record_free(&stacks);
    return site;
}

static struct result_refusal *refusal_of(struct processes processes, const struct launch *launch)
{
    const bool has_failed = launch->outcome == LAUNCH_FAILED;
    const struct process *process = choose_refused(processes, has_failed);

    if (!process)
        return NULL;
    return POOL_NEW(struct result_refusal, .bytes = (double)process->refusal.bytes,
                    .seconds = refusal_time(process), .held = (double)process->refusal.held,
                    .count = (double)process->refusal.count, .rank = process->rank,
                    .fatal = has_failed && ended_after_refusal(process),
                    .site = refused_site(process, launch->attribution));
}

/* By the clock of the process that lived longest, so that they fit the stages and the forecast. */
static void count_ticked_time(struct processes processes, double period, struct numbers times,
                              struct result_peak *peak, struct result_refusal *refusal)
{
    const struct process *longest = processes.items;
    struct stack_record stacks;

    FOR_EACH (process, processes)
        if (process->line.to - process->line.from > longest->line.to - longest->line.from)
            longest = process;
    if (stack_record_read(longest->path, &stacks) != 0)
        return;

    struct timeline_process line = longest->line;
    line.stacks = &stacks;
    FOR_EACH (time, times)
        *time = timeline_ticked_time(&line, period, *time);
    peak->seconds = timeline_ticked_time(&line, period, peak->seconds);
    if (refusal)
        refusal->seconds = timeline_ticked_time(&line, period, refusal->seconds);
    stack_record_free(&stacks);
}

void result_add_peak(struct result *result, const struct launch *launch)
{
    if (result->options.tick_every <= 0 || !launch->folder)
        return;

    const struct processes all = read_processes(launch);
    const char *host = result->job ? result->job->host : NULL;
    const struct processes local = on_host(all, host && *host ? host : fullest_host(all));
    if (local.count == 0)
        return;

    const struct numbers moments = choose_moments(local, result->options.tick_every);
    struct timeline timeline = {moments.items, .count = moments.count};
    if (!result->options.no_stacks)
        fill_timeline(&timeline, local, launch->attribution);

    struct result_peak *peak = timeline.totals ? peak_of(&timeline, local) : largest_peak(local);
    struct result_refusal *refusal = refusal_of(all, launch);

    peak->refused = refusal;
    if (refusal && refusal->fatal)
        result->reason = pool_printf("%s; a request for %s had just been refused", result->reason,
                                     format_bytes(refusal->bytes).text);
    result->peak = peak;
    result->timeline = timeline.totals ? bands_of(&timeline, peak) : NULL;
    if (result->timeline)
        count_ticked_time(local, result->options.tick_every, result->timeline->seconds, peak,
                          refusal);
    timeline_free(&timeline);
}
