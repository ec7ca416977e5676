/* Loops that lose one kind of thing, AMOUNT at a time. */
#include "scenario.h"

#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <unistd.h>

static void heap(long iteration, long amount)
{
    (void)iteration;
    keep(malloc((size_t)amount));
}

static void heap_and_one_step(long iteration, long amount)
{
    heap(iteration, amount);
    if (iteration == 200)
        heap(iteration, 25000);
}

/* Ten calls, each for AMOUNT bytes in the end. */
static void family(long iteration, long amount)
{
    size_t size = (size_t)amount;
    void *aligned;

    (void)iteration;
    keep(malloc(size));
    keep(calloc(size, 1));
    keep(realloc(NULL, size));
    keep(realloc(keep(malloc(3 * size)), size));
    keep(reallocarray(keep(malloc(1)), size, 1));
    REQUIRE(posix_memalign(&aligned, 64, size) == 0);
    keep(aligned);
    keep(aligned_alloc(256, size));
    keep(memalign(128, size));
    keep(valloc(size));
    keep(pvalloc(size));
}

static void *allocate(void *amount)
{
    return keep(malloc((size_t)amount));
}

static void from_thread(long iteration, long amount)
{
    pthread_t thread;

    (void)iteration;
    REQUIRE(pthread_create(&thread, NULL, allocate, (void *)amount) == 0);
    REQUIRE(pthread_join(thread, NULL) == 0);
}

static void descriptor(long iteration, long amount)
{
    (void)iteration, (void)amount;
    REQUIRE(open("/dev/null", O_RDONLY) >= 0);
}

/* These two go on when the system refuses. */
static void descriptor_unchecked(long iteration, long amount)
{
    (void)iteration, (void)amount;
    open("/dev/null", O_RDONLY);
}

static void heap_unchecked(long iteration, long amount)
{
    void *block = malloc((size_t)amount);

    (void)iteration;
    if (block)
        keep(block);
}

static void *sleep_for_ever(void *unused)
{
    while (!unused)
        pause();
    return unused;
}

static void thread(long iteration, long amount)
{
    pthread_t sleeper;

    (void)iteration, (void)amount;
    REQUIRE(pthread_create(&sleeper, NULL, sleep_for_ever, NULL) == 0);
}

static void map(long amount, int flags)
{
    REQUIRE(mmap(NULL, (size_t)amount, PROT_READ | PROT_WRITE, flags | MAP_ANONYMOUS, -1, 0) !=
            MAP_FAILED);
}

static void private_mapping(long iteration, long amount)
{
    (void)iteration;
    map(amount, MAP_PRIVATE);
}

static void shared_mapping(long iteration, long amount)
{
    (void)iteration;
    map(amount, MAP_SHARED);
}

/* No wrapper sees it, and it leaves the size of the address space as it was. */
static void reserved_mapping(long iteration, long amount)
{
    static char *reserve;

    if (!reserve)
        reserve = mmap(NULL, 1L << 30, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(syscall(SYS_mprotect, reserve + iteration * amount, amount, PROT_READ) == 0);
}

static void system_v(long iteration, long amount)
{
    int segment = shmget(IPC_PRIVATE, (size_t)amount, 0600);

    (void)iteration;
    REQUIRE(segment >= 0 && shmat(segment, NULL, 0) != (void *)-1);
    REQUIRE(shmctl(segment, IPC_RMID, NULL) == 0);
}

static void gauge(long iteration, long amount)
{
    memslope_gauge("open widgets", iteration * amount);
}

/* Each launch takes a letter from the file "tokens", and leaks if it is y. The last one stays. */
static void by_token(long iteration, long amount)
{
    static int leaking = -1;

    if (leaking < 0) {
        char tokens[256] = "";
        FILE *file = fopen("tokens", "r");
        REQUIRE(file && fgets(tokens, sizeof tokens, file) && freopen("tokens", "w", file));
        fputs(tokens[1] ? tokens + 1 : tokens, file);
        fclose(file);
        leaking = tokens[0] == 'y';
    }
    if (leaking)
        heap(iteration, amount);
}

/* Takes a new block whenever the address of the last one that it freed does not come back. */
static void unless_reused(long iteration, long amount)
{
    static uintptr_t previous;
    void *block = keep(malloc(40));

    if ((uintptr_t)block != previous)
        heap(iteration, amount);
    previous = (uintptr_t)block;
    free(block);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"heap", heap},
        {"heap_and_one_step", heap_and_one_step},
        {"family", family},
        {"from_thread", from_thread},
        {"descriptor", descriptor},
        {"descriptor_unchecked", descriptor_unchecked},
        {"heap_unchecked", heap_unchecked},
        {"thread", thread},
        {"private_mapping", private_mapping},
        {"shared_mapping", shared_mapping},
        {"reserved_mapping", reserved_mapping},
        {"system_v", system_v},
        {"gauge", gauge},
        {"by_token", by_token},
        {"unless_reused", unless_reused},
        {0},
    };
    return run_scenario(scenarios, argc, argv);
}
