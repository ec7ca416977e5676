#include "report/words/holders.h"

#include "model/libraries.h"
#include "report/words/sites.h"
#include "report/words/verdict.h"
#include "support/files.h"
#include "symbols/python_files.h"

#include <fnmatch.h>

enum { MOST_BLOCKS_SHOWN = 4 };

static const double WHOLE = 0.995;
static const double SLOWING = 0.75; /* the later half's rise, of the earlier half's */

/* A package's __init__.py says little without its folder. */
static const char *python_file_text(const struct result_holder *holder)
{
    const char *within = python_file_within_packages(holder->file);

    if (within || strcmp(holder->module, "__init__.py") != 0)
        return within ? within : holder->module;
    return pool_printf("%s/%s", basename(pool_keep(path_parent(holder->file))), holder->module);
}

static const char *holder_text(const struct result_holder *holder)
{
    static const char *const nameless[] = {
        [HOLDER_UNSTATED] = "something unknown",
        [HOLDER_VARIABLE] = "a variable",
        [HOLDER_LOCAL] = "a local variable",
        [HOLDER_THREAD_LOCAL] = "a thread-local variable",
        [HOLDER_THREAD] = "a thread's stack or registers",
        [HOLDER_MAPPING] = "a pointer in an anonymous mapping",
        [HOLDER_SHARED] = "a pointer in shared memory",
        [HOLDER_MANY] = "many variables, a little by each",
        [HOLDER_COLLECTOR] = "no variable: it is cyclic garbage, or lacks a Py_DECREF"};
    const char *module = site_library_text(holder->module);

    if (*holder->language && *holder->function)
        return pool_printf("%s, a local variable of %s in %s", holder->symbol, holder->function,
                           python_file_text(holder));
    if (*holder->language)
        return pool_printf("%s in %s", holder->symbol, python_file_text(holder));
    if (*holder->symbol)
        return pool_printf("%s in %s", site_function_text(holder->symbol), module);
    if (*holder->function)
        return pool_printf("a local variable of %s in %s", site_function_text(holder->function),
                           module);
    if (*holder->offset)
        return pool_printf("%s %s+%s",
                           holder->kind == HOLDER_LOCAL ? "a local variable of the function at"
                                                        : "the variable at",
                           holder->module, holder->offset);
    return nameless[holder->kind];
}

static const char *path_text(struct result_frames path)
{
    struct texts blocks = {0};

    for (size_t i = 0; i < path.count; i++) {
        if (path.count > MOST_BLOCKS_SHOWN && i == MOST_BLOCKS_SHOWN - 2) {
            *LIST_PUSH(blocks) = "...";
            i = path.count - 1;
        }
        *LIST_PUSH(blocks) = site_frame_text(&path.items[i]);
    }
    return blocks.count ? pool_printf(", through %s from %s", path.count > 1 ? "blocks" : "a block",
                                      texts_join(blocks, " -> "))
                        : "";
}

static const char *route_text(const struct result_site *site, const struct result_holder *holder)
{
    const struct result_frame *store = holder->path.items;

    if (!*holder->language)
        return holder->kind == HOLDER_COLLECTOR ? "" : path_text(holder->path);
    return holder->path.count > 0 && *store->language && !frames_are_equal(store, site->caller)
               ? pool_printf(", which grows at %s", site_place_text(store))
               : "";
}

static const char *percent(double share)
{
    return share < 0.01 ? "under 1%" : pool_printf("%.0f%%", fmin(100 * share, 99));
}

static void add_lost(struct texts *lines, double share)
{
    if (share >= WHOLE)
        texts_add(lines, "no pointer to it was found");
    else if (share > 0)
        texts_add(lines, "no pointer was found to %s of it", percent(share));
}

void holders_add_lines(struct texts *lines, const struct result_site *site)
{
    double lost = site->slope > 0 ? site->lost.value / site->slope : 0;

    FOR_EACH (holder, site->holders) {
        if (lost >= holder->share) {
            add_lost(lines, lost);
            lost = 0;
        }
        texts_add(lines, "%sheld by %s%s%s",
                  holder->share >= WHOLE ? "" : pool_printf("%s is ", percent(holder->share)),
                  holder_text(holder), holder->put_back ? " when main ends" : "",
                  route_text(site, holder));
    }
    add_lost(lines, lost);
}

const char *holders_cache_names(const struct result *result)
{
    const char *names = "known caches";

    FOR_EACH (cache, result->caches) {
        const bool is_first = cache == result->caches.items;
        const bool is_last = cache == result->caches.items + result->caches.count - 1;
        const char *name = is_first || strcmp(cache->library, cache[-1].library) != 0
                               ? pool_printf("%s's %s", library_title(cache->library), cache->name)
                               : cache->name;
        names = is_first ? name : pool_printf("%s%s%s", names, is_last ? " and " : ", ", name);
    }
    return names;
}

static const char *cache_remark(const struct result *result, const struct result_cache *cache)
{
    const char *library = library_title(cache->library);
    const char *scope = *cache->each_for && cache->count > 1
                            ? pool_printf(" for %d %ss", cache->count, cache->each_for)
                            : "";
    const char *fill = pool_printf("%s full", percent(cache->used / fmax(1, cache->limit)));

    if (cache->exceeded && cache->limit == 0)
        return pool_printf("Counted as growth: %s's %s%s, which has no limit here.", library,
                           cache->name, sentence_on_rank(result, cache->rank));
    if (cache->exceeded)
        return pool_printf("Counted as growth: %s in %s's %s%s, past the limit of %s%s.",
                           sentence_amount("bytes", cache->used), library, cache->name,
                           sentence_on_rank(result, cache->rank),
                           sentence_amount("bytes", cache->limit), scope);
    return pool_printf(
        "Not counted as growth: %s%s in %s's %s. The limit is %s%s%s, set by %s; %s.",
        sentence_amount("bytes", cache->retained), sentence_on_rank(result, cache->rank), library,
        cache->name, sentence_amount("bytes", cache->limit), scope,
        cache->retained > 2 * cache->used ? " without overhead" : "", cache->setting,
        cache->full ? "seen full" : pool_printf("only seen %s", fill));
}

static bool is_named_like_a_cache(const char *name)
{
    static const char *const patterns[] = {"*cache*", "*lru*", "*memo", "*memo[!r]*"};

    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (fnmatch(patterns[i], name, FNM_CASEFOLD) == 0)
            return true;
    return false;
}

static bool has_cache_in_a_name(const struct result_site *site)
{
    const struct result_holder *holder = site->holders.items;
    bool found = is_named_like_a_cache(holder->symbol);

    FOR_EACH (block, holder->path)
        found |= is_named_like_a_cache(site_function_text(block->function));
    FOR_EACH (frame, site->telling_frames)
        found |= is_named_like_a_cache(site_function_text(frame->function));
    return found;
}

static bool slows_down(const struct result_metric *heap)
{
    const struct result_series *series = &heap->series;
    const double *at = series->iterations.items, *level = series->values.items;
    size_t last = 0, middle = 1;

    /* Up to the highest point, in case the series goes on through a tear-down. */
    for (size_t i = 0; i < series->values.count; i++)
        last = level[i] >= level[last] ? i : last;
    if (heap->shape != SHAPE_LINEAR || last < 3)
        return false;
    while (middle < last - 1 && at[middle] < at[last] / 2)
        middle++;

    const size_t first = middle / 2;
    return (level[last] - level[middle]) * (at[middle] - at[first]) <
           SLOWING * (level[middle] - level[first]) * (at[last] - at[middle]);
}

static bool looks_like_a_cache(const struct result *result)
{
    const struct result_metric *heap = result_metric(result, "heap");
    const bool is_by_clock = result->options.tick_every > 0; /* so it slows down after start-up */

    if (!metric_grows(heap) || result->options.capacity > 0 || result_left_handles(result, NULL))
        return false;
    FOR_EACH (cache, result->caches)
        if (cache->exceeded)
            return false;
    FOR_EACH (site, result->sites)
        if (site->lost.value > 0)
            return false;
    FOR_EACH (site, result->sites)
        if (site->holders.count > 0)
            return has_cache_in_a_name(site) || (!is_by_clock && slows_down(heap));
    return false;
}

void holders_add_remarks(struct texts *remarks, const struct result *result)
{
    FOR_EACH (cache, result->caches)
        *LIST_PUSH(*remarks) = cache_remark(result, cache);
    if (looks_like_a_cache(result))
        texts_add(remarks, "Nothing is lost, and what holds it looks like a cache. If that has a "
                           "limit, give its size with --capacity.");
}
