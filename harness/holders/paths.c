#include "holders/paths.h"

/*
 * The shortest path is often an accident: an old pointer in a reused block, which seldom meets the
 * start of another, or a local that walks a global list. So steps have costs, and the cheapest path
 * wins. Between blocks of one stack a step is free, or a long list would outweigh all else.
 */
enum step {
    FROM_PYTHON,
    HOP,
    FROM_MAPPING,
    FROM_LOCAL,
    INTO_MIDDLE,
    FROM_THREAD,
    FROM_INTERPRETER,
    FROM_COLLECTOR,
    FROM_LIBC,
    STEPS
};
static const uint64_t costs[STEPS] = {0, 1, 10, 20, 1000, 2000, 10000, 100000, 1000000};

/* Pointers to one stack's blocks that are this many and this close are an array: one holder. */
enum { ARRAY_LENGTH = 16, ARRAY_GAP = 4096 };

struct visit {
    uint64_t cost : 56;
    uint64_t cache : 8; /* that the path has entered, or 0 */
    uint32_t block;
    uint32_t from; /* a path */
};

/* Every step in one queue costs the same, so it stays in order. */
struct queue {
    ARRAY_OF(struct visit) visits;
    size_t next;
};

/* From a path and a stack, or from a kind of root and its place, to a path. */
struct slot {
    uint64_t key;
    uint32_t path;
};

struct search {
    const struct graph *graph;
    struct paths *paths;
    struct membership *caches;
    struct queue hops, interiors, roots[2 * STEPS];
    ARRAY_OF(uint32_t) same_stack;
    struct slot *slots;
    size_t slot_count;
};

static struct slot *slot_of(const struct search *search, uint64_t key)
{
    size_t index = key * 0x9e3779b97f4a7c15U >> 32;

    while (search->slots[index &= search->slot_count - 1].path && search->slots[index].key != key)
        index++;
    return &search->slots[index];
}

static void enlarge_slots(struct search *search)
{
    const struct slot *old = search->slots;
    const size_t old_count = search->slot_count;

    search->slot_count = old_count ? 4 * old_count : 4096;
    search->slots = effort_allocate(search->slot_count, sizeof *search->slots);
    for (size_t i = 0; i < old_count; i++)
        if (old[i].path)
            *slot_of(search, old[i].key) = old[i];
}

static uint32_t find_or_add(struct search *search, uint64_t key, struct path path)
{
    if (2 * search->paths->all.count > search->slot_count)
        enlarge_slots(search);

    struct slot *slot = slot_of(search, key);
    if (!slot->path) {
        *slot = (struct slot){key, (uint32_t)search->paths->all.count};
        APPEND(search->paths->all, path);
    }
    return slot->path;
}

/* A path that comes to a stack again goes back to where it first did. */
static uint32_t extend(struct search *search, uint32_t from, uint32_t stack)
{
    const struct path *all = search->paths->all.items;

    for (uint32_t at = from; all[at].parent; at = all[at].parent)
        if (all[at].stack == stack)
            return at;
    if (all[from].length > LOOK_PATH_LENGTH)
        from = all[from].parent;
    return find_or_add(search, (uint64_t)from << 32 | stack,
                       (struct path){from, stack, all[from].root, .length = all[from].length + 1});
}

static enum step step_from(const struct root *root)
{
    static const enum step steps[ROOT_KINDS] = {[ROOT_VARIABLE] = HOP,
                                                [ROOT_THREAD_LOCAL] = FROM_MAPPING,
                                                [ROOT_LOCAL] = FROM_LOCAL,
                                                [ROOT_MAPPING] = FROM_MAPPING,
                                                [ROOT_THREAD] = FROM_THREAD,
                                                [ROOT_SHARED] = FROM_MAPPING,
                                                [ROOT_PYTHON] = FROM_PYTHON,
                                                [ROOT_PYTHON_LOCAL] = FROM_PYTHON,
                                                [ROOT_COLLECTOR] = FROM_COLLECTOR};

    if (root->is_interpreters)
        return FROM_INTERPRETER;
    return root->is_libcs ? FROM_LIBC : steps[root->kind];
}

/* For each root, the one that stands for it: the first of its array, or itself. */
static uint32_t *find_arrays(const struct graph *graph)
{
    const struct root *roots = graph->roots.items;
    uint32_t *firsts = effort_allocate(graph->roots.count, sizeof *firsts);
    uint32_t *lengths = effort_allocate(graph->roots.count, sizeof *lengths);
    const struct root **latest = effort_allocate(graph->blocks.stack_limit, sizeof(void *));

    for (uint32_t i = 0; i < graph->roots.count; i++) {
        const struct root **last = &latest[graph->blocks.all.items[roots[i].pointer.block].stack];
        const bool follows = roots[i].kind == ROOT_VARIABLE && *last &&
                             (*last)->kind == ROOT_VARIABLE &&
                             roots[i].place - (*last)->place <= ARRAY_GAP;

        firsts[i] = follows ? firsts[*last - roots] : i;
        lengths[firsts[i]]++;
        *last = &roots[i];
    }
    for (uint32_t i = 0; i < graph->roots.count; i++)
        if (lengths[firsts[i]] < ARRAY_LENGTH)
            firsts[i] = i;
    return firsts;
}

static void queue_roots(struct search *search)
{
    const struct graph *graph = search->graph;
    const uint32_t *firsts = find_arrays(graph);

    for (uint32_t i = 0; i < graph->roots.count; i++) {
        const struct root *root = &graph->roots.items[i], *first = &graph->roots.items[firsts[i]];
        const bool is_named = first->kind == ROOT_VARIABLE || first->kind == ROOT_LOCAL ||
                              root_is_pythons(first->kind);
        const uint64_t key = ~((is_named ? first->place : 0) * ROOT_KINDS + first->kind);
        const uint32_t path = find_or_add(search, key, (struct path){.root = firsts[i]});
        const enum step step = step_from(root);
        const bool is_interior = root->pointer.is_interior;

        effort_step(i);
        APPEND(search->roots[2 * step + is_interior].visits,
               (struct visit){costs[step] + (is_interior ? costs[INTO_MIDDLE] : 0), 0,
                              root->pointer.block, path});
    }
}

static struct queue *cheaper(struct queue *best, struct queue *other)
{
    if (other->next == other->visits.count) {
        other->next = other->visits.count = 0;
        return best;
    }
    return best && best->visits.items[best->next].cost <= other->visits.items[other->next].cost
               ? best
               : other;
}

static struct queue *cheapest_queue(struct search *search)
{
    struct queue *best = cheaper(cheaper(NULL, &search->hops), &search->interiors);

    for (size_t i = 0; i < 2 * (size_t)STEPS; i++)
        best = cheaper(best, &search->roots[i]);
    return best;
}

static void take(struct search *search, uint32_t block, uint32_t path, unsigned cache)
{
    search->paths->of_block[block] = path;
    if (cache && !search->caches[block].cache)
        search->caches[block] = (struct membership){cache, CACHE_ENTRY};
    APPEND(search->same_stack, block);
}

static void follow_pointers(struct search *search, uint32_t block, uint64_t cost)
{
    const struct block *blocks = search->graph->blocks.all.items;
    const struct membership member = search->caches[block];
    const unsigned cache = member.role == CACHE_ALONE ? 0 : member.cache;
    const uint32_t *of_block = search->paths->of_block;

    EACH_POINTER (pointer, search->graph, block) {
        const uint32_t next = pointer->block;
        struct queue *queue = pointer->is_interior ? &search->interiors : &search->hops;

        /* Along a list, each step waits for these. */
        __builtin_prefetch(&search->graph->first_pointers[next]);
        __builtin_prefetch(&search->caches[next]);
        __builtin_prefetch(&blocks[next]);
        if (of_block[next] ||
            (member.role == CACHE_DATA && search->caches[next].cache != member.cache))
            continue;
        if (blocks[next].stack == blocks[block].stack)
            take(search, next, of_block[block], cache);
        else
            APPEND(queue->visits,
                   (struct visit){cost + costs[pointer->is_interior ? INTO_MIDDLE : HOP], cache,
                                  next, of_block[block]});
    }
}

/* Takes the block, and all of its stack that it leads to. */
static void claim(struct search *search, struct visit visit)
{
    const struct block *blocks = search->graph->blocks.all.items;
    const uint32_t path = extend(search, visit.from, blocks[visit.block].stack);
    struct look_amount *amount = &search->paths->all.items[path].amount;

    take(search, visit.block, path, visit.cache);
    while (search->same_stack.count > 0) {
        const uint32_t block = search->same_stack.items[--search->same_stack.count];

        amount->bytes += (int64_t)blocks[block].size;
        effort_step((size_t)++amount->blocks);
        follow_pointers(search, block, visit.cost);
    }
}

void paths_find(struct paths *paths, const struct graph *graph, struct membership *caches)
{
    struct search search = {.graph = graph, .paths = paths, .caches = caches};
    size_t steps = 0;

    paths->of_block = effort_allocate(graph->blocks.all.count, sizeof *paths->of_block);
    APPEND(paths->all, (struct path){0});
    enlarge_slots(&search);
    queue_roots(&search);
    for (struct queue *queue; (queue = cheapest_queue(&search)); effort_step(++steps)) {
        const struct visit visit = queue->visits.items[queue->next++];
        if (!paths->of_block[visit.block])
            claim(&search, visit);
    }
}
