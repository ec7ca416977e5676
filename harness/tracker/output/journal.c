/* The file is written and not mapped, so a full disk is an error and never a SIGBUS. */
#include "tracker/output/journal.h"

#include "record/stack_format.h"
#include "tracker/runtime/kernel.h"
#include "tracker/runtime/own_memory.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>

enum { FIRST_CAPACITY = 1 << 16, MAX_CAPACITY = 1 << 26 };

static char path[PATH_MAX + sizeof STACK_RECORD_SUFFIX];
static uint8_t *buffer;
static size_t used, capacity;
static uint64_t file_end;
static bool given_up; /* a byte was lost, so nothing after it could be read */

bool journal_flush(void)
{
    const int saved_errno = errno;
    const int fd = used ? kernel_open(path, O_WRONLY | O_CREAT) : -1;

    if (fd >= 0) {
        const ssize_t written = kernel_write_at(fd, buffer, used, file_end);
        kernel_close(fd);
        if (written > 0) {
            file_end += (size_t)written;
            used -= (size_t)written;
            memmove(buffer, buffer + written, used);
        }
    }
    errno = saved_errno;
    return used == 0 && !given_up;
}

static void make_room(void)
{
    journal_flush();
    if (used < capacity)
        return;

    const size_t larger = capacity ? 2 * capacity : FIRST_CAPACITY;
    uint8_t *moved = larger <= MAX_CAPACITY ? own_memory_allocate(larger) : NULL;
    given_up = !moved;
    if (moved) {
        buffer = used ? memcpy(moved, buffer, used) : moved;
        capacity = larger;
    }
}

static void append(uint8_t byte)
{
    if (used == capacity && !given_up)
        make_room();
    if (!given_up)
        buffer[used++] = byte;
}

void journal_start(const char *record_path)
{
    memcpy(stpcpy(path, record_path), STACK_RECORD_SUFFIX, sizeof STACK_RECORD_SUFFIX);
    used = file_end = 0;
    given_up = false;
    for (const char *magic = STACK_RECORD_MAGIC; *magic; magic++)
        append((uint8_t)*magic);
}

void journal_number(uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        append((uint8_t)(number | 0x80));
    append((uint8_t)number);
}

void journal_text(const void *bytes, size_t size)
{
    journal_number(size);
    for (size_t i = 0; i < size; i++)
        append(((const uint8_t *)bytes)[i]);
}
