/* Memory that is not growth: what is kept once, and the allocations that --log-allocs lists. */
#include "report/lookup.h"
#include "report/sections/sections.h"
#include "report/words/sites.h"
#include "report/words/verdict.h"

enum { MOST_COSTS_SHOWN = 3, LEAST_COST_SHOWN = 1000 };

/* Unless the metric is still rising, when some of it may yet turn out to be growth. */
static bool is_settled(const struct result_metric *metric)
{
    return !metric || (metric->verdict != VERDICT_INCONCLUSIVE && !metric->within_capacity &&
                       !metric->within_caches);
}

/* "1.2 MB of heap in libhdf5, mostly under H5Fopen" */
static const char *cost_text(const struct result_one_time_cost *cost, const char *unit)
{
    return pool_printf("%s of %s in %s%s%s", sentence_amount(unit, cost->retained), cost->metric,
                       site_library_text(cost->library), *cost->entry ? ", mostly under " : "",
                       site_function_text(cost->entry));
}

void section_one_time_costs(struct document *document, const struct result *result)
{
    const struct map *metrics = LOOKUP_OF(result->metrics);
    const struct result_one_time_cost *previous = NULL;
    struct texts items = {0};
    size_t shown = 0;

    FOR_EACH (cost, result->one_time) {
        const struct result_metric *metric = lookup_get(metrics, cost->metric);
        const bool same_rank = previous && cost->rank == previous->rank;

        if (cost->retained < LEAST_COST_SHOWN)
            continue;
        if (!same_rank || is_settled(metric) != is_settled(lookup_get(metrics, previous->metric))) {
            document_list(document, items);
            items = (struct texts){0};
            document_gap(document);
            document_line(document, 1, TONE_PLAIN, "%s%s:",
                          is_settled(metric) ? "One-time costs in the loop" : "Kept so far",
                          sentence_in_worker(result, metric ? metric->worker : "", cost->rank));
        }
        shown = same_rank && strcmp(cost->metric, previous->metric) == 0 ? shown + 1 : 1;
        previous = cost;
        if (shown <= MOST_COSTS_SHOWN)
            *LIST_PUSH(items) = cost_text(cost, metric ? metric->unit : "");
    }
    document_list(document, items);
}

void section_allocations(struct document *document, const struct result *result)
{
    const struct result_allocation_log *log = result->allocation_log;
    struct texts callers = {0};

    if (!log)
        return;
    FOR_EACH (stack, log->stacks)
        *LIST_PUSH(callers) = site_frames_text(stack->frames, 0);
    document_line(document, 0, TONE_PLAIN,
                  log->allocations.count
                      ? "Allocations of at least %s bytes (iteration 0 is before the loop):"
                      : "No allocation reached %s bytes.",
                  sentence_number(log->least_size));
    FOR_EACH (entry, log->allocations) {
        const double index = entry->stack.known ? entry->stack.value : -1;
        const char *from =
            index >= 0 && index < (double)callers.count ? callers.items[(size_t)index] : "";

        document_line(document, 0, TONE_PLAIN, "rank %d, iteration %.0f: %.0f bytes, %s%s, from %s",
                      entry->rank, entry->iteration, entry->size, entry->kind,
                      *entry->name ? pool_printf(" (%s)", entry->name) : "",
                      *from ? from : "a call that was not seen");
    }
    if (log->dropped > 0)
        document_line(document, 0, TONE_PLAIN,
                      "%s more did not fit in the log: give --log-allocs a larger size.",
                      sentence_number(log->dropped));
}
