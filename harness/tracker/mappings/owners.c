#include "tracker/mappings/owners.h"

#include "tracker/heap/glibc_malloc.h"
#include "tracker/runtime/own_memory.h"

#include <sys/syscall.h>
#include <unistd.h>

static struct {
    struct range_set allocator, program;
} * owned;

static enum allocator_sight sight = ALLOCATOR_SEEN; /* it only gets worse */
static struct lock lock;
static THREAD_LOCAL bool holds_lock;

static void lose_sight(enum allocator_sight worse)
{
    if (worse > LOAD(sight))
        STORE(sight, worse);
}

bool owners_are_kept(void)
{
    return !allocator.is_glibc || LOAD(sight) != ALLOCATOR_SEEN;
}

static bool enter(void)
{
    if (!owners_are_kept() || LOAD(sight) == ALLOCATOR_MINGLED)
        return false;
    if (own_memory_allocate_once((void **)&owned, sizeof *owned))
        return lock_enter(&lock, &holds_lock);
    lose_sight(ALLOCATOR_MINGLED);
    return false;
}

void owners_add(struct range pages, bool by_allocator)
{
    if (!enter())
        return;
    range_set_remove(by_allocator ? &owned->program : &owned->allocator, pages);
    if (!range_set_add(by_allocator ? &owned->allocator : &owned->program, pages) && by_allocator)
        lose_sight(ALLOCATOR_UNSEEN);
    lock_leave(&lock, &holds_lock);
}

void owners_remove(struct range pages)
{
    if (!enter())
        return;
    range_set_remove(&owned->allocator, pages);
    range_set_remove(&owned->program, pages);
    lock_leave(&lock, &holds_lock);
}

void owners_check_block(const void *block)
{
    const struct range byte = {(uintptr_t)block, (uintptr_t)block + 1};

    if (allocator.is_glibc && glibc_chunk_is_off_break(block))
        lose_sight(ALLOCATOR_UNSEEN);
    if (allocator.is_glibc || allocator_holds(block) ||
        byte.start < (uintptr_t)syscall(SYS_brk, 0) || !enter())
        return;
    if (range_set_overlap(&owned->program, byte))
        lose_sight(ALLOCATOR_MINGLED);
    else if (!range_set_overlap(&owned->allocator, byte))
        lose_sight(ALLOCATOR_UNSEEN);
    lock_leave(&lock, &holds_lock);
}

enum allocator_sight owners_sight(void)
{
    return LOAD(sight);
}

int64_t owners_allocator_bytes(struct range mapping, bool anonymous, enum allocator_sight as_if)
{
    const bool presumed = anonymous && as_if != ALLOCATOR_SEEN;
    size_t bytes = presumed ? mapping.end - mapping.start : 0;

    if (enter()) {
        bytes = presumed ? bytes - range_set_overlap(&owned->program, mapping)
                         : range_set_overlap(&owned->allocator, mapping);
        lock_leave(&lock, &holds_lock);
    }
    return (int64_t)bytes;
}

int64_t owners_allocator_resident_bytes(void)
{
    int64_t bytes = 0;

    if (!enter())
        return 0;
    for (size_t i = 0; i < owned->allocator.count; i++) {
        const struct range range = owned->allocator.ranges[i];
        bytes += resident_bytes_in((void *)range.start, range.end - range.start);
    }
    lock_leave(&lock, &holds_lock);
    return bytes;
}

void owners_after_fork(void)
{
    if (lock.held) { /* a thread that is gone may have left a set half moved */
        owned = NULL;
        lose_sight(ALLOCATOR_UNSEEN);
    }
    lock_release(&lock);
}
