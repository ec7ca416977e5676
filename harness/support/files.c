#include "support/files.h"

#include "support/memory.h"
#include "support/units.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

char *file_read(const char *path, size_t max_size, size_t *size)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;

    if (fd < 0) {
        error_set_errno("cannot read %s", path);
        return NULL;
    }

    size_t expected = fstat(fd, &status) == 0 ? (size_t)status.st_size : 0;
    size_t capacity = (expected < max_size ? expected : max_size) + 4096, length = 0;
    char *content = xmalloc(capacity + 1);
    ssize_t got = 0;
    while (length <= max_size &&
           (got = TEMP_FAILURE_RETRY(read(fd, content + length, capacity - length))) > 0) {
        length += (size_t)got;
        if (length == capacity) {
            capacity *= 2;
            content = xreallocarray(content, capacity + 1, 1);
        }
    }
    if (got < 0)
        error_set_errno("cannot read %s", path);
    else if (length > max_size)
        error_set("%s is over the limit of %s", path, format_bytes((double)max_size).text);
    close(fd);
    if (got < 0 || length > max_size) {
        free(content);
        return NULL;
    }
    content[length] = '\0';
    if (size)
        *size = length;
    return content;
}

/* Closes the descriptor. */
static int write_all(int fd, const char *content, size_t size, bool durable)
{
    ssize_t written = 0;

    for (size_t done = 0; done < size && written >= 0; done += (size_t)written)
        written = TEMP_FAILURE_RETRY(write(fd, content + done, size - done));
    if (written < 0 || (durable && fsync(fd) != 0 && errno != EINVAL)) {
        int cause = errno;
        close(fd);
        errno = cause;
        return -1;
    }
    return close(fd);
}

static mode_t default_mode(void)
{
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

/* A pipe, a device or /dev/stdout must be written to, not replaced. */
static bool is_stream(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 &&
           (!S_ISREG(status.st_mode) || text_starts_with(path, "/dev/std") ||
            text_starts_with(path, "/dev/fd/"));
}

/* So that a symbolic link stays one. */
static char *follow_links(const char *path)
{
    char *target = realpath(path, NULL);
    return target ? target : xstrdup(path);
}

int file_replace(const char *path, const char *content, size_t size)
{
    if (is_stream(path)) {
        int fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
        if (fd < 0 || write_all(fd, content, size, false) != 0)
            return error_set_errno("cannot write %s", path);
        return 0;
    }

    char *target = follow_links(path), *draft = xasprintf("%s.XXXXXX", target);
    struct stat old;
    bool exists = stat(target, &old) == 0;
    int fd = mkostemp(draft, O_CLOEXEC), result = 0;

    if (fd >= 0)
        fchmod(fd, exists ? old.st_mode & 0777 : default_mode());
    if (fd < 0 || write_all(fd, content, size, exists) != 0 || rename(draft, target) != 0) {
        result = error_set_errno("cannot write %s", path);
        if (fd >= 0)
            unlink(draft);
    }
    free(draft);
    free(target);
    return result;
}

int file_check_writable(const char *path)
{
    struct stat status;
    bool exists = stat(path, &status) == 0;

    if (exists && S_ISDIR(status.st_mode))
        return error_set("cannot write %s: it is a folder", path);
    if (exists && access(path, W_OK) != 0)
        return error_set_errno("cannot write %s", path);
    if (is_stream(path))
        return 0;

    char *target = follow_links(path), *folder = path_parent(target);
    int result = access(folder, W_OK | X_OK) ? error_set_errno("cannot write %s", path) : 0;
    free(folder);
    free(target);
    return result;
}

int folder_list(const char *folder, const char *suffix, struct string_list *paths)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, NULL, versionsort);

    if (count < 0)
        return error_set_errno("cannot list %s", folder);
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        if (text_ends_with(name, suffix) && strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
            string_list_take(paths, xasprintf("%s/%s", folder, name));
        free(entries[i]);
    }
    free(entries);
    return 0;
}

char *folder_make_scratch(const char *parent)
{
    if (!parent)
        parent = getenv("TMPDIR");
    if (!parent || !*parent)
        parent = "/tmp";

    char *folder = xasprintf("%s/memslope.XXXXXX", parent), *absolute = NULL;
    if (mkdtemp(folder))
        absolute = follow_links(folder);
    else
        error_set_errno("cannot make a scratch folder in %s", parent);
    free(folder);
    return absolute;
}

char *folder_resolve(const char *folder)
{
    char *inside = xasprintf("%s/.", folder), *absolute = realpath(inside, NULL);

    if (!absolute)
        error_set_errno("cannot use the folder %s", folder);
    free(inside);
    return absolute;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    remove(path);
    return 0;
}

void folder_remove(const char *folder)
{
    nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

char *path_parent(const char *path)
{
    char *copy = xstrdup(path), *parent = xstrdup(dirname(copy));
    free(copy);
    return parent;
}

static bool is_program(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

char *path_find_program(const char *name)
{
    const char *search = getenv("PATH");

    if (strchr(name, '/'))
        return is_program(name) ? xstrdup(name) : NULL;
    for (const char *folder = search ? search : "/bin:/usr/bin";; folder++) {
        int length = (int)strcspn(folder, ":");
        char *path = xasprintf("%.*s/%s", length ? length : 1, length ? folder : ".", name);
        if (is_program(path))
            return path;
        free(path);
        folder += length;
        if (!*folder)
            return NULL;
    }
}

char *path_of_installed(const char *name)
{
    char *command = follow_links("/proc/self/exe");
    char *bin = path_parent(command), *prefix = path_parent(bin);
    char *path = xasprintf("%s/%s", prefix, name);

    free(command);
    free(bin);
    free(prefix);
    if (access(path, R_OK) == 0)
        return path;
    error_set_errno("memslope is not installed whole: %s", path);
    free(path);
    return NULL;
}

char *path_of_helper(const char *name)
{
    char *relative = xasprintf(MEMSLOPE_HELPER_DIR "/%s", name),
         *path = path_of_installed(relative);

    free(relative);
    return path;
}
