/*
 * The collective writes of hdf5/parallel_write.c in plain MPI-IO. They retain the same memory, so
 * it is not HDF5's: ROMIO allocates cb_buffer_size, 16 MiB, on every rank when the file opens, and
 * frees it at close. The loop has no slope.
 *
 * Run on 2 ranks or more. Link with -no-pie: in a PIE, MPICH's leak in datatype_commit.c adds a
 * slope to some launches.
 *
 *   control   sets cb_buffer_size to 1 MiB, and the retained memory shrinks with it
 */
#include <memslope.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Each rank holds STEPS x NZ x NY x NX doubles, 16 MiB, interleaved with the others along y. */
enum { STEPS = 1024, NZ = 4, NY = 16, NX = 32 };
static double values[STEPS][NZ][NY][NX];
static int rank, ranks;

/* MPI takes a pool when a message first arrives before its receive. Left to chance, that is a step
 * at a random iteration. */
static void prime_message_pools(void)
{
    for (int size = 1; size <= 4096; size *= 8) {
        MPI_Request send;
        MPI_Isend(values[0], size, MPI_BYTE, (rank + 1) % ranks, 0, MPI_COMM_WORLD, &send);
        MPI_Probe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Recv(values[1], size, MPI_BYTE, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Wait(&send, MPI_STATUS_IGNORE);
    }
}

static MPI_File open_scratch_file(int small_buffer)
{
    char path[64];
    snprintf(path, sizeof path, "parallel_write_mpiio.%ld", (long)getpid());
    MPI_Bcast(path, sizeof path, MPI_CHAR, 0, MPI_COMM_WORLD);

    MPI_Info hints;
    MPI_File file;
    MPI_Info_create(&hints);
    if (small_buffer)
        MPI_Info_set(hints, "cb_buffer_size", "1048576");
    MPI_File_open(MPI_COMM_WORLD, path, MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE,
                  hints, &file);
    MPI_Info_free(&hints);
    return file;
}

static void write_steps(MPI_File file, int first, int steps)
{
    int shape[] = {STEPS, NZ, ranks * NY, NX};
    int start[] = {first, 0, rank * NY, 0}, count[] = {steps, NZ, NY, NX};
    MPI_Datatype part;

    MPI_Type_create_subarray(4, shape, count, start, MPI_ORDER_C, MPI_DOUBLE, &part);
    MPI_Type_commit(&part);
    MPI_File_set_view(file, 0, MPI_DOUBLE, part, "native", MPI_INFO_NULL);
    MPI_File_write_all(file, values[first], steps * NZ * NY * NX, MPI_DOUBLE, MPI_STATUS_IGNORE);
    MPI_Type_free(&part);
}

int main(int argc, char **argv)
{
    int control = argc == 2 && strcmp(argv[1], "control") == 0;
    if (argc != 1 + control) {
        fprintf(stderr, "usage: %s [control]\n", argv[0]);
        return 2;
    }
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    /* Errors on files are now fatal, as all others are by default. */
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
    prime_message_pools();

    /* The loop begins before the file opens, so that what opening keeps counts as retained. */
    long n = memslope_begin(1000);
    memslope_phase("open");
    MPI_File file = open_scratch_file(control);

    memslope_phase("write array");
    write_steps(file, 0, STEPS);

    memslope_phase("write steps");
    for (long i = 0; i < n; i++) {
        write_steps(file, (int)(i % STEPS), 1);
        memslope_tick();
    }

    memslope_phase("close");
    MPI_File_close(&file);

    memslope_phase("finalize");
    return MPI_Finalize();
}
