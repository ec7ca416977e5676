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

enum { POLL_MICROSECONDS = 100000 };

char *cache_root(void)
{
    const char *base = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");

    if (base && *base == '/') /* the specification has a relative one ignored */
        return xasprintf("%s/memslope", base);
    if (home && *home == '/')
        return xasprintf("%s/.cache/memslope", home);
    error_set("there is no folder for the cache: set XDG_CACHE_HOME");
    return NULL;
}

static int make_folders(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0777);
        *slash = '/';
    }
    if (mkdir(path, 0777) != 0 && errno != EEXIST)
        return error_set_errno("cannot make the cache (XDG_CACHE_HOME moves it): %s", path);
    return 0;
}

static int open_lock(const char *locked)
{
    char *path = xasprintf("%s.lock", locked);
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);

    if (fd < 0)
        error_set_errno("cannot write to the cache (XDG_CACHE_HOME moves it): %s", path);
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
    int fd = open_lock(locked);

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

char *cache_path(const char *part, const char *name)
{
    static int in_use = -1;
    char *root = cache_root(), *path = NULL;

    if (!root)
        return NULL;

    char *whole = xasprintf("%s/cache", root), *folder = xasprintf("%s/%s", root, part);
    if (in_use < 0 && make_folders(root) == 0)
        in_use = lock(whole, LOCK_SH);
    if (in_use >= 0 && make_folders(folder) == 0)
        path = xasprintf("%s/%s", folder, name);
    free(folder);
    free(whole);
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
        int fd = open_lock(whole);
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
