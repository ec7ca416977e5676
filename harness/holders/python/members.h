/* The named references of a stopped process's Python objects and frames. */
#ifndef MEMSLOPE_HOLDERS_PYTHON_MEMBERS_H
#define MEMSLOPE_HOLDERS_PYTHON_MEMBERS_H

#include "holders/python/objects.h"

struct member {
    uint64_t name; /* a str, or for a slot a C string */
    uint64_t value;
    bool is_slot;
};

struct members {
    ARRAY_OF(struct member) all;
};

/* Each replaces the list's content. */
void members_of_dictionary(struct members *members, struct python_heap *heap, uint64_t dictionary);
void members_of_instance(struct members *members, struct python_heap *heap,
                         struct python_object instance);
void members_of_frame(struct members *members, struct python_heap *heap, uint64_t frame,
                      uint64_t code);

/* Of a str. `size` is at most LOOK_NAME_SIZE. */
void python_read_string(struct python_heap *heap, uint64_t string, char *text, size_t size);

/* The value under this name in a dictionary's members, or 0. */
uint64_t members_find(const struct members *members, struct python_heap *heap, const char *name);

#endif
