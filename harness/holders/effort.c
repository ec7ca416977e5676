#include "holders/effort.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

enum { FIRST_CAPACITY = 256, MOST_AREAS = 8192, HUGE_AREA = 4 << 20 };

/* The look shares the node with the program. This is room for 33 million blocks. */
static const size_t LARGEST_AREA = (size_t)1 << 30;

/* Mappings, so that the supervisor is as small after a look as before. */
static struct area {
    void *start;
    size_t size;
} areas[MOST_AREAS];
static size_t area_count;

static jmp_buf *way_out;
static int64_t deadline;

/* So that a busy machine finds what an idle one does. */
static int64_t cpu_time(void)
{
    struct timespec now;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

void effort_begin(jmp_buf *exit, int64_t cpu_nanoseconds)
{
    way_out = exit;
    deadline = cpu_time() + cpu_nanoseconds;
}

void effort_end(void)
{
    for (; area_count > 0; area_count--)
        munmap(areas[area_count - 1].start, areas[area_count - 1].size);
}

void effort_give_up(enum look_outcome outcome)
{
    longjmp(*way_out, outcome);
}

void effort_check_time(void)
{
    if (cpu_time() > deadline)
        effort_give_up(LOOK_OUT_OF_TIME);
}

/* Page faults and misses of the TLB would otherwise be half of the time. */
static void *with_huge_pages(struct area area)
{
    if (area.size >= HUGE_AREA)
        madvise(area.start, area.size, MADV_HUGEPAGE);
    return area.start;
}

void *effort_allocate(size_t count, size_t size)
{
    const size_t bytes = count ? count * size : 1;
    void *start = MAP_FAILED;

    if (area_count < MOST_AREAS && count <= LARGEST_AREA / size)
        start = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        effort_give_up(LOOK_OUT_OF_ROOM);
    areas[area_count] = (struct area){start, bytes};
    return with_huge_pages(areas[area_count++]);
}

void *effort_enlarge(void *items, size_t *capacity, size_t size)
{
    if (!items) {
        *capacity = FIRST_CAPACITY;
        return effort_allocate(FIRST_CAPACITY, size);
    }

    struct area *area = areas;
    while (area->start != items)
        area++;
    void *moved = 2 * area->size <= LARGEST_AREA
                      ? mremap(items, area->size, 2 * area->size, MREMAP_MAYMOVE)
                      : MAP_FAILED;
    if (moved == MAP_FAILED)
        effort_give_up(LOOK_OUT_OF_ROOM);
    *area = (struct area){moved, 2 * area->size};
    *capacity *= 2;
    return with_huge_pages(*area);
}
