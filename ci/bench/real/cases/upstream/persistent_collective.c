/* Runs and frees a persistent collective. With `control`, a nonblocking one. */
#include "../case.h"

#include <mpi.h>

int main(int argc, char **argv)
{
    bool control = asked(argc, argv, "control");

    MPI_Init(&argc, &argv);
    for (long i = 0, n = memslope_begin(1000); i < n; i++) {
        int one = 1, sum;
        MPI_Request request;

        if (control) {
            MPI_Iallreduce(&one, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &request);
            MPI_Wait(&request, MPI_STATUS_IGNORE);
        } else {
            MPI_Allreduce_init(&one, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, MPI_INFO_NULL,
                               &request);
            MPI_Start(&request);
            MPI_Wait(&request, MPI_STATUS_IGNORE);
            MPI_Request_free(&request);
        }
        memslope_tick();
    }
    return MPI_Finalize();
}
