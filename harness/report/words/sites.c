#include "report/words/sites.h"

#include "model/libraries.h"
#include "model/metrics.h"
#include "report/words/holders.h"
#include "report/words/verdict.h"
#include "symbols/names.h"

static const double NEARLY_ALL = 0.9;

const char *site_library_text(const char *module)
{
    const char *suffix = strstr(module, text_starts_with(module, "lib") ? ".so" : ".cpython-");

    return suffix ? pool_printf("%.*s", (int)(suffix - module), module) : module;
}

const char *site_function_text(const char *function)
{
    return pool_keep(name_brief(function));
}

static const char *line_text(const struct result_frame *frame)
{
    const char *file = basename(frame->file);

    return frame->line > 0 ? pool_printf("%s:%d", file, frame->line) : file;
}

const char *site_frame_text(const struct result_frame *frame)
{
    const char *name = *frame->function ? site_function_text(frame->function)
                                        : pool_printf("%s%s%s", frame->module,
                                                      *frame->module ? "+" : "", frame->offset);

    return *frame->file ? pool_printf("%s (%s)", name, line_text(frame)) : name;
}

const char *site_place_text(const struct result_frame *frame)
{
    return *frame->file ? line_text(frame) : site_frame_text(frame);
}

/* How many frames from this one on are nameless and in one module. */
static size_t nameless_run(struct result_frames frames, size_t first)
{
    size_t end = first;

    while (end < frames.count && !*frames.items[end].function &&
           strcmp(frames.items[end].module, frames.items[first].module) == 0)
        end++;
    return end - first;
}

const char *site_frames_text(struct result_frames frames, size_t first)
{
    struct texts parts = {0};

    for (size_t i = first; i < frames.count; i++) {
        const size_t run = nameless_run(frames, i);
        *LIST_PUSH(parts) = site_frame_text(&frames.items[i]);
        if (run > 2) {
            texts_add(&parts, "%zu more", run - 1);
            i += run - 1;
        }
    }
    return texts_join(parts, " < ");
}

const char *site_origin_text(const struct result_site *site)
{
    struct texts parts = {0};

    if (site_is_in_program(site)) {
        texts_add(&parts, "in the program");
        if (*site->entry)
            texts_add(&parts, "by %s", site_function_text(site->entry));
        texts_add(&parts, "%s %s", *site->entry ? "called from" : "at",
                  site_frame_text(site->caller));
    } else {
        if (*site->library)
            texts_add(&parts, "in %s", site_library_text(site->library));
        if (*site->entry)
            texts_add(&parts, "under %s", site_function_text(site->entry));
        if (site->caller)
            texts_add(&parts, "called from %s", site_place_text(site->caller));
        if (*site->branch)
            texts_add(&parts, "by way of %s", site_function_text(site->branch));
    }
    return texts_join(parts, ", ");
}

const char *site_sentence(const struct result *result, const char *unit,
                          const struct result_site *site)
{
    const char *origin = site_origin_text(site);

    return pool_printf("%s%s%s", sentence_rate(result, unit, site->slope), *origin ? ", " : "",
                       origin);
}

static void add_fate(struct texts *lines, const struct result_site *site)
{
    const double left = site->retained_at_exit.value / fmax(1, site->retained);

    if (site->suppression)
        texts_add(lines, "suppressed by '%s' (%s, line %d)", site->suppression->name,
                  site->suppression->file, site->suppression->line);
    else if (site->released_by_exit == ANSWER_YES)
        texts_add(lines, "released by exit, so exit-time leak checkers miss it");
    else if (site->released_by_exit == ANSWER_NO && left < NEARLY_ALL)
        texts_add(lines, "%.0f%% is never released", 100 * left);
    else if (site->released_by_exit == ANSWER_NO)
        texts_add(lines, "never released");
}

/* A library needs debug information for that. A handle's first frame is no more than its maker. */
static bool has_allocating_line(const struct result_site *site)
{
    const struct metric_spec *metric = metric_spec_named(site->metric);

    return site->chain.count > 0 && site->frames.count > 0 && *site->frames.items[0].file &&
           !(metric && metric->handle);
}

struct texts site_details(const struct result_site *site)
{
    const struct result_frames telling = site->telling_frames;
    const bool has_line = has_allocating_line(site);
    const size_t told =
        telling.count > 0 &&
        frames_are_equal(telling.items, has_line ? site->frames.items : site->caller);
    struct texts links = {0}, lines = {0};

    FOR_EACH (link, site->chain)
        texts_add(&links, "%s (%s)", site_library_text(link->library),
                  site_function_text(link->entry));
    if (links.count > 1)
        texts_add(&lines, "through %s", texts_join(links, " -> "));
    if (has_line)
        texts_add(&lines, "%s %s", site->stack_count > 1 ? "allocated most in" : "allocated in",
                  site_frame_text(site->frames.items));
    if (telling.count > told)
        texts_add(&lines, "within %s", site_frames_text(telling, told));
    holders_add_lines(&lines, site);
    add_fate(&lines, site);
    return lines;
}

/* Python's free lists move only small objects, to a nearby line, which is not worth a remark. */
static bool has_own_free_lists(const struct result_site *site, enum free_lists state)
{
    const struct library_spec *library = library_of_module(site->library, NULL);

    return site->free_lists == state && library && !library->is_binding;
}

const char *sites_free_lists_remark(struct result_sites sites)
{
    FOR_EACH (site, sites)
        if (has_own_free_lists(site, FREE_LISTS_ON))
            return pool_printf("The sites in %s are uncertain: its free lists pass blocks from one "
                               "call to another, and the growth could not be traced without them.",
                               site_library_text(site->library));
    FOR_EACH (site, sites)
        if (has_own_free_lists(site, FREE_LISTS_OFF))
            return pool_printf("The sites in %s are from one more launch, with its free lists off.",
                               site_library_text(site->library));
    return NULL;
}

/* Lower is nearer to the cause. */
static int remoteness(const struct result *result, const struct result_site *site)
{
    const struct result_finding *leading = result_left_handles(result, NULL);

    if (!metric_is_gated(result_metric(result, site->metric)))
        return 3;
    if (leading && strcmp(leading->metric, site->metric) == 0)
        return 0;
    return result_left_handles(result, site->metric) ? 1 : 2;
}

struct result_sites sites_by_cause(const struct result *result)
{
    struct result_sites sorted = {0};

    for (int level = 0; level <= 3; level++)
        FOR_EACH (site, result->sites)
            if (remoteness(result, site) == level)
                *LIST_PUSH(sorted) = *site;
    return sorted;
}
