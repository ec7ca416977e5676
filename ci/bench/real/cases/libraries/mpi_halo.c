/* Two ranks exchange a halo and make an info object. With `leak`, rank 1 does not free it. */
#include "../case.h"

#include <mpi.h>

enum { CELLS = 512 };

int main(int argc, char **argv)
{
    static double edge[CELLS], halo[CELLS];
    bool leak = asked(argc, argv, "leak");
    int rank;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (long i = 0, n = memslope_begin(1000); i < n; i++) {
        MPI_Request requests[2];
        MPI_Status statuses[2];
        MPI_Info hints;

        MPI_Irecv(halo, CELLS, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD, &requests[0]);
        MPI_Isend(edge, CELLS, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD, &requests[1]);
        MPI_Waitall(2, requests, statuses);

        MPI_Info_create(&hints);
        MPI_Info_set(hints, "access_style", "write_once");
        if (!leak || rank == 0)
            MPI_Info_free(&hints);
        memslope_tick();
    }
    return MPI_Finalize();
}
