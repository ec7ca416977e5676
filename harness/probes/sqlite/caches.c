/* SQLite's page cache, for the supervisor: PCache1 and PgHdr1 in pcache1.c. */
#include "holders/caches.h"

#include <string.h>

struct page_cache {
    uint64_t group, purgeable_count;
    int32_t page_size, extra_size, allocation_size, is_purgeable;
    uint32_t least_pages, most_pages, nine_tenths;
    uint32_t largest_key, unused, recyclable, pages, buckets;
    uint64_t table, free_pages, bulk;
};

struct page_header {
    uint64_t data, extra, key_and_flags, next, cache;
};

enum { LEAST_PAGES = 10, SMALLEST_PAGE = 512, LARGEST_PAGE = 65536 };

/* A cache may have its group after it, and the allocator's wrapper a size before it. */
enum { MOST_EXTRA_BYTES = 128 };

static bool is_page_cache(const struct page_cache *cache)
{
    return (uint32_t)cache->is_purgeable <= 1 && cache->pages > 0 &&
           cache->least_pages == (cache->is_purgeable ? LEAST_PAGES : 0) &&
           cache->page_size >= SMALLEST_PAGE && cache->page_size <= LARGEST_PAGE &&
           cache->nine_tenths == cache->most_pages * 9 / 10;
}

static bool add_pages(struct cache_search *search, const struct graph *graph, uint64_t address,
                      const struct page_cache *cache)
{
    const struct block *table = cache_add(search, cache->table, CACHE_DATA);
    struct page_header header;
    uint32_t count = 0;

    if (!table || table->size / WORD < cache->buckets)
        return false;
    for (uint64_t i = 0; i < cache->buckets; i++)
        for (uint64_t page = target_word(graph->target, cache->table + i * WORD); page;
             page = header.next)
            if (++count > cache->pages || !cache_add(search, page, CACHE_DATA) ||
                !target_read(graph->target, page, &header, sizeof header) ||
                header.cache != address)
                return false;
    return count == cache->pages;
}

static bool try_page_cache(struct cache_search *search, const struct graph *graph, uint64_t address,
                           const uint64_t *words, size_t count)
{
    struct page_cache cache;

    for (size_t i = 0; i < 2 && i + sizeof cache / WORD <= count; i++) {
        memcpy(&cache, words + i, sizeof cache);
        if (!is_page_cache(&cache))
            continue;
        if (!add_pages(search, graph, address + i * WORD, &cache))
            return cache_drop(search);

        /* Pages that are in use stay, however small the cache is. A database in memory keeps all.
         */
        const uint64_t page = (uint64_t)cache.page_size, limit = cache.most_pages * page;
        const uint64_t ceiling = cache.is_purgeable ? limit + LEAST_PAGES * page : 0;
        return cache_accept(search, (struct cache_fill){cache.pages * page, limit, ceiling,
                                                        cache.pages >= cache.nine_tenths});
    }
    return false;
}

void sqlite_find_page_caches(struct cache_search *search, const struct graph *graph)
{
    (void)graph;
    cache_try_blocks(search, sizeof(struct page_cache),
                     sizeof(struct page_cache) + MOST_EXTRA_BYTES, try_page_cache);
}
