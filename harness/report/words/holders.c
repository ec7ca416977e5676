#include "report/words/holders.h"

#include "report/words/sites.h"

enum { MOST_BLOCKS_SHOWN = 4 };

static const double WHOLE = 0.995;

static const char *holder_text(const struct result_holder *holder)
{
    static const char *const nameless[] = {[HOLDER_UNSTATED] = "something unknown",
                                           [HOLDER_VARIABLE] = "a variable",
                                           [HOLDER_LOCAL] = "a local variable",
                                           [HOLDER_THREAD_LOCAL] = "a thread-local variable",
                                           [HOLDER_THREAD] = "a thread's stack or registers",
                                           [HOLDER_MAPPING] = "a pointer in an anonymous mapping",
                                           [HOLDER_SHARED] = "a pointer in shared memory",
                                           [HOLDER_MANY] = "many variables, a little by each"};
    const char *module = site_library_text(holder->module);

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
        texts_add(lines, "%sheld by %s%s",
                  holder->share >= WHOLE ? "" : pool_printf("%s is ", percent(holder->share)),
                  holder_text(holder), path_text(holder->path));
    }
    add_lost(lines, lost);
}
