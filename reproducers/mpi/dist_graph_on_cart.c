/*
 * Open MPI 5.0 keeps about 160 bytes each time a distributed graph is made from a Cartesian
 * communicator and both are freed: https://github.com/open-mpi/ompi/pull/14421
 *
 *   control   the graph is made from MPI_COMM_WORLD: flat
 */
#include <memslope.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv)
{
    int control = argc == 2 && strcmp(argv[1], "control") == 0;
    if (argc != 1 + control) {
        fprintf(stderr, "usage: %s [control]\n", argv[0]);
        return 2;
    }
    MPI_Init(&argc, &argv); /* errors are fatal by default */

    int rank, size, periodic = 1, weight = 1;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int previous = (rank + size - 1) % size, next = (rank + 1) % size;

    long n = memslope_begin(4000);
    for (long i = 0; i < n; i++) {
        MPI_Comm ring, graph;
        MPI_Cart_create(MPI_COMM_WORLD, 1, &size, &periodic, 0, &ring);
        MPI_Dist_graph_create_adjacent(control ? MPI_COMM_WORLD : ring, 1, &previous, &weight, 1,
                                       &next, &weight, MPI_INFO_NULL, 0, &graph);
        MPI_Comm_free(&graph);
        MPI_Comm_free(&ring);
        memslope_tick();
    }
    return MPI_Finalize();
}
