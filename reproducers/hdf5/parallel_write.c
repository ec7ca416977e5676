/*
 * A collective H5Dwrite() of a distributed 4-D array seems to leave tens of MB behind (HDF forum,
 * 2011). The memory is MPI's, and is taken once: ROMIO allocates cb_buffer_size, 16 MiB, on every
 * rank when the file opens, and frees it at close. The phases show that, and the loop has no slope.
 * mpi/parallel_write_mpiio.c does the same without HDF5.
 *
 * Run on 2 ranks or more. Link with -no-pie: in a PIE, MPICH's leak in mpi/datatype_commit.c adds a
 * slope to some launches.
 *
 *   control   sets cb_buffer_size to 1 MiB, and the retained memory shrinks with it
 */
#define _XOPEN_SOURCE 700
#include <hdf5.h>
#include <memslope.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifndef H5_HAVE_PARALLEL
int main(void)
{
    memslope_skip("this HDF5 was built without MPI");
}
#else

/* MPI's own errors are fatal by default. */
#define CHECK(call) check((call), #call)

/* Each rank holds STEPS x NZ x NY x NX doubles, 16 MiB, interleaved with the others along y. */
enum { STEPS = 1024, NZ = 4, NY = 16, NX = 32 };
static double values[STEPS][NZ][NY][NX];
static int rank, ranks;

static hid_t check(hid_t result, const char *call)
{
    if (result < 0) {
        fprintf(stderr, "rank %d: failed: %s\n", rank, call);
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
    return result;
}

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

static hid_t create_file(char *path, int small_buffer)
{
    if (rank == 0)
        CHECK(close(CHECK(mkstemp(path))));
    MPI_Bcast(path, (int)strlen(path), MPI_CHAR, 0, MPI_COMM_WORLD);

    MPI_Info hints;
    MPI_Info_create(&hints);
    if (small_buffer)
        MPI_Info_set(hints, "cb_buffer_size", "1048576");
    hid_t access = CHECK(H5Pcreate(H5P_FILE_ACCESS));
    CHECK(H5Pset_fapl_mpio(access, MPI_COMM_WORLD, hints));
    hid_t file = CHECK(H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, access));
    CHECK(H5Pclose(access));
    MPI_Info_free(&hints);
    return file;
}

static void write_steps(hid_t set, hsize_t first, hsize_t steps)
{
    hsize_t start[] = {first, 0, (hsize_t)rank * NY, 0}, count[] = {steps, NZ, NY, NX};

    hid_t memory = CHECK(H5Screate_simple(4, count, NULL));
    hid_t part = CHECK(H5Dget_space(set));
    CHECK(H5Sselect_hyperslab(part, H5S_SELECT_SET, start, NULL, count, NULL));
    hid_t transfer = CHECK(H5Pcreate(H5P_DATASET_XFER));
    CHECK(H5Pset_dxpl_mpio(transfer, H5FD_MPIO_COLLECTIVE));
    CHECK(H5Dwrite(set, H5T_NATIVE_DOUBLE, memory, part, transfer, values[first]));
    CHECK(H5Pclose(transfer));
    CHECK(H5Sclose(part));
    CHECK(H5Sclose(memory));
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
    prime_message_pools();
    hsize_t shape[] = {STEPS, NZ, (hsize_t)ranks * NY, NX};
    hid_t space = CHECK(H5Screate_simple(4, shape, NULL));

    /* The loop begins before the file opens, so that what opening keeps counts as retained. */
    long n = memslope_begin(1000);
    memslope_phase("open");
    char path[] = "parallel_write.XXXXXX";
    hid_t file = create_file(path, control);
    hid_t set = CHECK(
        H5Dcreate2(file, "array", H5T_NATIVE_DOUBLE, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));

    memslope_phase("write array");
    write_steps(set, 0, STEPS);

    memslope_phase("write steps");
    for (long i = 0; i < n; i++) {
        write_steps(set, i % STEPS, 1);
        memslope_tick();
    }

    memslope_phase("close");
    CHECK(H5Dclose(set));
    CHECK(H5Fclose(file));

    memslope_phase("finalize");
    CHECK(H5Sclose(space));
    if (rank == 0)
        CHECK(unlink(path));
    return MPI_Finalize();
}
#endif
