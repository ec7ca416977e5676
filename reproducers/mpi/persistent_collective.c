/*
 * Open MPI keeps about 190 bytes for each persistent collective that is made, run and freed. No
 * report found. Run it on 2 ranks.
 *
 *   control   MPI_Iallreduce instead: flat
 */
#include <memslope.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>

/* Open MPI has had them since before it claimed MPI 4, at first as an extension. */
#if MPI_VERSION >= 4 || (defined OPEN_MPI && OMPI_MAJOR_VERSION >= 5)
#define allreduce_init MPI_Allreduce_init
#elif defined OPEN_MPI && OMPI_MAJOR_VERSION == 4
#include <mpi-ext.h>
#define allreduce_init MPIX_Allreduce_init
#else
#define allreduce_init(...)                                                                        \
    (MPI_Finalize(), memslope_skip("this MPI has no persistent collectives"))
#endif

int main(int argc, char **argv)
{
    int control = argc == 2 && strcmp(argv[1], "control") == 0;
    if (argc != 1 + control) {
        fprintf(stderr, "usage: %s [control]\n", argv[0]);
        return 2;
    }
    MPI_Init(&argc, &argv); /* errors are fatal by default */

    long n = memslope_begin(1000);
    for (long i = 0; i < n; i++) {
        int one = 1, sum;
        MPI_Request request;
        if (control) {
            MPI_Iallreduce(&one, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &request);
        } else {
            allreduce_init(&one, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, MPI_INFO_NULL,
                           &request);
            MPI_Start(&request);
        }
        /* NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): it does not know MPI_Start() */
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        if (!control)
            MPI_Request_free(&request);
        memslope_tick();
    }
    return MPI_Finalize();
}
