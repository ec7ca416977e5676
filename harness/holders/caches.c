#include "holders/caches.h"

#include <fnmatch.h>
#include <string.h>

enum { MOST_MISSES = 2048 };

static cache_finder *const finders[CACHES] = {
    [CACHE_HDF5_METADATA] = hdf5_find_metadata_caches,
    [CACHE_HDF5_CHUNKS] = hdf5_find_chunk_caches,
    [CACHE_HDF5_FREE_LISTS] = hdf5_find_free_lists,
    [CACHE_SQLITE_PAGES] = sqlite_find_page_caches,
    [CACHE_PYTHON_LRU] = python_find_lru_caches,
    [CACHE_PANDAS_REFERENCES] = pandas_find_dead_references,
    [CACHE_NUMPY_ARRAYS] = numpy_find_small_arrays,
};

struct member {
    uint32_t block;
    enum cache_role role;
};

struct cache_search {
    struct caches *caches;
    const struct graph *graph;
    const struct cache_spec *spec;
    ARRAY_OF(struct member) in_hand;
    uint32_t number;   /* of the cache in hand, from 1 */
    uint32_t *seen_by; /* for each block, such a number */
};

const struct block *cache_add(struct cache_search *search, uint64_t address, enum cache_role role)
{
    const uint32_t block = blocks_find(&search->graph->blocks, address);

    effort_step(search->in_hand.count + 1);
    if (block == NO_BLOCK)
        return NULL;
    APPEND(search->in_hand, (struct member){block, role});
    return &search->graph->blocks.all.items[block];
}

uint32_t cache_member(const struct cache_search *search, size_t place)
{
    return search->in_hand.items[place].block;
}

bool cache_is_first_sight(struct cache_search *search, uint32_t block)
{
    const bool is_first = search->seen_by[block] != search->number;

    search->seen_by[block] = search->number;
    return is_first;
}

bool cache_drop(struct cache_search *search)
{
    search->number++;
    search->in_hand.count = 0;
    return false;
}

static void note_beyond(struct cache_search *search, struct cache_fill fill)
{
    struct look_entry *entry = &search->caches->beyond[search->spec->id];

    entry->kind = LOOK_ENTRY_BEYOND;
    entry->cache.id = search->spec->id;
    entry->cache.count++;
    entry->cache.used += (int64_t)fill.used;
    entry->cache.limit += fill.ceiling ? (int64_t)fill.limit : 0;
    EACH (member, search->in_hand)
        entry->amount.bytes += (int64_t)search->graph->blocks.all.items[member->block].size;
}

bool cache_accept(struct cache_search *search, struct cache_fill fill)
{
    struct look_cache *total = &search->caches->totals[search->spec->id];

    if (fill.used > fill.ceiling) {
        note_beyond(search, fill);
        cache_drop(search);
        return true;
    }
    EACH (member, search->in_hand)
        search->caches->of_block[member->block] =
            (struct membership){search->spec->id, member->role};
    total->room += (int64_t)(fill.ceiling - fill.used);
    if (fill.used > 0) {
        total->count++;
        total->used += (int64_t)fill.used;
        total->used_in_full += fill.is_full ? (int64_t)fill.used : 0;
        total->limit += (int64_t)fill.limit;
    }
    cache_drop(search);
    return true;
}

void cache_try_blocks(struct cache_search *search, uint64_t least, uint64_t most,
                      bool (*try)(struct cache_search *search, const struct graph *graph,
                                  uint64_t address, const uint64_t *words, size_t count))
{
    const struct graph *graph = search->graph;
    uint16_t *misses = effort_allocate(graph->blocks.stack_limit, sizeof *misses);
    static uint64_t words[CACHE_LARGEST_COPY / WORD];

    for (uint32_t i = 0; i < graph->blocks.all.count; i++) {
        const struct block *block = &graph->blocks.all.items[i];
        /* One without a pointer is no cache, and may have pages that were never touched. */
        if (block->size < least || block->size > most || misses[block->stack] >= MOST_MISSES ||
            graph->first_pointers[i] == graph->first_pointers[i + 1])
            continue;

        const size_t size = block->size < sizeof words ? block->size : sizeof words;
        bool fits = false;
        effort_check_time();
        for (uint64_t at = block->start; !fits && block_starts_at(block, at); at += LOOSE_BYTES)
            fits = target_read(graph->target, at, words, size) &&
                   try(search, graph, at, words, size / WORD);
        misses[block->stack] = fits ? 0 : misses[block->stack] + 1;
    }
}

bool cache_is_in_library(const struct cache_search *search, const struct region *region)
{
    return region && region->path && fnmatch(search->spec->module, basename(region->path), 0) == 0;
}

void caches_find(struct caches *caches, const struct graph *graph)
{
    struct cache_search search = {.caches = caches, .graph = graph, .number = 1};

    search.seen_by = effort_allocate(graph->blocks.all.count, sizeof *search.seen_by);
    caches->of_block = effort_allocate(graph->blocks.all.count, sizeof *caches->of_block);
    FOR_EACH_LIBRARY (library) {
        for (search.spec = library->caches; search.spec && search.spec->id; search.spec++) {
            caches->totals[search.spec->id].id = search.spec->id;
            finders[search.spec->id](&search, graph);
        }
    }
}

/*
 * An old pointer elsewhere may be nearer to a few of a cache's blocks than the cache is. Those come
 * back if the cache points to them, and has most of their stack's.
 */
void caches_settle(struct caches *caches, const struct graph *graph)
{
    const struct block *all = graph->blocks.all.items;
    int32_t *majority = effort_allocate(graph->blocks.stack_limit, sizeof *majority);
    ARRAY_OF(uint32_t) entries = {0};

    for (uint32_t i = 0; i < graph->blocks.all.count; i++) {
        const struct membership member = caches->of_block[i];
        if (member.role == CACHE_ENTRY)
            APPEND(entries, i);
        majority[all[i].stack] += member.role == CACHE_ENTRY ? 1 : member.cache ? 0 : -1;
    }
    while (entries.count > 0) {
        const uint32_t entry = entries.items[--entries.count];

        EACH_POINTER (pointer, graph, entry) {
            const uint32_t next = pointer->block;
            if (!pointer->is_interior && !caches->of_block[next].cache &&
                majority[all[next].stack] > 0) {
                caches->of_block[next] = caches->of_block[entry];
                APPEND(entries, next);
            }
        }
    }
}
