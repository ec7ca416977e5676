#include "tracker/peak/touched.h"

#include "tracker/runtime/kernel.h"

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { WINDOW_PAGES = 64, MOST_WINDOWS = 64 };

int touched_open(void)
{
    return kernel_open(PROC_SELF "pagemap", O_RDONLY);
}

/* A file's own pages do not count, since the kernel can drop them. */
static bool takes_memory(uint64_t entry)
{
    const uint64_t present = 1ULL << 63, swapped = 1ULL << 62, of_file = 1ULL << 61;

    return entry & (present | swapped) && !(entry & of_file);
}

static size_t touched_pages(int pagemap, size_t first, size_t count)
{
    uint64_t entries[WINDOW_PAGES];
    const size_t size = count * sizeof *entries;
    size_t touched = 0;

    if (syscall(SYS_pread64, pagemap, entries, size, first * sizeof *entries) != (long)size)
        return count;
    for (size_t i = 0; i < count; i++)
        touched += takes_memory(entries[i]);
    return touched;
}

size_t touched_bytes(int pagemap, uintptr_t start, uintptr_t end)
{
    const size_t page = (size_t)getpagesize(), pages = (end - start) / page;
    const size_t needed = (pages + WINDOW_PAGES - 1) / WINDOW_PAGES;
    const size_t windows = needed < MOST_WINDOWS ? needed : MOST_WINDOWS;
    size_t touched = 0;

    if (pages < WINDOW_PAGES)
        return end - start;

    /* A window's place in its part varies, or it could fall on the head of each of 64 buffers. */
    for (size_t i = 0; i < windows; i++) {
        const size_t from = pages * i / windows, part = pages * (i + 1) / windows - from;
        const size_t count = part < WINDOW_PAGES ? part : WINDOW_PAGES;
        const size_t offset = (i * 0x9e3779b97f4a7c15U >> 32) % (part - count + 1);

        touched += touched_pages(pagemap, start / page + from + offset, count) * part / count;
    }
    return touched * page;
}
