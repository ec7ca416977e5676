/*
 * Two ranks pass a small message back and forth, with a tick for each round trip. Rank 0 prints the
 * nanoseconds of a round trip in the fastest block: any other work on the machine only adds to it.
 *
 * PROGRAM [requests]: with the word, by MPI_Irecv, MPI_Isend and MPI_Wait.
 */
#include <float.h>
#include <memslope.h>
#include <mpi.h>
#include <stdio.h>

enum { BLOCK = 1000 };

static long sent, received;

static void with_blocking_calls(int rank)
{
    if (rank == 0)
        MPI_Send(&sent, 1, MPI_LONG, 1, 0, MPI_COMM_WORLD);
    MPI_Recv(&received, 1, MPI_LONG, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank == 1)
        MPI_Send(&sent, 1, MPI_LONG, 0, 0, MPI_COMM_WORLD);
}

static void with_requests(int rank)
{
    MPI_Request receive, send;

    MPI_Irecv(&received, 1, MPI_LONG, 1 - rank, 0, MPI_COMM_WORLD, &receive);
    if (rank == 1)
        MPI_Wait(&receive, MPI_STATUS_IGNORE);
    MPI_Isend(&sent, 1, MPI_LONG, 1 - rank, 0, MPI_COMM_WORLD, &send);
    MPI_Wait(&send, MPI_STATUS_IGNORE);
    if (rank != 1)
        MPI_Wait(&receive, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    void (*round_trip)(int rank) = argc > 1 ? with_requests : with_blocking_calls;
    double fastest = DBL_MAX;
    int rank;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (long blocks = memslope_begin(200L * BLOCK) / BLOCK; blocks > 0; blocks--) {
        const double start = MPI_Wtime();
        for (int i = 0; i < BLOCK; i++) {
            round_trip(rank);
            memslope_tick();
        }
        const double seconds = MPI_Wtime() - start;
        fastest = seconds < fastest ? seconds : fastest;
    }
    if (rank == 0)
        printf("round trip: %.1f ns\n", fastest / BLOCK * 1e9);
    return MPI_Finalize();
}
