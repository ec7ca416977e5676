#include "tracker/heap.h"

#include "tracker/settings.h"

#include <dlfcn.h>

THREAD_LOCAL unsigned heap_pause_depth;
static bool started, lost_count;

bool heap_start(void)
{
    if (!started && settings_load()) {
        started = true;
        heap_pause();
        allocator_resolve();
        counters_start();
        lost_count = !shadow_start(allocator.is_glibc);
        heap_resume();
    }
    return shadow.leaf_count > 0;
}

bool heap_lost_count(void)
{
    return LOAD(lost_count);
}

SLOW_PATH shadow_cell *heap_prepare_cell(const void *block)
{
    if (!block || allocator_bootstrap_extent(block))
        return NULL;

    /* The block that was here was freed behind our back, as a plugin with RTLD_DEEPBIND does. */
    shadow_cell *cell = heap_find(block);
    if (cell)
        heap_remove(cell);

    if (heap_pause_depth || !heap_start())
        return NULL;
    cell = shadow_find(block);
    if (!cell)
        cell = shadow_create(block);
    if (!cell)
        STORE(lost_count, true);
    return cell;
}

bool heap_sees_malloc(void)
{
    void *(*program_malloc)(size_t) = dlsym(RTLD_DEFAULT, "malloc");
    void (*program_free)(void *) = dlsym(RTLD_DEFAULT, "free");
    /* A wrapper in the program that ends in our malloc() is fine, even if it moves the pointer. */
    program_free(program_malloc(1));
    uint64_t before = thread_counters ? thread_counters->allocated : 0;
    program_free(program_malloc(1));
    return thread_counters && LOAD(thread_counters->allocated) != before;
}
