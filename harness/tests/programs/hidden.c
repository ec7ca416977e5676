/*
 * Growth that a short launch or a total hides, and loops that only look so: SCENARIO [AMOUNT].
 * Under MPI, the last rank runs the scenario and the others only tick.
 */
#include "scenario.h"

#include <sys/mman.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

enum { ITEM = 1000, PAGE = 4096, CHUNK = 1 << 20, CACHED = 40000 };

static long count;
static void **items;
static long item_count;

static void make_items(long wanted)
{
    item_count = wanted;
    items = keep(calloc((size_t)wanted, sizeof *items));
    for (long i = 0; i < wanted; i++)
        items[i] = keep(malloc(ITEM));
}

static void free_items(void)
{
    for (long i = 0; i < item_count; i++)
        free(items[i]);
}

static void lose(long amount)
{
    if (amount > 0)
        keep(malloc((size_t)amount));
}

static void pool(long iteration, long amount)
{
    static char *chunk;
    const long index = (iteration - 1) % (CHUNK / amount);

    if (index == 0)
        chunk = keep(malloc(CHUNK));
    memset(chunk + index * amount, 1, (size_t)amount);
}

static void late(long iteration, long amount)
{
    lose(iteration > 20000 ? amount : 0);
}

static void rare(long iteration, long amount)
{
    lose(iteration % 10000 == 0 ? amount : 0);
}

static void work_through(long wanted, long iteration, long amount)
{
    if (iteration == 1)
        make_items(wanted);
    if (iteration <= item_count) {
        free(items[iteration - 1]);
        items[iteration - 1] = NULL;
    }
    lose(amount);
}

static void work_list(long iteration, long amount)
{
    work_through(count, iteration, amount);
}

static void half_a_list(long iteration, long amount)
{
    work_through(2 * count, iteration, amount);
}

static void fixed_list(long iteration, long amount)
{
    work_through(CACHED, iteration, amount);
}

static __attribute__((noinline)) void *new_item(long size)
{
    return keep(malloc((size_t)size));
}

/* One line allocates both the list and what is lost. */
static void one_constructor(long iteration, long amount)
{
    if (iteration == 1) {
        items = keep(calloc((size_t)count, sizeof *items));
        for (long i = 0; i < count; i++)
            items[i] = new_item(ITEM);
    }
    free(items[iteration - 1]);
    new_item(amount);
}

static void fixed_list_released(long iteration, long amount)
{
    if (iteration == 1)
        atexit(free_items);
    fixed_list(iteration, amount);
}

static void *map_page(void)
{
    void *page = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    REQUIRE(page != MAP_FAILED);
    return page;
}

static void mapped_list(long iteration, long pages)
{
    if (iteration == 1) {
        items = keep(calloc((size_t)count, sizeof *items));
        for (long i = 0; i < count; i++)
            items[i] = map_page();
    }
    munmap(items[iteration - 1], PAGE);
    for (long i = 0; i < pages; i++)
        map_page();
}

static void replace(long slots, long iteration, long slot, long size)
{
    if (iteration == 1)
        make_items(slots);
    free(items[slot]);
    items[slot] = keep(malloc((size_t)size));
}

/* A queue or cache of AMOUNT entries, which is full before the loop. Two are a double buffer. */
static void ring(long iteration, long slots)
{
    replace(slots, iteration, (iteration - 1) % slots, ITEM);
}

static void ring_of_smaller_entries(long iteration, long slots)
{
    replace(slots, iteration, (iteration - 1) % slots, ITEM / 2);
}

static void random_eviction(long iteration, long slots)
{
    static unsigned short seed[3];

    replace(slots, iteration, nrand48(seed) % slots, ITEM);
}

static void convert_in_place(long iteration, long amount)
{
    (void)amount;
    if (iteration == 1)
        atexit(free_items);
    replace(count, iteration, iteration - 1, ITEM);
}

#ifdef WITH_MPI
static void communicator_list(long iteration, long lost)
{
    static MPI_Comm *communicators;
    MPI_Comm copy;

    if (iteration == 1) {
        communicators = keep(calloc((size_t)count, sizeof(MPI_Comm)));
        for (long i = 0; i < count; i++)
            MPI_Comm_dup(MPI_COMM_SELF, &communicators[i]);
    }
    MPI_Comm_free(&communicators[iteration - 1]);
    for (long i = 0; i < lost; i++)
        MPI_Comm_dup(MPI_COMM_SELF, &copy);
}
#endif

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"pool", pool},
        {"late", late},
        {"rare", rare},
        {"work_list", work_list},
        {"half_a_list", half_a_list},
        {"fixed_list", fixed_list},
        {"one_constructor", one_constructor},
        {"fixed_list_released", fixed_list_released},
        {"mapped_list", mapped_list},
        {"ring", ring},
        {"ring_of_smaller_entries", ring_of_smaller_entries},
        {"random_eviction", random_eviction},
        {"convert_in_place", convert_in_place},
#ifdef WITH_MPI
        {"communicator_list", communicator_list},
#endif
        {0},
    };
    const struct scenario *scenario = find_scenario(scenarios, argc, argv);
    int rank = 0, size = 1;

#ifdef WITH_MPI
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
#endif
    count = memslope_begin(100);
    for (long i = 1; i <= count; i++) {
        if (rank == size - 1)
            scenario->iterate(i, number_argument(argc, argv, 2, 1));
        memslope_tick();
    }
#ifdef WITH_MPI
    MPI_Finalize();
#endif
    return 0;
}
