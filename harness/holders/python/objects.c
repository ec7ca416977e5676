/* An object is known by a plausible count of references, followed by a pointer to a type. */
#include "holders/python/objects.h"

#include <string.h>

enum { TYPE_SLOTS = 1 << 18, MOST_SLOTS_TRIED = 16, PAGE_COPIES = 8192 };
enum { SMALLEST_CLASS = 800, LONGEST_PREFIX = 32, PREFIX_STEP = 16, MOST_BASES = 64 };

struct block_object {
    uint32_t type : 30;
    uint32_t steps : 2; /* of PREFIX_STEP, from the block's start */
};

struct type_slot {
    uint64_t address;
    uint32_t type; /* 0 if there is none at that address */
};

struct page_copy {
    uint64_t address;
    char bytes[PAGE];
};

void python_heap_open(struct python_heap *heap, const struct target *target,
                      const struct blocks *blocks)
{
    *heap = (struct python_heap){python_layout_of((int)target->request.python.minor), target,
                                 .blocks = blocks};
    if (!heap->layout)
        return;
    APPEND(heap->types, (struct python_type){0});
    heap->of_block = effort_allocate(blocks->all.count, sizeof *heap->of_block);
    heap->type_slots = effort_allocate(TYPE_SLOTS, sizeof *heap->type_slots);
    heap->pages = effort_allocate(PAGE_COPIES, sizeof *heap->pages);
}

void python_read(struct python_heap *heap, uint64_t address, void *copy, size_t size)
{
    for (char *next = copy; size > 0;) {
        struct page_copy *page = &heap->pages[address / PAGE % PAGE_COPIES];
        const size_t offset = address % PAGE, part = size < PAGE - offset ? size : PAGE - offset;

        if (page->address != address - offset) {
            page->address = address - offset;
            if (!target_read(heap->target, page->address, page->bytes, PAGE))
                memset(page->bytes, 0, PAGE);
        }
        next = mempcpy(next, page->bytes + offset, part);
        address += part;
        size -= part;
    }
}

uint64_t python_word(struct python_heap *heap, uint64_t address)
{
    uint64_t word;

    python_read(heap, address, &word, sizeof word);
    return word;
}

/* A type is static, or has a large block to itself. This test reads nothing. */
static bool may_be_type(const struct python_heap *heap, uint64_t address)
{
    const uint32_t found = blocks_find(heap->blocks, address);

    if (found != NO_BLOCK) {
        const struct block *block = &heap->blocks->all.items[found];
        return block->size >= SMALLEST_CLASS &&
               address - block->start - 1 < LONGEST_PREFIX + LOOSE_BYTES;
    }

    const struct region *region = target_region(heap->target, address);
    return region && region->kind == REGION_MODULE;
}

static bool is_type(struct python_heap *heap, uint64_t address)
{
    uint64_t metatype = python_word(heap, address + OBJECT_TYPE);

    for (int depth = 0; depth < MOST_BASES && may_be_type(heap, metatype); depth++) {
        if (metatype == heap->target->request.python.type_of_types)
            return python_word(heap, address + TYPE_FLAGS) & TYPE_IS_READY;
        metatype = python_word(heap, metatype + TYPE_BASE);
    }
    return false;
}

static enum object_kind kind_of_instances(struct python_heap *heap, uint64_t type)
{
    static const struct {
        const char *name;
        enum object_kind kind;
    } known[] = {{"module", OBJECT_MODULE},
                 {"type", OBJECT_CLASS},
                 {"cell", OBJECT_CELL},
                 {"weakref", OBJECT_WEAK_REFERENCE},
                 {"weakproxy", OBJECT_WEAK_REFERENCE},
                 {"weakref.ReferenceType", OBJECT_WEAK_REFERENCE},
                 {"weakref.ProxyType", OBJECT_WEAK_REFERENCE}};
    char name[24] = "";

    for (int depth = 0; type && depth < MOST_BASES; depth++) {
        if (!(python_word(heap, type + TYPE_FLAGS) & TYPE_IS_CLASS))
            python_read(heap, python_word(heap, type + TYPE_NAME), name, sizeof name - 1);
        for (size_t i = 0; i < sizeof known / sizeof *known; i++)
            if (strcmp(name, known[i].name) == 0)
                return known[i].kind;
        type = python_word(heap, type + TYPE_BASE);
    }
    return OBJECT_OTHER;
}

static uint32_t add_type(struct python_heap *heap, uint64_t address)
{
    const uint64_t flags = python_word(heap, address + TYPE_FLAGS);
    const uint32_t prefix = (flags & TYPE_IS_COLLECTED ? COLLECTOR_LINKS_SIZE : 0) +
                            (flags & TYPE_HAS_MANAGED_PARTS ? MANAGED_PARTS_SIZE : 0);

    APPEND(heap->types,
           (struct python_type){address, flags, kind_of_instances(heap, address), prefix});
    return (uint32_t)heap->types.count - 1;
}

static uint32_t type_at(struct python_heap *heap, uint64_t address)
{
    const size_t first = address * UINT64_C(0x9e3779b97f4a7c15) >> 40;

    for (size_t i = 0; address && address % WORD == 0 && i < MOST_SLOTS_TRIED; i++) {
        struct type_slot *slot = &heap->type_slots[(first + i) % TYPE_SLOTS];
        if (slot->address == address)
            return slot->type;
        if (slot->address)
            continue;
        if (may_be_type(heap, address))
            *slot =
                (struct type_slot){address, is_type(heap, address) ? add_type(heap, address) : 0};
        return slot->type;
    }
    return 0;
}

struct python_object python_identify(struct python_heap *heap, uint32_t block,
                                     const uint64_t *words, size_t count)
{
    const struct block *own = &heap->blocks->all.items[block];
    const uint32_t slack = own->is_loose ? LOOSE_BYTES : 0;

    for (uint32_t offset = 0; offset <= LONGEST_PREFIX + slack &&
                              own->start + offset + OBJECT_HEADER_SIZE <= block_end(own);
         offset += PREFIX_STEP) {
        uint64_t header[2];
        if (offset / WORD + 2 <= count)
            memcpy(header, words + offset / WORD, sizeof header);
        else
            python_read(heap, own->start + offset, header, sizeof header);

        const uint32_t type = (uint32_t)header[0] != 0 ? type_at(heap, header[1]) : 0;
        const uint32_t prefix = heap->types.items[type].prefix;
        if (type && (offset == prefix || offset == prefix + slack)) {
            heap->of_block[block] = (struct block_object){type, offset / PREFIX_STEP};
            break;
        }
    }
    return python_object_in(heap, block);
}

struct python_object python_object_in(const struct python_heap *heap, uint32_t block)
{
    const struct block_object found = heap->of_block[block];

    return (struct python_object){heap->blocks->all.items[block].start +
                                      (uint64_t)found.steps * PREFIX_STEP,
                                  found.type ? &heap->types.items[found.type] : NULL};
}

struct python_object python_object_at(const struct python_heap *heap, uint64_t address,
                                      uint32_t *block)
{
    address &= ~(uint64_t)1;
    *block = blocks_find(heap->blocks, address);
    if (*block == NO_BLOCK || python_object_in(heap, *block).address != address)
        return (struct python_object){0};
    return python_object_in(heap, *block);
}
