#include "report/data/data.h"
#include "report/query.h"
#include "report/stacks.h"
#include "support/json.h"

#include <math.h>

/* The format has no escape, and ';' ends a frame. */
static void put_frame(FILE *stream, const char *name, char end)
{
    for (; *name; name++)
        fputc(*name == ';' ? ':' : *name, stream);
    fputc(end, stream);
}

/* The root is the result's name, if it has one, and then the metric, unless that is the heap. */
static void put_metric(FILE *stream, const char *name, const json_t *result, const char *metric)
{
    struct growing_stacks stacks = growing_stacks_of(result, metric);

    for (size_t i = 0; i < stacks.count; i++) {
        const struct string_list *frames = &stacks.items[i].frames;
        /* Whole numbers are all that every reader takes, and no growing stack may vanish. */
        const double weight = fmax(1, round(stacks.items[i].slope));

        if (name)
            put_frame(stream, name, ';');
        if (query_metric(result, metric) != query_metric(result, "heap"))
            put_frame(stream, metric, ';');
        for (size_t j = 0; j < frames->count; j++)
            put_frame(stream, frames->items[j], j + 1 < frames->count ? ';' : ' ');
        fprintf(stream, "%.0f\n", weight);
    }
    growing_stacks_free(&stacks);
}

void folded_write(FILE *stream, const json_t *results)
{
    const char *name, *metric_name;
    json_t *result, *metric;

    json_object_foreach ((json_t *)results, name, result)
        json_object_foreach (json_object_get(query_run(result), "metrics"), metric_name, metric)
            if (!json_text_is(metric, "unit", "count"))
                put_metric(stream, json_object_size(results) > 1 ? name : NULL, query_run(result),
                           metric_name);
}
