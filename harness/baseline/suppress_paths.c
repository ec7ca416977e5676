#include "baseline/suppress_paths.h"

#include "support/files.h"
#include "support/json.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static json_t *stored_paths(const json_t *entry)
{
    return json_object_get(json_object_get(entry, "options"), "suppress");
}

static bool lists_file(const struct string_list *paths, const char *path)
{
    struct stat wanted, listed;

    for (size_t i = 0; i < paths->count; i++)
        if (stat(path, &wanted) == 0 && stat(paths->items[i], &listed) == 0 &&
            wanted.st_dev == listed.st_dev && wanted.st_ino == listed.st_ino)
            return true;
    return false;
}

void suppress_paths_take(struct string_list *paths, const json_t *entry, const char *baseline)
{
    size_t index;
    json_t *item;

    json_array_foreach (stored_paths(entry), index, item) {
        const char *stored = json_string_value(item);
        char *folder = path_parent(baseline);
        char *path = *stored == '/' ? xstrdup(stored) : xasprintf("%s/%s", folder, stored);

        if (!lists_file(paths, path))
            string_list_add(paths, path);
        free(path);
        free(folder);
    }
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
