/*
 * netCDF passes over an HDF5 dataset of a type that it does not know, such as object references,
 * but leaves two identifiers open each time that it opens the file. No report found.
 *
 *   control   the dataset holds integers: flat
 */
#define _XOPEN_SOURCE 700
#include <hdf5.h>
#include <memslope.h>
#include <netcdf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CHECK(call) check((call), #call)

static char path[] = "reference_dataset.XXXXXX";

static void check(int status, const char *call)
{
    if (status != NC_NOERR) {
        fprintf(stderr, "failed: %s: %s\n", call, nc_strerror(status));
        exit(1);
    }
}

static void remove_file(void)
{
    unlink(path);
}

static int write_with_hdf5(hid_t type)
{
    hid_t file = H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    hid_t space = H5Screate(H5S_SCALAR);
    hid_t dataset = H5Dcreate2(file, "data", type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);

    /* A call that fails makes the later ones fail too. */
    return H5Dclose(dataset) < 0 || H5Sclose(space) < 0 || H5Fclose(file) < 0 ? NC_EHDFERR
                                                                              : NC_NOERR;
}

int main(int argc, char **argv)
{
    int control = argc == 2 && strcmp(argv[1], "control") == 0;
    if (argc != 1 + control) {
        fprintf(stderr, "usage: %s [control]\n", argv[0]);
        return 2;
    }

    const char *version = nc_inq_libvers();
    if (strncmp(version, "4.9.", 4) == 0 && version[4] < '3')
        memslope_skip("netCDF 4.9.0 to 4.9.2 leak in every nc_open");

    int file = mkstemp(path);
    if (file < 0 || close(file) != 0) {
        perror(path);
        return 1;
    }
    atexit(remove_file);
    CHECK(write_with_hdf5(control ? H5T_NATIVE_INT : H5T_STD_REF_OBJ));

    long n = memslope_begin(1000);
    for (long i = 0; i < n; i++) {
        CHECK(nc_open(path, NC_NOWRITE, &file));
        CHECK(nc_close(file));
        memslope_tick();
    }
    return 0;
}
