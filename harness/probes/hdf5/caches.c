/*
 * HDF5's caches, for the supervisor. The layouts are private, so each is believed only if the
 * cache's own counts match the blocks that are there. Offsets are in words.
 */
#include "holders/caches.h"

#include <string.h>

static bool is_nearly(uint64_t used, uint64_t limit)
{
    return used >= limit - limit / 10;
}

/* ---- The metadata cache: H5C_t in H5Cpkg.h, and H5C_cache_entry_t ---- */

enum { MAX_CACHE_SIZE = 5, MIN_CLEAN_SIZE, EVICTIONS_AND_LENGTH = 10, INDEX_SIZE };
enum { HASH_TABLE_BYTES = 64 * 1024 * WORD, MOST_OTHER_BYTES = 32 << 10 };
enum { SMALLEST_CACHE = 1024, LARGEST_CACHE = 128 << 20 };

/* An entry starts with its cache, in older releases after a magic number. */
enum { ENTRY_WORDS = 4 };

/* A tick by the clock may come while one is being added. */
enum { ENTRIES_IN_FLIGHT = 2 };

static bool is_entry_of(const struct graph *graph, uint32_t index, uint64_t cache)
{
    const struct block *block = &graph->blocks.all.items[index];
    uint64_t words[ENTRY_WORDS];

    if (block->size < sizeof words ||
        !target_read(graph->target, block->start, words, sizeof words))
        return false;
    return words[0] == cache || words[1] == cache ||
           (block->is_loose && (words[2] == cache || words[3] == cache));
}

/* The hash table leads to some, and the lists that they are on to the rest. */
static uint64_t add_entries(struct cache_search *search, const struct graph *graph, uint64_t cache)
{
    const uint32_t owner = blocks_find(&graph->blocks, cache);
    uint64_t count = 0;

    cache_add(search, cache, CACHE_OWNER);
    for (size_t next = 0; next <= count; next++)
        EACH_POINTER (pointer, graph, cache_member(search, next))
            if (pointer->block != owner && cache_is_first_sight(search, pointer->block) &&
                is_entry_of(graph, pointer->block, cache) && ++count)
                cache_add(search, graph->blocks.all.items[pointer->block].start, CACHE_ENTRY);
    return count;
}

static bool try_metadata_cache(struct cache_search *search, const struct graph *graph,
                               uint64_t address, const uint64_t *words, size_t count)
{
    const uint64_t limit = words[MAX_CACHE_SIZE], used = words[INDEX_SIZE];
    const uint64_t length = words[EVICTIONS_AND_LENGTH] >> 32;
    const bool evicts = (words[EVICTIONS_AND_LENGTH] & 0xff) == 1;

    (void)count;
    if (limit < SMALLEST_CACHE || limit > LARGEST_CACHE || words[MIN_CLEAN_SIZE] > limit ||
        length == 0)
        return false;

    const uint64_t found = add_entries(search, graph, address);
    if (found == 0 || found + ENTRIES_IN_FLIGHT < length || found > length + ENTRIES_IN_FLIGHT)
        return cache_drop(search);
    /* Its entries may swell until the next comes in. A step of its resizing may yet double it. */
    const uint64_t ceiling = !evicts ? 0 : used > limit + limit / 4 ? limit : 2 * limit;
    return cache_accept(search, (struct cache_fill){used, limit, ceiling, is_nearly(used, limit)});
}

void hdf5_find_metadata_caches(struct cache_search *search, const struct graph *graph)
{
    (void)graph;
    cache_try_blocks(search, HASH_TABLE_BYTES, HASH_TABLE_BYTES + MOST_OTHER_BYTES,
                     try_metadata_cache);
}

/* ---- A chunk cache: H5D_rdcc_t in H5Dpkg.h, somewhere in a dataset's H5D_shared_t ---- */

struct chunk_cache {
    uint64_t limit, slots;
    double preemption;
    uint64_t head, tail, moving, used;
    int32_t chunks;
};

/* How H5D_rdcc_ent_t in H5Dchunk.c ends. */
struct chunk_entry_end {
    uint64_t data, slot, next, previous, next_moving, previous_moving;
};

enum { SMALLEST_DATASET = 2048, MOST_SLOTS = 1 << 28 };
static const uint64_t LARGEST_LIMIT = (uint64_t)1 << 44;

static bool is_chunk_cache(const struct chunk_cache *cache)
{
    const bool is_empty = cache->chunks == 0;

    return cache->limit > 0 && cache->limit <= LARGEST_LIMIT && cache->slots > 0 &&
           cache->slots <= MOST_SLOTS && cache->moving == 0 && cache->preemption <= 1 &&
           (cache->preemption >= 0.001 || (cache->preemption == 0 && !is_empty)) &&
           (uint64_t)cache->chunks <= cache->slots && (cache->head == 0) == is_empty &&
           (cache->tail == 0) == is_empty && (cache->used == 0) == is_empty;
}

static bool add_chunks(struct cache_search *search, const struct graph *graph,
                       const struct chunk_cache *cache)
{
    uint64_t address = cache->head, previous = 0;
    struct chunk_entry_end end;

    for (int32_t i = 0; i < cache->chunks; i++) {
        const struct block *entry = cache_add(search, address, CACHE_DATA);
        if (!entry || entry->size < sizeof end ||
            !target_read(graph->target, address + entry->size - sizeof end, &end, sizeof end) ||
            end.previous != previous || !cache_add(search, end.data, CACHE_DATA))
            return false;
        previous = address;
        address = end.next;
    }
    return address == 0 && previous == cache->tail;
}

static bool try_dataset(struct cache_search *search, const struct graph *graph, uint64_t address,
                        const uint64_t *words, size_t count)
{
    struct chunk_cache cache;

    (void)address;
    for (size_t i = 0; i + sizeof cache / WORD <= count; i++) {
        memcpy(&cache, words + i, sizeof cache);
        if (!is_chunk_cache(&cache) || (!add_chunks(search, graph, &cache) && !cache_drop(search)))
            continue;

        const uint64_t chunk = cache.chunks ? cache.used / (uint64_t)cache.chunks : 0;
        const bool is_full = is_nearly(cache.used + chunk, cache.limit) ||
                             is_nearly((uint64_t)cache.chunks, cache.slots);
        return cache_accept(search,
                            (struct cache_fill){cache.used, cache.limit, cache.limit, is_full});
    }
    return false;
}

void hdf5_find_chunk_caches(struct cache_search *search, const struct graph *graph)
{
    (void)graph;
    cache_try_blocks(search, SMALLEST_DATASET, CACHE_LARGEST_COPY, try_dataset);
}

/* ---- The free lists: their heads are in H5FLprivate.h, and the limits of each in H5FL.c ---- */

enum { REGULAR_LIMIT = 64 << 10, ARRAY_LIMIT = 256 << 10, BLOCK_LIMIT = 1 << 20 };
enum { FACTORY_LIMIT = 1 << 20, FACTORY_BYTES = 40, HEAD_WORDS = 6, MOST_SIZES = 1 << 16 };

/* Of blocks that start with the next, after `header` bytes. Returns their bytes, or UINT64_MAX. */
static uint64_t add_chain(struct cache_search *search, const struct graph *graph, uint64_t address,
                          uint64_t size, uint64_t header)
{
    uint64_t bytes = 0;

    for (; address; address = target_word(graph->target, address), bytes += size) {
        const struct block *block = cache_add(search, address, CACHE_DATA);
        if (!block || !block_starts_at(block, address) || block->size != size + header ||
            size == 0 || bytes > BLOCK_LIMIT)
            return UINT64_MAX;
    }
    return bytes;
}

static bool accept_list(struct cache_search *search, uint64_t found, uint64_t stated,
                        uint64_t limit)
{
    if (found != stated || found == 0)
        return cache_drop(search);
    return cache_accept(search, (struct cache_fill){found, limit, limit, is_nearly(found, limit)});
}

/* It has a list for each size. A node starts with that, and ends: list, next, previous. */
static bool try_block_lists(struct cache_search *search, const struct graph *graph, uint64_t node,
                            uint64_t stated)
{
    uint64_t found = 0;

    for (size_t i = 0; node && i < MOST_SIZES; i++) {
        const struct block *block = cache_add(search, node, CACHE_DATA);
        uint64_t words[5];
        if (!block || (block->size != sizeof words && block->size != sizeof words - WORD) ||
            !target_read(graph->target, node, words, block->size))
            return cache_drop(search);

        const uint64_t *end = words + block->size / WORD;
        const uint64_t bytes = add_chain(search, graph, end[-3], words[0], WORD);
        if (bytes == UINT64_MAX)
            return cache_drop(search);
        found += bytes;
        node = end[-2];
    }
    return accept_list(search, found, stated, BLOCK_LIMIT);
}

/* It has a table with a row for each length. A row starts with the size, and ends with the list. */
static bool try_array_lists(struct cache_search *search, const struct graph *graph, uint64_t table,
                            uint32_t rows, uint64_t stated)
{
    const uint64_t size = graph->blocks.all.items[blocks_find(&graph->blocks, table)].size;
    uint64_t found = 0;

    if (rows == 0 || rows > MOST_SIZES || size % rows != 0 || size / rows < 2 * (uint64_t)WORD)
        return false;
    for (uint64_t row = table; row < table + size; row += size / rows) {
        const uint64_t list = target_word(graph->target, row + size / rows - WORD);
        const uint64_t bytes =
            list ? add_chain(search, graph, list, target_word(graph->target, row), WORD) : 0;
        if (bytes == UINT64_MAX)
            return cache_drop(search);
        found += bytes;
    }
    return accept_list(search, found, stated, ARRAY_LIMIT);
}

/* Each kind of head ends with its pointer, and is told by where it has its name. */
static void try_head(struct cache_search *search, const struct graph *graph, uint64_t place)
{
    uint64_t words[HEAD_WORDS];
    const uint64_t *last = words + HEAD_WORDS - 1;

    if (!target_read(graph->target, place + WORD - sizeof words, words, sizeof words))
        return;
    if (cache_is_in_library(search, target_region(graph->target, last[-1])))
        try_block_lists(search, graph, *last, last[-2]);
    else if (cache_is_in_library(search, target_region(graph->target, last[-2])))
        accept_list(search, add_chain(search, graph, *last, last[-1], 0),
                    (uint32_t)last[-3] * last[-1], REGULAR_LIMIT);
    else if (cache_is_in_library(search, target_region(graph->target, last[-4])))
        try_array_lists(search, graph, *last, (uint32_t)last[-3], last[-5]);
}

static bool try_factory(struct cache_search *search, const struct graph *graph, uint64_t address,
                        const uint64_t *words, size_t count)
{
    enum { INITIALISED, ON_LIST, SIZE, LIST };

    (void)address, (void)count;
    return (words[INITIALISED] & 0xff) == 1 && words[SIZE] <= FACTORY_LIMIT &&
           accept_list(search, add_chain(search, graph, words[LIST], words[SIZE], 0),
                       (uint32_t)words[ON_LIST] * words[SIZE], FACTORY_LIMIT);
}

void hdf5_find_free_lists(struct cache_search *search, const struct graph *graph)
{
    bool is_loaded = false;

    EACH (root, graph->roots) {
        if (root->kind == ROOT_VARIABLE &&
            cache_is_in_library(search, target_region(graph->target, root->place))) {
            is_loaded = true;
            try_head(search, graph, root->place);
        }
    }
    if (is_loaded)
        cache_try_blocks(search, FACTORY_BYTES, FACTORY_BYTES, try_factory);
}
