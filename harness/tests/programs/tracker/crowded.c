/* Loops that fill one of the tracker's tables. */
#include "plugins.h"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

static const char *name_of_length(long length)
{
    static char name[4096];

    return memset(name, 'n', (size_t)length);
}

static void gauge_name(long iteration, long amount)
{
    memslope_gauge(name_of_length(amount), iteration);
}

static void phase_name(long iteration, long amount)
{
    (void)iteration;
    memslope_phase(name_of_length(amount));
    keep(malloc(100));
}

static void phase_names(long iteration, long amount)
{
    char name[32];

    snprintf(name, sizeof name, "step %ld", iteration % amount);
    memslope_phase(name);
    keep(malloc(100));
}

/* Only the phase that is open at the tick is not also left before it. */
static void phase_visits(long iteration, long amount)
{
    (void)iteration;
    for (long i = 0; i < amount; i++)
        memslope_phase("often");
    memslope_phase("once");
    keep(malloc(100));
    memslope_phase("last");
}

/* With a gauge that is refused, it would take a day. */
static void slow_with_gauge_name(long iteration, long amount)
{
    gauge_name(iteration, amount);
    usleep(10000);
}

/* NOLINTNEXTLINE(misc-no-recursion): that is its purpose */
static __attribute__((noinline)) void frames(long iteration, long amount)
{
    if (amount > 0)
        frames(iteration, amount - 1);
    else
        keep(malloc(100));
    __asm__ volatile(""); /* no tail call */
}

/* Each of the first iterations loads libhdf5_N.so. The last of them then works in every one. */
static void plugins(long iteration, long amount)
{
    static plugin_function *work;
    char path[32];

    if (!work || iteration <= amount) {
        snprintf(path, sizeof path, "./libhdf5_%ld.so", iteration);
        work = load_plugin(path, 0);
    }
    keep(work());
}

static __attribute__((noinline)) void map_page(void)
{
    REQUIRE(mmap(NULL, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
}

static void mappings_of_one_stack(long iteration, long amount)
{
    (void)iteration;
    for (volatile long i = 0; i < amount; i++)
        map_page();
}

static void mappings_of_two_stacks(long iteration, long amount)
{
    (void)iteration;
    for (volatile long i = 0; i < amount; i += 2) {
        map_page();
        map_page();
    }
}

static pthread_barrier_t all_there;

static void *lose_together(void *unused)
{
    keep(malloc(100));
    pthread_barrier_wait(&all_there);
    return unused;
}

/* AMOUNT threads live at once, and each loses 100 B. */
static void threads(long iteration, long amount)
{
    pthread_t *all = keep(calloc((size_t)amount, sizeof *all));
    pthread_attr_t attributes;

    (void)iteration;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 1 << 16);
    pthread_barrier_init(&all_there, NULL, (unsigned)amount);
    for (long i = 0; i < amount; i++)
        REQUIRE(pthread_create(&all[i], &attributes, lose_together, NULL) == 0);
    for (long i = 0; i < amount; i++)
        REQUIRE(pthread_join(all[i], NULL) == 0);
    pthread_barrier_destroy(&all_there);
    free(all);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"gauge_name", gauge_name},
        {"phase_name", phase_name},
        {"phase_names", phase_names},
        {"phase_visits", phase_visits},
        {"slow_with_gauge_name", slow_with_gauge_name},
        {"frames", frames},
        {"plugins", plugins},
        {"mappings_of_one_stack", mappings_of_one_stack},
        {"mappings_of_two_stacks", mappings_of_two_stacks},
        {"threads", threads},
        {0},
    };
    return run_scenario(scenarios, argc, argv);
}
