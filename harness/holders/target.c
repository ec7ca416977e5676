#include "holders/target.h"

#include "record/protocol.h"
#include "support/text.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

enum { PAGEMAP_BATCH = 4096 };

/* Of an entry of /proc/PID/pagemap. */
static const uint64_t PRESENT = 1ULL << 63, SWAPPED = 1ULL << 62, OF_FILE = 1ULL << 61;

static size_t read_some(const struct target *target, uint64_t address, void *copy, size_t size)
{
    const struct iovec local = {copy, size}, remote = {(void *)address, size};
    const ssize_t length = process_vm_readv(target->request.thread, &local, 1, &remote, 1, 0);

    return length < 0 ? 0 : (size_t)length;
}

bool target_read(const struct target *target, uint64_t address, void *copy, size_t size)
{
    return read_some(target, address, copy, size) == size;
}

uint64_t target_word(const struct target *target, uint64_t address)
{
    uint64_t word;
    return target_read(target, address, &word, sizeof word) ? word : 0;
}

/* By way of the thread that asked, since the main one may have ended. */
static int open_in_proc(const struct target *target, const char *name)
{
    char path[64];

    snprintf(path, sizeof path, "/proc/%d/task/%d/%s", target->pid, target->request.thread, name);
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        effort_give_up(LOOK_REFUSED);
    return fd;
}

static char *read_maps(struct target *target)
{
    ARRAY_OF(char) text = {0};
    ssize_t length;

    /* It is kept where the caller will close it, should there be no room for the text. */
    target->pagemap = open_in_proc(target, "maps");
    do {
        if (text.count + 1 >= text.capacity)
            text.items = effort_enlarge(text.items, &text.capacity, 1);
        length = read(target->pagemap, text.items + text.count, text.capacity - text.count - 1);
        text.count += length > 0 ? (size_t)length : 0;
    } while (length > 0);
    close(target->pagemap);
    target->pagemap = -1;
    if (length < 0 || text.count == 0)
        effort_give_up(LOOK_DISTURBED);
    return text.items;
}

/* To read one may have an effect. */
static bool is_device(const char *name)
{
    return text_starts_with(name, "/dev/") && !text_starts_with(name, "/dev/shm/") &&
           !text_starts_with(name, "/dev/zero") && !text_starts_with(name, "/dev/hugepages/");
}

/* `below` is the mapping that ends where this one starts, if it is readable. */
static void classify(struct region *region, const char *name, bool shared,
                     const struct region *below)
{
    const char *file = basename(name);

    if (shared) {
        region->kind = REGION_SHARED;
    } else if (*name == '/') {
        const bool is_libc = text_starts_with(file, "libc.so") ||
                             text_starts_with(file, "libc-2.") || text_starts_with(file, "ld-");
        region->kind = is_libc ? REGION_LIBC : REGION_MODULE;
        region->path = name;
        region->is_memslopes =
            text_starts_with(file, PROBE_FILE_PREFIX) || text_starts_with(file, "libmemslope-");
    } else if (strcmp(name, "[heap]") == 0) {
        region->kind = REGION_BREAK;
    } else {
        region->kind = below && below->path ? below->kind : REGION_ANONYMOUS;
    }
}

static void add_regions(struct target *target)
{
    uint64_t guard_end = 0;

    for (char *rest = read_maps(target), *line; *(line = strsep(&rest, "\n")) && rest;) {
        struct region region = {0};
        char mode[5];
        int name = 0;

        /* NOLINTNEXTLINE(cert-err34-c): the kernel wrote it */
        if (sscanf(line, "%lx-%lx %4s %lx %*s %*s %n", &region.start, &region.end, mode,
                   &region.file_offset, &name) != 4 ||
            name == 0)
            continue;
        if (mode[0] != 'r')
            guard_end = region.end;
        if (mode[0] != 'r' || is_device(line + name) || text_starts_with(line + name, "[v"))
            continue;

        const struct region *below = target_region(target, region.start - 1);
        classify(&region, line + name, mode[3] == 's', below);
        region.live_from = region.start;
        region.is_own_stack = strcmp(line + name, "[stack]") == 0 ||
                              (guard_end == region.start && region.kind == REGION_ANONYMOUS);
        APPEND(target->regions, region);
    }
}

static int lowest_first(const void *left, const void *right)
{
    const struct look_range *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

static void add_own_ranges(struct target *target)
{
    const size_t count = target->request.own_range_count;
    struct look_range *ranges = effort_allocate(count + 1, sizeof *ranges);

    if (!target_read(target, target->request.own_ranges, ranges, count * sizeof *ranges))
        effort_give_up(LOOK_REFUSED);
    ranges[count] = target->request.own_image;
    qsort(ranges, count + 1, sizeof *ranges, lowest_first);
    target->own_ranges.items = ranges;
    target->own_ranges.count = count + 1;
}

void target_open(struct target *target)
{
    add_own_ranges(target);
    add_regions(target);
    target->piece = effort_allocate(PIECE, 1);
    target->pagemap = open_in_proc(target, "pagemap");
}

struct region *target_region(const struct target *target, uint64_t address)
{
    size_t low = 0, high = target->regions.count;

    while (low < high) {
        struct region *middle = &target->regions.items[(low + high) / 2];
        if (address < middle->start)
            high = (low + high) / 2;
        else if (address >= middle->end)
            low = (low + high) / 2 + 1;
        else
            return middle;
    }
    return NULL;
}

/* A private page that is still the file's has not been written to. */
static bool is_written(uint64_t entry, bool shared)
{
    return entry & (PRESENT | SWAPPED) && (shared || !(entry & OF_FILE));
}

void target_stream(const struct target *target, struct look_range range, bool shared,
                   void (*visit)(void *context, struct piece piece), void *context)
{
    const uint64_t end = (range.start + range.size + PAGE - 1) / PAGE;
    static uint64_t entries[PAGEMAP_BATCH];

    for (uint64_t first = range.start / PAGE; first < end; first += PAGEMAP_BATCH) {
        const size_t count = end - first < PAGEMAP_BATCH ? end - first : PAGEMAP_BATCH;

        effort_check_time();
        if (pread(target->pagemap, entries, count * WORD, (off_t)(first * WORD)) !=
            (ssize_t)(count * WORD))
            effort_give_up(LOOK_DISTURBED);
        for (size_t i = 0; i < count;) {
            const uint64_t start = (first + i) * PAGE;
            size_t pages = 0;

            while (i + pages < count && is_written(entries[i + pages], shared) &&
                   (pages == 0 || (start + pages * PAGE) % PIECE != 0))
                pages++;
            pages = pages ? read_some(target, start, target->piece, pages * PAGE) / PAGE : 0;
            if (pages > 0)
                visit(context, (struct piece){start, start + pages * PAGE, target->piece});
            i += pages ? pages : 1;
        }
    }
}
