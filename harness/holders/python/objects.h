/* Which blocks of a stopped process are Python objects, for the search for holders. */
#ifndef MEMSLOPE_HOLDERS_PYTHON_OBJECTS_H
#define MEMSLOPE_HOLDERS_PYTHON_OBJECTS_H

#include "holders/blocks.h"
#include "model/python_layout.h"

enum object_kind { OBJECT_OTHER, OBJECT_MODULE, OBJECT_CLASS, OBJECT_CELL, OBJECT_WEAK_REFERENCE };

struct python_type {
    uint64_t address, flags;
    enum object_kind kind; /* of its instances */
    uint32_t prefix;       /* the bytes that its instances have before their header */
};

struct python_object {
    uint64_t address;
    const struct python_type *type; /* NULL if there is no object */
};

struct python_heap {
    const struct python_layout *layout; /* NULL if the process runs no Python that is known */
    const struct target *target;
    const struct blocks *blocks;

    ARRAY_OF(struct python_type) types; /* the first stands for none */
    struct block_object *of_block;
    struct type_slot *type_slots;
    struct page_copy *pages;
};

void python_heap_open(struct python_heap *heap, const struct target *target,
                      const struct blocks *blocks);

/* Reads through a cache. What cannot be read is zeroes. */
void python_read(struct python_heap *heap, uint64_t address, void *copy, size_t size);
uint64_t python_word(struct python_heap *heap, uint64_t address);

/* Call once for each block, with as many of its first words as are at hand. */
struct python_object python_identify(struct python_heap *heap, uint32_t block,
                                     const uint64_t *words, size_t count);

/* These two are for afterwards. The second takes a pointer from a frame too. */
struct python_object python_object_in(const struct python_heap *heap, uint32_t block);
struct python_object python_object_at(const struct python_heap *heap, uint64_t address,
                                      uint32_t *block);

/* Whether a word of the object's block points to what the object does not keep alive. */
static inline bool python_is_weak_word(struct python_object object, uint64_t address)
{
    if (!object.type)
        return false;
    return (object.type->prefix > 0 && object.address - 1 - address < COLLECTOR_LINKS_SIZE) ||
           (object.type->kind == OBJECT_WEAK_REFERENCE &&
            address == object.address + OBJECT_HEADER_SIZE);
}

#endif
