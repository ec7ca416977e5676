#include "analysis/holders/fates.h"

#include "support/memory.h"

#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>

/* An old pointer can hide a block or two at one look, and not at the other. */
enum { BLOCKS_BY_CHANCE = 2 };

/* A free list hands a few of a cache's blocks to others. Two looks cannot tell if that goes on. */
enum { BLOCKS_IN_DOUBT = 32 };
static const double SHARE_IN_DOUBT = 0.02;

static const double ROOM_MARGIN = 1.25;

/* One stack at one look. */
struct fate {
    struct look_amount all, lost, cached[CACHES];
};

static void add(struct look_amount *sum, struct look_amount amount, int sign)
{
    sum->bytes += sign * amount.bytes;
    sum->blocks += sign * amount.blocks;
}

static struct fate fate_of(const struct look *look, const struct stack_set *set, size_t index)
{
    const struct look_entries entries = look_entries_of(look, set->record, set->stacks[index]);
    struct fate fate = {0};

    for (size_t i = 0; i < entries.count; i++) {
        const struct look_entry *entry = &entries.items[i];
        if (entry->kind == LOOK_ENTRY_CACHED)
            add(&fate.cached[entry->cache.id], entry->amount, 1);
        else
            add(&fate.all, entry->amount, 1);
        if (entry->kind == LOOK_ENTRY_LOST)
            add(&fate.lost, entry->amount, 1);
    }
    return fate;
}

/* Those that lose fewer count too: hidden blocks may only be passing from one stack to another. */
struct stack_set fates_losing(const struct stack_set *set, const struct look_record *looks)
{
    struct stack_set losing = {.record = set->record};
    int64_t before = 0, since = 0;

    for (size_t i = 0; i < set->count; i++) {
        const int64_t earlier = fate_of(&looks->earlier, set, i).lost.blocks;
        const int64_t later = fate_of(&looks->later, set, i).lost.blocks;
        if (later != earlier) {
            stack_set_add(&losing, set->stacks[i]);
            before += earlier;
            since += later - earlier;
        }
    }
    if (before == 0 || since <= BLOCKS_BY_CHANCE)
        losing.count = 0;
    return losing;
}

static const struct look_entry *entry_at(const struct look *look, enum look_entry_kind kind,
                                         enum cache_id id)
{
    static const struct look_entry none;

    for (size_t i = 0; i < look->count && look->entries[i].stack == 0; i++)
        if (look->entries[i].kind == kind && look->entries[i].cache.id == id)
            return &look->entries[i];
    return &none;
}

static const struct look_entry *cache_at(const struct look *look, enum cache_id id)
{
    return entry_at(look, LOOK_ENTRY_CACHE, id);
}

/* Else what hangs from its entries grows, and not the cache. */
static bool fill_explains_heap(const struct look_record *looks, enum cache_id id)
{
    const struct look_entry *earlier = cache_at(&looks->earlier, id);
    const struct look_entry *later = cache_at(&looks->later, id);
    const double expansion = cache_spec_of(id)->expansion;

    return expansion == 0 ||
           (double)(later->amount.bytes - earlier->amount.bytes) <=
               expansion * fmax(0, (double)(later->cache.used - earlier->cache.used));
}

/* An old pointer in a cache can lead to anyone's block. */
static bool is_librarys(const struct stack *stack, const struct cache_spec *spec,
                        struct tracer tracer)
{
    if (!spec->module)
        return true;

    const struct trace trace = tracer.trace(tracer.context, stack);
    bool found = false;

    for (size_t i = 0; i < trace.count && !found; i++) {
        const struct frame *frame = trace.frames[i];
        found =
            frame->module && (frame->module->is_program
                                  ? frame->function && !fnmatch(spec->functions, frame->function, 0)
                                  : !fnmatch(spec->module, frame->module->name, 0));
    }
    free(trace.frames);
    return found;
}

/* One stack, from the earlier look to the later. */
struct change {
    enum cache_id cache; /* that has the most of it; 0 if it is not to be excused */
    struct look_amount outside;
    int64_t level; /* bytes at the later look */
};

static bool gains_little_outside(const struct change *change, struct look_amount cached)
{
    const double allowed =
        fmax(BLOCKS_BY_CHANCE, fmin(BLOCKS_IN_DOUBT, SHARE_IN_DOUBT * (double)cached.blocks));

    return (double)change->outside.blocks <= allowed &&
           (double)change->outside.bytes <=
               allowed * ceil((double)cached.bytes / (double)cached.blocks);
}

static struct change change_of(const struct stack_set *set, size_t index,
                               const struct look_record *looks, const bool *is_trusted)
{
    struct fate earlier = fate_of(&looks->earlier, set, index);
    const struct fate later = fate_of(&looks->later, set, index);
    struct change change = {.outside = later.all, .level = later.all.bytes};
    struct look_amount most = {0};

    /* A look leaves out a stack that has not yet changed, which then holds what it began with. */
    if (earlier.all.blocks == 0 && later.all.bytes > 0) {
        earlier.all.bytes = set->stacks[index]->before;
        earlier.all.blocks =
            llround((double)earlier.all.bytes / (double)later.all.bytes * (double)later.all.blocks);
    }
    add(&change.outside, earlier.all, -1);
    for (enum cache_id id = 1; id < CACHES; id++) {
        if (!is_trusted[id])
            continue;
        add(&change.outside, later.cached[id], -1);
        add(&change.outside, earlier.cached[id], 1);

        const struct look_amount *ends[] = {&earlier.cached[id], &later.cached[id]};
        for (size_t i = 0; i < COUNT_OF(ends); i++) {
            if (ends[i]->bytes > most.bytes && ends[i]->blocks > 0) {
                most = *ends[i];
                change.cache = id;
            }
        }
    }
    /* Blocks that only came off a free list are no gain. */
    if (later.all.bytes <= earlier.all.bytes && change.outside.bytes > 0)
        change.outside = (struct look_amount){0};
    if (change.cache &&
        (later.lost.bytes > earlier.lost.bytes || !gains_little_outside(&change, most)))
        change.cache = 0;
    return change;
}

/* A leak may be spread so thinly that no stack gains more than it might by chance. */
static void refuse_spread_gain(struct change *changes, size_t count)
{
    int64_t gained = 0;

    for (size_t i = 0; i < count; i++)
        gained += changes[i].cache ? changes[i].outside.blocks : 0;
    for (size_t i = 0; i < count && gained > BLOCKS_IN_DOUBT; i++)
        if (changes[i].outside.blocks > 0)
            changes[i].cache = 0;
}

/* The loop may have gone on after the last look. */
static void refuse_overflow(struct change *changes, const struct stack_set *set,
                            const struct look *later, enum cache_id id)
{
    const struct look_entry *cache = cache_at(later, id);
    const double heap_per_unit = (double)cache->amount.bytes / fmax(1, (double)cache->cache.used);
    double gained = 0;

    for (size_t i = 0; i < set->count; i++)
        if (changes[i].cache == id)
            gained += (double)(set->stacks[i]->last - changes[i].level);
    if (gained <= ROOM_MARGIN * (heap_per_unit * (double)(cache->cache.room + cache->cache.used)) -
                      (double)cache->amount.bytes)
        return;
    for (size_t i = 0; i < set->count; i++)
        if (changes[i].cache == id)
            changes[i].cache = 0;
}

/* Where the most of a stack lies. A full cache may be in doubt, while a free list excuses it. */
static enum cache_id home_of(struct fate fate, enum cache_id home)
{
    for (enum cache_id id = 1; id < CACHES; id++)
        if (fate.cached[id].bytes > fate.cached[home].bytes)
            home = id;
    return home;
}

struct cache_findings fates_in_caches(const struct stack_set *set, const struct look_record *looks,
                                      struct tracer tracer)
{
    struct cache_findings found = {.inside.record = set->record, .rest.record = set->record};
    struct change *changes = xcalloc(set->count, sizeof *changes);
    bool is_trusted[CACHES] = {false};
    struct look_amount outside = {0};

    for (enum cache_id id = 1; id < CACHES; id++) {
        found.caches[id].state = cache_at(&looks->later, id)->cache;
        found.caches[id].beyond = entry_at(&looks->later, LOOK_ENTRY_BEYOND, id)->cache;
        found.caches[id].beyond_bytes =
            entry_at(&looks->later, LOOK_ENTRY_BEYOND, id)->amount.bytes;
        is_trusted[id] = fill_explains_heap(looks, id);
    }
    for (size_t i = 0; i < set->count; i++) {
        changes[i] = change_of(set, i, looks, is_trusted);
        if (changes[i].cache &&
            !is_librarys(set->stacks[i], cache_spec_of(changes[i].cache), tracer))
            changes[i].cache = 0;
    }
    refuse_spread_gain(changes, set->count);
    for (enum cache_id id = 1; id < CACHES; id++)
        refuse_overflow(changes, set, &looks->later, id);

    for (size_t i = 0; i < set->count; i++) {
        const struct stack *stack = set->stacks[i];
        stack_set_add(changes[i].cache ? &found.inside : &found.rest, stack);
        if (changes[i].cache) {
            const enum cache_id home = home_of(fate_of(&looks->later, set, i), changes[i].cache);
            found.caches[home].gain += stack->last - stack->before;
            add(&outside, changes[i].outside, 1);
        }
    }
    found.is_in_doubt = outside.blocks > BLOCKS_BY_CHANCE && outside.bytes > 0;
    found.doubt = fmax(0, (double)outside.bytes) /
                  fmax(1, (double)(looks->later.iteration - looks->earlier.iteration));
    free(changes);
    return found;
}
