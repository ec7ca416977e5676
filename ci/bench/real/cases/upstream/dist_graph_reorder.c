/* Makes and frees a distributed graph whose ranks may be reordered. With `control` they may not. */
#include "../case.h"

#include <mpi.h>

int main(int argc, char **argv)
{
    int reorder = !asked(argc, argv, "control"), rank, size;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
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
