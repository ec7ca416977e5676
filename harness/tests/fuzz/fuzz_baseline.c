/* A baseline, from its bytes to the entry that a run takes, and its options. */
#include "fuzz.h"

#include "baseline/environment.h"
#include "baseline/file.h"
#include "baseline/options.h"
#include "support/error.h"
#include "support/json.h"

#include <stdlib.h>

static void take(const json_t *entries, const json_t *entry)
{
    struct measure_options options = baseline_options_merge(&(struct measure_options){0}, entry);

    FUZZ_REQUIRE(environment_choose_entry(entries, entry) == entry);
    FUZZ_REQUIRE(options.iterations > 0 && options.quarantine >= 0 && options.capacity >= 0);
    FUZZ_REQUIRE(baseline_options_check(&options, entry) == 0);
    free(environment_describe(entry));
    baseline_options_free(&options);
}

/* An update writes back the entries that it does not touch, so they must still be valid then. */
static void rewrite(const json_t *document)
{
    char *text = json_file_text(document);
    json_t *again = baseline_read(fuzz_file(text, strlen(text)), false);

    FUZZ_REQUIRE(again || strstr(text, "e308")); /* rounded past the largest double, so refused */
    json_decref(again);
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *path = fuzz_file(data, size);
    json_t *document = baseline_read(path, false), *entries = json_object_get(document, "entries");

    FUZZ_REQUIRE(document || strstr(error_message(), path));
    for (size_t i = 0; i < json_array_size(entries); i++)
        take(entries, json_array_get(entries, i));
    if (document)
        rewrite(document);
    json_decref(document);
    return 0;
}
