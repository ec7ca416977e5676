#include "support/files.h"

#include "support/memory.h"
#include "support/units.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { WRITER_WAIT_MS = 3000, MAX_LINKS = 40 };

/* A named pipe that nothing writes to would block for ever, so its writer gets a moment to come. */
static bool lacks_writer(FILE *file)
{
    struct pollfd end = {.fd = fileno(file), .events = POLLIN};
    struct stat status;
    unsigned char first;

    if (fstat(end.fd, &status) != 0 || !S_ISFIFO(status.st_mode) ||
        TEMP_FAILURE_RETRY(poll(&end, 1, WRITER_WAIT_MS)) != 0)
        return false;

    const ssize_t got = read(end.fd, &first, 1); /* fails if the writer is only slow */
    if (got > 0)
        ungetc(first, file);
    return got == 0;
}

FILE *file_open(const char *path)
{
    const int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);

    if (fd < 0) {
        error_set_errno("cannot read %s", path);
        return NULL;
    }

    FILE *file = memory_or_exit(fdopen(fd, "r"));
    if (lacks_writer(file)) {
        fclose(file);
        error_set("cannot read %s: nothing writes to this pipe", path);
        return NULL;
    }
    fcntl(fd, F_SETFL, 0); /* from here on, reads wait */
    return file;
}

static int refuse_size(const char *path, size_t max_size)
{
    return error_set("%s is over the limit of %s", path, format_limit(max_size).text);
}

/* Sets `content`, for the caller to free, whether or not it succeeds. */
static int read_whole(FILE *file, const char *path, size_t max_size, char **content, size_t *length)
{
    struct stat status;

    if (fstat(fileno(file), &status) != 0)
        return error_set_errno("cannot read %s", path);
    const size_t expected = S_ISREG(status.st_mode) ? (size_t)status.st_size : 0;
    if (expected > max_size)
        return refuse_size(path, max_size);

    size_t capacity = expected + 4096;
    *content = xmalloc(capacity + 1);
    while (*length <= max_size) {
        if (*length == capacity) {
            capacity = capacity < max_size / 2 ? capacity * 2 : max_size + 1;
            *content = xreallocarray(*content, capacity + 1, 1);
        }
        *length += fread(*content + *length, 1, capacity - *length, file);
        (*content)[*length] = '\0';
        if (ferror(file))
            return error_set_errno("cannot read %s", path);
        if (feof(file) && *length <= max_size)
            return 0;
    }
    return refuse_size(path, max_size);
}

char *file_read(const char *path, size_t max_size, size_t *size)
{
    FILE *file = file_open(path);
    char *content = NULL;
    size_t length = 0;

    if (!file)
        return NULL;
    if (read_whole(file, path, max_size, &content, &length) != 0) {
        free(content);
        content = NULL;
    } else if (size) {
        *size = length;
    }
    fclose(file);
    return content;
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

int folder_make_path(const char *folder, unsigned mode)
{
    for (const char *slash = folder; *slash && (slash = strchr(slash + 1, '/'));) {
        char *above = xstrndup(folder, (size_t)(slash - folder));
        mkdir(above, mode);
        free(above);
    }
    if (mkdir(folder, mode) == 0 || errno == EEXIST)
        return 0;

    const int cause = errno;
    error_set_errno("cannot make the folder %s", folder);
    errno = cause;
    return -1;
}

char *folder_make_scratch(const char *parent)
{
    if (!parent)
        parent = getenv("TMPDIR");
    if (!parent || !*parent)
        parent = "/tmp";

    char *folder = xasprintf("%s/memslope.XXXXXX", parent), *absolute = NULL;
    if (mkdtemp(folder))
        absolute = path_follow_links(folder);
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

int folder_try_room(const char *folder, size_t size)
{
    char *path = xasprintf("%s/room", folder);
    const int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    const int error = fd < 0 ? errno : posix_fallocate(fd, 0, (off_t)size);

    if (fd >= 0)
        close(fd);
    unlink(path);
    free(path);
    return error;
}

/* Builds leave folders that are read-only, and only root could empty those as they are. */
static int unlock_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)walk;
    if ((type == FTW_D || type == FTW_DNR) && (status->st_mode & S_IRWXU) != S_IRWXU)
        chmod(path, status->st_mode | S_IRWXU);
    return 0;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    remove(path);
    return 0;
}

void folder_remove(const char *folder)
{
    const int within = FTW_PHYS | FTW_MOUNT, open_folders = 16;

    nftw(folder, remove_entry, open_folders, within | FTW_DEPTH);
    if (nftw(folder, unlock_entry, open_folders, within) == 0)
        nftw(folder, remove_entry, open_folders, within | FTW_DEPTH);
}

char *path_follow_links(const char *path)
{
    char *current = xstrdup(path), *real, link[PATH_MAX];

    /* realpath() gives up on a link to a file that is yet to be made. */
    for (int links = 0; !(real = realpath(current, NULL)); links++) {
        const int length = (int)readlink(current, link, sizeof link);
        if (length <= 0 || links == MAX_LINKS)
            return current;

        char *folder = path_parent(current);
        free(current);
        current = *link == '/' ? xstrndup(link, (size_t)length)
                               : xasprintf("%s/%.*s", folder, length, link);
        free(folder);
    }
    free(current);
    return real;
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
    char *command = path_follow_links("/proc/self/exe");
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
