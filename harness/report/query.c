#include "report/query.h"

#include "measure/library.h"
#include "report/escape.h"
#include "support/json.h"
#include "support/memory.h"
#include "support/status.h"

#include <string.h>

const json_t *query_metric(const json_t *result, const char *name)
{
    return json_object_get(json_object_get(result, "metrics"), name);
}

bool query_metric_grows(const json_t *metric)
{
    return json_text_is(metric, "verdict", "growing") &&
           !json_is_false(json_object_get(metric, "gated"));
}

bool query_metric_fails(const json_t *metric)
{
    return query_metric_grows(metric) || (json_text_is(metric, "verdict", "inconclusive") &&
                                          !json_is_false(json_object_get(metric, "gated")));
}

bool query_shows_growth(const json_t *run)
{
    const char *name;
    json_t *metric;

    if (json_text_is(run, "verdict", "failed"))
        json_object_foreach (json_object_get(run, "metrics"), name, metric)
            if (query_metric_grows(metric))
                return true;
    return json_text_is(run, "verdict", "growing");
}

bool query_is_decided(const json_t *judged)
{
    return json_text_is(judged, "verdict", "growing") || json_text_is(judged, "verdict", "flat") ||
           json_text_is(judged, "verdict", "bounded");
}

bool query_is_scan(const json_t *result)
{
    return json_is_array(json_object_get(result, "versions"));
}

const json_t *query_run(const json_t *result)
{
    return query_is_scan(result) ? json_object_get(result, "result") : result;
}

bool query_needs_attention(const json_t *result)
{
    const double status = json_number_at(result, "status");

    if (json_text_is(result, "verdict", "failed"))
        return true;
    if (json_object_get(result, "status"))
        return status != STATUS_PASS && status != STATUS_SKIPPED;
    return json_text_is(result, "verdict", "growing") ||
           json_text_is(result, "verdict", "inconclusive");
}

bool query_site_is_in_program(const json_t *site)
{
    const json_t *chain = json_object_get(site, "chain");
    return chain && json_array_size(chain) == 0 && json_is_object(json_object_get(site, "caller"));
}

double query_rank_count(const json_t *result)
{
    const double stated = json_number_at(json_object_get(result, "environment"), "ranks");
    return stated > 0 ? stated : (double)json_array_size(json_object_get(result, "ranks"));
}

const json_t *query_mpi(const json_t *result)
{
    const json_t *library;
    size_t index;

    json_array_foreach (json_object_get(result, "libraries"), index, library)
        if (library_name_is_mpi(json_text_at(library, "name")))
            return library;
    return NULL;
}

void query_add_to_group(json_t *groups, const char *name, json_t *item)
{
    if (!json_object_get(groups, name))
        json_object_set_new(groups, name, json_array());
    json_array_append(json_object_get(groups, name), item);
}

json_t *query_group_by(const json_t *items, const char *key)
{
    json_t *groups = json_object(), *item;
    size_t index;

    json_array_foreach (items, index, item)
        query_add_to_group(groups, json_text_at(item, key), item);
    return groups;
}

struct string_list query_texts(const json_t *array, size_t first)
{
    struct string_list texts = {0};

    for (size_t i = first; i < json_array_size(array); i++)
        if (json_is_string(json_array_get(array, i)))
            string_list_add(&texts, json_string_value(json_array_get(array, i)));
    return texts;
}

char *query_command_line(const json_t *result)
{
    struct string_list words = query_texts(json_object_get(result, "command"), 0);

    if (words.count > 0) {
        const char *name = basename(words.items[0]);
        memmove(words.items[0], name, strlen(name) + 1);
    }

    char *line = escape_shell_words(&words);
    string_list_free(&words);
    return line;
}

const json_t *query_only_result(const json_t *results, const char **name)
{
    void *first = json_object_iter((json_t *)results);

    if (json_object_size(results) != 1)
        return NULL;
    *name = json_object_iter_key(first);
    return json_object_iter_value(first);
}
