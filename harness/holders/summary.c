#include "holders/summary.h"

#include "holders/python/variables.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_ROOTS = 32 }; /* of one stack */

static void add_lost(entry_list *entries, const struct graph *graph, const struct paths *paths)
{
    struct look_amount *lost = effort_allocate(graph->blocks.stack_limit, sizeof *lost);

    EACH (block, graph->blocks.all) {
        if (!paths->of_block[block - graph->blocks.all.items]) {
            lost[block->stack].bytes += (int64_t)block->size;
            lost[block->stack].blocks++;
        }
    }
    for (uint32_t stack = 0; stack < graph->blocks.stack_limit; stack++)
        if (lost[stack].blocks > 0)
            APPEND(*entries, (struct look_entry){LOOK_ENTRY_LOST, stack, .amount = lost[stack]});
}

static void add_cached(entry_list *entries, const struct graph *graph, const struct paths *paths,
                       const struct caches *caches, enum cache_id id)
{
    struct look_amount *cached = effort_allocate(graph->blocks.stack_limit, sizeof *cached);
    struct look_entry whole = {LOOK_ENTRY_CACHE, .cache = caches->totals[id]};

    for (size_t i = 0; i < graph->blocks.all.count; i++) {
        const struct block *block = &graph->blocks.all.items[i];
        if (caches->of_block[i].cache == id && caches->of_block[i].role != CACHE_OWNER &&
            paths->of_block[i]) {
            cached[block->stack].bytes += (int64_t)block->size;
            cached[block->stack].blocks++;
            whole.amount.bytes += (int64_t)block->size;
        }
    }
    for (uint32_t stack = 0; stack < graph->blocks.stack_limit; stack++)
        if (cached[stack].blocks > 0)
            APPEND(*entries,
                   (struct look_entry){LOOK_ENTRY_CACHED, stack, cached[stack], .cache.id = id});
    APPEND(*entries, whole);
}

static int heaviest_of_stack_first(const void *left, const void *right)
{
    const struct path *a = left, *b = right;

    if (a->stack != b->stack)
        return a->stack < b->stack ? -1 : 1;
    return (a->amount.bytes < b->amount.bytes) - (a->amount.bytes > b->amount.bytes);
}

static int heaviest_of_root_first(const void *left, const void *right)
{
    const struct path *a = left, *b = right;

    if (a->stack == b->stack && a->root != b->root)
        return a->root < b->root ? -1 : 1;
    return heaviest_of_stack_first(a, b);
}

static struct look_entry entry_of(const struct path *path, const struct graph *graph,
                                  const struct paths *paths)
{
    const struct root *root = &graph->roots.items[path->root];
    struct look_entry entry = {LOOK_ENTRY_HELD, path->stack, path->amount,
                               .held = {root->place, root->kind, .path_length = path->length - 1}};

    for (uint32_t i = entry.held.path_length; i > 0; i--) {
        path = &paths->all.items[path->parent];
        entry.held.path[i - 1] = path->stack;
    }
    return entry;
}

/* After the entry of a Python variable. */
static void add_names(entry_list *entries, struct graph *graph)
{
    static struct look_names names;
    static struct look_entry packed[sizeof names / sizeof(struct look_entry) + 1];
    struct look_entry *entry = &entries->items[entries->count - 1];
    const char *const texts[] = {names.file, names.variable, names.function, names.container};
    char *end = (char *)packed;

    python_name_root(graph, entry->held.place, &names);
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        end = stpcpy(end, texts[i]) + 1;

    const size_t count = ((size_t)(end - (char *)packed) + sizeof *packed - 1) / sizeof *packed;
    entry->held.place = count * sizeof *packed;
    for (size_t i = 0; i < count; i++)
        APPEND(*entries, packed[i]);
}

static const uint64_t *read_changed_stacks(const struct graph *graph)
{
    const size_t count = graph->blocks.stack_limit / 64 + (graph->blocks.stack_limit % 64 != 0);
    uint64_t *bits = effort_allocate(count, WORD);

    if (!target_read(graph->target, graph->target->request.changed_stacks, bits, count * WORD))
        effort_give_up(LOOK_DISTURBED);
    return bits;
}

/* The heaviest path from a root to a stack stands for them all. */
static void add_held(entry_list *entries, struct graph *graph, const struct paths *paths)
{
    const uint64_t *changed = read_changed_stacks(graph);
    ARRAY_OF(struct path) sorted = {0}, merged = {0};
    size_t place = 0;

    EACH (path, paths->all)
        if (path->amount.blocks > 0 && changed[path->stack / 64] >> path->stack % 64 & 1)
            APPEND(sorted, *path);
    if (sorted.count == 0)
        return;
    qsort(sorted.items, sorted.count, sizeof *sorted.items, heaviest_of_root_first);
    EACH (path, sorted) {
        if (path == sorted.items || path->stack != path[-1].stack || path->root != path[-1].root) {
            APPEND(merged, *path);
        } else {
            merged.items[merged.count - 1].amount.bytes += path->amount.bytes;
            merged.items[merged.count - 1].amount.blocks += path->amount.blocks;
        }
    }
    if (!merged.items)
        return;
    qsort(merged.items, merged.count, sizeof *merged.items, heaviest_of_stack_first);
    EACH (path, merged) {
        place = path > merged.items && path->stack == path[-1].stack ? place + 1 : 0;
        if (place < MOST_ROOTS) {
            APPEND(*entries, entry_of(path, graph, paths));
            if (root_is_pythons(graph->roots.items[path->root].kind))
                add_names(entries, graph);
            continue;
        }
        if (place == MOST_ROOTS)
            APPEND(*entries, (struct look_entry){LOOK_ENTRY_HELD, path->stack,
                                                 .held.root_kind = ROOT_OTHERS});
        entries->items[entries->count - 1].amount.bytes += path->amount.bytes;
        entries->items[entries->count - 1].amount.blocks += path->amount.blocks;
    }
}

void summary_add(entry_list *entries, struct graph *graph, const struct paths *paths,
                 const struct caches *caches)
{
    add_lost(entries, graph, paths);
    add_held(entries, graph, paths);
    for (enum cache_id id = 1; id < CACHES; id++) {
        if (caches->totals[id].count > 0)
            add_cached(entries, graph, paths, caches, id);
        if (caches->beyond[id].kind)
            APPEND(*entries, caches->beyond[id]);
    }
}
