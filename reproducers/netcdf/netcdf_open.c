/*
 * Opening and closing a netCDF-4 file, even an empty one, keeps about 1.3 kB each time. Introduced
 * in 4.9.0 and fixed in 4.9.3: https://github.com/Unidata/netcdf-c/issues/2723
 *
 *   control   a file in the classic format, which does not involve HDF5: flat
 */
#define _XOPEN_SOURCE 700
#include <memslope.h>
#include <netcdf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CHECK(call) check((call), #call)

static char path[] = "netcdf_open.XXXXXX";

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

int main(int argc, char **argv)
{
    int control = argc == 2 && strcmp(argv[1], "control") == 0;
    if (argc != 1 + control) {
        fprintf(stderr, "usage: %s [control]\n", argv[0]);
        return 2;
    }

    int file = mkstemp(path);
    if (file < 0 || close(file) != 0) {
        perror(path);
        return 1;
    }
    atexit(remove_file);
    CHECK(nc_create(path, control ? NC_CLOBBER : NC_CLOBBER | NC_NETCDF4, &file));
    CHECK(nc_close(file));

    long n = memslope_begin(1000);
    for (long i = 0; i < n; i++) {
        CHECK(nc_open(path, NC_NOWRITE, &file));
        CHECK(nc_close(file));
        memslope_tick();
    }
    return 0;
}
