/*
 * Open MPI's free list mca_pml_base_send_requests grows without limit (Open MPI devel list, 2013).
 * No cause was published. These two loops induce the same growth by holding on to send requests:
 * they are the caller's faults, not bugs in MPI. MPI_Finalize() frees the pools, so leak checkers
 * see nothing. MPICH's pools grow too.
 *
 * Run on 2 ranks. Pools grow in steps, so use 20,000 iterations or more; MPICH 4.0.2 aborts at
 * 262,144 live requests. By default, synchronous sends are received only after the loop.
 *
 *   unwaited   the other loop: each send is received at once, but never waited for
 *   large      it sends 64 KiB instead of 1 KiB; MPICH needs no request for a small send
 *   control    the loop receives, or waits, in time: no growth
 */
#include <memslope.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>

static char message[64 * 1024];
static int rank;

static void receive(int size)
{
    MPI_Recv(message, size, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void ping_pong(MPI_Comm comm)
{
    if (rank == 0)
        MPI_Send(NULL, 0, MPI_CHAR, 1, 0, comm);
    MPI_Recv(NULL, 0, MPI_CHAR, 1 - rank, 0, comm, MPI_STATUS_IGNORE);
    if (rank == 1)
        MPI_Send(NULL, 0, MPI_CHAR, 0, 0, comm);
}

/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): the missing waits are the point */
static void unreceived_loop(int control)
{
    /* On a communicator of its own, Open MPI need not search the backlog for each ping. */
    MPI_Comm side;
    MPI_Comm_dup(MPI_COMM_WORLD, &side);

    long n = memslope_begin(20000);
    for (long i = 0; i < n; i++) {
        if (rank == 0) {
            MPI_Request request;
            MPI_Issend(message, 8, MPI_CHAR, 1, 0, MPI_COMM_WORLD, &request);
            MPI_Request_free(&request);
        } else if (control) {
            receive(8);
        }
        if (i % 16 == 0) /* often enough to keep the ranks in step; MPICH searches every time */
            ping_pong(side);
        memslope_tick();
    }

    for (long i = 0; i < n && rank == 1 && !control; i++)
        receive(8);
    ping_pong(side);
    MPI_Comm_free(&side);
}

static void unwaited_loop(int control, int size)
{
    long n = memslope_begin(20000);
    for (long i = 0; i < n; i++) {
        if (rank == 0) {
            MPI_Request request;
            MPI_Isend(message, size, MPI_CHAR, 1, 0, MPI_COMM_WORLD, &request);
            if (control)
                MPI_Wait(&request, MPI_STATUS_IGNORE);
        } else {
            receive(size);
        }
        int sum;
        MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        memslope_tick();
    }
}
/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */

static int has_word(char **words, const char *word)
{
    while (*words && strcmp(*words, word) != 0)
        words++;
    return *words != NULL;
}

int main(int argc, char **argv)
{
    int unwaited = has_word(argv + 1, "unwaited"), control = has_word(argv + 1, "control");
    int large = unwaited && has_word(argv + 1, "large"), ranks;

    MPI_Init(NULL, NULL); /* errors are fatal by default */
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (ranks != 2 || argc != 1 + unwaited + large + control) {
        fprintf(stderr, "usage: mpiexec -n 2 %s [unwaited [large]] [control]\n", argv[0]);
        MPI_Finalize();
        return 2;
    }

    if (unwaited)
        unwaited_loop(control, large ? (int)sizeof message : 1024);
    else
        unreceived_loop(control);
    return MPI_Finalize();
}
