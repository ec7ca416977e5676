/*
 * Where Open MPI carries one-sided operations in active messages, as it can between ranks of one
 * node, it loses memory for each MPI_Get() that needs several fragments: 256 bytes for 128 KiB. No
 * report found. Run it on 2 ranks.
 *
 *   control   a single byte, which needs one fragment: flat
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

    static char exposed[128 * 1024], copy[sizeof exposed];
    int length = control ? 1 : sizeof exposed;
    MPI_Win window;
    MPI_Win_create(exposed, sizeof exposed, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
    MPI_Win_fence(0, window);

    long n = memslope_begin(1000);
    for (long i = 0; i < n; i++) {
        if (rank == 0)
            MPI_Get(copy, length, MPI_CHAR, 1, 0, length, MPI_CHAR, window);
        MPI_Win_fence(0, window);
        memslope_tick();
    }

    MPI_Win_free(&window);
    return MPI_Finalize();
}
