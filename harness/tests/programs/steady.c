/* Loops that look busy, or allocate once, and lose nothing. */
#include "scenario.h"

#include <limits.h>
#include <pthread.h>
#include <stdint.h>
#include <sys/mman.h>
#include <threads.h>
#include <unistd.h>

enum { WORKERS = 4, SLOTS = 64 };

static void idle(long iteration, long amount)
{
    (void)iteration, (void)amount;
}

static void once_at(long iteration, long at, long amount)
{
    if (iteration == at)
        keep(malloc((size_t)amount));
}

static void once(long iteration, long amount)
{
    once_at(iteration, 1, amount);
}

static void once_later(long iteration, long amount)
{
    once_at(iteration, 10, amount);
}

/* Takes 100 B in each of the first AMOUNT iterations. */
static void cache(long iteration, long amount)
{
    static void **volatile entries;

    if (iteration <= amount) {
        void **entry = keep(malloc(100));
        *entry = entries;
        entries = entry;
    }
}

static void *churn(void *size)
{
    free(keep(malloc((size_t)size)));
    return NULL;
}

static void untouched_blocks(long iteration, long amount)
{
    (void)iteration;
    churn((void *)amount);
}

static int churn_c11(void *size)
{
    churn(size);
    return -7;
}

static void thread_churn(long iteration, long amount)
{
    pthread_t threads[WORKERS];
    pthread_attr_t attributes;
    thrd_t c11_thread;
    int answer;

    /* Several sizes, so that glibc both reuses stacks and unmaps them. */
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, (size_t)(1 + iteration % 7) << 21);
    for (long i = 0; i <= iteration % WORKERS; i++)
        REQUIRE(pthread_create(&threads[i], &attributes, churn, (void *)amount) == 0);
    REQUIRE(thrd_create(&c11_thread, churn_c11, (void *)amount) == thrd_success);
    REQUIRE(thrd_join(c11_thread, &answer) == thrd_success && answer == -7);
    for (long i = 0; i <= iteration % WORKERS; i++)
        REQUIRE(pthread_join(threads[i], NULL) == 0);
}

static void *slots[SLOTS];

static void swap_block(long index, long amount)
{
    free(
        __atomic_exchange_n(&slots[index % SLOTS], keep(malloc((size_t)amount)), __ATOMIC_ACQ_REL));
}

static void *swap_for_ever(void *amount)
{
    for (long i = 0; i < LONG_MAX; i++)
        swap_block(i, (long)amount);
    return NULL;
}

/* Another thread frees this one's blocks, and this one the other's, all through the ticks. */
static void cross_thread(long iteration, long amount)
{
    pthread_t thread;

    for (long i = 0; i < SLOTS; i++)
        swap_block(i, amount);
    if (iteration == 1)
        REQUIRE(pthread_create(&thread, NULL, swap_for_ever, (void *)amount) == 0);
}

/* Touches one more page of a buffer that was allocated whole. */
static void first_touch(long iteration, long amount)
{
    static char *buffer;
    long page = sysconf(_SC_PAGESIZE);

    if (!buffer) {
        buffer =
            mmap(NULL, (size_t)amount, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        REQUIRE(buffer != MAP_FAILED);
        madvise(buffer, (size_t)amount, MADV_NOHUGEPAGE);
    }
    buffer[iteration * page % amount] = 1;
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"idle", idle},
        {"once", once},
        {"once_later", once_later},
        {"cache", cache},
        {"untouched_blocks", untouched_blocks},
        {"thread_churn", thread_churn},
        {"cross_thread", cross_thread},
        {"first_touch", first_touch},
        {0},
    };
    return run_scenario(scenarios, argc, argv);
}
