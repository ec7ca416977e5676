/* Loops that lose an HDF5 identifier per iteration. */
#include "../scenario.h"

#include <hdf5.h>
#include <malloc.h>
#include <sys/resource.h>

static void namesake(long iteration, long amount)
{
    (void)iteration;
    H5Screate(H5S_SCALAR);
    memslope_gauge("hdf5.ids", amount);
}

/* The allocator is given room for the whole loop, and then nobody gets any more. */
static void cramped(long iteration, long amount)
{
    enum { ROOM = 256 << 20, BLOCK = 1 << 16 };
    static void *blocks[ROOM / BLOCK];

    (void)amount;
    REQUIRE(H5Screate(H5S_SCALAR) > 0);
    if (iteration != 100)
        return;
    mallopt(M_TRIM_THRESHOLD, 2 * ROOM);
    for (size_t i = 0; i < ROOM / BLOCK; i++)
        blocks[i] = keep(malloc(BLOCK));
    for (size_t i = 0; i < ROOM / BLOCK; i++)
        free(blocks[i]);
    REQUIRE(setrlimit(RLIMIT_DATA, &(struct rlimit){1, 1}) == 0);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {{"namesake", namesake}, {"cramped", cramped}, {0}};
    return run_scenario(scenarios, argc, argv);
}
