#include "measure/launch/looks.h"

#include "analysis/holders/fates.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

struct look_record looks_read(const struct rank *rank)
{
    char *path = xasprintf("%s%s", rank->record_path, LOOK_RECORD_SUFFIX);
    const struct look_record looks = look_record_read(path, rank->stacks_end);

    free(path);
    return looks;
}

struct heap {
    struct rank *rank;
    struct metric *metric;
    struct sketch *series;
    bool is_timed; /* so looks come in the middle of calls, with blocks in flight */
};

/* False if the caches change nothing. */
static bool judge_beside_caches(const struct heap *heap, const struct cache_findings *found)
{
    struct judgement *total = &heap->metric->judgement;
    struct judgement rest = stack_set_judge(&found->rest, &heap->metric->how);

    if (verdict_passes(total->verdict) && !total->within_capacity)
        return false;
    if (verdict_passes(rest.verdict) && found->is_in_doubt)
        rest = (struct judgement){VERDICT_INCONCLUSIVE, rest.retained, rest.peak,
                                  .slope_high = rest.floor + found->doubt,
                                  .doubt = DOUBT_ISOLATED_STEPS};
    if (!verdict_passes(rest.verdict) && total->within_capacity)
        return false;
    if (verdict_passes(rest.verdict)) {
        rest.verdict = VERDICT_BOUNDED;
        rest.within_caches = !rest.within_capacity;
        rest.settled_at = heap->series->last.iteration;
        rest.floor += found->doubt;
        rest.slope_high += found->doubt;
        rest.retained = total->retained;
        rest.peak = total->peak;
    } else {
        stack_set_sketch(&found->rest, heap->series);
    }
    *total = rest;
    heap->metric->refinement.sharpened = false;
    return true;
}

static void note_caches(const struct heap *heap, const struct cache_findings *found)
{
    struct rank_looks *looks = &heap->rank->looks;

    looks->caches = memcpy(xmalloc(sizeof found->caches), found->caches, sizeof found->caches);
    if (found->inside.count > 0 && judge_beside_caches(heap, found))
        for (size_t i = 0; i < found->inside.count; i++)
            *ARRAY_PUSH(looks->cached, looks->cached_count) =
                (size_t)(found->inside.stacks[i] - found->inside.record->stacks);
}

/* A rare loss is no less certain for the noise or the steps of other stacks. */
static void note_losses(const struct heap *heap, const struct stack_set *set,
                        const struct look_record *looks)
{
    struct stack_set losing = fates_losing(set, looks);
    struct judgement *total = &heap->metric->judgement;
    struct judgement leak = losing.count ? stack_set_judge(&losing, &heap->metric->how) : *total;

    heap->rank->looks.loses = losing.count > 0 && leak.verdict == VERDICT_GROWING;
    if (heap->rank->looks.loses && total->verdict != VERDICT_GROWING) {
        leak.retained = total->retained;
        leak.peak = total->peak;
        *total = leak;
        heap->metric->refinement.sharpened = true;
    }
    free(losing.stacks);
}

static void refine_heap(struct attribution *attribution, const struct heap *heap,
                        const struct look_record *looks, const struct stack_record *stacks)
{
    struct stack_set set = attribution_stacks(attribution, stacks, heap->metric->name, NULL);
    struct cache_findings found =
        fates_in_caches(&set, looks, attribution_tracer(attribution, false));

    found.is_in_doubt &= !heap->is_timed;
    note_caches(heap, &found);
    note_losses(heap, &found.rest, looks);
    free(found.inside.stacks);
    free(found.rest.stacks);
    free(set.stacks);
}

static bool has_loss_or_cache(const struct look *look)
{
    for (size_t i = 0; i < look->count; i++)
        if (look->entries[i].kind != LOOK_ENTRY_HELD)
            return true;
    return false;
}

void looks_refine(struct attribution *attribution, struct rank *rank, struct record *record,
                  const struct measure_options *options)
{
    struct look_record looks = looks_read(rank);
    struct heap heap = {rank, &rank->metrics[METRIC_HEAP], &record->series[METRIC_HEAP].sketch,
                        options->tick_every > 0};
    struct stack_record stacks;

    rank->looks = (struct rank_looks){looks.failures, .last = looks.later.iteration};
    if (heap.metric->gated && has_loss_or_cache(&looks.later) &&
        attribution_read(attribution, rank, &stacks) == 0) {
        if (!stacks.cut_short && stacks.checkpoint_count > 0)
            refine_heap(attribution, &heap, &looks, &stacks);
        stack_record_free(&stacks);
    }
    look_record_free(&looks);
}

bool looks_show_loss(const struct launch *launch)
{
    for (size_t i = 0; i < launch->rank_count; i++)
        if (launch->ranks[i].looks.loses)
            return true;
    return false;
}
