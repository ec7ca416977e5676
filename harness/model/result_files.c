#include "model/result_files.h"

#include "report/result_shape.h"
#include "support/files.h"
#include "support/json.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { LARGEST_RESULT = 256 * 1000 * 1000 };

/* memslope writes only printable text, but a file may have been edited since. */
static json_t *printable_copy(json_t *value, bool in_source)
{
    json_t *copy, *member;
    const char *key;
    size_t index;

    switch (json_typeof(value)) {
    case JSON_STRING:
        return json_text(json_string_value(value));
    case JSON_ARRAY:
        copy = json_array();
        json_array_foreach (value, index, member)
            json_array_append_new(copy, printable_copy(member, false));
        return copy;
    case JSON_OBJECT:
        copy = json_object();
        json_object_foreach (value, key, member) {
            char *name = text_printable(key);
            const bool verbatim =
                in_source && (!strcmp(key, "text") || text_ends_with(key, "headers"));
            json_object_set_new(copy, name,
                                verbatim ? json_incref(member)
                                         : printable_copy(member, strcmp(key, "source") == 0));
            free(name);
        }
        return copy;
    default:
        return json_incref(value);
    }
}

/* A script that writes or trims a result may leave out the units that go without saying. */
static json_t *with_units(json_t *result)
{
    static const char *const in_bytes[] = {"heap", "mapped", "shared", "device", "rss"};

    for (size_t i = 0; i < COUNT_OF(in_bytes); i++) {
        json_t *metric = json_object_get(json_object_get(result, "metrics"), in_bytes[i]);
        if (metric && !json_object_get(metric, "unit"))
            json_object_set_new(metric, "unit", json_string("bytes"));
    }
    return result;
}

/* `copies` counts how often each name has been wanted. */
static char *unused_name(const json_t *results, json_t *copies, const char *path)
{
    char *stem = text_printable(basename(path));

    if (text_ends_with(stem, ".json") && strlen(stem) > strlen(".json"))
        *strrchr(stem, '.') = '\0';

    char *name = xstrdup(stem);
    while (json_object_get(results, name)) {
        const double copy = json_number_at(copies, stem) + 1;
        json_object_set_new(copies, stem, json_real(copy));
        free(name);
        name = xasprintf("%s (%.0f)", stem, copy + 1);
    }
    free(stem);
    return name;
}

json_t *result_read(const char *path)
{
    json_t *stored = json_read_object(path, LARGEST_RESULT), *result = NULL;

    if (stored && result_shape_check(stored) == 0)
        result = with_units(printable_copy(stored, false));
    else if (stored)
        error_prefix("%s", path);
    json_decref(stored);
    return result;
}

static int add_file(json_t *results, json_t *copies, const char *path)
{
    if (text_ends_with(path, ".gz") || text_ends_with(path, ".tgz"))
        return error_set("%s is not a result; if it is a bundle, unpack it and give its folder",
                         path);

    json_t *result = result_read(path);
    if (!result)
        return -1;

    char *name = unused_name(results, copies, path);
    json_object_set_new(results, name, result);
    free(name);
    return 0;
}

static int add_path(json_t *results, json_t *copies, const char *path)
{
    struct string_list files = {0};
    struct stat status;

    if (strcmp(path, "-") == 0)
        return add_file(results, copies, "/dev/stdin");
    if (stat(path, &status) != 0 || !S_ISDIR(status.st_mode))
        return add_file(results, copies, path);

    int outcome = folder_list(path, ".json", &files);
    if (outcome == 0 && files.count == 0)
        outcome = error_set("the folder %s holds no .json file", path);
    for (size_t i = 0; outcome == 0 && i < files.count; i++)
        outcome = add_file(results, copies, files.items[i]);
    string_list_free(&files);
    return outcome;
}

json_t *results_read(const struct string_list *paths)
{
    json_t *results = json_object(), *copies = json_object();
    int outcome = paths->count ? 0 : error_set("no result was given; `run --json FILE` writes one");

    for (size_t i = 0; outcome == 0 && i < paths->count; i++)
        outcome = add_path(results, copies, paths->items[i]);
    json_decref(copies);
    if (outcome == 0)
        return results;
    json_decref(results);
    return NULL;
}
