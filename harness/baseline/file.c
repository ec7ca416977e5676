#include "baseline/file.h"

#include "baseline/consistency.h"
#include "baseline/environment.h"
#include "baseline/schema.h"
#include "baseline/suppress_paths.h"
#include "support/error.h"
#include "support/files.h"
#include "support/json.h"
#include "support/memory.h"
#include "support/units.h"

#include <errno.h>
#include <fcntl.h>
#include <strings.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

json_t *baseline_read(const char *path, bool for_update)
{
    struct stat status;

    if (stat(path, &status) != 0) {
        if (errno == ENOENT && for_update)
            return json_pack("{s:i, s:[]}", "format", BASELINE_FORMAT, "entries");
        if (errno == ENOENT)
            error_set("the baseline %s does not exist; record it with --update-baseline", path);
        else
            error_set_errno("cannot read %s", path);
        return NULL;
    }
    if (for_update && !S_ISREG(status.st_mode)) {
        error_set("cannot update %s: it is not a regular file", path);
        return NULL;
    }

    json_t *written = json_read_object(path, BASELINE_MAX_BYTES);
    if (!written)
        return NULL;

    json_t *document = schema_check_baseline(written);
    json_decref(written);
    if (document && consistency_check(json_object_get(document, "entries")) == 0)
        return document;
    json_decref(document);
    error_prefix("%s", path);
    return NULL;
}

/* A metric's name may have been typed in another letter case. */
static json_t *counterpart(json_t *object, const char *key)
{
    json_t *exact = json_object_get(object, key), *value;
    const char *name;

    json_object_foreach (object, name, value)
        if (!exact && strcasecmp(name, key) == 0)
            return value;
    return exact;
}

static void keep_comments(json_t *new, const json_t *old)
{
    const char *key;
    json_t *value;

    json_object_foreach ((json_t *)old, key, value) {
        if (schema_is_comment(key, value))
            json_object_set(new, key, value);
        else if (json_is_object(value))
            keep_comments(counterpart(new, key), value);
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

/* On the folder, since the file itself is replaced. -1 where locks do not work. */
static int lock_folder_of(const char *path)
{
    char *real = path_follow_links(path), *folder = path_parent(real);
    int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    if (fd >= 0 && TEMP_FAILURE_RETRY(flock(fd, LOCK_EX)) != 0) {
        close(fd);
        fd = -1;
    }
    free(folder);
    free(real);
    return fd;
}

/* A file that could not be read back would lose every entry in it. */
static int check_readable(const char *text)
{
    json_error_t fault;

    if (strlen(text) > BASELINE_MAX_BYTES)
        return error_set("it would be over the limit of %s", format_limit(BASELINE_MAX_BYTES).text);

    json_t *document = json_loads(text, 0, &fault);
    if (!document)
        return error_set("%s", fault.text);

    json_t *checked = schema_check_baseline(document);
    const int result = checked ? 0 : -1;
    json_decref(checked);
    json_decref(document);
    return result;
}

static int write_entry(json_t *document, json_t *entry, const char *path)
{
    put_entry(json_object_get(document, "entries"), entry);

    char *text = json_file_text(document);
    const int result = suppress_paths_check(entry, path) == 0 && check_readable(text) == 0
                           ? file_replace(path, text, strlen(text))
                           : error_prefix("cannot update %s", path);
    free(text);
    return result;
}

int baseline_store(const char *path, json_t *entry)
{
    const int lock = lock_folder_of(path);

    if (lock >= 0)
        file_remove_drafts(path);

    json_t *document = baseline_read(path, true);
    const int result = document ? write_entry(document, entry, path) : -1;
    json_decref(document);
    if (lock >= 0)
        close(lock);
    return result;
}
