/* A hash table from 64-bit keys to pointers. Zeroed is empty. */
#ifndef MEMSLOPE_MAP_H
#define MEMSLOPE_MAP_H

#include <stddef.h>
#include <stdint.h>

struct map {
    struct map_entry *entries;
    size_t count, capacity;
};

void *map_get(const struct map *map, uint64_t key);       /* NULL if the key is absent */
void map_put(struct map *map, uint64_t key, void *value); /* the value must not be NULL */

/* Calls `release`, unless it is NULL, on each value. */
void map_free(struct map *map, void (*release)(void *));

/* Folds one more word into a key, which starts as 0. */
uint64_t map_mix(uint64_t key, uint64_t word);
uint64_t map_mix_text(uint64_t key, const char *text); /* NULL is the same as "" */

#endif
