#include "measure/job/totals.h"

#include "support/map.h"
#include "support/memory.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

enum { SLOTS = 384 };
enum { RESIDENT, SHARED, HEAP, UNEXPLAINED, SUMS };

/* Each node has a clock of its own. */
struct node {
    uint64_t key;
    const char *host;
    int processes;
    int64_t origin, length; /* in nanoseconds, and in ticks */
    int living[SLOTS];
    double sums[SUMS][SLOTS];
};

struct totals {
    double period; /* in nanoseconds */
    struct node *nodes;
    size_t count;
};

static struct node *node_of(const struct totals *totals, const struct relative *process)
{
    for (size_t i = totals->count; i-- > 0;)
        if (totals->nodes[i].key == process->host)
            return &totals->nodes[i];
    return NULL;
}

static int64_t start_of(const struct totals *totals, const struct node *node,
                        const struct relative *process)
{
    const double ticks = ((double)process->lineage.born_at - (double)node->origin) / totals->period;

    return (int64_t)fmin(fmax(0, ticks), 1e15);
}

/* The tick with which a slot ends. */
static int64_t end_of(const struct node *node, int slot)
{
    return (int64_t)ceil((double)node->length * (slot + 1) / SLOTS);
}

struct totals *totals_new(const struct relatives *all, int64_t started_at, double period)
{
    struct totals *totals = xcalloc(1, sizeof *totals);
    char here[RECORD_NAME_SIZE] = "";

    gethostname(here, sizeof here - 1);
    totals->period = period * 1e9;
    FOR_EACH (process, *all) {
        struct node *node = node_of(totals, process);
        if (process->iterations <= 0)
            continue;
        if (!node) {
            node = ARRAY_PUSH(totals->nodes, totals->count);
            node->key = process->host;
            node->origin = node->key == map_mix_text(0, here) ? started_at : INT64_MAX;
        }
        if (process->lineage.born_at < node->origin)
            node->origin = process->lineage.born_at;
    }
    FOR_EACH (process, *all) {
        struct node *node = process->iterations > 0 ? node_of(totals, process) : NULL;
        const int64_t ticks = (int64_t)fmin((double)process->iterations, 1e15);
        if (node && start_of(totals, node, process) + ticks > node->length)
            node->length = start_of(totals, node, process) + ticks;
    }
    return totals;
}

/* The lowest sample in each slot of the process's life, or else the latest. */
static void add_series(const struct node *node, double *sums, const struct sketch *series,
                       int64_t start, int64_t end)
{
    const struct sample *next = series->points, *last = next + series->count;

    for (int slot = 0; slot < SLOTS && (slot == 0 || end_of(node, slot - 1) < end); slot++) {
        const int64_t until = end_of(node, slot) - start;
        const bool has_sample = next < last && next->iteration <= until;

        if (!has_sample && next == series->points)
            continue;

        int64_t lowest = has_sample ? next->value : next[-1].value;
        for (; next < last && next->iteration <= until; next++)
            lowest = next->value < lowest ? next->value : lowest;
        sums[slot] += (double)lowest;
    }
}

/* A rise that is small, or late, may still add up with those of others. */
static bool is_explained(const struct rank *rank)
{
    const struct judgement *rss = rank ? &rank->metrics[METRIC_RSS].judgement : NULL;

    return !rss || (verdict_passes(rss->verdict) && rss->course != COURSE_SLIGHT);
}

int64_t totals_add(struct totals *totals, const struct relative *process,
                   const struct record *record, const struct rank *rank)
{
    struct node *node = node_of(totals, process);
    const struct sketch *rss = &record->series[METRIC_RSS].sketch;

    if (!node)
        return 0;

    /* One that runs on beside the last has merely not been sampled as lately. */
    const int64_t start = start_of(totals, node, process);
    const int64_t end = start + record->iterations + node->length / SLOTS;
    struct sketch level = {.count = 1, .points = {{1, rss->peak}}};

    if (node->processes++ == 0)
        node->host = pool_keep(text_printable(record->host));
    add_series(node, node->sums[RESIDENT], rss, start, end);
    add_series(node, node->sums[SHARED], &record->shared_pages, start, end);
    add_series(node, node->sums[HEAP], &record->series[METRIC_HEAP].sketch, start, end);
    add_series(node, node->sums[UNEXPLAINED], is_explained(rank) ? &level : rss, start, end);
    for (int slot = 0; slot < SLOTS && (slot == 0 || end_of(node, slot - 1) < end); slot++)
        node->living[slot] += end_of(node, slot) > start;
    return start;
}

size_t totals_node_count(const struct totals *totals)
{
    return totals->count;
}

static void add_sample(struct sketch *series, int64_t tick, double level)
{
    sketch_add(series, tick, (int64_t)fmin(fmax(0, level), 0x1p61));
}

void totals_of_node(const struct totals *totals, size_t index, struct node_totals *sum)
{
    const struct node *node = &totals->nodes[index];

    *sum = (struct node_totals){node->host ? node->host : "", .processes = node->processes};
    for (int slot = 0; slot < SLOTS; slot++) {
        const int64_t tick = end_of(node, slot);
        const double resident = node->sums[RESIDENT][slot];
        /* What a lone process shares is shared with other jobs, and `top` counts it too. */
        const double shared = node->living[slot] > 1 ? node->sums[SHARED][slot] : 0;

        if (tick <= sum->resident.last.iteration)
            continue;
        add_sample(&sum->resident, tick,
                   fmax(resident - shared, resident / fmax(1, node->living[slot])));
        add_sample(&sum->heap, tick, node->sums[HEAP][slot]);
        add_sample(&sum->unexplained, tick, node->sums[UNEXPLAINED][slot]);
    }
}

void totals_free(struct totals *totals)
{
    if (totals)
        free(totals->nodes);
    free(totals);
}
