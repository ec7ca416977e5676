/*
 * MPICH 4.0.2 and 4.3.1 on UCX leak 56 bytes, allocated in ucp_dt_create_generic(), for each
 * derived datatype that is committed and freed. 5.0.2 is clean.
 *
 * It leaks only when bit 31 of the heap's address is set: in about half the launches of a PIE, and
 * in none without PIE. Use `memslope run --launches 16`. One rank is enough.
 *
 *   control   the type is never committed: flat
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

    long n = memslope_begin(4000);
    for (long i = 0; i < n; i++) {
        MPI_Datatype type;
        MPI_Type_vector(4, 1, 2, MPI_DOUBLE, &type);
        if (!control)
            MPI_Type_commit(&type);
        MPI_Type_free(&type);
        memslope_tick();
    }
    return MPI_Finalize();
}
