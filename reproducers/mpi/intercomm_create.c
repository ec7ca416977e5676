/*
 * Creating and freeing an intercommunicator keeps memory: about 130 bytes in Open MPI 5, less in
 * 4.1 (https://github.com/open-mpi/ompi/issues/12019), and about 230 in MPICH from 5.0.0, for which
 * no public report is known. Run it on 2 ranks.
 *
 *   control   a duplicate of MPI_COMM_WORLD instead: flat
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
    MPI_Comm half;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (size < 2) {
        MPI_Finalize();
        memslope_skip("it needs 2 ranks");
    }
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);

    long n = memslope_begin(4000);
    for (long i = 0; i < n; i++) {
        MPI_Comm joined;
        if (control)
            MPI_Comm_dup(MPI_COMM_WORLD, &joined);
        else
            MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - rank % 2, 0, &joined);
        MPI_Comm_free(&joined);
        memslope_tick();
    }

    MPI_Comm_free(&half);
    return MPI_Finalize();
}
