/*
 * functools.lru_cache with a maxsize, for the supervisor: lru_cache_object in _functoolsmodule.c.
 * Only its links, keys and results themselves count as the cache, and not what those refer to,
 * which can grow without limit.
 */
#include "holders/caches.h"

#include <string.h>

struct object {
    uint64_t references, type;
};

struct link {
    struct object object;
    uint64_t previous, next, hash, key, result;
};

struct lru_cache {
    uint64_t collector_links[2];
    struct link root;
    uint64_t wrapper, is_typed, dictionary, hits, function, most;
};

struct tuple {
    struct object object;
    uint64_t length;
};

enum { MOST_LATER_FIELDS = 8, MOST_ITEMS = 16, TYPE_NAME_AT = 3 * WORD, TABLE_AT = 4 * WORD };

/* A limit beyond this is none that its user would call one. */
enum { LARGEST_LIMIT = 256 << 20 };

struct walk {
    struct cache_search *search;
    const struct target *target;
    uint64_t bytes;
};

static bool has_type(const struct target *target, struct object object, const char *name)
{
    char found[32];

    return target_read(target, target_word(target, object.type + TYPE_NAME_AT), found,
                       strlen(name) + 1) &&
           memcmp(found, name, strlen(name) + 1) == 0;
}

static bool add_block(struct walk *walk, uint64_t address)
{
    const struct block *block = cache_add(walk->search, address, CACHE_DATA);

    walk->bytes += block ? block->size : 0;
    return block;
}

/* Unless it has more references than the cache's own. */
static bool add_object(struct walk *walk, uint64_t address, uint32_t references)
{
    return (uint32_t)target_word(walk->target, address) <= references && add_block(walk, address);
}

/* The dictionary has the key too. In a tuple of arguments, the items are last. */
static void add_key(struct walk *walk, const struct graph *graph, const struct link *link)
{
    struct tuple key;

    if (!add_object(walk, link->key, 2 + (link->key == link->result)) ||
        !target_read(walk->target, link->key, &key, sizeof key) || key.length > MOST_ITEMS ||
        !has_type(walk->target, key.object, "tuple"))
        return;

    const struct block *block = &graph->blocks.all.items[blocks_find(&graph->blocks, link->key)];
    for (uint64_t i = 1; i <= key.length; i++) {
        const uint64_t item = target_word(walk->target, block->start + block->size - i * WORD);
        add_object(walk, item, 1 + (item == link->result));
    }
}

static bool try_lru_cache(struct cache_search *search, const struct graph *graph, uint64_t address,
                          const uint64_t *words, size_t count)
{
    const uint64_t root = address + offsetof(struct lru_cache, root);
    struct walk walk = {search, graph->target, 0};
    struct lru_cache cache;
    uint64_t entries = 0;

    (void)count;
    memcpy(&cache, words, sizeof cache);
    if (!cache.root.next || !cache.root.previous || cache.root.key || cache.most == 0 ||
        cache.most > LARGEST_LIMIT ||
        !has_type(graph->target, cache.root.object, "functools._lru_cache_wrapper"))
        return false;

    for (struct link link = cache.root; link.next != root; entries++) {
        if (entries == cache.most || !add_block(&walk, link.next) ||
            !target_read(graph->target, link.next, &link, sizeof link))
            return !cache_drop(search);
        add_key(&walk, graph, &link);
        add_object(&walk, link.result, 1);
    }
    if (entries == 0)
        return true;
    add_block(&walk, target_word(graph->target, cache.dictionary + TABLE_AT));

    const uint64_t limit = walk.bytes * cache.most / entries;
    if (limit > LARGEST_LIMIT)
        return !cache_drop(search);
    return cache_accept(search,
                        (struct cache_fill){walk.bytes, limit, limit, entries == cache.most});
}

void python_find_lru_caches(struct cache_search *search, const struct graph *graph)
{
    (void)graph;
    cache_try_blocks(search, sizeof(struct lru_cache),
                     sizeof(struct lru_cache) + MOST_LATER_FIELDS * WORD, try_lru_cache);
}
