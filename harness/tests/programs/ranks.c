/* The last rank runs the scenario, and the others only tick. Nothing is sent, so ranks never wait.
 */
#include "scenario.h"

#include <mpi.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

static void heap(long iteration, long amount)
{
    (void)iteration;
    keep(malloc((size_t)amount));
}

static void mappings(long iteration, long amount)
{
    const int access = PROT_READ | PROT_WRITE;

    (void)iteration;
    REQUIRE(mmap(NULL, (size_t)amount, access, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
    REQUIRE(mmap(NULL, 2 * (size_t)amount, access, MAP_SHARED | MAP_ANONYMOUS, -1, 0) !=
            MAP_FAILED);
}

static void be_killed(long iteration, long amount)
{
    if (iteration == amount)
        raise(SIGKILL);
}

static void aborts(long iteration, long amount)
{
    if (iteration == 50)
        MPI_Abort(MPI_COMM_WORLD, (int)amount);
}

static void hang(long iteration, long amount)
{
    (void)iteration, (void)amount;
    for (;;)
        pause();
}

static void skip(long iteration, long amount)
{
    (void)iteration, (void)amount;
    memslope_skip("one rank cannot run");
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"heap", heap},
        {"mappings", mappings},
        {"be_killed", be_killed},
        {"aborts", aborts},
        {"hang", hang},
        {"skip", skip},
        {0},
    };
    const struct scenario *scenario = find_scenario(scenarios, argc, argv);
    int rank, size;

    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    long count = memslope_begin(100);
    for (long i = 1; i <= count; i++) {
        if (rank == size - 1)
            scenario->iterate(i, number_argument(argc, argv, 2, 1));
        memslope_tick();
    }
    return MPI_Finalize();
}
