#include "baseline/options.h"

#include "record/record.h"
#include "support/json.h"
#include "support/memory.h"
#include "support/units.h"

#include <stddef.h>
#include <string.h>

#define FIELD(name) offsetof(struct measure_options, name)

/* Each key is the option's name too. A run must use the entry's value. */
static const struct size_option {
    const char *key;
    size_t field;
} size_options[] = {
    {"quarantine", FIELD(quarantine)},
    {"capacity", FIELD(capacity)},
};

/* A run may add to these, unless the entry has the item in the opposite list, if any. */
static const struct list_option {
    const char *key, *opposite_key;
    size_t field, opposite_field;
} list_options[] = {
    {"gate", "ignore", FIELD(gate), FIELD(ignore)},
    {"ignore", "gate", FIELD(ignore), FIELD(gate)},
    {"watch", NULL, FIELD(watch), 0},
};

static void *field_at(const struct measure_options *options, size_t field)
{
    return (char *)options + field;
}

static json_t *stored(const json_t *entry, const char *key)
{
    return json_object_get(json_object_get(entry, "options"), key);
}

int64_t baseline_size(const json_t *value)
{
    int64_t bytes = (int64_t)json_number_value(value);

    if (json_is_string(value))
        parse_size(json_string_value(value), &bytes);
    return bytes;
}

static double stored_period(const json_t *entry)
{
    const json_t *value = stored(entry, "tick-every");
    double seconds = json_number_value(value);

    if (json_is_string(value))
        parse_duration(json_string_value(value), &seconds);
    return seconds;
}

static json_t *size_json(int64_t bytes)
{
    return bytes % (1 << 20) ? json_integer(bytes)
                             : json_sprintf("%lldMiB", (long long)bytes >> 20);
}

static void add_ticks(json_t *json, const struct measure_options *options)
{
    if (options->tick_on)
        json_object_set_new(json, "tick-on", json_text(options->tick_on));
    if (options->tick_every > 0)
        json_object_set_new(json, "tick-every", json_measured(options->tick_every));
    if (options->skip_ticks)
        json_object_set_new(json, "skip-ticks", json_integer(options->skip_ticks));
}

static void merge_ticks(struct measure_options *merged, const json_t *entry)
{
    if (!options_lack_marks(merged)) {
        merged->tick_on = json_string_value(stored(entry, "tick-on"));
        merged->tick_every = stored_period(entry);
    }
    if (!merged->skip_ticks)
        merged->skip_ticks = (int64_t)json_number_value(stored(entry, "skip-ticks"));
}

/* A slope per call of one function says nothing of a slope per call of another. */
static int check_ticks(const struct measure_options *given, const json_t *entry)
{
    struct measure_options own = {0};
    json_t *typed = json_object(), *recorded = json_object(), *value;
    const char *key;
    int result = 0;

    merge_ticks(&own, entry);
    add_ticks(recorded, &own);
    add_ticks(typed, given);
    json_object_foreach (typed, key, value)
        if (!json_equal(value, json_object_get(recorded, key)))
            result =
                error_set("--%s contradicts the baseline, which was recorded %s", key,
                          json_object_get(recorded, key) ? "with another value" : "without it");
    json_decref(recorded);
    json_decref(typed);
    return result;
}

/*
 * An item of the entry's list, for the caller to free. A built-in metric may be in any letter case,
 * unless the entry shows that it was a gauge of such a name that was ignored.
 */
static char *stored_item(const json_t *entry, const struct list_option *option, const json_t *item)
{
    char *lower = text_lower_case(json_string_value(item));
    const bool gates = option->field == FIELD(gate), ignores = option->field == FIELD(ignore);
    bool is_builtin = gates && strcmp(lower, GATE_RETAINED) == 0;

    for (enum builtin_metric metric = 0; metric < BUILTIN_METRICS; metric++)
        if (strcmp(lower, builtin_metric_name(metric)) == 0)
            is_builtin = gates || (ignores && metric != METRIC_RSS &&
                                   !json_object_get(json_object_get(entry, "metrics"), lower));
    if (is_builtin)
        return lower;
    free(lower);
    return xstrdup(json_string_value(item));
}

static struct string_list stored_list(const json_t *entry, const struct list_option *option)
{
    struct string_list list = {0};
    size_t index;
    json_t *item;

    json_array_foreach (stored(entry, option->key), index, item)
        string_list_take(&list, stored_item(entry, option, item));
    return list;
}

json_t *baseline_options_json(const struct measure_options *options)
{
    json_t *json = json_object();

    for (size_t i = 0; i < COUNT_OF(size_options); i++) {
        const int64_t *bytes = field_at(options, size_options[i].field);
        if (*bytes > 0)
            json_object_set_new(json, size_options[i].key, size_json(*bytes));
    }
    for (size_t i = 0; i < COUNT_OF(list_options); i++) {
        const struct string_list *list = field_at(options, list_options[i].field);
        if (list->count > 0)
            json_object_set_new(json, list_options[i].key, json_text_list(list));
    }
    add_ticks(json, options);
    if (options->no_stacks)
        json_object_set_new(json, "no-stacks", json_true());
    if (options->no_handles)
        json_object_set_new(json, "no-handles", json_true());
    if (options->mpi_queues)
        json_object_set_new(json, "mpi-queues", json_true());
    if (options->suppress.count > 0)
        json_object_set_new(json, "suppress", json_text_list(&options->suppress));
    return json;
}

static int check_list(const struct list_option *option, const struct measure_options *given,
                      const json_t *entry)
{
    struct string_list recorded = stored_list(entry, option);
    int result = 0;

    for (size_t i = 0; option->opposite_key && i < recorded.count; i++)
        if (string_list_contains(field_at(given, option->opposite_field), recorded.items[i]))
            result =
                error_set("--%s %s contradicts the baseline, which was recorded with --%s %s",
                          option->opposite_key, recorded.items[i], option->key, recorded.items[i]);
    string_list_free(&recorded);
    return result;
}

int baseline_options_check(const struct measure_options *given, const json_t *entry)
{
    double iterations = json_number_at(entry, "iterations");

    if (given->iterations && (double)given->iterations != iterations)
        return error_set("--iterations %lld contradicts the baseline, which was recorded with %.0f",
                         (long long)given->iterations, iterations);
    for (size_t i = 0; i < COUNT_OF(size_options); i++) {
        const int64_t *bytes = field_at(given, size_options[i].field);
        int64_t recorded = baseline_size(stored(entry, size_options[i].key));
        if (*bytes && *bytes != recorded)
            return error_set("--%s contradicts the baseline, which was recorded %s%s",
                             size_options[i].key, recorded ? "with " : "without it",
                             recorded ? format_bytes((double)recorded).text : "");
    }
    for (size_t i = 0; i < COUNT_OF(list_options); i++)
        if (check_list(&list_options[i], given, entry) != 0)
            return -1;
    return check_ticks(given, entry);
}

static struct string_list merge_list(const struct list_option *option,
                                     const struct measure_options *given, const json_t *entry)
{
    const struct string_list *typed = field_at(given, option->field);
    struct string_list recorded = stored_list(entry, option), merged = {0};

    for (size_t i = 0; i < recorded.count; i++)
        if (!option->opposite_key ||
            !string_list_contains(field_at(given, option->opposite_field), recorded.items[i]))
            string_list_add(&merged, recorded.items[i]);
    string_list_free(&recorded);
    for (size_t i = 0; i < typed->count; i++)
        if (!string_list_contains(&merged, typed->items[i]))
            string_list_add(&merged, typed->items[i]);
    return merged;
}

struct measure_options baseline_options_merge(const struct measure_options *given,
                                              const json_t *entry)
{
    struct measure_options merged = *given;

    if (!merged.iterations)
        merged.iterations = (int64_t)json_number_at(entry, "iterations");
    for (size_t i = 0; i < COUNT_OF(size_options); i++) {
        int64_t *bytes = field_at(&merged, size_options[i].field);
        if (!*bytes)
            *bytes = baseline_size(stored(entry, size_options[i].key));
    }
    for (size_t i = 0; i < COUNT_OF(list_options); i++)
        *(struct string_list *)field_at(&merged, list_options[i].field) =
            merge_list(&list_options[i], given, entry);
    merge_ticks(&merged, entry);
    merged.no_stacks |= json_is_true(stored(entry, "no-stacks"));
    merged.no_handles |= json_is_true(stored(entry, "no-handles"));
    merged.mpi_queues |= json_is_true(stored(entry, "mpi-queues"));
    merged.suppress = (struct string_list){0};
    string_list_add_all(&merged.suppress, &given->suppress);
    return merged;
}

void baseline_options_free(struct measure_options *merged)
{
    string_list_free(&merged->suppress);
    for (size_t i = 0; i < COUNT_OF(list_options); i++)
        string_list_free(field_at(merged, list_options[i].field));
}
