#include "support/map.h"

#include "support/memory.h"

#include <stdlib.h>

struct map_entry {
    uint64_t key;
    void *value; /* NULL in a free entry */
};

uint64_t map_mix(uint64_t key, uint64_t word)
{
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15U;

    key = ((key ^ word) + 1) * golden_ratio;
    key = (key ^ (key >> 32)) * golden_ratio;
    return key ^ (key >> 29);
}

uint64_t map_mix_text(uint64_t key, const char *text)
{
    key = map_mix(key, 0);
    while (text && *text)
        key = map_mix(key, (unsigned char)*text++);
    return key;
}

static struct map_entry *entry_for(const struct map *map, uint64_t key)
{
    for (uint64_t i = map_mix(0, key);; i++) {
        struct map_entry *entry = &map->entries[i & (map->capacity - 1)];
        if (!entry->value || entry->key == key)
            return entry;
    }
}

void *map_get(const struct map *map, uint64_t key)
{
    return map->count ? entry_for(map, key)->value : NULL;
}

static void enlarge(struct map *map)
{
    struct map old = *map;

    map->capacity = old.capacity ? old.capacity * 2 : 16;
    map->entries = xcalloc(map->capacity, sizeof *map->entries);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].value)
            *entry_for(map, old.entries[i].key) = old.entries[i];
    free(old.entries);
}

void map_put(struct map *map, uint64_t key, void *value)
{
    if (map->count * 2 >= map->capacity)
        enlarge(map);

    struct map_entry *entry = entry_for(map, key);
    map->count += !entry->value;
    *entry = (struct map_entry){key, value};
}

void map_free(struct map *map, void (*release)(void *))
{
    for (size_t i = 0; release && i < map->capacity; i++)
        if (map->entries[i].value)
            release(map->entries[i].value);
    free(map->entries);
    *map = (struct map){0};
}
