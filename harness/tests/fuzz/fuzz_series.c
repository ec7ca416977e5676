/* A logged series, from the file to the report, as `memslope fit` takes it. */
#include "report.h"

#include "fit/result.h"

static void judge(const char *path, const struct table_options *options,
                  const struct fit_limits *limits)
{
    struct series_table table = {0};
    FILE *file = fopen(path, "re");

    FUZZ_REQUIRE(file);
    if (series_table_read(file, options, &table) == 0) {
        const struct result *result = result_from_table(&table, limits);

        FUZZ_REQUIRE(table.count > 0 && result->metrics.count == table.count);
        FOR_EACH (metric, result->metrics)
            FUZZ_REQUIRE(result_metric(result, metric->name) == metric &&
                         metric->verdict <= result->verdict);
        for (size_t i = 0; verdict_passes(result->verdict) && i < table.count; i++)
            FUZZ_REQUIRE(table.series[i].rows >= VERDICT_MIN_ITERATIONS);
        fuzz_report(result);
    }
    series_table_free(&table);
    fclose(file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *path = fuzz_file(data, size);
    struct table_options options = {0};
    struct fit_limits limits = {0};

    /* The length chooses the options, so that an input stays a file that `fit` can be given. */
    if (size % 2) {
        options.x = size % 4 == 1 ? "1" : "none";
        options.decimal_mark = ',';
        texts_add(&options.columns, "2");
        limits = (struct fit_limits){.quantum = 4096, .capacity = 1 << 20};
    }
    judge(path, &options, &limits);
    judge(
        path,
        &(struct table_options){.match = size % 2 ? "= *([0-9.]+)" : "([0-9:]+)[^0-9]+([0-9.,]+)"},
        &limits);
    pool_release(0);
    return 0;
}
