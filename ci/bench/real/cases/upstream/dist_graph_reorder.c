/* Makes and frees a distributed graph whose ranks may be reordered. With `control` they may not. */
#include "../case.h"

#include <mpi.h>

/*
 * Open MPI can hang when the tags of its nonblocking collectives, which count down, meet those of
 * MPI_Dist_graph_create: its issue 13918. This takes them past that point.
 */
static void pass_clashing_tags(void)
{
    for (int i = 0; i < 64; i++) {
        int value = 0;
        MPI_Request request;
        MPI_Ibcast(&value, 1, MPI_INT, 0, MPI_COMM_WORLD, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
}

int main(int argc, char **argv)
{
    int reorder = !asked(argc, argv, "control"), rank, size;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    pass_clashing_tags();
    for (long i = 0, n = memslope_begin(1000); i < n; i++) {
        int degree = 1, next = (rank + 1) % size;
        MPI_Comm graph;

        MPI_Dist_graph_create(MPI_COMM_WORLD, 1, &rank, &degree, &next, MPI_UNWEIGHTED,
                              MPI_INFO_NULL, reorder, &graph);
        MPI_Comm_free(&graph);
        memslope_tick();
    }
    return MPI_Finalize();
}
