/*
 * Open MPI keeps about 2 kB, which PMIx allocates, for each communicator from
 * MPI_Comm_create_from_group() that is freed. No report found. Run it on 2 ranks.
 *
 *   control   MPI_Comm_create_group() instead: flat
 */
#include <memslope.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>

#ifdef MPI_SESSION_NULL
int main(int argc, char **argv)
{
    int control = argc == 2 && strcmp(argv[1], "control") == 0;
    if (argc != 1 + control) {
        fprintf(stderr, "usage: %s [control]\n", argv[0]);
        return 2;
    }
    MPI_Init(&argc, &argv); /* errors are fatal by default */

    MPI_Group world;
    MPI_Comm_group(MPI_COMM_WORLD, &world);

    long n = memslope_begin(200);
    for (long i = 0; i < n; i++) {
        MPI_Comm copy;
        if (control)
            MPI_Comm_create_group(MPI_COMM_WORLD, world, 0, &copy);
        else
            MPI_Comm_create_from_group(world, "copy", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &copy);
        MPI_Comm_free(&copy);
        memslope_tick();
    }

    MPI_Group_free(&world);
    return MPI_Finalize();
}
#else
int main(void)
{
    memslope_skip("sessions came with MPI 4");
}
#endif
