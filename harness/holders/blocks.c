#include "holders/blocks.h"

#include "tracker/heap/shadow.h"

enum { BUCKET_BITS = 9, BUCKETS = 1 << (SHADOW_LEAF_BITS - BUCKET_BITS), FEW_BLOCKS = 256 };
enum { BUCKET_BLOCKS = (1 << BUCKET_BITS) / 32 };
enum { CELL = sizeof(uint32_t), SPILLED = (1 << SHADOW_WIDE_SIZE_BITS) - 1 };

/* The blocks that reach into the memory of one leaf of the shadow map. Zeroed is none. */
struct block_leaf {
    uint32_t first, end;
    uint32_t *buckets; /* how many blocks start below each, and below the leaf's end; or NULL */
};

struct leaf_reader {
    struct blocks *blocks;
    const struct target *target;
    uint64_t cells, cells_end; /* the leaf's own addresses */
    uint64_t base;             /* that of the memory that it shadows */
    uint64_t next;             /* the cells before this have been read, if only as a spilled size */
};

static void read_cells(void *context, struct piece piece)
{
    struct leaf_reader *reader = context;
    struct blocks *blocks = reader->blocks;
    const char *copy = (const char *)piece.words;
    uint64_t at = reader->next > piece.start ? reader->next : piece.start;

    for (; at < piece.end && at < reader->cells_end; at += CELL) {
        uint32_t cell;
        memcpy(&cell, copy + (at - piece.start), CELL);
        if (cell == 0)
            continue;

        const uint64_t offset = (at - reader->cells) / CELL << reader->target->request.granule_bits;
        uint64_t size = (cell & SPILLED) - 1U;
        if ((cell & SPILLED) == SPILLED) {
            if (at + CELL + WORD <= piece.end)
                memcpy(&size, copy + (at + CELL - piece.start), WORD);
            else
                size = target_word(reader->target, at + CELL);
            at += WORD;
        }

        const uint32_t stack = cell >> SHADOW_WIDE_SIZE_BITS;
        APPEND(blocks->all,
               (struct block){.start = reader->base + offset, .size = size, .stack = stack});
        if (stack >= blocks->stack_limit)
            blocks->stack_limit = stack + 1;
    }
    reader->next = at;
}

struct leaf_list {
    uint64_t table;
    ARRAY_OF(struct leaf_reader) readers;
};

static void list_leaves(void *context, struct piece piece)
{
    struct leaf_list *list = context;

    for (uint64_t at = piece.start; at < piece.end; at += WORD) {
        const uint64_t cells = piece.words[(at - piece.start) / WORD];
        const uint64_t base = (at - list->table) / WORD << SHADOW_LEAF_BITS;
        if (cells)
            APPEND(list->readers, (struct leaf_reader){.cells = cells, .base = base});
    }
}

static void read_shadow(struct blocks *blocks, const struct target *target)
{
    const uint64_t size = (uint64_t)CELL << (SHADOW_LEAF_BITS - target->request.granule_bits);
    struct leaf_list list = {.table = target->request.shadow_leaves};

    target_stream(target, (struct look_range){list.table, (uint64_t)SHADOW_LEAVES * WORD}, false,
                  list_leaves, &list);
    EACH (reader, list.readers) {
        reader->blocks = blocks;
        reader->target = target;
        reader->cells_end = reader->cells + size;
        target_stream(target, (struct look_range){reader->cells, size}, false, read_cells, reader);
    }
}

/* ---- A cell covers 32 bytes of glibc's heap, and only a chunk's header tells which half. ---- */

enum { CHUNK_IS_MAPPED = 2, CHUNK_FLAGS = 7, SMALLEST_CHUNK = 32, MOST_CHUNK_SLACK = 48 };

static uint64_t chunk_size(uint64_t header)
{
    return header & ~(uint64_t)CHUNK_FLAGS;
}

static bool header_fits(uint64_t header, uint64_t size)
{
    const uint64_t chunk = chunk_size(header), needed = (size + WORD + 15) / 16 * 16;

    if (chunk % 16 != 0 || chunk < size || chunk < SMALLEST_CHUNK)
        return false;
    if (header & CHUNK_IS_MAPPED)
        return size >= PAGE && chunk - size <= 2 << 20;
    return chunk >= needed && chunk <= needed + MOST_CHUNK_SLACK;
}

/* Headers that lie so close together that every page between has one. */
struct window {
    const struct target *target;
    uint64_t start, end;
};

static void move_window(struct window *window, const struct block *first, const struct block *end)
{
    const struct block *last = first;

    effort_check_time();
    window->start = first->start % PAGE ? (uint64_t)first->start - WORD : first->start;
    while (last + 1 < end && (uint64_t)last[1].start - last->start <= PAGE &&
           (uint64_t)last[1].start + LOOSE_BYTES - window->start <= PIECE)
        last++;
    window->end = (uint64_t)last->start + LOOSE_BYTES;
    if (!target_read(window->target, window->start, window->target->piece,
                     window->end - window->start))
        memset(window->target->piece, 0, window->end - window->start);
}

static uint64_t header_before(const struct window *window, uint64_t start)
{
    if (start - WORD < window->start)
        return target_word(window->target, start - WORD);
    return window->target->piece[(start - WORD - window->start) / WORD];
}

static void find_starts(struct blocks *blocks, const struct target *target)
{
    struct window window = {.target = target};
    uint64_t earliest = 0; /* where a block would start in the chunk after the last */

    EACH (block, blocks->all) {
        const uint64_t low = block->start, high = low + LOOSE_BYTES;
        if (high > window.end)
            move_window(&window, block, blocks->all.items + blocks->all.count);

        const uint64_t later = header_before(&window, high);
        if (earliest != low && header_fits(later, block->size)) {
            block->is_loose = earliest != high && !(later & CHUNK_IS_MAPPED) &&
                              header_fits(header_before(&window, low), block->size);
            block->start = block->is_loose ? low : high;
        } else if (earliest == high) {
            block->start = high;
        }
        earliest =
            block->is_loose ? 0 : block->start + chunk_size(header_before(&window, block->start));
    }
}

/* ---- From an address to its block ---- */

static void fill_buckets(struct block_leaf *leaf, const struct block *all, uint64_t base)
{
    uint32_t below = leaf->first;

    leaf->buckets = effort_allocate(BUCKETS + 1, sizeof *leaf->buckets);
    for (uint64_t i = 0; i <= BUCKETS; i++) {
        while (below < leaf->end && all[below].start < base + (i << BUCKET_BITS))
            below++;
        leaf->buckets[i] = below;
    }
}

static void make_index(struct blocks *blocks)
{
    const struct block *all = blocks->all.items;
    ARRAY_OF(uint64_t) used = {0};

    blocks->leaves = effort_allocate(SHADOW_LEAVES, sizeof *blocks->leaves);
    for (uint32_t i = 0; i < blocks->all.count; i++) {
        const uint64_t last = (block_end(&all[i]) - 1) >> SHADOW_LEAF_BITS;
        for (uint64_t at = all[i].start >> SHADOW_LEAF_BITS; at <= last && at < SHADOW_LEAVES;
             at++) {
            if (blocks->leaves[at].end == 0) {
                blocks->leaves[at].first = i;
                APPEND(used, at);
            }
            blocks->leaves[at].end = i + 1;
        }
    }
    EACH (at, used)
        if (blocks->leaves[*at].end - blocks->leaves[*at].first > FEW_BLOCKS)
            fill_buckets(&blocks->leaves[*at], all, *at << SHADOW_LEAF_BITS);
    if (used.count > 0) {
        blocks->low = all[0].start;
        blocks->span = ((used.items[used.count - 1] + 1) << SHADOW_LEAF_BITS) - blocks->low;
    }
}

uint32_t blocks_search(const struct blocks *blocks, uint64_t address)
{
    const struct block_leaf *leaf = &blocks->leaves[address >> SHADOW_LEAF_BITS];
    const struct block *all = blocks->all.items;
    uint32_t low = leaf->first, high = leaf->end;

    if (high == 0)
        return NO_BLOCK;
    if (leaf->buckets) {
        low = leaf->buckets[(address >> BUCKET_BITS) % BUCKETS];
        high = leaf->buckets[(address >> BUCKET_BITS) % BUCKETS + 1];
    }
    while (high - low > BUCKET_BLOCKS) {
        const uint32_t middle = low + (high - low) / 2;
        if (all[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    /* These loads overlap, which those of a bisection cannot. */
    for (uint32_t i = low; i < high; i++)
        low += all[i].start <= address;
    return low > 0 && address < block_end(&all[low - 1]) ? low - 1 : NO_BLOCK;
}

void blocks_prefetch(const struct blocks *blocks, struct piece page)
{
    const uint32_t *buckets[PAGE / WORD];
    size_t count = 0;

    for (size_t i = 0; i < PAGE / WORD; i++) {
        const uint64_t address = page.words[i];
        if (address - blocks->low >= blocks->span)
            continue;

        const struct block_leaf *leaf = &blocks->leaves[address >> SHADOW_LEAF_BITS];
        if (leaf->buckets) {
            buckets[count] = &leaf->buckets[(address >> BUCKET_BITS) % BUCKETS];
            __builtin_prefetch(buckets[count++]);
        }
    }
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(&blocks->all.items[buckets[i][0]]);
        __builtin_prefetch(&blocks->all.items[buckets[i][1]]);
    }
}

void blocks_read(struct blocks *blocks, const struct target *target)
{
    read_shadow(blocks, target);
    if (target->request.glibc_allocator)
        find_starts(blocks, target);
    make_index(blocks);
}
