#include "report/reader.h"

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
            const bool verbatim = in_source && (!strcmp(key, "text") || !strcmp(key, "headers"));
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

static char *unused_name(const json_t *results, const char *path)
{
    char *stem = text_printable(basename(path));

    if (text_ends_with(stem, ".json") && strlen(stem) > strlen(".json"))
        *strrchr(stem, '.') = '\0';

    char *name = xstrdup(stem);
    for (int copy = 2; json_object_get(results, name); copy++) {
        free(name);
        name = xasprintf("%s (%d)", stem, copy);
    }
    free(stem);
    return name;
}

static int add_file(json_t *results, const char *path)
{
    json_t *result = json_read_object(path, LARGEST_RESULT);

    if (!result)
        return -1;

    const int checked = result_shape_check(result) == 0 ? 0 : error_prefix("%s", path);
    if (checked == 0) {
        char *name = unused_name(results, path);
        json_object_set_new(results, name, with_units(printable_copy(result, false)));
        free(name);
    }
    json_decref(result);
    return checked;
}

static int add_path(json_t *results, const char *path)
{
    struct string_list files = {0};
    struct stat status;

    if (strcmp(path, "-") == 0)
        return add_file(results, "/dev/stdin");
    if (stat(path, &status) != 0 || !S_ISDIR(status.st_mode))
        return add_file(results, path);

    int outcome = folder_list(path, ".json", &files);
    if (outcome == 0 && files.count == 0)
        outcome = error_set("the folder %s holds no .json file", path);
    for (size_t i = 0; outcome == 0 && i < files.count; i++)
        outcome = add_file(results, files.items[i]);
    string_list_free(&files);
    return outcome;
}

json_t *results_read(const struct string_list *paths)
{
    json_t *results = json_object();
    int outcome = paths->count ? 0 : error_set("no result was given; `run --json FILE` writes one");

    for (size_t i = 0; outcome == 0 && i < paths->count; i++)
        outcome = add_path(results, paths->items[i]);
    if (outcome == 0)
        return results;
    json_decref(results);
    return NULL;
}
