#include "versions/cache/results.h"

#include "compile/prefix.h"
#include "launch/process.h"
#include "model/result_files.h"
#include "support/map.h"
#include "versions/cache/cache.h"
#include "versions/cache/key.h"
#include "versions/progress.h"

#include <inttypes.h>
#include <unistd.h>

static uint64_t mix_headers(uint64_t key, struct named_texts headers)
{
    FOR_EACH (header, headers)
        key = map_mix_text(map_mix_text(key, header->name), header->text);
    return map_mix(key, headers.count);
}

/* The result keeps all this, so it counts even where it does not change the program. */
static uint64_t mix_source(uint64_t key, const struct result_source *source)
{
    key = map_mix_text(map_mix_text(key, source->name), source->text);
    key = mix_headers(mix_headers(key, source->headers), source->searched_headers);
    key = map_mix_text(key, texts_join(source->cflags, "\n"));
    key = map_mix_text(key, texts_join(source->libs, "\n"));
    return key_mix_words(key, source->arguments);
}

/*
 * The case is compiled every time, so the program itself stands for all the headers, the compiler,
 * the flags and any static library. The folders cover what is loaded with dlopen().
 */
static uint64_t mix_installation(uint64_t key, const char *prefix,
                                 const struct executable *executable)
{
    const struct texts folders = prefix_library_folders(prefix);

    key = key_mix_file(map_mix_text(key, prefix), executable->path);
    FOR_EACH (path, executable->libraries)
        key = prefix_holds_library(prefix, *path) ? key_mix_file(key, *path)
                                                  : key_mix_stamp(key, *path);
    FOR_EACH (module, executable->modules)
        key = key_mix_package(key, *module);
    if (executable->interpreter)
        key = key_mix_stamp(key, executable->interpreter);
    FOR_EACH (folder, folders)
        key = key_mix_folder(key, *folder);
    return key;
}

static void warn_of_cache(void)
{
    static bool warned;

    if (!warned && !process_interrupt())
        progress_say("measurements are not kept for next time: %s", error_message());
    warned = true;
}

const char *cached_result_path(const struct test_case *test, const struct measure_options *options,
                               const char *prefix, const struct executable *executable,
                               uint64_t variant)
{
    uint64_t key = key_mix_environment(key_mix_self(variant));

    key = mix_source(key_mix_options(key, options), case_describe(test));
    key = mix_installation(key, prefix, executable);

    const char *path = cache_path(CACHE_RESULTS, pool_printf("%016" PRIx64 ".json", key));
    if (!path)
        warn_of_cache();
    return path;
}

static bool is_consistent(const struct result *result)
{
    const struct result_metric *deciding = result_deciding_metric(result);

    return deciding && verdict_is_decided(result->verdict) &&
           verdict_is_decided(deciding->verdict) &&
           result_shows_growth(result) == metric_grows(deciding);
}

const struct result *cached_result_read(const char *path)
{
    struct result_file file;

    if (access(path, F_OK) != 0)
        return NULL;
    if (result_file_read(path, &file) == 0) {
        if (!file.scan && is_consistent(file.run))
            return file.run;
        error_set("%s is damaged", path);
    }
    progress_say("measuring again: %s", error_message());
    return NULL;
}

void cached_result_write(const char *path, const struct result *result)
{
    if (result_file_write(&(struct result_file){.run = result}, path) != 0)
        warn_of_cache();
}
