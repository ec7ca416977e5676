/* Where it grows. A terminal has room for a few lines on each site, and a page for its stack. */
#include "report/words/sites.h"
#include "report/chart/charts.h"
#include "report/lookup.h"
#include "report/sections/sections.h"
#include "report/stacks.h"
#include "report/words/verdict.h"

enum { MOST_LINES = 5, MOST_STACKS = 8, MOST_STACKS_OF_A_RANK = 2 };

/* As shares of a metric's slope. */
static const double LEAST_REMAINDER_SHOWN = 0.005, LEAST_SITE_DETAILED = 0.01;

struct site_context {
    const struct result *result;
    const struct map *metrics; /* by name */
    struct map *remainders;    /* by origin_of() */
    const char *worker;        /* whose sites these are; NULL for each metric's worst process */
};

static const char *origin_of(const char *metric, int rank)
{
    return pool_printf("%d %s", rank, metric);
}

static const char *unit_of(const struct map *metrics, const struct result_site *site)
{
    const struct result_metric *metric = lookup_get(metrics, site->metric);

    return metric ? metric->unit : "";
}

static void add_site_lines(struct document *document, const struct site_context *context,
                           const struct result_site *site, bool minor)
{
    const struct texts details = site_details(site);

    document_line(document, 2, site->suppression || minor ? TONE_PLAIN : TONE_STRONG, "%s",
                  site_sentence(context->result, unit_of(context->metrics, site), site));
    if (site->suppression || !minor)
        FOR_EACH (detail, details)
            document_line(document, 3, TONE_PLAIN, "%s", *detail);
}

static void add_unexplained(struct document *document, const struct site_context *context,
                            const struct result_site *first, double explained)
{
    const struct result_metric *metric = lookup_get(context->metrics, first->metric);
    const struct result_remainder *rest =
        lookup_get(context->remainders, origin_of(first->metric, first->rank));

    if (rest && fabs(rest->slope) > LEAST_REMAINDER_SHOWN * explained)
        document_line(
            document, 2, TONE_PLAIN, "%s %s",
            sentence_rate(context->result, unit_of(context->metrics, first), fabs(rest->slope)),
            rest->slope > 0 ? "could not be traced to a site" : "is given back elsewhere");
    if (metric && metric->sharpened && !metric->offset_slope.known &&
        metric->rank.value == first->rank)
        document_line(
            document, 2, TONE_PLAIN,
            "The slope is that of these stacks alone: the rest is noise that does not grow.");
}

/* The sites of one metric and rank. */
static void add_origin(struct document *document, const struct site_context *context,
                       struct result_sites sites)
{
    const struct result_site *first = sites.items;
    const struct result_metric *metric = lookup_get(context->metrics, first->metric);
    const char *worst = metric && !first->suppression ? metric->worker : "";
    const char *where =
        sentence_in_worker(context->result, context->worker ? context->worker : worst, first->rank);
    double all = 0, hidden = 0;

    document_gap(document);
    document_line(document, 1, TONE_PLAIN,
                  first->suppression ? "Suppressed growth of %s%s, left out of the verdict:"
                                     : "Where %s grows%s:",
                  first->metric, where);
    FOR_EACH (site, sites) {
        all += site->slope;
        if (site - first < MOST_LINES)
            add_site_lines(document, context, site,
                           site->slope < LEAST_SITE_DETAILED * all &&
                               (site->lost.value == 0 || first->lost.value > 0));
        else
            hidden += site->slope;
    }
    if (sites.count > MOST_LINES)
        document_line(document, 2, TONE_PLAIN, "%s at %zu more site%s, which --json lists",
                      sentence_rate(context->result, unit_of(context->metrics, first), hidden),
                      sites.count - MOST_LINES, sites.count == MOST_LINES + 1 ? "" : "s");
    if (!first->suppression)
        add_unexplained(document, context, first, all);
}

/* In the order in which each metric and rank first appears. */
static void add_origins(struct document *document, const struct site_context *context,
                        struct result_sites sites)
{
    struct map *groups = lookup_new(), *added = lookup_new();

    FOR_EACH (site, sites)
        site_groups_add(groups, origin_of(site->metric, site->rank), site);
    FOR_EACH (site, sites) {
        const char *origin = origin_of(site->metric, site->rank);
        if (lookup_add(added, origin, site))
            add_origin(document, context, site_group(groups, origin));
    }
}

static bool is_library_pool(const struct result *result, const struct result_site *site)
{
    const struct result_metric *metric = result_metric(result, site->metric);

    return metric && metric->shape == SHAPE_STEPS && site->chain.count > 0 &&
           site->lost.value <= site->slope / 2;
}

static void add_free_lists_remark(struct document *document, const struct result *result)
{
    const char *remark = sites_free_lists_remark(result->sites);

    if (remark)
        document_paragraph(document, TONE_PLAIN, "%s", remark);
}

void section_site_lines(struct document *document, const struct result *result)
{
    const struct site_context context = {result, LOOKUP_OF(result->metrics), lookup_new(), NULL};

    FOR_EACH (rest, result->site_remainders)
        lookup_add(context.remainders, origin_of(rest->metric, rest->rank), rest);
    add_origins(document, &context, sites_by_cause(result));
    FOR_EACH (rank, result->ranks) {
        struct site_context own = context;
        own.worker =
            rank->worker_of ? pool_printf("%s (process %d)", rank->program, rank->pid) : "";
        add_origins(document, &own, rank->sites);
    }
    if (result->sites.count > 0 && is_library_pool(result, result->sites.items))
        document_paragraph(document, TONE_PLAIN,
                           "Steps suggest a pool. A stack shows the call that found it empty, "
                           "which may not be the one that drains it.");
    add_free_lists_remark(document, result);
    add_origins(document, &context, result->suppressed);
}

void section_site_stack(struct document *document, const struct result_site *site)
{
    const char *title =
        site->stack_count > 1
            ? pool_printf("The %s of its %.0f stacks", site->bytes.known ? "largest" : "steepest",
                          site->stack_count)
            : "Its stack";
    struct texts lines = {0};

    FOR_EACH (frame, site->frames) {
        const bool named = *frame->function && *frame->module;
        texts_add(&lines, "#%-2zu %s%s%s", lines.count, site_frame_text(frame), named ? " in " : "",
                  named ? frame->module : "");
    }
    if (lines.count > 0)
        document_code(document_fold(document, title), "text", lines);
}

static void add_stacks(struct document *document, const struct result *result,
                       struct result_sites sites, size_t most)
{
    for (size_t i = 0; i < sites.count && i < most; i++) {
        const struct result_site *site = &sites.items[i];
        document_paragraph(document, TONE_STRONG, "%s%s: %s", site->metric,
                           sentence_on_rank(result, site->rank),
                           site_sentence(result, result_unit(result, site->metric), site));
        document_list(document, site_details(site));
        section_site_stack(document, site);
    }
    if (sites.count > most)
        document_paragraph(document, TONE_FAINT, "The result file lists %zu more.",
                           sites.count - most);
}

static bool any_grows(struct result_sites sites)
{
    FOR_EACH (site, sites)
        if (site->slope > 0)
            return true;
    return false;
}

static void add_flames(struct document *document, const struct result *result)
{
    const struct map *groups = site_groups_by_metric(result);

    FOR_EACH (metric, result->metrics) {
        const struct result_sites sites = site_group(groups, metric->name);
        if (any_grows(sites))
            document_figure(
                document,
                pool_printf("%s per %s, by call. Each call lies under its caller; those inside a "
                            "library are orange.",
                            metric->name, result_step(result)),
                POOL_NEW(struct chart, chart_flame, "flame", result, metric, .sites = sites));
    }
}

void section_steepest_sites(struct document *document, const struct result *result, size_t most)
{
    add_stacks(document, result, sites_by_cause(result), most);
    add_free_lists_remark(document, result);
}

void section_site_stacks(struct document *document, const struct result *result)
{
    if (result->sites.count == 0)
        return;
    section_steepest_sites(document, result, MOST_STACKS);
    FOR_EACH (rank, result->ranks)
        add_stacks(document, result, rank->sites, MOST_STACKS_OF_A_RANK);
    add_flames(document, result);
}

void section_suppressed_stacks(struct document *document, const struct result *result)
{
    add_stacks(document, result, result->suppressed, MOST_STACKS);
}
