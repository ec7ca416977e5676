#include "versions/cache.h"

#include "launch/process.h"
#include "support/files.h"
#include "support/memory.h"
#include "versions/progress.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define COMPLETE_MARK ".memslope-complete"
#define ELSEWHERE     " (XDG_CACHE_HOME moves it)"

/* Of the layout and all that is in it. A cache with no file named "format" has the first. */
enum { CACHE_FORMAT = 1, LONGEST_FORMAT_FILE = 64 };

enum { POLL_MICROSECONDS = 100000 };

static char *root_path(void)
{
    const char *base = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");

    if (base && *base == '/') /* the specification has a relative one ignored */
        return xasprintf("%s/memslope", base);
    if (home && *home == '/')
        return xasprintf("%s/.cache/memslope", home);
    error_set("there is no folder for the cache: set XDG_CACHE_HOME");
    return NULL;
}

static int check_format(const char *root)
{
    char *path = xasprintf("%s/format", root), *end;
    const bool exists = access(path, F_OK) == 0;
    char *text = exists ? file_read(path, LONGEST_FORMAT_FILE, NULL) : xstrdup("1");
    const long format = text ? strtol(text, &end, 10) : 0;
    int result = text ? 0 : -1;

    if (text && (format < 1 || end[strspn(end, " \r\n")]))
        result = error_set("%s should hold a whole number from 1", path);
    else if (format > CACHE_FORMAT)
        result = error_set("%s: format %ld is newer than format %d, which memslope %s reads; use a "
                           "newer memslope, or another cache" ELSEWHERE,
                           path, format, CACHE_FORMAT, MEMSLOPE_VERSION);
    free(text);
    free(path);
    return result;
}

/* A cache that cannot be written to can still be read. */
static void state_format(const char *root)
{
    char *path = xasprintf("%s/format", root), *text = xasprintf("%d\n", CACHE_FORMAT);

    if (access(path, F_OK) != 0)
        file_replace(path, text, strlen(text));
    free(text);
    free(path);
}

char *cache_root(void)
{
    char *root = root_path();

    if (!root || check_format(root) == 0)
        return root;
    free(root);
    return NULL;
}

static int make_folders(char *path, mode_t mode)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, mode);
        *slash = '/';
    }
    if (mkdir(path, mode) != 0 && errno != EEXIST)
        return error_set_errno("cannot make the cache" ELSEWHERE ": %s", path);
    return 0;
}

static int open_lock(const char *locked, int mode)
{
    char *path = xasprintf("%s.lock", locked);
    int fd = open(path, (mode == LOCK_SH ? O_RDONLY : O_RDWR) | O_CREAT | O_CLOEXEC, 0666);

    if (fd < 0)
        error_set_errno("cannot write to the cache" ELSEWHERE ": %s", path);
    free(path);
    return fd;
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
static int enter(char *root)
{
    char *whole = xasprintf("%s/cache", root);
    const int fd = make_folders(root, 0700) == 0 ? lock(whole, LOCK_SH) : -1;

    if (fd >= 0)
        state_format(root);
    free(whole);
    return fd;
}

char *cache_path(const char *part, const char *name)
{
    static int in_use = -1;
    char *root = cache_root(), *path = NULL;

    if (!root)
        return NULL;

    char *folder = xasprintf("%s/%s", root, part);
    if (in_use < 0)
        in_use = enter(root);
    if (in_use >= 0 && make_folders(folder, 0777) == 0)
        path = xasprintf("%s/%s", folder, name);
    free(folder);
    free(root);
    return path;
}

bool cache_prefix_is_complete(const char *folder)
{
    char *mark = xasprintf("%s/" COMPLETE_MARK, folder);
    bool complete = access(mark, F_OK) == 0;

    free(mark);
    return complete;
}

/* The mark goes first, or a removal that is cut short would leave half a prefix marked whole. */
static void remove_prefix(const char *folder)
{
    char *mark = xasprintf("%s/" COMPLETE_MARK, folder);

    unlink(mark);
    folder_remove(folder);
    free(mark);
}

static int fill_anew(const char *folder, int (*fill)(const char *, void *), void *context)
{
    char *mark = xasprintf("%s/" COMPLETE_MARK, folder);

    remove_prefix(folder);
    int result = fill(folder, context);
    if (process_interrupt())
        result = error_set("interrupted");
    if (result == 0)
        result = file_replace(mark, "", 0);
    if (result != 0)
        remove_prefix(folder);
    free(mark);
    return result;
}

char *cache_prefix(const char *part, const char *name, int (*fill)(const char *folder, void *),
                   void *context)
{
    char *folder = cache_path(part, name);

    if (!folder || cache_prefix_is_complete(folder))
        return folder;

    int fd = lock(folder, LOCK_EX);
    if (fd < 0 || (!cache_prefix_is_complete(folder) && fill_anew(folder, fill, context) != 0)) {
        free(folder);
        folder = NULL;
    }
    if (fd >= 0)
        close(fd);
    return folder;
}

static int clear_folder(const char *folder)
{
    struct string_list entries = {0};

    folder_list(folder, "", &entries);
    for (size_t i = 0; i < entries.count; i++)
        remove_prefix(entries.items[i]);
    string_list_free(&entries);
    /* A link to a larger disk stays. */
    if (rmdir(folder) != 0 && errno != ENOENT && errno != ENOTDIR)
        return error_set_errno("cannot remove %s", folder);
    return 0;
}

int cache_clear(const char *part)
{
    char *root = cache_root();

    if (!root)
        return -1;

    char *whole = xasprintf("%s/cache", root), *folder = xasprintf("%s/%s", root, part);
    int result = 0;
    if (access(folder, F_OK) == 0) {
        int fd = open_lock(whole, LOCK_EX);
        if (fd < 0)
            result = -1;
        else if (is_taken(fd, LOCK_EX))
            result = error_set("another memslope is using %s; clear it when that has ended", root);
        else
            result = clear_folder(folder);
        if (fd >= 0)
            close(fd);
    }
    free(folder);
    free(whole);
    free(root);
    return result;
}
