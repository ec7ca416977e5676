/*
 * Open MPI keeps about 33 kB for each window that has seen an MPI_Accumulate, after the window is
 * freed. No report found. Run it on 2 ranks.
 *
 *   control   MPI_Put instead: flat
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

    long n = memslope_begin(500);
    for (long i = 0; i < n; i++) {
        int target = 0, one = 1;
        MPI_Win window;
        MPI_Win_create(&target, sizeof target, sizeof target, MPI_INFO_NULL, MPI_COMM_WORLD,
                       &window);
        MPI_Win_fence(0, window);
        if (rank == 1 && control)
            MPI_Put(&one, 1, MPI_INT, 0, 0, 1, MPI_INT, window);
        else if (rank == 1)
            MPI_Accumulate(&one, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_SUM, window);
        MPI_Win_fence(0, window);
        MPI_Win_free(&window);
        memslope_tick();
    }
    return MPI_Finalize();
}
