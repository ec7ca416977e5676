/*
 * Open MPI keeps a group, about 100 bytes, for each communicator from MPI_Graph_create() that is
 * freed. No report found.
 *
 *   control   a Cartesian communicator instead: flat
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

    int one = 1, self = 0; /* one node, with an edge to itself */

    long n = memslope_begin(1000);
    for (long i = 0; i < n; i++) {
        MPI_Comm ring;
        if (control)
            MPI_Cart_create(MPI_COMM_SELF, 1, &one, &one, 0, &ring);
        else
            MPI_Graph_create(MPI_COMM_SELF, 1, &one, &self, 0, &ring);
        MPI_Comm_free(&ring);
        memslope_tick();
    }
    return MPI_Finalize();
}
