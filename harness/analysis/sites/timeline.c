#include "analysis/sites/timeline.h"

#include "support/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Of its process's peak. Naming is slow, and a smaller stack counts only in the totals. */
static const double LEAST_NAMED_SHARE = 0.0005;

struct timeline_stack {
    struct stack sum; /* with a change at each moment */
    struct trace trace;
};

/* Where a moment lies among a process's checkpoints. */
struct position {
    enum { ABSENT, AT_PEAK, AT_CHECKPOINTS } kind;
    size_t before, after;
    double share; /* of the way between them */
};

static bool is_alive(const struct timeline_process *process, double seconds)
{
    return seconds >= process->from && seconds <= process->to;
}

bool timeline_meets(const struct timeline *timeline, const struct timeline_process *process)
{
    for (size_t i = 0; i < timeline->count; i++)
        if (is_alive(process, timeline->seconds[i]))
            return true;
    return false;
}

static double time_of(const struct timeline_process *process, size_t checkpoint)
{
    return process->stacks->times[checkpoint] - process->origin;
}

/* The peak stands for its whole length, unless a checkpoint has a later word. */
static struct position position_of(const struct timeline_process *process, double seconds)
{
    const size_t count = process->stacks->time_count;
    size_t before = 0;

    if (count == 0 || !is_alive(process, seconds))
        return (struct position){.kind = ABSENT};
    while (before + 1 < count && time_of(process, before + 1) <= seconds)
        before++;

    const size_t after = before + 1 < count ? before + 1 : before;
    const double start = time_of(process, before), length = time_of(process, after) - start;
    if (process->stacks->has_peak && start <= process->peak_from) {
        if (seconds >= process->peak_from && seconds <= process->peak_until)
            return (struct position){.kind = AT_PEAK};
        /* Or the fall after it would seem to begin before it. */
        if (seconds < process->peak_from && process->peak_from <= start + length)
            return (struct position){AT_CHECKPOINTS, before, before, 0};
    }
    return (struct position){AT_CHECKPOINTS, before, after,
                             length > 0 ? fmax(0, (seconds - start) / length) : 0};
}

static double level_at_checkpoint(const struct stack *stack, size_t checkpoint)
{
    size_t low = 0, high = stack->change_count;

    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (stack->changes[middle].checkpoint <= checkpoint)
            low = middle + 1;
        else
            high = middle;
    }
    return (double)(low ? stack->changes[low - 1].level : stack->before);
}

static double level_at(const struct stack *stack, const struct position *position)
{
    if (position->kind != AT_CHECKPOINTS)
        return position->kind == AT_PEAK ? (double)stack->at_peak : 0;

    const double first = level_at_checkpoint(stack, position->before);
    return first + position->share * (level_at_checkpoint(stack, position->after) - first);
}

/* A fork shares its parent's pages, and has no record of which stacks they came from. */
static double inherited_by(const struct timeline *timeline, const struct timeline_process *process,
                           const struct stack *stack, const struct timeline_stack *known)
{
    size_t moment = 0;

    if (process->inherited <= 0 || !known)
        return 0;
    while (moment + 1 < timeline->count && timeline->seconds[moment] < process->from)
        moment++;

    const struct stack_change *around = &known->sum.changes[moment];
    return fmin((double)stack->before,
                fmax((double)around->level, moment ? (double)around[-1].level : 0));
}

static struct timeline_stack *new_stack(struct timeline *timeline, const struct stack *stack,
                                        struct tracer tracer)
{
    struct timeline_stack *added = xcalloc(1, sizeof *added);

    added->trace = tracer.trace(tracer.context, stack);
    added->sum = (struct stack){.metric = strcmp(stack->metric, "heap") == 0 ? "heap" : "mapped",
                                .changes = xcalloc(timeline->count, sizeof *added->sum.changes),
                                .change_count = timeline->count};
    for (size_t i = 0; i < timeline->count; i++)
        added->sum.changes[i].checkpoint = i;
    timeline->stacks =
        array_extend(timeline->stacks, timeline->stack_count, sizeof(struct timeline_stack *));
    return timeline->stacks[timeline->stack_count++] = added;
}

static void add_stack(struct timeline *timeline, const struct timeline_process *process,
                      const struct stack *stack, const double *levels, struct stack_namer namer)
{
    const uint64_t key = map_mix_text(namer.key(namer.tracer.context, stack), stack->metric);
    struct timeline_stack *known = map_get(&timeline->by_key, key);
    const double inherited = inherited_by(timeline, process, stack, known);

    if (!known)
        map_put(&timeline->by_key, key, known = new_stack(timeline, stack, namer.tracer));
    for (size_t i = 0; i < timeline->count; i++) {
        int64_t *sum = &known->sum.changes[i].level;
        *sum = llround(fmin(1e18, (double)*sum + fmax(0, levels[i] - inherited)));
    }
}

void timeline_add(struct timeline *timeline, const struct timeline_process *process,
                  struct stack_namer namer)
{
    const struct stack_record *record = process->stacks;
    const size_t count = timeline->count;
    struct position *positions = xcalloc(count, sizeof *positions);
    double *levels = xcalloc(count, sizeof *levels), *totals = xcalloc(count, sizeof *totals);

    for (size_t i = 0; i < count; i++)
        positions[i] = position_of(process, timeline->seconds[i]);
    for (const struct stack *stack = record->stacks; stack < record->stacks + record->stack_count;
         stack++) {
        double most = 0;

        if (strcmp(stack->metric, "heap") != 0 && strcmp(stack->metric, STACK_METRIC_TOUCHED) != 0)
            continue;
        for (size_t i = 0; i < count; i++) {
            levels[i] = level_at(stack, &positions[i]);
            totals[i] += levels[i];
            most = levels[i] > most ? levels[i] : most;
        }
        if (stack->frame_count > 0 && most > 0 && most >= LEAST_NAMED_SHARE * process->peak)
            add_stack(timeline, process, stack, levels, namer);
    }

    if (!timeline->totals)
        timeline->totals = xcalloc(count, sizeof *timeline->totals);
    for (size_t i = 0; i < count; i++)
        timeline->totals[i] += fmax(0, (positions[i].kind == AT_PEAK ? process->peak : totals[i]) -
                                           process->inherited);
    timeline->record.checkpoint_count = count;
    free(totals);
    free(levels);
    free(positions);
}

double timeline_ticked_time(const struct timeline_process *process, double period, double seconds)
{
    const struct stack_record *record = process->stacks;
    double ticked = seconds, lost = INFINITY, later = INFINITY;

    /* From the end, since a checkpoint that merely came late has lost more than the next. */
    for (size_t i = record->time_count; i-- > 0 && later > seconds;) {
        const double at = time_of(process, i), lost_later = lost;
        const double ticks = (double)(record->checkpoints[i] - record->checkpoints[0]);

        lost = fmax(0, fmin(lost, at - time_of(process, 0) - ticks * period));
        ticked = seconds - lost;
        if (at < seconds && isfinite(later))
            ticked -= (lost_later - lost) * (seconds - at) / (later - at);
        later = at;
    }
    return ticked;
}

size_t timeline_highest(const struct timeline *timeline)
{
    size_t highest = 0;

    for (size_t i = 1; i < timeline->count; i++)
        if (timeline->totals[i] > timeline->totals[highest])
            highest = i;
    return highest;
}

/* Each stack weighs the most that it holds from the first of these moments to the last. */
static struct site_list sites_between(const struct timeline *timeline, size_t first, size_t last)
{
    struct site_stack *weighed = xcalloc(timeline->stack_count, sizeof *weighed);
    size_t count = 0;

    for (size_t i = 0; i < timeline->stack_count; i++) {
        const struct timeline_stack *stack = timeline->stacks[i];
        double most = 0;

        for (size_t moment = first; moment <= last; moment++)
            most = fmax(most, (double)stack->sum.changes[moment].level);
        if (most > 0 && stack->trace.count > 0)
            weighed[count++] = (struct site_stack){&stack->sum, stack->trace, most};
    }

    const struct site_list sites = sites_of_weighed(weighed, count, &timeline->record);
    free(weighed);
    return sites;
}

struct site_list timeline_sites_at(const struct timeline *timeline, size_t moment)
{
    return sites_between(timeline, moment, moment);
}

struct site_list timeline_sites_ever(const struct timeline *timeline)
{
    return sites_between(timeline, 0, timeline->count - 1);
}

double timeline_site_level(const struct site *site, size_t moment)
{
    double level = 0;

    for (size_t i = 0; i < site->stack_count; i++)
        level += (double)site->stacks[i].stack->changes[moment].level;
    return level;
}

void timeline_free(struct timeline *timeline)
{
    for (size_t i = 0; i < timeline->stack_count; i++) {
        free(timeline->stacks[i]->sum.changes);
        free(timeline->stacks[i]->trace.frames);
        free(timeline->stacks[i]);
    }
    map_free(&timeline->by_key, NULL);
    free(timeline->stacks);
    free(timeline->totals);
}
