#include "analysis/sites/site.h"

#include "analysis/sites/split.h"
#include "support/map.h"
#include "support/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double TOLERANCE = 0.02;    /* of the total's slope */
static const double TELLING_SHARE = 0.5; /* of a site's slope */
static const double LATE_HALF = 0.5;

/* What a site's own series shows. */
enum evidence {
    EVIDENCE_NONE,
    EVIDENCE_GAIN, /* it ends higher, but has fallen by more than that */
    EVIDENCE_RISE, /* too few steps to call growth, though the total may grow by them */
    EVIDENCE_GROWTH,
};

struct candidate {
    struct site site;
    enum evidence evidence;
    double leeway; /* how far its slope could be off */
};

struct candidates {
    struct candidate **items;
    size_t count;
};

/* A line of source, however often it was inlined or unrolled; else a function; else a call. */
static uint64_t mix_location(uint64_t key, const struct frame *frame)
{
    if (!frame)
        return key;
    key = map_mix_text(map_mix(key, (uintptr_t)frame->module), frame->function);
    if (frame->file)
        return map_mix(map_mix_text(key, frame->file), (uint64_t)frame->line);
    return frame->function ? key : map_mix(key, frame->offset);
}

/* One line of Python makes many calls of a package, most of them unwritten, as to drop an object.
 */
static uint64_t site_key(const struct blame *blame)
{
    uint64_t key = mix_location(map_mix_text(0, blame->library), blame->caller);

    if (blame->chain_length == 0 || (blame->is_in_binding && blame->caller))
        return key;
    return map_mix_text(key, blame->entry->function);
}

static void add_to_site(struct candidates *all, struct map *by_key, struct site_stack stack)
{
    const struct blame blame = blame_trace(&stack.trace);
    const uint64_t key = site_key(&blame);
    struct candidate *candidate = map_get(by_key, key);

    if (!candidate) {
        candidate = xcalloc(1, sizeof *candidate);
        map_put(by_key, key, candidate);
        all->items = array_extend(all->items, all->count, sizeof(struct candidate *));
        all->items[all->count++] = candidate;
    }
    *ARRAY_PUSH(candidate->site.stacks, candidate->site.stack_count) = stack;
}

static struct candidates group_stacks(const struct stack_set *set, struct tracer tracer)
{
    struct candidates all = {0};
    struct map by_key = {0};

    for (size_t i = 0; i < set->count; i++) {
        const struct stack *stack = set->stacks[i];
        const struct movement movement = stack_movement(set->record, stack, WARM_UP);
        if (stack->frame_count == 0 || movement.changes == 0)
            continue;

        add_to_site(
            &all, &by_key,
            (struct site_stack){stack, tracer.trace(tracer.context, stack), movement.slope});
    }
    map_free(&by_key, NULL);
    return all;
}

static void weigh(struct candidate *candidate, const struct stack_record *record,
                  const struct verdict_options *options)
{
    struct site *site = &candidate->site;
    struct stack_set set = {.record = record};
    bool any_rose = false;

    for (size_t i = 0; i < site->stack_count; i++) {
        stack_set_add(&set, site->stacks[i].stack);
        any_rose |= site->stacks[i].slope > 0;
    }
    if (any_rose) {
        struct judgement judgement = stack_set_judge(&set, options);
        struct movement late = stack_set_movement(&set, LATE_HALF);

        if (judgement.verdict == VERDICT_GROWING) {
            site->slope = judgement.slope;
            candidate->evidence = EVIDENCE_GROWTH;
            candidate->leeway = fmin(site->slope, judgement.slope_high - judgement.slope_low);
        } else if (late.net > 0) {
            site->slope = late.slope;
            candidate->evidence = late.net > late.setback ? EVIDENCE_RISE : EVIDENCE_GAIN;
            candidate->leeway = late.slope;
        }
    }
    free(set.stacks);
}

static double slope_with(const struct candidates *all, enum evidence evidence)
{
    double slope = 0;

    for (size_t i = 0; i < all->count; i++)
        if (all->items[i]->evidence == evidence)
            slope += all->items[i]->site.slope;
    return slope;
}

/* A site that rises by just what the total lacks is taking over memory that others give up. */
static void drop_replacement(struct candidates *all, double total)
{
    const double excess = slope_with(all, EVIDENCE_GROWTH) - total;
    struct candidate *match = NULL;
    size_t matches = 0;

    for (size_t i = 0; excess > TOLERANCE * total && i < all->count; i++) {
        struct candidate *candidate = all->items[i];
        if (candidate->evidence == EVIDENCE_GROWTH &&
            fabs(candidate->site.slope - excess) <= TOLERANCE * excess) {
            match = candidate;
            matches++;
        }
    }
    if (matches == 1)
        match->evidence = EVIDENCE_NONE;
}

static void reclassify(struct candidates *all, enum evidence from, enum evidence to)
{
    for (size_t i = 0; i < all->count; i++)
        if (all->items[i]->evidence == from)
            all->items[i]->evidence = to;
}

/*
 * A step or two is a one-time cost, and a gain is noise, unless the total needs them to grow as it
 * does. A buffer that several calls reallocate shows only as the gain of whichever was last.
 */
static void drop_needless_evidence(struct candidates *all, double total)
{
    const double unexplained = total - slope_with(all, EVIDENCE_GROWTH);
    const bool needs_gains = unexplained - slope_with(all, EVIDENCE_RISE) > total / 2;

    reclassify(all, EVIDENCE_GAIN, needs_gains ? EVIDENCE_RISE : EVIDENCE_NONE);
    if (unexplained <= TOLERANCE * total)
        reclassify(all, EVIDENCE_RISE, EVIDENCE_NONE);
}

/*
 * The total is sampled at every tick and has all the steps, so it gives the better slope. Sites
 * move towards it, each within its own leeway: an exact one stays as it is.
 */
static void reconcile(struct candidates *all, double total)
{
    const double gap = total - slope_with(all, EVIDENCE_GROWTH) - slope_with(all, EVIDENCE_RISE);
    double leeway = 0;

    for (size_t i = 0; i < all->count; i++)
        if (all->items[i]->evidence != EVIDENCE_NONE)
            leeway += all->items[i]->leeway;
    for (size_t i = 0; leeway > 0 && i < all->count; i++) {
        struct candidate *candidate = all->items[i];
        candidate->site.slope += candidate->leeway * fmax(-1, fmin(1, gap / leeway));
        if (candidate->site.slope <= 0)
            candidate->evidence = EVIDENCE_NONE;
    }
}

static int steepest_stack_first(const void *left, const void *right)
{
    const struct site_stack *a = left, *b = right;

    if (a->slope != b->slope)
        return a->slope > b->slope ? -1 : 1;
    return (a->stack > b->stack) - (a->stack < b->stack);
}

static int steepest_site_first(const void *left, const void *right)
{
    const struct site *a = left, *b = right;

    if (a->slope != b->slope)
        return a->slope > b->slope ? -1 : 1;
    return steepest_stack_first(a->stacks, b->stacks);
}

/*
 * Keeps the stacks that the site's growth is in, and divides its slope among them. Those that rise
 * steadily are enough if they carry most of it: the others are then churn under the same call.
 */
static void keep_growing_stacks(struct site *site, const struct stack_record *record)
{
    double steady = 0, kept_slope = 0;
    size_t kept = 0;

    for (size_t i = 0; i < site->stack_count; i++)
        if (movement_is_steady(stack_movement(record, site->stacks[i].stack, WARM_UP)))
            steady += fmax(0, site->stacks[i].slope);

    for (size_t i = 0; i < site->stack_count; i++) {
        const struct site_stack member = site->stacks[i];
        if (member.slope > 0 && (steady < site->slope / 2 || movement_is_steady(stack_movement(
                                                                 record, member.stack, WARM_UP)))) {
            site->stacks[kept++] = member;
            kept_slope += member.slope;
        } else {
            free(member.trace.frames);
        }
    }
    site->stack_count = kept;
    for (size_t i = 0; i < kept; i++)
        site->stacks[i].slope *= site->slope / kept_slope;
    qsort(site->stacks, kept, sizeof *site->stacks, steepest_stack_first);
}

static double slope_through(const struct site *site, const char *function)
{
    double slope = 0;

    for (size_t i = 0; i < site->stack_count; i++) {
        const struct trace *trace = &site->stacks[i].trace;
        for (size_t j = 0; j < trace->count; j++) {
            if (trace->frames[j]->function && strcmp(trace->frames[j]->function, function) == 0) {
                slope += site->stacks[i].slope;
                break;
            }
        }
    }
    return slope;
}

static bool is_told(const struct site *site, const char *function)
{
    for (size_t i = 0; i < site->telling_count; i++)
        if (strcmp(site->telling[i]->function, function) == 0)
            return true;
    return false;
}

/* In a library these are the frames within the entry; in the program, the caller's own callers. */
static void find_telling_frames(struct site *site)
{
    const struct trace *trace = &site->stacks[0].trace;
    const struct frame *end = site->blame.chain_length ? site->blame.entry : NULL;

    for (size_t i = site->blame.first; i < trace->count && trace->frames[i] != end; i++) {
        const struct frame *frame = trace->frames[i];
        if (site->telling_count < MOST_TELLING_FRAMES && frame->function &&
            !frame_is_plumbing(frame) && !is_told(site, frame->function) &&
            slope_through(site, frame->function) >= TELLING_SHARE * site->slope)
            site->telling[site->telling_count++] = frame;
    }
}

static void describe(struct site *site)
{
    site->blame = blame_trace(&site->stacks[0].trace);
    find_telling_frames(site);
    for (size_t i = 0; i < site->stack_count; i++) {
        const struct stack *stack = site->stacks[i].stack;
        site->retained += stack->last - stack->before;
        if (stack->at_exit > stack->before)
            site->at_exit += stack->at_exit - stack->before;
    }
}

static void site_free(struct site *site)
{
    for (size_t i = 0; i < site->stack_count; i++)
        free(site->stacks[i].trace.frames);
    free(site->stacks);
}

static struct site_list finish(struct site_list sites)
{
    if (sites.count > 0)
        qsort(sites.items, sites.count, sizeof *sites.items, steepest_site_first);
    while (sites.count > MOST_SITES)
        site_free(&sites.items[--sites.count]);
    for (size_t i = 0; i < sites.count; i++) {
        describe(&sites.items[i]);
        sites.remainder -= sites.items[i].slope;
    }
    return sites;
}

struct site_list sites_find(const struct stack_set *set, double slope,
                            const struct verdict_options *options, struct tracer tracer)
{
    struct candidates all = group_stacks(set, tracer);
    struct site_list sites = {.remainder = slope};

    for (size_t i = 0; i < all.count; i++)
        weigh(all.items[i], set->record, options);
    drop_replacement(&all, slope);
    drop_needless_evidence(&all, slope);
    reconcile(&all, slope);

    for (size_t i = 0; i < all.count; i++) {
        struct site *site = &all.items[i]->site;
        if (all.items[i]->evidence == EVIDENCE_NONE) {
            site_free(site);
        } else {
            keep_growing_stacks(site, set->record);
            split_add_site(&sites, *site, set->record);
        }
        free(all.items[i]);
    }
    free(all.items);
    return finish(sites);
}

struct site_list sites_of_weighed(const struct site_stack *stacks, size_t count,
                                  const struct stack_record *record)
{
    struct candidates all = {0};
    struct map by_key = {0};
    struct site_list sites = {0};

    for (size_t i = 0; i < count; i++) {
        struct site_stack copy = stacks[i];
        const size_t size = copy.trace.count * sizeof(const struct frame *);

        copy.trace.frames = memcpy(xmalloc(size), copy.trace.frames, size);
        add_to_site(&all, &by_key, copy);
    }
    for (size_t i = 0; i < all.count; i++) {
        struct site *site = &all.items[i]->site;

        for (size_t j = 0; j < site->stack_count; j++)
            site->slope += site->stacks[j].slope;
        qsort(site->stacks, site->stack_count, sizeof *site->stacks, steepest_stack_first);
        split_add_site(&sites, *site, record);
    }
    map_free(&by_key, free);
    free(all.items);
    return finish(sites);
}

void sites_free(struct site_list *sites)
{
    for (size_t i = 0; i < sites->count; i++)
        site_free(&sites->items[i]);
    free(sites->items);
    *sites = (struct site_list){0};
}
