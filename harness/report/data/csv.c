#include "report/data/data.h"
#include "report/escape.h"
#include "report/query.h"
#include "report/sentence.h"
#include "support/json.h"

static void put_text(FILE *stream, const char *text)
{
    escape_csv(stream, text);
    fputc(',', stream);
}

static void put_number(FILE *stream, const json_t *number, char end)
{
    if (json_is_integer(number))
        fprintf(stream, "%lld", (long long)json_integer_value(number));
    else if (json_is_real(number))
        fprintf(stream, "%.15g", json_real_value(number));
    fputc(end, stream);
}

static void put_series(FILE *stream, const char *name, const json_t *result)
{
    const char *metric_name;
    json_t *metric, *x;
    size_t index;

    json_object_foreach (json_object_get(result, "metrics"), metric_name, metric) {
        const json_t *series = json_object_get(metric, "series");
        json_array_foreach (json_object_get(series, "iterations"), index, x) {
            put_text(stream, name);
            put_text(stream, metric_name);
            put_number(stream, json_object_get(metric, "rank"), ',');
            put_number(stream, x, ',');
            put_number(stream, json_array_get(json_object_get(series, "values"), index), ',');
            put_text(stream, json_text_at(metric, "unit"));
            escape_csv(stream, sentence_step(result));
            fputc('\n', stream);
        }
    }
}

static void put_versions(FILE *stream, const char *name, const json_t *scan)
{
    static const char *const texts[] = {"version", "verdict", "metric", "unit", NULL};
    const json_t *version;
    size_t index;

    json_array_foreach (json_object_get(scan, "versions"), index, version) {
        put_text(stream, name);
        for (const char *const *key = texts; *key; key++)
            put_text(stream, json_text_at(version, *key));
        put_number(stream, json_object_get(version, "slope"), '\n');
    }
}

void csv_write(FILE *stream, const json_t *results)
{
    bool only_scans = true;
    const char *name;
    json_t *result;

    json_object_foreach ((json_t *)results, name, result)
        only_scans = only_scans && query_is_scan(result);
    fputs(only_scans ? "result,version,verdict,metric,unit,slope\n"
                     : "result,metric,rank,iteration,value,unit,step\n",
          stream);
    json_object_foreach ((json_t *)results, name, result)
        (only_scans ? put_versions : put_series)(stream, name,
                                                 only_scans ? result : query_run(result));
}
