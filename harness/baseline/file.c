#include "baseline/file.h"

#include "baseline/environment.h"
#include "baseline/schema.h"
#include "support/error.h"
#include "support/files.h"
#include "support/json.h"
#include "support/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

static int check_distinct(const json_t *entries)
{
    for (size_t i = 0; i < json_array_size(entries); i++)
        for (size_t j = 0; j < i; j++)
            if (environment_same_versions(json_array_get(entries, i), json_array_get(entries, j)))
                return error_set("entries[%zu] and entries[%zu] are for the same libraries and "
                                 "rank count; remove one",
                                 j, i);
    return 0;
}

json_t *baseline_read(const char *path, bool may_be_new)
{
    if (access(path, F_OK) != 0 && errno == ENOENT) {
        if (may_be_new)
            return json_pack("{s:i, s:[]}", "format", BASELINE_FORMAT, "entries");
        error_set("the baseline %s does not exist; record it with --update-baseline", path);
        return NULL;
    }

    json_t *written = json_read_object(path, BASELINE_MAX_BYTES);
    if (!written)
        return NULL;

    json_t *document = schema_check_baseline(written);
    json_decref(written);
    if (document && check_distinct(json_object_get(document, "entries")) == 0)
        return document;
    json_decref(document);
    error_prefix("%s", path);
    return NULL;
}

static void keep_comments(json_t *new, const json_t *old)
{
    const char *key;
    json_t *value;

    json_object_foreach ((json_t *)old, key, value) {
        if (schema_is_comment(key, value))
            json_object_set(new, key, value);
        else if (json_is_object(value))
            keep_comments(json_object_get(new, key), value);
    }
}

/* With the hand-written keys first, where a reviewer looks. */
static json_t *inherit(json_t *entry, const json_t *old)
{
    static const char *const kept[] = {"reason", "link"};
    json_t *merged = json_object();

    for (size_t i = 0; i < COUNT_OF(kept); i++)
        if (json_object_get(old, kept[i]))
            json_object_set(merged, kept[i], json_object_get(old, kept[i]));
    json_object_update(merged, entry);
    json_object_update(json_object_get(merged, "tolerances"), json_object_get(old, "tolerances"));
    keep_comments(merged, old);
    return merged;
}

static void put_entry(json_t *entries, json_t *entry)
{
    size_t index, place = 0;
    json_t *old;

    json_array_foreach (entries, index, old) {
        if (environment_same_versions(old, entry)) {
            json_array_set_new(entries, index, inherit(entry, old));
            return;
        }
        if (environment_order(old, entry) < 0)
            place = index + 1;
    }
    json_array_insert(entries, place, entry);
}

/* On the folder, since the file itself is replaced. Where locks do not work, the update goes on. */
static int lock_folder_of(const char *path)
{
    char *real = realpath(path, NULL), *folder = path_parent(real ? real : path);
    int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    if (fd >= 0)
        TEMP_FAILURE_RETRY(flock(fd, LOCK_EX));
    free(folder);
    free(real);
    return fd;
}

int baseline_store(const char *path, json_t *entry)
{
    int lock = lock_folder_of(path), result = -1;
    json_t *document = baseline_read(path, true);

    if (document) {
        put_entry(json_object_get(document, "entries"), entry);
        result = json_write(document, path);
        json_decref(document);
    }
    if (lock >= 0)
        close(lock);
    return result;
}
