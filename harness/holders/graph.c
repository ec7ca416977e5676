#include "holders/graph.h"

#include "holders/python/variables.h"

#include <string.h>

/* A thread's own variables lie below its control block. */
enum { THREAD_LOCAL_BYTES = 64 << 10, CONTROL_BLOCK_BYTES = 4096 };

enum { NEAR_BLOCKS = 4096 }; /* whose entries are likely to be in the processor's cache */

static const uint64_t ARENA_HEAP_SPAN = 64 << 20;

struct scan {
    struct graph *graph;
    const thread_list *threads;
    const struct frames *frames;
    const struct region *region;
    uint64_t control_block; /* of a thread, in that region; or 0 */

    uint32_t next_block;  /* the first that does not end below the page in hand */
    uint32_t blocks_seen; /* so many have their first pointer */
    uint64_t arena_start, arena_end;
    uint64_t held_back_end; /* of a mapped chunk in the quarantine */
};

/* A wrapper of malloc() often keeps a word before what it hands out, and Python two or four. */
static struct pointer pointer_to(const struct graph *graph, uint32_t block, uint64_t address)
{
    const struct block *to = &graph->blocks.all.items[block];
    bool is_start = block_starts_at(to, address) || block_starts_at(to, address - WORD);

    if (graph->python.layout)
        is_start |= block_starts_at(to, address - COLLECTOR_LINKS_SIZE) ||
                    block_starts_at(to, address - COLLECTOR_LINKS_SIZE - MANAGED_PARTS_SIZE);
    return (struct pointer){block, !is_start};
}

static void pass_blocks_before(struct scan *scan, uint32_t end)
{
    for (; scan->blocks_seen < end; scan->blocks_seen++)
        scan->graph->first_pointers[scan->blocks_seen] = (uint32_t)scan->graph->pointers.count;
}

static void scan_block(struct scan *scan, uint32_t index, struct piece page)
{
    struct graph *graph = scan->graph;
    const struct block *block = &graph->blocks.all.items[index];
    const uint64_t start = block->start > page.start ? block->start : page.start;
    const uint64_t end = block_end(block) < page.end ? block_end(block) : page.end;
    const uint64_t *word = page.words + (start - page.start) / WORD;
    struct python_object object = {0};

    if (graph->python.layout)
        object = start == block->start
                     ? python_identify(&graph->python, index, word, (end - start) / WORD)
                     : python_object_in(&graph->python, index);
    pass_blocks_before(scan, index + 1);
    for (uint64_t at = start; at + WORD <= end; at += WORD, word++) {
        const uint32_t found = blocks_find(&graph->blocks, *word);
        if (found != NO_BLOCK && found != index && !python_is_weak_word(object, at))
            APPEND(graph->pointers, pointer_to(graph, found, *word));
    }
}

/* glibc knows a free chunk by its header, which takes the last word of the block before it. */
static bool is_to_next_chunk(const struct block *block, uint64_t address)
{
    return address % 16 == 0 && !block_starts_at(block, address) &&
           address + WORD >= (uint64_t)block->start + block->size;
}

static struct root root_in_frame(uint64_t function)
{
    return (struct root){function, .kind = function ? ROOT_LOCAL : ROOT_THREAD};
}

static struct root root_at(const struct scan *scan, uint64_t address)
{
    const struct region *region = scan->region;

    if (region->kind == REGION_SHARED)
        return (struct root){.kind = ROOT_SHARED};
    if (region->path)
        return (struct root){address, .kind = ROOT_VARIABLE,
                             .is_libcs = region->kind == REGION_LIBC};

    if (frames_cover(scan->frames, address))
        return root_in_frame(frames_owner(scan->frames, address, NULL));
    if (scan->control_block && address + THREAD_LOCAL_BYTES - scan->control_block <
                                   THREAD_LOCAL_BYTES + CONTROL_BLOCK_BYTES)
        return (struct root){address, .kind = ROOT_THREAD_LOCAL};
    if (region->live_from > region->start)
        return root_in_frame(0);
    if (region->kind == REGION_MODULE || region->kind == REGION_LIBC)
        return (struct root){address, .kind = ROOT_VARIABLE,
                             .is_libcs = region->kind == REGION_LIBC};
    return (struct root){.kind = ROOT_MAPPING};
}

static void scan_roots(struct scan *scan, struct piece page)
{
    struct graph *graph = scan->graph;
    const struct look_range interpreter = graph->target->request.python.image;

    for (uint64_t at = page.start; at < page.end; at += WORD) {
        const uint64_t word = page.words[(at - page.start) / WORD];
        const uint32_t found = blocks_find(&graph->blocks, word);
        if (found == NO_BLOCK || at < scan->region->live_from)
            continue;

        struct root root = root_at(scan, at);
        root.pointer = pointer_to(graph, found, word);
        root.is_interpreters = at - interpreter.start < interpreter.size;
        if (!root.is_libcs || !is_to_next_chunk(&graph->blocks.all.items[found], word))
            APPEND(graph->roots, root);
    }
}

/* The layouts are those of tracker/heap/glibc_malloc.c. */
static void note_allocators_memory(struct scan *scan, struct piece page)
{
    const uint64_t *words = page.words, room = scan->region->end - page.start;

    if (page.start % ARENA_HEAP_SPAN == 0 && words[0] > ARENA_HEAP_SPAN &&
        words[0] % ARENA_HEAP_SPAN <= 256 && words[1] % ARENA_HEAP_SPAN == 0 && words[2] > 0 &&
        words[2] % PAGE == 0 && words[2] <= words[3] && words[3] <= ARENA_HEAP_SPAN) {
        scan->arena_start = page.start;
        scan->arena_end = page.start + words[3];
    }
    if (scan->graph->target->request.quarantine && words[0] == 0 && words[1] % PAGE == 2 &&
        words[1] - 2 <= room)
        scan->held_back_end = page.start + words[1] - 2;
}

/* Freed memory is full of old pointers. Of other allocators, only the pages in use are known. */
static bool is_allocators(const struct scan *scan, uint64_t page)
{
    if (scan->region->kind == REGION_BREAK)
        return !scan->graph->target->request.moves_break;
    return (page >= scan->arena_start && page < scan->arena_end) || page < scan->held_back_end;
}

static bool last_pointer_went_far(const struct scan *scan)
{
    const struct graph *graph = scan->graph;
    const size_t count = graph->pointers.count;

    return count > 0 && graph->pointers.items[count - 1].block - scan->next_block + NEAR_BLOCKS >
                            2 * NEAR_BLOCKS;
}

static void scan_piece(void *context, struct piece piece)
{
    struct scan *scan = context;
    const struct block *all = scan->graph->blocks.all.items;
    const size_t count = scan->graph->blocks.all.count;

    effort_check_time();
    for (uint64_t start = piece.start; start < piece.end; start += PAGE) {
        const struct piece page = {start, start + PAGE, piece.words + (start - piece.start) / WORD};

        if (last_pointer_went_far(scan))
            blocks_prefetch(&scan->graph->blocks, page);
        while (scan->next_block < count && block_end(&all[scan->next_block]) <= start)
            scan->next_block++;
        uint32_t index = scan->next_block;
        if (scan->graph->target->request.glibc_allocator && !scan->region->path &&
            (index == count || all[index].start > start))
            note_allocators_memory(scan, page);
        for (; index < count && all[index].start < page.end; index++)
            if (block_end(&all[index]) > start)
                scan_block(scan, index, page);
        if (index == scan->next_block && !is_allocators(scan, start))
            scan_roots(scan, page);
    }
}

static void scan_range(struct scan *scan, uint64_t start, uint64_t end)
{
    if (start < end)
        target_stream(scan->graph->target, (struct look_range){start, end - start},
                      scan->region->kind == REGION_SHARED, scan_piece, scan);
}

static void scan_memory(struct scan *scan)
{
    const struct target *target = scan->graph->target;
    const struct look_range *own = target->own_ranges.items;
    const struct look_range *own_end = own + target->own_ranges.count;

    EACH (region, target->regions) {
        uint64_t from = region->live_from;
        if (region->is_memslopes)
            continue;

        scan->region = region;
        scan->control_block = 0;
        EACH (thread, *scan->threads)
            if (thread->registers.fs_base - region->start < region->end - region->start)
                scan->control_block = thread->registers.fs_base;
        for (; own < own_end && own->start < region->end; own++) {
            scan_range(scan, from, own->start);
            if (own->start + own->size > from)
                from = own->start + own->size;
            if (from > region->end)
                break;
        }
        scan_range(scan, from, region->end);
    }
    pass_blocks_before(scan, (uint32_t)scan->graph->blocks.all.count + 1);
}

static void add_register(struct graph *graph, uint64_t word, const struct frames *frames,
                         uint64_t offset, const struct thread *thread)
{
    const uint32_t found = blocks_find(&graph->blocks, word);

    if (found != NO_BLOCK) {
        struct root root = root_in_frame(thread ? frames_owner(frames, offset, thread) : 0);
        root.pointer = pointer_to(graph, found, word);
        APPEND(graph->roots, root);
    }
}

static void scan_registers(struct graph *graph, const struct thread *thread,
                           const struct frames *frames)
{
    uint64_t words[sizeof thread->registers / WORD];

    memcpy(words, &thread->registers, sizeof words);
    for (size_t i = 0; i < sizeof words / WORD; i++)
        add_register(graph, words[i], frames, i * WORD, thread);
    for (size_t i = 0; i < VECTOR_WORDS; i++)
        add_register(graph, thread->vectors[i], frames, 0, NULL);
}

static void leave_out_dead_stack(struct graph *graph, struct target *target,
                                 const struct thread *thread)
{
    const uint64_t top = thread->registers.rsp - RED_ZONE;
    struct region *stack = target_region(target, top);

    if (stack && stack->is_own_stack && blocks_find(&graph->blocks, top) == NO_BLOCK &&
        (stack->live_from == stack->start || top < stack->live_from))
        stack->live_from = top;
}

void graph_read(struct graph *graph, struct target *target, const thread_list *threads,
                const struct frames *frames)
{
    graph->target = target;
    blocks_read(&graph->blocks, target);
    python_heap_open(&graph->python, target, &graph->blocks);
    graph->first_pointers = effort_allocate(graph->blocks.all.count + 1, sizeof(uint32_t));

    EACH (thread, *threads)
        if (thread->is_stopped)
            leave_out_dead_stack(graph, target, thread);
    scan_memory(&(struct scan){.graph = graph, .threads = threads, .frames = frames});
    EACH (thread, *threads)
        if (thread->is_stopped)
            scan_registers(graph, thread, frames);
    if (graph->python.layout)
        python_add_roots(graph);
}
