/* A logged series, from the file to the result, as `memslope fit` takes it. */
#include "fuzz.h"

#include "table/result.h"

static void judge(const char *path, const struct table_options *options,
                  const struct fit_limits *limits)
{
    struct series_table table = {0};
    FILE *file = fopen(path, "re");

    FUZZ_REQUIRE(file);
    if (series_table_read(file, options, &table) == 0) {
        enum verdict worst;
        json_t *result = result_from_table(&table, limits, &worst);

        FUZZ_REQUIRE(table.count > 0);
        FUZZ_REQUIRE(json_object_size(json_object_get(result, "metrics")) == table.count);
        json_decref(result);
    }
    series_table_free(&table);
    fclose(file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *path = fuzz_file(data, size);

    judge(path, &(struct table_options){0}, &(struct fit_limits){0});
    return 0;
}
