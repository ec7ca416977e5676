#include "baseline/file.h"

#include "baseline/document.h"
#include "baseline/suite.h"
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

/* What a file holds: entries, or else a sweep's. */
struct content {
    bool is_for_sweep;
    struct entries entries;
    struct sweep_baseline sweeps;
};

static int read_content(json_t *stored, struct content *content)
{
    return content->is_for_sweep ? baseline_document_read_sweeps(stored, &content->sweeps)
                                 : baseline_document_read(stored, &content->entries);
}

/* The JSON that the content was read from, in the pool; or NULL. */
static json_t *read_file(const char *path, bool for_update, struct content *content)
{
    struct stat status;
    json_t *stored = NULL;

    if (stat(path, &status) != 0) {
        if (errno == ENOENT && for_update)
            stored = baseline_document_new(content->is_for_sweep);
        else if (errno == ENOENT)
            error_set("the baseline %s does not exist; record it with --update-baseline", path);
        else
            error_set_errno("cannot read %s", path);
    } else if (for_update && !S_ISREG(status.st_mode)) {
        error_set("cannot update %s: it is not a regular file", path);
    } else {
        stored = json_keep(json_read_object(path, BASELINE_MAX_BYTES));
    }
    if (!stored || read_content(stored, content) == 0)
        return stored;
    error_prefix("%s", path);
    return NULL;
}

int baseline_read(const char *path, bool for_update, struct entries *entries)
{
    struct content content = {0};
    const bool is_read = read_file(path, for_update, &content);

    *entries = content.entries;
    return is_read ? 0 : -1;
}

int baseline_read_sweeps(const char *path, bool for_update, struct sweep_baseline *baseline)
{
    struct content content = {.is_for_sweep = true};
    const bool is_read = read_file(path, for_update, &content);

    *baseline = content.sweeps;
    return is_read ? 0 : -1;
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
static int check_readable(const char *text, struct content *content)
{
    json_error_t fault;

    if (strlen(text) > BASELINE_MAX_BYTES)
        return error_set("it would be over the limit of %s", format_limit(BASELINE_MAX_BYTES).text);

    json_t *stored = json_keep(json_loads(text, 0, &fault));
    return stored ? read_content(stored, content) : error_set("%s", fault.text);
}

/* Of a sweep, the entry has only the options. */
struct update {
    const struct entry *entry;
    const struct sweep *sweep;
    bool keeps_other_tests;
};

static json_t *put_sweep(json_t *stored, struct sweep_baseline *baseline,
                         const struct update *update)
{
    struct known_suite *old = known_suite_for(baseline, update->sweep->libraries);
    const struct known_suite suite =
        known_suite_record(old, update->sweep, update->keeps_other_tests);

    *(old ? old : LIST_PUSH(baseline->sweeps)) = suite;
    baseline->options = update->entry->options;
    baseline->options.repeat = false; /* it goes without saying */
    return baseline_document_of_sweeps(baseline, stored);
}

static int rewrite(const char *path, const struct update *update)
{
    struct content content = {.is_for_sweep = update->sweep};
    json_t *stored = read_file(path, true, &content);

    if (!stored)
        return -1;
    if (update->sweep)
        stored = put_sweep(stored, &content.sweeps, update);
    else
        baseline_document_put(stored, content.entries, update->entry);

    const char *text = baseline_document_text(stored);
    if (suppress_paths_check(update->entry, path) != 0 || check_readable(text, &content) != 0)
        return error_prefix("cannot update %s", path);
    return file_replace(path, text, strlen(text));
}

static int store(const char *path, struct update update)
{
    const int lock = lock_folder_of(path);

    if (lock >= 0)
        file_remove_drafts(path);

    const int result = rewrite(path, &update);
    if (lock >= 0)
        close(lock);
    return result;
}

int baseline_store(const char *path, const struct entry *entry)
{
    return store(path, (struct update){.entry = entry});
}

int baseline_store_sweep(const char *path, const struct sweep *sweep,
                         const struct measure_options *options, bool keeps_other_tests)
{
    struct entry entry = {.options = *options};

    suppress_paths_store(&entry, path);
    return store(path, (struct update){&entry, sweep, keeps_other_tests});
}
