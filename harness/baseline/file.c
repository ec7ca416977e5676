#include "baseline/file.h"

#include "baseline/consistency.h"
#include "baseline/platform.h"
#include "baseline/suppress_paths.h"
#include "model/schema/formats.h"
#include "support/files.h"
#include "support/json.h"
#include "support/units.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* A key may have been typed in another letter case. */
static json_t *member_like(json_t *object, const char *key)
{
    json_t *exact = json_object_get(object, key), *value;
    const char *name;

    json_object_foreach (object, name, value)
        if (!exact && strcasecmp(name, key) == 0)
            return value;
    return exact;
}

static int read_document(json_t *stored, struct entries *entries)
{
    const double format = json_number_value(member_like(stored, "format"));
    struct baseline_document document = {0};

    /* First, since a newer format may have keys that this release would call misspelt. */
    if (format >= BASELINE_FORMAT + 1)
        return error_set("it has baseline format %.15g, and memslope " MEMSLOPE_VERSION
                         " reads up to format %d; use a newer memslope",
                         format, BASELINE_FORMAT);
    if (json_object_get(stored, "verdict") && !json_object_get(stored, "entries"))
        return error_set(
            "it is a result, as --json writes; a baseline comes from --update-baseline");
    if (schema_read(&baseline_schema, stored, EDITED_BY_HAND, &document) != 0)
        return -1;
    *entries = document.entries;
    return consistency_check(*entries);
}

/* The JSON that the entries were read from, in the pool; or NULL. */
static json_t *read_file(const char *path, bool for_update, struct entries *entries)
{
    struct stat status;
    json_t *stored = NULL;

    if (stat(path, &status) != 0) {
        if (errno == ENOENT && for_update)
            stored =
                schema_write(&baseline_schema, &(struct baseline_document){BASELINE_FORMAT, {0}});
        else if (errno == ENOENT)
            error_set("the baseline %s does not exist; record it with --update-baseline", path);
        else
            error_set_errno("cannot read %s", path);
    } else if (for_update && !S_ISREG(status.st_mode)) {
        error_set("cannot update %s: it is not a regular file", path);
    } else {
        stored = json_read_object(path, BASELINE_MAX_BYTES);
    }
    if (!json_keep(stored) || read_document(stored, entries) == 0)
        return stored;
    error_prefix("%s", path);
    return NULL;
}

int baseline_read(const char *path, bool for_update, struct entries *entries)
{
    return read_file(path, for_update, entries) ? 0 : -1;
}

static void keep_comments(json_t *new, json_t *old)
{
    const char *key;
    json_t *value;

    json_object_foreach (old, key, value) {
        if (json_is_object(value))
            keep_comments(member_like(new, key), value);
        else if (schema_key_is_comment(key) && (json_is_string(value) || json_is_array(value)))
            json_object_set(new, key, value);
    }
}

static json_t *inherit(struct entry entry, const struct entry *old, json_t *as_written)
{
    const char *key;
    json_t *value;

    entry.reason = old->reason;
    entry.link = old->link;

    /* Tolerances stay as they were typed: "500kB" is not to become 500000. */
    json_t *new = schema_write(&entry_schema, &entry), *tolerances = member_like(new, "tolerances");
    json_object_foreach (tolerances, key, value)
        json_object_set(tolerances, key, member_like(member_like(as_written, "tolerances"), key));
    keep_comments(new, as_written);
    return new;
}

static void put_entry(json_t *list, struct entries entries, const struct entry *entry)
{
    size_t place = 0;

    for (size_t i = 0; i < entries.count; i++) {
        const struct entry *old = &entries.items[i];
        if (platform_same_versions(&old->platform, &entry->platform)) {
            json_array_set_new(list, i, inherit(*entry, old, json_array_get(list, i)));
            return;
        }
        if (platform_order(&old->platform, &entry->platform) < 0)
            place = i + 1;
    }
    json_array_insert_new(list, place, schema_write(&entry_schema, entry));
}

/* On the folder, since the file itself is replaced. -1 where locks do not work. */
static int lock_folder_of(const char *path)
{
    const char *folder = pool_keep(path_parent(pool_keep(path_follow_links(path))));
    int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    if (fd >= 0 && TEMP_FAILURE_RETRY(flock(fd, LOCK_EX)) != 0) {
        close(fd);
        fd = -1;
    }
    return fd;
}

/* A file that could not be read back would lose every entry in it. */
static int check_readable(const char *text)
{
    struct entries entries;
    json_error_t fault;

    if (strlen(text) > BASELINE_MAX_BYTES)
        return error_set("it would be over the limit of %s", format_limit(BASELINE_MAX_BYTES).text);

    json_t *stored = json_keep(json_loads(text, 0, &fault));
    return stored ? read_document(stored, &entries) : error_set("%s", fault.text);
}

static int update(const char *path, const struct entry *entry)
{
    struct entries entries;
    json_t *stored = read_file(path, true, &entries);

    if (!stored)
        return -1;
    put_entry(member_like(stored, "entries"), entries, entry);

    const char *text = pool_keep(json_file_text(stored));
    if (suppress_paths_check(entry, path) != 0 || check_readable(text) != 0)
        return error_prefix("cannot update %s", path);
    return file_replace(path, text, strlen(text));
}

int baseline_store(const char *path, const struct entry *entry)
{
    const int lock = lock_folder_of(path);

    if (lock >= 0)
        file_remove_drafts(path);

    const int result = update(path, entry);
    if (lock >= 0)
        close(lock);
    return result;
}
