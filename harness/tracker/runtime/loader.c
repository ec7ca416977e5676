#include "tracker/runtime/loader.h"

#include "tracker/tracker.h"

static THREAD_LOCAL bool inside;
static unsigned threads_inside;
static bool may_be_stuck;

bool loader_enter(void)
{
    if (inside || may_be_stuck)
        return false;
    inside = true;
    __atomic_add_fetch(&threads_inside, 1, __ATOMIC_SEQ_CST);
    return true;
}

void loader_leave(void)
{
    __atomic_sub_fetch(&threads_inside, 1, __ATOMIC_SEQ_CST);
    inside = false;
}

bool loader_is_entered(void)
{
    return inside;
}

int loader_visit(int (*visit)(struct dl_phdr_info *module, size_t size, void *context),
                 void *context)
{
    if (!loader_enter())
        return LOADER_BUSY;
    const int answer = dl_iterate_phdr(visit, context);
    loader_leave();
    return answer;
}

static int read_counts(struct dl_phdr_info *module, size_t size, void *counts)
{
    (void)size;
    *(struct loader_counts *)counts = (struct loader_counts){module->dlpi_adds, module->dlpi_subs};
    return 1;
}

bool loader_count(struct loader_counts *counts)
{
    return loader_visit(read_counts, counts) > 0;
}

void loader_after_fork(void)
{
    may_be_stuck |= threads_inside > 0;
}
