#include "tracker/heap/counters.h"

#include "tracker/runtime/own_memory.h"

#include <pthread.h>

enum { READ_ATTEMPTS = 3, TOLERATED_DRIFT = 65536, BATCH = 256, MAX_BATCHES = CAPACITY(1024, 1) };

THREAD_LOCAL struct counters *thread_counters;
static THREAD_LOCAL bool thread_exiting;

/* The end of the list is shared by the threads that have no counters, and is updated atomically. */
static struct counters shared_counters = {.in_use = true};
static struct counters *all_counters = &shared_counters;
static pthread_key_t exit_key;

static void give_back(void *unused)
{
    struct counters *counters = thread_counters;

    (void)unused;
    thread_exiting = true;
    thread_counters = NULL;
    if (counters)
        STORE(counters->in_use, false);
}

void counters_start(void)
{
    pthread_key_create(&exit_key, give_back);
}

struct counters *counters_all(void)
{
    return LOAD(all_counters);
}

void counters_watch_thread(void)
{
    pthread_setspecific(exit_key, &exit_key);
}

/* Side by side, since every tick reads them all. */
static struct counters *new_counters(void)
{
    static struct counters *batches[MAX_BATCHES];
    static size_t count;
    const size_t index = __atomic_fetch_add(&count, 1, __ATOMIC_RELAXED), batch = index / BATCH;

    if (batch >= MAX_BATCHES ||
        !own_memory_allocate_once((void **)&batches[batch], BATCH * sizeof **batches))
        return NULL;
    return &batches[batch][index % BATCH];
}

static struct counters *claim(void)
{
    struct counters *counters;

    for (counters = LOAD(all_counters); counters; counters = counters->next)
        if (!LOAD(counters->in_use) && !__atomic_test_and_set(&counters->in_use, __ATOMIC_ACQUIRE))
            return counters;

    counters = new_counters();
    if (!counters)
        return NULL;
    counters->in_use = true;
    counters->next = LOAD(all_counters);
    while (!__atomic_compare_exchange_n(&all_counters, &counters->next, counters, true,
                                        __ATOMIC_RELEASE, __ATOMIC_RELAXED))
        continue;
    return counters;
}

SLOW_PATH void counters_add_slowly(uint64_t allocated, uint64_t freed)
{
    __atomic_fetch_add(&shared_counters.allocated, allocated, __ATOMIC_RELEASE);
    __atomic_fetch_add(&shared_counters.freed, freed, __ATOMIC_RELEASE);
    if (!thread_exiting) {
        thread_counters = claim();
        counters_watch_thread();
    }
}

static uint64_t total_freed(void)
{
    uint64_t freed = 0;
    for (const struct counters *counters = LOAD(all_counters); counters; counters = counters->next)
        freed += LOAD(counters->freed);
    return freed;
}

static NO_INLINE int64_t live_bytes_of_all_threads(void)
{
    uint64_t freed = total_freed();

    for (int attempt = 1;; attempt++) {
        /* Frees are read first, so the allocation of every block that they include is seen too. */
        uint64_t allocated = 0, freed_since = 0;
        for (const struct counters *each = LOAD(all_counters); each; each = each->next) {
            allocated += LOAD(each->allocated);
            freed_since += LOAD(each->freed);
        }
        /* If this thread lost its processor, much was freed meanwhile, and it would read high. */
        if (freed_since - freed <= TOLERATED_DRIFT || attempt == READ_ATTEMPTS)
            return (int64_t)(allocated - freed);
        freed = freed_since;
    }
}

int64_t counters_live_bytes(void)
{
    const struct counters *own = thread_counters;
    const uint64_t freed = LOAD(shared_counters.freed) + (own ? LOAD(own->freed) : 0);

    if (!own || LOAD(all_counters) != own || own->next != &shared_counters)
        return live_bytes_of_all_threads();
    /* No other thread has counters. */
    return (int64_t)(LOAD(shared_counters.allocated) + LOAD(own->allocated) - freed);
}
