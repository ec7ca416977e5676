/*
 * H5Pget_virtual_vspace() returns a new dataspace, about 500 bytes, which the caller must close.
 * This loop does not, so the bug is the caller's and not HDF5's. H5close() frees them all, so leak
 * checkers see nothing. Met in: https://github.com/deshaw/versioned-hdf5/pull/383
 *
 *   control   with H5Sclose(): flat
 */
#include <hdf5.h>
#include <memslope.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(call) check((call), #call)

#if H5_VERSION_GE(1, 10, 0)

static hid_t check(hid_t result, const char *call)
{
    if (result < 0) {
        fprintf(stderr, "failed: %s\n", call);
        exit(1);
    }
    return result;
}

int main(int argc, char **argv)
{
    int control = argc == 2 && strcmp(argv[1], "control") == 0;
    if (argc != 1 + control) {
        fprintf(stderr, "usage: %s [control]\n", argv[0]);
        return 2;
    }

    hid_t space = CHECK(H5Screate_simple(1, (hsize_t[]){100}, NULL));
    hid_t creation = CHECK(H5Pcreate(H5P_DATASET_CREATE));
    CHECK(H5Pset_virtual(creation, space, "source.h5", "data", space));

    long n = memslope_begin(1000);
    for (long i = 0; i < n; i++) {
        hid_t mapped = CHECK(H5Pget_virtual_vspace(creation, 0));
        if (control)
            CHECK(H5Sclose(mapped));
        memslope_tick();
    }

    CHECK(H5Pclose(creation));
    CHECK(H5Sclose(space));
    return 0;
}

#else

int main(void)
{
    memslope_skip("virtual datasets came with HDF5 1.10");
}

#endif
