#include "versions/cache/cache.h"

#include "launch/process.h"
#include "support/files.h"
#include "support/pool.h"
#include "versions/progress.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define ELSEWHERE " (XDG_CACHE_HOME moves it)"

/* Of the layout and all that is in it. A cache with no file named "format" has the first. */
enum { CACHE_FORMAT = 1, LONGEST_FORMAT_FILE = 64 };

enum { POLL_MICROSECONDS = 100000 };

static const char *root_path(void)
{
    const char *base = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");

    if (base && *base == '/') /* the specification has a relative one ignored */
        return pool_printf("%s/memslope", base);
    if (home && *home == '/')
        return pool_printf("%s/.cache/memslope", home);
    error_set("there is no folder for the cache: set XDG_CACHE_HOME");
    return NULL;
}

static int check_format(const char *root)
{
    const char *path = pool_printf("%s/format", root);
    const char *text =
        access(path, F_OK) == 0 ? pool_keep(file_read(path, LONGEST_FORMAT_FILE, NULL)) : "1";
    char *end;

    if (!text)
        return -1;

    const long format = strtol(text, &end, 10);
    if (format < 1 || end[strspn(end, " \r\n")])
        return error_set("%s should hold a whole number from 1", path);
    if (format > CACHE_FORMAT)
        return error_set("%s: format %ld is newer than format %d, which memslope %s reads; use a "
                         "newer memslope, or another cache" ELSEWHERE,
                         path, format, CACHE_FORMAT, MEMSLOPE_VERSION);
    return 0;
}

/* A cache that cannot be written to can still be read. */
static void state_format(const char *root)
{
    const char *path = pool_printf("%s/format", root), *text = pool_printf("%d\n", CACHE_FORMAT);

    if (access(path, F_OK) != 0)
        file_replace(path, text, strlen(text));
}

const char *cache_root(void)
{
    const char *root = root_path();

    return root && check_format(root) == 0 ? root : NULL;
}

static int make_folders(const char *path, mode_t mode)
{
    return folder_make_path(path, mode) == 0
               ? 0
               : error_set_errno("cannot make the cache" ELSEWHERE ": %s", path);
}

static int open_lock(const char *locked, int mode)
{
    const char *path = pool_printf("%s.lock", locked);
    const int fd = open(path, (mode == LOCK_SH ? O_RDONLY : O_RDWR) | O_CREAT | O_CLOEXEC, 0666);

    return fd >= 0 ? fd : error_set_errno("cannot write to the cache" ELSEWHERE ": %s", path);
}

/* Some parallel file systems have no locks at all, and are used without. */
static bool is_taken(int fd, int mode)
{
    return flock(fd, mode | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

/* By polling, so that an interrupt is noticed. */
static int lock(const char *locked, int mode)
{
    int fd = open_lock(locked, mode);

    if (fd >= 0 && is_taken(fd, mode))
        progress_say("waiting for another memslope, which is busy with %s", locked);
    while (fd >= 0 && is_taken(fd, mode)) {
        if (process_interrupt()) {
            close(fd);
            return error_set("interrupted");
        }
        usleep(POLL_MICROSECONDS);
    }
    return fd;
}

/* Private when it is new: it holds sources, results and libraries that will be run. */
static int enter(const char *root)
{
    const int fd =
        make_folders(root, 0700) == 0 ? lock(pool_printf("%s/cache", root), LOCK_SH) : -1;

    if (fd >= 0)
        state_format(root);
    return fd;
}

const char *cache_path(const char *part, const char *name)
{
    static int in_use = -1;
    const char *root = cache_root();

    if (!root)
        return NULL;
    if (in_use < 0)
        in_use = enter(root);
    if (in_use < 0 || make_folders(pool_printf("%s/%s", root, part), 0777) != 0)
        return NULL;
    return pool_printf("%s/%s/%s", root, part, name);
}

static const char *complete_mark(const char *folder)
{
    return pool_printf("%s/.memslope-complete", folder);
}

bool cache_prefix_is_complete(const char *folder)
{
    return access(complete_mark(folder), F_OK) == 0;
}

/* The mark goes first, or a removal that is cut short would leave half a prefix marked whole. */
static void remove_prefix(const char *folder)
{
    unlink(complete_mark(folder));
    folder_remove(folder);
}

static int fill_anew(const char *folder, int (*fill)(const char *, const void *),
                     const void *context)
{
    const size_t mark = pool_mark();

    remove_prefix(folder);
    int result = fill(folder, context);
    pool_release(mark);
    if (process_interrupt())
        result = error_set("interrupted");
    if (result == 0)
        result = file_replace(complete_mark(folder), "", 0);
    if (result != 0)
        remove_prefix(folder);
    return result;
}

const char *cache_prefix(const char *part, const char *name,
                         int (*fill)(const char *folder, const void *context), const void *context)
{
    const char *folder = cache_path(part, name);

    if (!folder || cache_prefix_is_complete(folder))
        return folder;

    const int fd = lock(folder, LOCK_EX);
    if (fd < 0)
        return NULL;

    const bool filled = cache_prefix_is_complete(folder) || fill_anew(folder, fill, context) == 0;
    close(fd);
    return filled ? folder : NULL;
}

static int clear_folder(const char *folder)
{
    struct string_list entries = {0};

    folder_list(folder, "", &entries);
    FOR_EACH (entry, entries)
        remove_prefix(*entry);
    string_list_free(&entries);
    /* A link to a larger disk stays. */
    if (rmdir(folder) != 0 && errno != ENOENT && errno != ENOTDIR)
        return error_set_errno("cannot remove %s", folder);
    return 0;
}

int cache_clear(const char *part)
{
    const char *root = cache_root();

    if (!root)
        return -1;

    const char *folder = pool_printf("%s/%s", root, part);
    if (access(folder, F_OK) != 0)
        return 0;

    const int fd = open_lock(pool_printf("%s/cache", root), LOCK_EX);
    if (fd < 0)
        return -1;

    const int result =
        is_taken(fd, LOCK_EX)
            ? error_set("another memslope is using %s; clear it when that has ended", root)
            : clear_folder(folder);
    close(fd);
    return result;
}
