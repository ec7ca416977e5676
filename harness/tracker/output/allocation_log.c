#include "tracker/output/allocation_log.h"

#include "tracker/output/record_writer.h"
#include "tracker/output/stack_writer.h"
#include "tracker/runtime/own_memory.h"
#include "tracker/runtime/spare_stack.h"
#include "tracker/tracker.h"

#include <string.h>

struct slot {
    struct log_entry entry;
    bool filled;
};

static struct slot *slots;
static size_t offered;

int64_t allocation_log_iteration(void)
{
    const struct record *current = LOAD(record);
    const int64_t done = current ? LOAD(current->iterations) : 0;

    return done > 0 || (current && LOAD(current->began)) ? done + 1 : 0;
}

static const char *copy_name(const char *name)
{
    char *copy = name && *name ? own_memory_allocate(strlen(name) + 1) : NULL;
    return copy ? memcpy(copy, name, strlen(name) + 1) : NULL;
}

SLOW_PATH void allocation_log_add(struct log_entry entry)
{
    const size_t index = __atomic_fetch_add(&offered, 1, __ATOMIC_RELAXED);

    if (index >= MAX_LOG_ENTRIES ||
        !own_memory_allocate_once((void **)&slots, MAX_LOG_ENTRIES * sizeof *slots))
        return;
    entry.name = copy_name(entry.name);
    slots[index].entry = entry;
    STORE(slots[index].filled, true);
    /* At once, since the allocation that gets a process killed is the one to see. */
    WITH_STACK_ROOM(stack_writer_offer_log);
}

const struct log_entry *allocation_log_entry(size_t index)
{
    return index < MAX_LOG_ENTRIES && LOAD(slots) && LOAD(slots[index].filled) ? &slots[index].entry
                                                                               : NULL;
}

int64_t allocation_log_dropped(void)
{
    const size_t count = LOAD(offered), kept = LOAD(slots) ? MAX_LOG_ENTRIES : 0;
    return count > kept ? (int64_t)(count - kept) : 0;
}

void allocation_log_after_fork(void)
{
    slots = NULL;
    offered = 0;
}
