#include "tracker/heap/quarantine.h"

#include "tracker/heap/heap.h"
#include "tracker/runtime/settings.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

/*
 * There is a queue for each range of sizes, and the fullest gives way. With one queue, a few large
 * buffers would flush out the small structures whose addresses libraries compare.
 */
enum { QUEUES = 4, LARGE_QUEUE = QUEUES - 1, CHUNK_OVERHEAD = 8 };
static const size_t queue_limits[LARGE_QUEUE] = {256, 4096, 65536};

struct held_block {
    struct held_block *newer;
};

struct queue {
    struct held_block *oldest, *newest;
    int64_t bytes;
};

static struct queue queues[QUEUES];
static int64_t total_bytes, dropped_bytes;
static struct lock lock;

static int64_t footprint(void *block)
{
    return (int64_t)allocator.usable_size(block) + CHUNK_OVERHEAD;
}

/* The whole pages of a large block, which are given back to the kernel while it is held. */
static int64_t droppable_bytes(void *block, uintptr_t *start)
{
    uintptr_t page = (uintptr_t)getpagesize(), size = allocator.usable_size(block);
    uintptr_t end = ((uintptr_t)block + size) & ~(page - 1);

    *start = ((uintptr_t)block + sizeof(struct held_block) + page - 1) & ~(page - 1);
    return end > *start ? (int64_t)(end - *start) : 0;
}

static void drop_pages(void *block)
{
    uintptr_t start;
    int64_t bytes = droppable_bytes(block, &start);
    int saved_errno = errno;

    /* Through libc, so that an MPI that has registered these pages hears of it. */
    madvise((void *)start, (size_t)bytes, MADV_DONTNEED);
    __atomic_add_fetch(&dropped_bytes, bytes, __ATOMIC_RELAXED);
    errno = saved_errno;
}

/* What is not dropped is left out of `rss` whole, so it has to be resident whole. */
static void touch_pages(volatile char *block, size_t size)
{
    for (size_t offset = 0; offset < size; offset += 4096)
        block[offset] = 0;
}

static void enqueue(struct queue *queue, struct held_block *block, int64_t bytes)
{
    block->newer = NULL;
    if (queue->oldest)
        queue->newest->newer = block;
    else
        queue->oldest = block;
    queue->newest = block;
    queue->bytes += bytes;
    total_bytes += bytes;
}

static struct held_block *dequeue_from_fullest(void)
{
    struct queue *fullest = queues;

    for (struct queue *queue = queues; queue < queues + QUEUES; queue++)
        if (queue->bytes > fullest->bytes)
            fullest = queue;

    struct held_block *block = fullest->oldest;
    int64_t bytes = footprint(block);
    fullest->oldest = block->newer;
    fullest->bytes -= bytes;
    total_bytes -= bytes;

    uintptr_t start;
    if (fullest == &queues[LARGE_QUEUE])
        __atomic_sub_fetch(&dropped_bytes, droppable_bytes(block, &start), __ATOMIC_RELAXED);
    return block;
}

void quarantine_hold(void *block)
{
    size_t size = allocator.usable_size(block), index = 0;
    struct held_block *expelled = NULL;

    while (index < LARGE_QUEUE && size > queue_limits[index])
        index++;
    if (index == LARGE_QUEUE)
        drop_pages(block);
    else
        touch_pages(block, size);

    lock_acquire(&lock);
    enqueue(&queues[index], block, footprint(block));
    while (total_bytes > settings.quarantine) {
        struct held_block *oldest = dequeue_from_fullest();
        oldest->newer = expelled;
        expelled = oldest;
    }
    lock_release(&lock);

    while (expelled) {
        struct held_block *next = expelled->newer;
        heap_forget_mapping(expelled);
        allocator.free(expelled);
        expelled = next;
    }
}

int64_t quarantine_resident_bytes(void)
{
    return LOAD(total_bytes) - LOAD(dropped_bytes);
}

void quarantine_after_fork(void)
{
    /* A thread that is gone may have left the queues half linked, so the child abandons them. */
    if (lock.held) {
        memset(queues, 0, sizeof queues);
        total_bytes = dropped_bytes = 0;
        lock_release(&lock);
    }
}
