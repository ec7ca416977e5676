#include "report/text_sites.h"

#include "report/query.h"
#include "report/sentence.h"
#include "report/site_sentence.h"
#include "support/json.h"
#include "support/memory.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_SITES_SHOWN = 5, MOST_COSTS_SHOWN = 3, LEAST_COST_SHOWN = 1000 };

/* As shares of a metric's slope. */
static const double LEAST_REMAINDER_SHOWN = 0.005, LEAST_SITE_DETAILED = 0.01;

static void print_site(const struct terminal *terminal, const json_t *result, const json_t *site,
                       bool minor)
{
    const bool suppressed = json_object_get(site, "suppression");
    char *sentence = site_sentence(result, site);
    struct string_list details = site_details(site);

    terminal_print(terminal, suppressed || minor ? TONE_PLAIN : TONE_STRONG, "    %s", sentence);
    fputc('\n', terminal->stream);
    for (size_t i = 0; (suppressed || !minor) && i < details.count; i++)
        fprintf(terminal->stream, "      %s\n", details.items[i]);
    string_list_free(&details);
    free(sentence);
}

static const json_t *metric_of(const json_t *result, const json_t *item)
{
    return query_metric(result, json_text_at(item, "metric"));
}

static bool same_origin(const json_t *a, const json_t *b)
{
    return json_text_is(a, "metric", json_text_at(b, "metric")) &&
           json_number_at(a, "rank") == json_number_at(b, "rank");
}

/* The items, as an array for each metric and rank, in the order in which those first appear. */
static json_t *group_by_origin(const json_t *items)
{
    json_t *groups = json_object(), *item;
    size_t index;

    json_array_foreach (items, index, item) {
        char *origin =
            xasprintf("%.0f %s", json_number_at(item, "rank"), json_text_at(item, "metric"));
        query_add_to_group(groups, origin, item);
        free(origin);
    }
    return groups;
}

static void print_rank(const struct terminal *terminal, const json_t *result, const json_t *item)
{
    if (json_array_size(json_object_get(result, "ranks")) > 1)
        fprintf(terminal->stream, " on rank %.0f", json_number_at(item, "rank"));
}

static void print_heading(const struct terminal *terminal, const json_t *result,
                          const json_t *origin)
{
    const bool suppressed = json_object_get(origin, "suppression");

    fprintf(terminal->stream, suppressed ? "\n  Suppressed growth of %s" : "\n  Where %s grows",
            json_text_at(origin, "metric"));
    print_rank(terminal, result, origin);
    fputs(suppressed ? ", left out of the verdict:\n" : ":\n", terminal->stream);
}

/* The sites of one metric and rank, and what they leave unexplained. */
static void print_group(const struct terminal *terminal, const json_t *result, const json_t *sites,
                        double remainder)
{
    const json_t *origin = json_array_get(sites, 0), *metric = metric_of(result, origin);
    double all = 0, hidden = 0;
    size_t index, count = 0;
    const json_t *site;

    print_heading(terminal, result, origin);
    json_array_foreach (sites, index, site) {
        all += json_number_at(site, "slope");
        if (++count <= MOST_SITES_SHOWN)
            print_site(terminal, result, site,
                       json_number_at(site, "slope") < LEAST_SITE_DETAILED * all);
        else
            hidden += json_number_at(site, "slope");
    }
    if (count > MOST_SITES_SHOWN)
        fprintf(terminal->stream, "    %s per %s at %zu more site%s, which --json lists\n",
                sentence_amount(metric, hidden).text, sentence_step(result),
                count - MOST_SITES_SHOWN, count == MOST_SITES_SHOWN + 1 ? "" : "s");
    if (json_object_get(origin, "suppression"))
        return;
    if (fabs(remainder) > LEAST_REMAINDER_SHOWN * all)
        fprintf(terminal->stream, "    %s per %s %s\n",
                sentence_amount(metric, fabs(remainder)).text, sentence_step(result),
                remainder > 0 ? "could not be traced to a site" : "is given back elsewhere");
    if (json_true_at(metric, "sharpened") &&
        json_number_at(metric, "rank") == json_number_at(origin, "rank"))
        fputs(
            "    The slope is that of these stacks alone: the rest is noise that does not grow.\n",
            terminal->stream);
}

static void print_groups(const struct terminal *terminal, const json_t *result, const json_t *sites,
                         const json_t *remainders)
{
    json_t *groups = group_by_origin(sites), *group;
    const char *origin;

    json_object_foreach (groups, origin, group)
        print_group(
            terminal, result, group,
            json_number_at(json_array_get(json_object_get(remainders, origin), 0), "slope"));
    json_decref(groups);
}

static bool is_library_pool(const json_t *result, const json_t *site)
{
    return json_text_is(metric_of(result, site), "shape", "steps") &&
           json_array_size(json_object_get(site, "chain")) > 0;
}

void text_sites(const struct terminal *terminal, const json_t *result)
{
    const json_t *sites = json_object_get(result, "sites"), *rank;
    json_t *remainders = group_by_origin(json_object_get(result, "site_remainders"));
    size_t index;

    print_groups(terminal, result, sites, remainders);
    json_array_foreach (json_object_get(result, "ranks"), index, rank)
        print_groups(terminal, result, json_object_get(rank, "sites"), remainders);
    if (is_library_pool(result, json_array_get(sites, 0)))
        terminal_paragraph(terminal, "Steps suggest a pool. A stack shows the call that found it "
                                     "empty, which may not be the one that drains it.");
    print_groups(terminal, result, json_object_get(result, "suppressed"), NULL);
    json_decref(remainders);
}

/* Unless the metric is still rising, when some of it may yet turn out to be growth. */
static bool is_settled(const json_t *result, const json_t *cost)
{
    const json_t *metric = metric_of(result, cost);
    return !json_text_is(metric, "verdict", "inconclusive") &&
           !json_true_at(metric, "within_capacity");
}

void text_one_time_costs(const struct terminal *terminal, const json_t *result)
{
    const json_t *cost, *previous = NULL;
    size_t index, shown = 0;

    json_array_foreach (json_object_get(result, "one_time"), index, cost) {
        if (json_number_at(cost, "retained") < LEAST_COST_SHOWN)
            continue;
        if (!previous || json_number_at(cost, "rank") != json_number_at(previous, "rank") ||
            is_settled(result, cost) != is_settled(result, previous)) {
            fputs(is_settled(result, cost) ? "\n  One-time costs in the loop" : "\n  Kept so far",
                  terminal->stream);
            print_rank(terminal, result, cost);
            fputs(":\n", terminal->stream);
        }
        shown = same_origin(cost, previous) ? shown + 1 : 1;
        previous = cost;
        if (shown <= MOST_COSTS_SHOWN) {
            char *sentence = site_cost_sentence(result, cost);
            fprintf(terminal->stream, "    %s\n", sentence);
            free(sentence);
        }
    }
}

static void print_allocation(FILE *stream, const json_t *entry, const json_t *stacks)
{
    const json_t *index = json_object_get(entry, "stack");
    const json_t *stack =
        json_is_integer(index) ? json_array_get(stacks, (size_t)json_integer_value(index)) : NULL;
    char *frames = site_frames_text(json_object_get(stack, "frames"), 0);

    fprintf(stream, "rank %.0f, iteration %.0f: %.0f bytes, %s", json_number_at(entry, "rank"),
            json_number_at(entry, "iteration"), json_number_at(entry, "size"),
            json_text_at(entry, "kind"));
    if (*json_text_at(entry, "name"))
        fprintf(stream, " (%s)", json_text_at(entry, "name"));
    fprintf(stream, ", from %s\n", *frames ? frames : "a call that was not seen");
    free(frames);
}

void text_allocations(const struct terminal *terminal, const json_t *result)
{
    const json_t *log = json_object_get(result, "allocation_log"), *entry;
    const json_t *allocations = json_object_get(log, "allocations");
    size_t index;

    if (!log)
        return;
    fprintf(terminal->stream,
            json_array_size(allocations)
                ? "Allocations of at least %s bytes (iteration 0 is before the loop):\n"
                : "No allocation reached %s bytes.\n",
            format_number(json_number_at(log, "least_size")).text);
    json_array_foreach (allocations, index, entry)
        print_allocation(terminal->stream, entry, json_object_get(log, "stacks"));
    if (json_number_at(log, "dropped") > 0)
        fprintf(terminal->stream,
                "%s more did not fit in the log: give --log-allocs a larger size.\n",
                format_number(json_number_at(log, "dropped")).text);
    fputc('\n', terminal->stream);
}
