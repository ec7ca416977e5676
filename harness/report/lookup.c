#include "report/lookup.h"

#include "support/pool.h"

static void release(void *lookup)
{
    map_free(lookup, NULL);
}

struct map *lookup_new(void)
{
    return pool_defer(pool_alloc(sizeof(struct map)), release);
}

struct map *lookup_of(const void *items, size_t count, size_t size)
{
    struct map *lookup = lookup_new();

    for (size_t i = 0; i < count; i++) {
        const char *const *item = (const void *)((const char *)items + i * size);
        lookup_add(lookup, *item, item);
    }
    return lookup;
}

bool lookup_add(struct map *lookup, const char *name, const void *item)
{
    if (lookup_get(lookup, name))
        return false;
    lookup_replace(lookup, name, item);
    return true;
}

void lookup_replace(struct map *lookup, const char *name, const void *item)
{
    map_put(lookup, map_mix_text(0, name), (void *)item);
}

void *lookup_get(const struct map *lookup, const char *name)
{
    return map_get(lookup, map_mix_text(0, name));
}
