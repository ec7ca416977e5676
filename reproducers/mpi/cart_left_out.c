/*
 * Open MPI keeps about 100 bytes on each rank that MPI_Cart_create() leaves out of the grid. No
 * report found. Run it on 2 ranks.
 *
 *   control   the grid has room for every rank: flat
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

    int rank, size;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (size < 2) {
        MPI_Finalize();
        memslope_skip("it needs 2 ranks");
    }

    int length = control ? size : size - 1, periodic = 0;

    long n = memslope_begin(1000);
    for (long i = 0; i < n; i++) {
        MPI_Comm grid;
        MPI_Cart_create(MPI_COMM_WORLD, 1, &length, &periodic, 0, &grid);
        if (grid != MPI_COMM_NULL)
            MPI_Comm_free(&grid);
        memslope_tick();
    }
    return MPI_Finalize();
}
