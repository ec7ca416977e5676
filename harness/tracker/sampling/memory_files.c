#include "tracker/sampling/memory_files.h"

#include "tracker/runtime/kernel.h"
#include "tracker/runtime/own_memory.h"
#include "tracker/sampling/breakdown.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Beyond this many closed descriptors in a row, the kernel's list finds the rest sooner. */
enum { MOST_CLOSED = 4 };

enum { MAX_FILES = 1 << 15, INDEX_SLOTS = 2 * MAX_FILES }; /* further files go uncounted */

struct file {
    uint64_t device, inode;
    int64_t held, mapped;
    int fd;
    uint32_t slot;
};

static struct {
    struct file files[MAX_FILES];
    uint16_t index[INDEX_SLOTS]; /* open addressing: 1 + a file's place, or 0 */
} * table;

static size_t count;

static uint32_t find_slot(uint64_t device, uint64_t inode)
{
    for (uint64_t hash = inode * 3;; hash++) { /* inodes come in runs, which then share pages */
        const uint16_t entry = table->index[hash % INDEX_SLOTS];
        if (!entry ||
            (table->files[entry - 1].inode == inode && table->files[entry - 1].device == device))
            return hash % INDEX_SLOTS;
    }
}

static void add_file(int fd)
{
    struct stat status;

    if (fstat(fd, &status) != 0 || status.st_nlink > 0 || count == MAX_FILES ||
        !own_memory_allocate_once((void **)&table, sizeof *table))
        return;

    const uint32_t slot = find_slot(status.st_dev, status.st_ino);
    if (table->index[slot])
        return;
    /* By its blocks, since a hole takes no memory. */
    table->files[count++] = (struct file){
        status.st_dev, status.st_ino, .held = status.st_blocks * S_BLKSIZE, .fd = fd, .slot = slot};
    table->index[slot] = (uint16_t)count;
}

/*
 * Returns whether the descriptor is open. Only files in memory have seals, so no other is given to
 * fstat(), which may wait for a file server.
 */
static bool examine(int fd)
{
    if (syscall(SYS_fcntl, fd, F_GET_SEALS) < 0)
        return errno != EBADF || syscall(SYS_fcntl, fd, F_GETFD) >= 0; /* O_PATH */
    add_file(fd);
    return true;
}

static void examine_listed(int folder, const char *number, void *first_unexamined)
{
    const int fd = (int)strtol(number, NULL, 10);

    if (fd != folder && fd >= *(int *)first_unexamined)
        examine(fd);
}

/* Captured output belongs to whoever captures it. Other descriptors may lead to it too. */
static bool is_standard_stream(const struct file *file)
{
    return file->fd <= STDERR_FILENO;
}

uint64_t memory_files_find(int64_t descriptors)
{
    uint64_t digest = 0;
    int fd = 0;

    while (count > 0)
        table->index[table->files[--count].slot] = 0;
    for (int closed = 0; descriptors > 0 && closed < MOST_CLOSED; fd++) {
        closed = examine(fd) ? 0 : closed + 1;
        descriptors -= closed == 0;
    }
    if (descriptors > 0)
        kernel_visit_folder(PROC_SELF "fd", examine_listed, &fd);

    for (size_t i = 0; i < count; i++) {
        const struct file *file = &table->files[i];
        if (!is_standard_stream(file))
            digest = (digest ^ file->inode) * 0x9e3779b97f4a7c15U + (uint64_t)file->held;
    }
    return digest;
}

void memory_files_clear_mappings(void)
{
    for (size_t i = 0; i < count; i++)
        table->files[i].mapped = 0;
}

void memory_files_note_mapping(const struct mapping *mapping)
{
    if (count == 0 || mapping->inode == 0)
        return;

    const uint16_t entry = table->index[find_slot(mapping->device, mapping->inode)];
    if (entry)
        table->files[entry - 1].mapped += (int64_t)(mapping->end - mapping->start);
}

int64_t memory_files_count_unmapped(void)
{
    static char name[PATH_MAX];
    int64_t sum = 0;

    for (size_t i = 0; i < count; i++) {
        const struct file *file = &table->files[i];
        char link[sizeof PROC_SELF "fd/-2147483648"];

        if (file->held <= file->mapped || is_standard_stream(file))
            continue;
        snprintf(link, sizeof link, PROC_SELF "fd/%d", file->fd);
        const ssize_t length = readlink(link, name, sizeof name - 1);
        name[length > 0 ? length : 0] = '\0';
        breakdown_add_mapping(METRIC_SHARED, name, file->held - file->mapped);
        sum += file->held - file->mapped;
    }
    return sum;
}
