/* A baseline, from its bytes to the entry that a run takes, and its options. */
#include "fuzz.h"

#include "baseline/file.h"
#include "baseline/options.h"
#include "baseline/platform.h"
#include "model/schema/formats.h"
#include "support/json.h"

/* What an update writes must be valid, unless a number is rounded past the largest double. */
static void rewrite(const struct entry *entry)
{
    struct entry launched = *entry, again = {0};

    launched.launches = 1;

    const char *text = pool_keep(json_file_text(json_keep(schema_write(&entry_schema, &launched))));
    json_t *stored = json_keep(json_loads(text, 0, NULL));
    FUZZ_REQUIRE(strstr(text, "e308") ||
                 schema_read(&entry_schema, stored, EDITED_BY_HAND, &again) == 0);
}

static void take(struct entries entries, const struct entry *entry)
{
    const struct measure_options options =
        baseline_options_merge(&(struct measure_options){0}, entry);

    FUZZ_REQUIRE(platform_choose_entry(entries, &entry->platform) == entry);
    FUZZ_REQUIRE(options.iterations > 0 && options.quarantine >= 0 && options.capacity >= 0);
    FUZZ_REQUIRE(baseline_options_check(&options, entry) == 0);
    FUZZ_REQUIRE(*platform_describe(&entry->platform));
    rewrite(entry);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *path = fuzz_file(data, size);
    struct entries entries;

    if (baseline_read(path, false, &entries) == 0)
        FOR_EACH (entry, entries)
            take(entries, entry);
    else
        FUZZ_REQUIRE(strstr(error_message(), path));
    pool_release(0);
    return 0;
}
