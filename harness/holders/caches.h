/*
 * Which blocks are in the caches that the library table lists. A library's finder knows the cache
 * by its shape in memory, so it needs no symbol, and reads the limit that is really in force.
 */
#ifndef MEMSLOPE_HOLDERS_CACHES_H
#define MEMSLOPE_HOLDERS_CACHES_H

#include "holders/graph.h"
#include "model/libraries.h"

enum cache_role {
    CACHE_NONE,
    CACHE_DATA,  /* any pointer in it is an old one, unless it leads to more of the cache */
    CACHE_ALONE, /* it holds what it points to, but that is not in the cache */
    CACHE_ENTRY, /* what it points to is in the cache too, unless something else is nearer */
    CACHE_OWNER, /* likewise, but it is not in the cache itself */
};

struct membership {
    uint8_t cache : 5; /* an enum cache_id */
    uint8_t role : 3;
};

struct caches {
    struct membership *of_block;
    struct look_cache totals[CACHES];
    struct look_entry beyond[CACHES];
};

void caches_find(struct caches *caches, const struct graph *graph);

/* Once the paths have added what hangs from the entries. */
void caches_settle(struct caches *caches, const struct graph *graph);

/* ---- For the finders, which are in probes/ ---- */

/* One cache, in its library's own unit. */
struct cache_fill {
    uint64_t used, limit;
    uint64_t ceiling; /* what it may hold before it counts as past its limit; 0 if it has none */
    bool is_full;
};

struct cache_search;

typedef void cache_finder(struct cache_search *search, const struct graph *graph);
cache_finder hdf5_find_metadata_caches, hdf5_find_chunk_caches, hdf5_find_free_lists;
cache_finder sqlite_find_page_caches;
cache_finder python_find_lru_caches, pandas_find_dead_references, numpy_find_small_arrays;

/* Adds the block at an address to the cache in hand. NULL if there is none. */
const struct block *cache_add(struct cache_search *search, uint64_t address, enum cache_role role);

/* The block that was added in this place, from 0. */
uint32_t cache_member(const struct cache_search *search, size_t place);

/* True once for each block and cache. */
bool cache_is_first_sight(struct cache_search *search, uint32_t block);

/* Each ends the cache in hand. One that is past its ceiling gets no blocks. */
bool cache_accept(struct cache_search *search, struct cache_fill fill); /* returns true */
bool cache_drop(struct cache_search *search);                           /* returns false */

/* Offers the blocks of these sizes, with a copy, but gives up a stack whose blocks never fit. */
enum { CACHE_LARGEST_COPY = 8192 };
void cache_try_blocks(struct cache_search *search, uint64_t least, uint64_t most,
                      bool (*try)(struct cache_search *search, const struct graph *graph,
                                  uint64_t address, const uint64_t *words, size_t count));

/* Whether a mapping is of the library's own file. It may be NULL. */
bool cache_is_in_library(const struct cache_search *search, const struct region *region);

#endif
