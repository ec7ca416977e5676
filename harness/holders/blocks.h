/* The live blocks of a stopped process, from the tracker's shadow map. */
#ifndef MEMSLOPE_HOLDERS_BLOCKS_H
#define MEMSLOPE_HOLDERS_BLOCKS_H

#include "holders/target.h"

#define NO_BLOCK UINT32_MAX

enum { LOOSE_BYTES = 16 };

struct block {
    uint64_t start : 48;
    uint64_t is_loose : 1; /* it may start LOOSE_BYTES later */
    uint64_t size : 43;
    uint64_t stack : 21;
};

struct blocks {
    ARRAY_OF(struct block) all; /* by address */
    uint32_t stack_limit;       /* above every id */

    uint64_t low, span; /* all lie within this */
    struct block_leaf *leaves;
};

void blocks_read(struct blocks *blocks, const struct target *target);

static inline uint64_t block_end(const struct block *block)
{
    const uint64_t size = block->size;
    return (uint64_t)block->start + (size ? size : 1) + (block->is_loose ? LOOSE_BYTES : 0);
}

static inline bool block_starts_at(const struct block *block, uint64_t address)
{
    return address == block->start ||
           (block->is_loose && address == (uint64_t)block->start + LOOSE_BYTES);
}

uint32_t blocks_search(const struct blocks *blocks, uint64_t address);

/* A search for a distant address waits twice for memory. This lets a page's waits overlap. */
void blocks_prefetch(const struct blocks *blocks, struct piece page);

/* The index of the block that an address lies in, or NO_BLOCK. */
static inline uint32_t blocks_find(const struct blocks *blocks, uint64_t address)
{
    return address - blocks->low < blocks->span ? blocks_search(blocks, address) : NO_BLOCK;
}

#endif
