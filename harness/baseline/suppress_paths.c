#include "baseline/suppress_paths.h"

#include "support/files.h"
#include "support/map.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char *path_from_here(const char *stored, const char *baseline)
{
    const char *folder = pool_keep(path_parent(baseline));

    return *stored == '/' ? stored : pool_printf("%s/%s", folder, stored);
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

void suppress_paths_take(struct texts *paths, const struct entry *entry, const char *baseline)
{
    struct map seen = {0};

    FOR_EACH (path, *paths)
        note_file(&seen, *path);
    FOR_EACH (stored, entry->options.suppress) {
        const char *path = path_from_here(*stored, baseline);
        if (note_file(&seen, path))
            *LIST_PUSH(*paths) = path;
    }
    map_free(&seen, NULL);
}

int suppress_paths_check(const struct entry *entry, const char *baseline)
{
    struct stat status;

    FOR_EACH (stored, entry->options.suppress) {
        const char *path = path_from_here(*stored, baseline);
        if (stat(path, &status) == 0 && S_ISFIFO(status.st_mode))
            return error_set("later runs could not read the pipe %s; give --suppress a file", path);
    }
    return 0;
}

/* Both are absolute and without links. The path itself, if they have no folder in common. */
static const char *relative_path(const char *folder, const char *path)
{
    const char *from = pool_printf("%s/", folder);
    struct texts steps = {0};
    size_t shared = 0;

    for (size_t i = 0; from[i] && from[i] == path[i]; i++)
        if (from[i] == '/')
            shared = i + 1;
    if (shared <= 1)
        return path;
    for (const char *next = from + shared; (next = strchr(next, '/')); next++)
        texts_add(&steps, "..");
    texts_add(&steps, "%s", path + shared);
    return texts_join(steps, "/");
}

void suppress_paths_store(struct entry *entry, const char *baseline)
{
    const char *folder = pool_keep(realpath(pool_keep(path_parent(baseline)), NULL));

    entry->options.suppress = texts_from(entry->options.suppress, 0); /* it was the run's own */
    FOR_EACH (stored, entry->options.suppress) {
        const char *path = pool_keep(realpath(*stored, NULL));
        if (path)
            *stored = folder ? relative_path(folder, path) : path;
    }
}
