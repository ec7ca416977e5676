#include "report/data/data.h"
#include "report/query.h"
#include "report/stacks.h"
#include "support/json.h"

#include <math.h>
#include <string.h>

/* The format has no escape, and ';' ends a frame. */
static void put_frame(FILE *stream, const char *name, char end)
{
    for (; *name; name++)
        fputc(*name == ';' ? ':' : *name, stream);
    fputc(end, stream);
}

/* The root is the result's name, if it has one, and then the metric, unless that is the heap. */
static void put_metric(FILE *stream, const char *name, const char *metric, const json_t *sites)
{
    struct growing_stacks stacks = growing_stacks_of(sites);

    for (size_t i = 0; i < stacks.count; i++) {
        const struct string_list *frames = &stacks.items[i].frames;
        /* Whole numbers are all that every reader takes, and no growing stack may vanish. */
        const double weight = fmax(1, round(stacks.items[i].slope));

        if (name)
            put_frame(stream, name, ';');
        if (strcmp(metric, "heap") != 0)
            put_frame(stream, metric, ';');
        for (size_t j = 0; j < frames->count; j++)
            put_frame(stream, frames->items[j], j + 1 < frames->count ? ';' : ' ');
        fprintf(stream, "%.0f\n", weight);
    }
    growing_stacks_free(&stacks);
}

static void put_run(FILE *stream, const char *name, const json_t *run)
{
    json_t *sites = query_group_by(json_object_get(run, "sites"), "metric"), *metric;
    const char *metric_name;

    json_object_foreach (json_object_get(run, "metrics"), metric_name, metric)
        if (!json_text_is(metric, "unit", "count"))
            put_metric(stream, name, metric_name, json_object_get(sites, metric_name));
    json_decref(sites);
}

void folded_write(FILE *stream, const json_t *results)
{
    const char *name;
    json_t *result;

    json_object_foreach ((json_t *)results, name, result)
        put_run(stream, json_object_size(results) > 1 ? name : NULL, query_run(result));
}
