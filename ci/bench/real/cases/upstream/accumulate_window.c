/* Makes and frees a window that sees one MPI_Accumulate. With `control`, an MPI_Put. */
#include "../case.h"

#include <mpi.h>

int main(int argc, char **argv)
{
    bool control = asked(argc, argv, "control");
    int rank;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (long i = 0, n = memslope_begin(1000); i < n; i++) {
        int cell = 0, one = 1;
        MPI_Win window;

        MPI_Win_create(&cell, sizeof cell, sizeof cell, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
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
