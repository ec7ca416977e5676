#include "baseline/consistency.h"

#include "baseline/environment.h"
#include "baseline/options.h"
#include "baseline/schema.h"
#include "measure/provenance/library.h"
#include "measure/launch/ticks.h"
#include "measure/launch/watches.h"
#include "support/json.h"
#include "support/memory.h"

#include <stdlib.h>

/* A misspelt library would make the entry one for another version, with the wider tolerance. */
static int check_library_names(const json_t *entry, const char *key)
{
    static const char *const usual[] = {"hdf5", "netcdf", "cuda", "mpich", "openmpi", "mvapich"};
    const char *name;
    json_t *value;

    json_object_foreach (json_object_get(entry, key), name, value) {
        const char *nearest = text_nearest(name, usual, COUNT_OF(usual));

        if (schema_is_comment(name, value))
            return error_set("%s.%s: a comment cannot stand here; put it in the entry", key, name);
        if (nearest && strcmp(nearest, name) != 0 && !library_name_is_mpi(name))
            return error_set("%s.%s is not a library that memslope records; did you mean \"%s\"?",
                             key, name, nearest);
    }
    return 0;
}

static int check_options(const json_t *entry)
{
    struct measure_options options = baseline_options_merge(&(struct measure_options){0}, entry);
    int result = ticks_check_options(&options) || watches_check_syntax(&options.watch) ? -1 : 0;
    json_t *ignored = json_object();

    for (size_t i = 0; i < options.ignore.count; i++)
        json_object_set(ignored, options.ignore.items[i], json_true());
    for (size_t i = 0; result == 0 && i < options.gate.count; i++)
        if (json_object_get(ignored, options.gate.items[i]))
            result = error_set("%s is under both \"gate\" and \"ignore\"", options.gate.items[i]);
    json_decref(ignored);
    baseline_options_free(&options);
    return result == 0 ? 0 : error_prefix("options");
}

/* `seen` has the index of each entry so far, under its environment. */
static int check_distinct(const json_t *entry, size_t index, json_t *seen)
{
    char *key = environment_key(entry);
    const json_t *earlier = json_object_get(seen, key);

    if (earlier)
        error_set("entries[%lld] and entries[%zu] are for the same libraries and rank count; "
                  "remove one",
                  json_integer_value(earlier), index);
    else
        json_object_set_new(seen, key, json_integer((json_int_t)index));
    free(key);
    return earlier ? -1 : 0;
}

int consistency_check(const json_t *entries)
{
    json_t *seen = json_object();
    int result = 0;

    for (size_t i = 0; result == 0 && i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);

        if (check_library_names(entry, "libraries") != 0 ||
            check_library_names(entry, "builds") != 0 || check_options(entry) != 0)
            result = error_set("entries[%zu].%s", i, error_message());
        else
            result = check_distinct(entry, i, seen);
    }
    json_decref(seen);
    return result;
}
