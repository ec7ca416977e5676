/*
 * The caches of Python and its commonest packages, for the supervisor. Only the blocks named here
 * count as a cache, and not what those refer to, which can grow without limit.
 */
#include "holders/caches.h"

#include "model/python_layout.h"

#include <string.h>

struct object {
    uint64_t references, type;
};

struct walk {
    struct cache_search *search;
    const struct target *target;
    uint64_t bytes;
    enum cache_role role;
};

static bool has_type(const struct target *target, struct object object, const char *name)
{
    char found[64];

    return target_read(target, target_word(target, object.type + TYPE_NAME), found,
                       strlen(name) + 1) &&
           memcmp(found, name, strlen(name) + 1) == 0;
}

static const struct block *add_block(struct walk *walk, uint64_t address)
{
    const struct block *block = cache_add(walk->search, address, walk->role);

    walk->bytes += block ? block->size : 0;
    return block;
}

/* ---- functools.lru_cache with a maxsize: lru_cache_object in _functoolsmodule.c ---- */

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

enum { MOST_LATER_FIELDS = 8, MOST_ITEMS = 16, DEEPEST_TUPLE = 3, TABLE_AT = 4 * WORD };

/* A limit beyond this is none that its user would call one. */
enum { LARGEST_LIMIT = 256 << 20 };

/*
 * Unless it has more references than those counted here. A tuple cannot grow, so its items are
 * added too. They follow its length, or from 3.14 its hash.
 */
static void add_object(struct walk *walk, const struct link *link, uint64_t address, int depth)
{
    /* The dictionary has the key too. */
    const uint32_t references =
        2 * (address == link->key) + (address == link->result) + (depth > 0);
    struct tuple tuple;

    if ((uint32_t)target_word(walk->target, address) > references)
        return;

    const struct block *block = add_block(walk, address);
    if (!block || depth == DEEPEST_TUPLE ||
        !target_read(walk->target, address, &tuple, sizeof tuple) || tuple.length > MOST_ITEMS ||
        !(target_word(walk->target, tuple.object.type + TYPE_FLAGS) & TYPE_IS_TUPLE))
        return;
    for (uint64_t i = 0, at = address + sizeof tuple;
         i <= tuple.length && at < block->start + block->size; i++, at += WORD)
        add_object(walk, link, target_word(walk->target, at), depth + 1);
}

static bool try_lru_cache(struct cache_search *search, const struct graph *graph, uint64_t address,
                          const uint64_t *words, size_t count)
{
    const uint64_t root = address + offsetof(struct lru_cache, root);
    struct walk walk = {search, graph->target, 0, CACHE_ALONE};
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
        add_object(&walk, &link, link.key, 0);
        if (link.result != link.key)
            add_object(&walk, &link, link.result, 0);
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

/* ---- pandas: BlockValuesRefs in internals.pyx, which has a weak reference to each view ---- */

struct view_references {
    uint64_t collector_links[2];
    struct object object;
    uint64_t methods, list;
    uint32_t pruned_above;
};

struct list {
    struct object object;
    uint64_t length, items;
};

struct weak_reference {
    struct object object;
    uint64_t referent;
};

enum { LEAST_PRUNED = 500 };

static bool is_dead(const struct target *target, uint64_t address)
{
    struct weak_reference reference;
    struct object referent;

    return target_read(target, address, &reference, sizeof reference) &&
           target_read(target, reference.referent, &referent, sizeof referent) &&
           has_type(target, referent, "NoneType");
}

static bool try_view_references(struct cache_search *search, const struct graph *graph,
                                uint64_t address, const uint64_t *words, size_t count)
{
    struct walk walk = {search, graph->target, 0, CACHE_ALONE};
    struct view_references views;
    struct list list;
    uint64_t dead = 0;

    (void)address, (void)count;
    memcpy(&views, words, sizeof views);
    if (views.pruned_above < LEAST_PRUNED || blocks_find(&graph->blocks, views.list) == NO_BLOCK ||
        !has_type(graph->target, views.object, "pandas._libs.internals.BlockValuesRefs") ||
        !target_read(graph->target, views.list, &list, sizeof list))
        return false;

    for (uint64_t i = 0; i < list.length && i <= views.pruned_above; i++) {
        const uint64_t item = target_word(graph->target, list.items + i * WORD);
        dead += is_dead(graph->target, item) && add_block(&walk, item);
    }
    if (dead == 0 || !add_block(&walk, list.items))
        return !cache_drop(search);

    const uint64_t limit = walk.bytes * (views.pruned_above + 1) / dead;
    return cache_accept(search, (struct cache_fill){walk.bytes, limit, limit, false});
}

void pandas_find_dead_references(struct cache_search *search, const struct graph *graph)
{
    (void)graph;
    cache_try_blocks(search, sizeof(struct view_references), sizeof(struct view_references),
                     try_view_references);
}

/* ---- NumPy: datacache in alloc.c, which has a count and seven slots for each size ---- */

enum { SIZES = 1024, SLOTS = 7, FEWEST_AGREEING = 8 };

/* Zeroed variables are in a mapping of their own, after the file's. */
static bool is_numpys(const struct target *target, uint64_t variable)
{
    const struct region *region = target_region(target, variable);

    if (region && !region->path)
        region = target_region(target, region->start - 1);
    return region && region->path && strstr(region->path, "/_multiarray_umath.");
}

/* Where the table would start if this variable were a slot in use; else 0. */
static uint64_t table_of(const struct graph *graph, const struct root *root)
{
    const uint64_t size = graph->blocks.all.items[root->pointer.block].size;

    if (root->kind != ROOT_VARIABLE || size >= SIZES || !is_numpys(graph->target, root->place))
        return 0;
    for (uint64_t slot = 1; slot <= SLOTS; slot++) {
        const uint64_t in_use = target_word(graph->target, root->place - slot * WORD);
        if (in_use <= SLOTS)
            return slot <= in_use ? root->place - (slot + size * (1 + SLOTS)) * WORD : 0;
    }
    return 0;
}

void numpy_find_small_arrays(struct cache_search *search, const struct graph *graph)
{
    const uint64_t limit = SLOTS * SIZES * (SIZES - 1) / 2;
    struct walk walk = {search, graph->target, 0, CACHE_DATA};
    uint64_t table = 0, previous = 0;
    int agreeing = 0;

    EACH (root, graph->roots) {
        const uint64_t guess = table ? 0 : table_of(graph, root);
        if (guess) {
            agreeing = guess == previous ? agreeing + 1 : 1;
            previous = guess;
            table = agreeing == FEWEST_AGREEING ? guess : 0;
        }
    }
    if (!table)
        return;
    EACH (root, graph->roots)
        if (table_of(graph, root) == table)
            add_block(&walk, target_word(graph->target, root->place));
    cache_accept(search, (struct cache_fill){walk.bytes, limit, limit, false});
}
