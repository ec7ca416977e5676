/*
 * Appending one small chunk at a time to an open dataset looks like a leak of about 300 bytes each,
 * for some 45,000 chunks. It is not one: the chunk index is filling HDF5's metadata cache, and the
 * growth stops there. Reported as a leak in: https://github.com/h5py/h5py/issues/382
 *
 *   control   the same chunk is written each time: flat
 */
#define _XOPEN_SOURCE 700
#include <hdf5.h>
#include <memslope.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CHECK(call) check((call), #call)

enum { CHUNK = 128 };

static char path[] = "append_chunk.XXXXXX";

static hid_t check(hid_t result, const char *call)
{
    if (result < 0) {
        fprintf(stderr, "failed: %s\n", call);
        exit(1);
    }
    return result;
}

static void remove_file(void)
{
    unlink(path);
}

static void write_chunk(hid_t set, hid_t chunk_space, hsize_t index)
{
    static const char bytes[CHUNK];
    hsize_t start = index * CHUNK, count = CHUNK, size = start + count;

    CHECK(H5Dset_extent(set, &size));
    hid_t space = CHECK(H5Dget_space(set));
    CHECK(H5Sselect_hyperslab(space, H5S_SELECT_SET, &start, NULL, &count, NULL));
    CHECK(H5Dwrite(set, H5T_NATIVE_CHAR, chunk_space, space, H5P_DEFAULT, bytes));
    CHECK(H5Sclose(space));
}

int main(int argc, char **argv)
{
    int control = argc == 2 && strcmp(argv[1], "control") == 0;
    if (argc != 1 + control) {
        fprintf(stderr, "usage: %s [control]\n", argv[0]);
        return 2;
    }

    hsize_t chunk = CHUNK, unlimited = H5S_UNLIMITED;
    CHECK(close(CHECK(mkstemp(path))));
    atexit(remove_file);
    hid_t file = CHECK(H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT));
    hid_t space = CHECK(H5Screate_simple(1, &chunk, &unlimited));
    hid_t creation = CHECK(H5Pcreate(H5P_DATASET_CREATE));
    CHECK(H5Pset_chunk(creation, 1, &chunk));
    hid_t set =
        CHECK(H5Dcreate2(file, "log", H5T_NATIVE_CHAR, space, H5P_DEFAULT, creation, H5P_DEFAULT));

    long n = memslope_begin(200000);
    for (long i = 0; i < n; i++) {
        write_chunk(set, space, control ? 0 : (hsize_t)i);
        memslope_tick();
    }

    CHECK(H5Dclose(set));
    CHECK(H5Pclose(creation));
    CHECK(H5Sclose(space));
    CHECK(H5Fclose(file));
    return 0;
}
