#include "baseline/file.h"

#include "baseline/document.h"
#include "baseline/suppress_paths.h"
#include "support/files.h"
#include "support/json.h"
#include "support/units.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* The JSON that the entries were read from, in the pool; or NULL. */
static json_t *read_file(const char *path, bool for_update, struct entries *entries)
{
    struct stat status;
    json_t *stored = NULL;

    if (stat(path, &status) != 0) {
        if (errno == ENOENT && for_update)
            stored = baseline_document_new();
        else if (errno == ENOENT)
            error_set("the baseline %s does not exist; record it with --update-baseline", path);
        else
            error_set_errno("cannot read %s", path);
    } else if (for_update && !S_ISREG(status.st_mode)) {
        error_set("cannot update %s: it is not a regular file", path);
    } else {
        stored = json_keep(json_read_object(path, BASELINE_MAX_BYTES));
    }
    if (!stored || baseline_document_read(stored, entries) == 0)
        return stored;
    error_prefix("%s", path);
    return NULL;
}

int baseline_read(const char *path, bool for_update, struct entries *entries)
{
    return read_file(path, for_update, entries) ? 0 : -1;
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
    return stored ? baseline_document_read(stored, &entries) : error_set("%s", fault.text);
}

static int update(const char *path, const struct entry *entry)
{
    struct entries entries;
    json_t *stored = read_file(path, true, &entries);

    if (!stored)
        return -1;
    baseline_document_put(stored, entries, entry);

    const char *text = baseline_document_text(stored);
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
