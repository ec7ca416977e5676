#include "baseline/suppress_paths.h"

#include "support/files.h"
#include "support/json.h"
#include "support/map.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static json_t *stored_paths(const json_t *entry)
{
    return json_object_get(json_object_get(entry, "options"), "suppress");
}

static char *path_from_here(const char *stored, const char *baseline)
{
    char *folder = path_parent(baseline);
    char *path = *stored == '/' ? xstrdup(stored) : xasprintf("%s/%s", folder, stored);

    free(folder);
    return path;
}

/* Whether the file was not in `seen` yet. One that is missing is for its reader to report. */
static bool note_file(struct map *seen, const char *path)
{
    struct stat status;

    if (stat(path, &status) != 0)
        return true;

    const uint64_t key = map_mix(map_mix(0, status.st_dev), status.st_ino);
    const bool is_new = !map_get(seen, key);
    map_put(seen, key, seen);
    return is_new;
}

void suppress_paths_take(struct string_list *paths, const json_t *entry, const char *baseline)
{
    struct map seen = {0};
    size_t index;
    json_t *item;

    for (size_t i = 0; i < paths->count; i++)
        note_file(&seen, paths->items[i]);
    json_array_foreach (stored_paths(entry), index, item) {
        char *path = path_from_here(json_string_value(item), baseline);

        if (note_file(&seen, path))
            string_list_add(paths, path);
        free(path);
    }
    map_free(&seen, NULL);
}

int suppress_paths_check(const json_t *entry, const char *baseline)
{
    struct stat status;
    size_t index;
    json_t *item;
    int result = 0;

    json_array_foreach (stored_paths(entry), index, item) {
        char *path = path_from_here(json_string_value(item), baseline);

        if (stat(path, &status) == 0 && S_ISFIFO(status.st_mode))
            result =
                error_set("later runs could not read the pipe %s; give --suppress a file", path);
        free(path);
    }
    return result;
}

/* Both are absolute and without links. NULL if they have no folder in common. */
static char *relative_path(const char *folder, const char *path)
{
    char *from = xasprintf("%s/", folder), *relative = NULL;
    size_t shared = 0;

    for (size_t i = 0; from[i] && from[i] == path[i]; i++)
        if (from[i] == '/')
            shared = i + 1;
    if (shared > 1) {
        struct string_list steps = {0};
        for (const char *next = from + shared; (next = strchr(next, '/')); next++)
            string_list_add(&steps, "..");
        string_list_add(&steps, path + shared);
        relative = string_list_join(&steps, "/");
        string_list_free(&steps);
    }
    free(from);
    return relative;
}

void suppress_paths_store(json_t *entry, const char *baseline)
{
    char *parent = path_parent(baseline), *folder = realpath(parent, NULL);
    size_t index;
    json_t *item;

    json_array_foreach (stored_paths(entry), index, item) {
        char *path = realpath(json_string_value(item), NULL);
        char *relative = path && folder ? relative_path(folder, path) : NULL;

        if (path)
            json_array_set_new(stored_paths(entry), index, json_text(relative ? relative : path));
        free(relative);
        free(path);
    }
    free(folder);
    free(parent);
}
