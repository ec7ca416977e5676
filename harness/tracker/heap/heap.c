#include "tracker/heap/heap.h"

#include "tracker/limits/refusals.h"
#include "tracker/mappings/owners.h"
#include "tracker/mappings/unseen_mappings.h"
#include "tracker/output/allocation_log.h"
#include "tracker/output/record_writer.h"
#include "tracker/runtime/own_memory.h"
#include "tracker/runtime/spare_stack.h"
#include "tracker/stacks/stack_table.h"

#include <dlfcn.h>
#include <errno.h>
#include <sys/auxv.h>

_Static_assert(SHADOW_WIDE_SIZE_BITS + STACK_ID_BITS == 32, "a wide cell holds any stack id");

/* For the first block: a thread's counters, and the allocator's own first step. */
enum { ROOM_TO_COUNT = 4 << 20 };

enum { TRACELESS_SIZE = 2000 }; /* too large for glibc's caches, so the heap is left as it was */

THREAD_LOCAL unsigned heap_pause_depth;
static THREAD_LOCAL bool is_trying_malloc; /* those blocks are not the program's */
static bool started, lost_count;

bool heap_start(void)
{
    if (!started && settings_load()) {
        started = true;
        stack_room_find();
        heap_pause();
        allocator_resolve();
        counters_start();
        lost_count = !shadow_start(allocator.is_glibc, settings.capture_stacks);
        heap_resume();
    }
    return shadow.leaf_count > 0;
}

void heap_find_main_arena(void)
{
    void *block = allocator.is_glibc ? allocator.malloc(TRACELESS_SIZE) : NULL;

    if (block) {
        owners_check_block(block);
        allocator.free(block);
    }
}

bool heap_lost_count(void)
{
    return LOAD(lost_count);
}

/* An empty cell for a new block, or NULL if it is not to be counted. */
static shadow_cell *prepare_cell(const void *block)
{
    if (allocator_bootstrap_extent(block))
        return NULL;

    /* The block that was here was freed behind our back, as by __libc_free(). */
    shadow_cell *cell = heap_find(block, shadow.wide);
    if (cell)
        heap_remove(cell, shadow.wide);

    if (heap_pause_depth || !heap_start())
        return NULL;
    cell = shadow_find(block, shadow.wide);
    if (!cell) {
        owners_check_block(block);
        cell = shadow_create(block);
    }
    if (!cell)
        STORE(lost_count, true);
    return cell;
}

void heap_note_mapping(const void *block)
{
    if (!glibc_chunk_is_mapped(block))
        return;

    const struct range mapping = glibc_chunk_mapping(block);
    ledger_add(&mapped_chunks, (int64_t)(mapping.end - mapping.start));
    if (settings.log_allocs)
        unseen_mappings_exclude((void *)mapping.start, mapping.end - mapping.start);
}

void heap_put_back(shadow_cell *cell, struct shadow_entry entry)
{
    if (shadow.wide)
        stacks_adjust(counters_accounts(), entry.stack, (int64_t)entry.size);
    shadow_put(cell, entry, shadow.wide);
    counters_add_allocated(entry.size);
}

SLOW_PATH void heap_note_refusal(int error, size_t size, size_t more)
{
    refusals_note_memory(error, more);
    if (error == ENOMEM && size > 0)
        peak_note_refusal(size);
}

SLOW_PATH void *heap_add_slowly(void *block, size_t size, const void *return_address)
{
    if (!block) {
        heap_note_refusal(errno, size, size);
        return NULL;
    }

    shadow_cell *cell = prepare_cell(block);
    if (!cell)
        return block;

    heap_note_mapping(block);
    if (follower_has_news()) /* before the block counts, for it was not there at the tick */
        WITH_STACK_ROOM(follower_catch_up, return_address);

    counters_add_allocated(0); /* gets a new thread its counters, and with them a cache */
    const uint32_t stack = shadow.wide ? stacks_capture(counters_accounts(), return_address) : 0;
    heap_put_back(cell, (struct shadow_entry){size, stack});
    if (size > settings.largest_unlogged && !is_trying_malloc)
        allocation_log_add(
            (struct log_entry){ALLOCATION_HEAP, stack, size, allocation_log_iteration(), NULL});
    peak_note_block(size);
    return block;
}

bool heap_is_sanitized(void)
{
    extern size_t __sanitizer_get_allocated_size(const void *block) __attribute__((weak));
    return __sanitizer_get_allocated_size != NULL;
}

/* GCC's AddressSanitizer would stop at once, with advice on LD_PRELOAD that does not help here. */
EXPORTED const char *__asan_default_options(void);
const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}

/* Does malloc(), as the program calls it, reach the tracker? Not if the program has its own. */
static bool heap_sees_malloc(void)
{
    void *(*program_malloc)(size_t) = dlsym(RTLD_DEFAULT, "malloc");
    void (*program_free)(void *) = dlsym(RTLD_DEFAULT, "free");

    /* A wrapper in the program that ends in our malloc() is fine, even if it moves the pointer. */
    is_trying_malloc = true;
    program_free(program_malloc(TRACELESS_SIZE));
    uint64_t before = thread_counters ? thread_counters->allocated : 0;
    program_free(program_malloc(TRACELESS_SIZE));
    is_trying_malloc = false;
    return thread_counters && LOAD(thread_counters->allocated) != before;
}

/* The library whose malloc() the program calls, if only a preload can have put it before ours. */
static const char *preloaded_allocator(void)
{
    Dl_info definer, program, tracker;

    if (!dladdr(dlsym(RTLD_DEFAULT, "malloc"), &definer) || !dladdr(&started, &tracker) ||
        !dladdr((void *)getauxval(AT_PHDR), &program) || definer.dli_fbase == program.dli_fbase ||
        definer.dli_fbase == tracker.dli_fbase)
        return NULL;
    return definer.dli_fname;
}

bool heap_can_be_counted(void)
{
    if (heap_is_sanitized())
        record_fault("the program was built with a sanitizer, whose own allocator and mappings "
                     "would be measured; build it without -fsanitize");
    else if (heap_start() && heap_sees_malloc())
        return true;
    else if (heap_lost_count() || !own_memory_has_room(ROOM_TO_COUNT))
        record_fault_of_memory();
    else if (preloaded_allocator())
        record_fault("%s comes before the tracker in LD_PRELOAD, so the heap cannot be "
                     "counted; " KEEP_TRACKER_FIRST,
                     preloaded_allocator());
    else
        record_fault("the program has its own malloc, as from a statically linked allocator or "
                     "sanitizer, so its heap cannot be counted");
    return false;
}
