/* Writing a whole file: into a draft beside it, which is then renamed. */
#include "support/files.h"
#include "support/map.h"
#include "support/memory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { DRAFT_DIGITS = 16 };

struct content {
    const char *bytes;
    size_t size;
    const struct stat *replaced; /* NULL for a new file */
};

/* Hidden, so that no wildcard takes a draft for the file, and short enough to be a name. */
static char *draft_prefix(const char *target)
{
    return xasprintf(".%.200s.memslope-", basename(target));
}

static char *draft_path(const char *target)
{
    struct timespec now;

    clock_gettime(CLOCK_REALTIME, &now);
    char *folder = path_parent(target), *prefix = draft_prefix(target);
    char *path = xasprintf("%s/%s%0*" PRIx64, folder, prefix, DRAFT_DIGITS,
                           map_mix(map_mix(0, (uint64_t)getpid()), (uint64_t)now.tv_nsec));
    free(prefix);
    free(folder);
    return path;
}

static int write_all(int fd, const char *bytes, size_t size)
{
    ssize_t written = 0;

    for (size_t done = 0; done < size && written >= 0; done += (size_t)written)
        written = TEMP_FAILURE_RETRY(write(fd, bytes + done, size - done));
    return written < 0 ? -1 : 0;
}

/* Keeps the first failure's errno. NFS reports a full disk only on closing. */
static int close_after(int fd, int result)
{
    const int cause = errno;

    if (close(fd) != 0 && result == 0)
        return -1;
    errno = cause;
    return result;
}

static int fill_draft(int fd, const struct content *content)
{
    const struct stat *old = content->replaced;

    if (!old)
        return write_all(fd, content->bytes, content->size);
    /* Only root may keep the owner, but anyone in the group may keep that. */
    if (fchown(fd, old->st_uid, old->st_gid) != 0)
        (void)!fchown(fd, (uid_t)-1, old->st_gid);
    fchmod(fd, old->st_mode & 0777);
    if (write_all(fd, content->bytes, content->size) != 0)
        return -1;
    return fsync(fd) == 0 || errno == EINVAL ? 0 : -1;
}

/* It gets its name only once it is whole, so a kill while it is written leaves nothing. */
static int write_unnamed_draft(const char *draft, const struct content *content)
{
    char *folder = path_parent(draft), link[32];
    const int fd = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);

    free(folder);
    if (fd < 0)
        return -1;
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    if (fill_draft(fd, content) != 0)
        return close_after(fd, -1);
    return close_after(fd, linkat(AT_FDCWD, link, AT_FDCWD, draft, AT_SYMLINK_FOLLOW));
}

/* For file systems without unnamed files, such as NFS. */
static int write_named_draft(const char *draft, const struct content *content)
{
    const int fd = open(draft, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);

    return fd < 0 ? -1 : close_after(fd, fill_draft(fd, content));
}

static int write_draft(const char *draft, const struct content *content)
{
    return write_unnamed_draft(draft, content) == 0 ? 0 : write_named_draft(draft, content);
}

bool file_is_stream(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 &&
           (!S_ISREG(status.st_mode) || text_starts_with(path, "/dev/std") ||
            text_starts_with(path, "/dev/fd/"));
}

int file_replace(const char *path, const char *content, size_t size)
{
    if (file_is_stream(path)) {
        int fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
        if (fd < 0 || close_after(fd, write_all(fd, content, size)) != 0)
            return error_set_errno("cannot write %s", path);
        return 0;
    }

    char *target = path_follow_links(path), *draft = draft_path(target);
    struct stat old;
    const struct content whole = {content, size, stat(target, &old) == 0 ? &old : NULL};
    int result = 0;

    if (write_draft(draft, &whole) != 0 || rename(draft, target) != 0) {
        result = error_set_errno("cannot write %s", path);
        unlink(draft);
    }
    free(draft);
    free(target);
    return result;
}

void file_remove_drafts(const char *path)
{
    char *target = path_follow_links(path), *folder = path_parent(target);
    char *prefix = draft_prefix(target);
    DIR *listing = opendir(folder);

    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        if (text_starts_with(entry->d_name, prefix) &&
            strlen(entry->d_name) == strlen(prefix) + DRAFT_DIGITS)
            unlinkat(dirfd(listing), entry->d_name, 0);
    if (listing)
        closedir(listing);
    free(prefix);
    free(folder);
    free(target);
}

int file_check_writable(const char *path)
{
    struct stat status;
    const bool exists = stat(path, &status) == 0;

    if (exists ? access(path, W_OK) != 0 : errno != ENOENT)
        return error_set_errno("cannot write %s", path);
    if (exists ? S_ISDIR(status.st_mode) : text_ends_with(path, "/"))
        return error_set("cannot write %s: it is a folder", path);
    if (file_is_stream(path))
        return 0;

    /* By trying: access() says yes on a full disk, and to root almost anywhere. */
    char *target = path_follow_links(path), *draft = draft_path(target);
    int result = write_draft(draft, &(struct content){"\n", 1, NULL});

    if (result != 0)
        error_set_errno("cannot write %s", path);
    unlink(draft);
    free(draft);
    free(target);
    return result;
}
