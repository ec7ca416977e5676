/*
 * Writing a variable-length type into a netCDF-4 file leaves the HDF5 identifier of its base type
 * open. So does an enumeration. No report found.
 *
 *   control   the type is opaque, so it has no base: flat
 */
#define _XOPEN_SOURCE 700
#include <memslope.h>
#include <netcdf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CHECK(call) check((call), #call)

static char path[] = "vlen_define.XXXXXX";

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

    long n = memslope_begin(1000);
    for (long i = 0; i < n; i++) {
        nc_type type;
        CHECK(nc_create(path, NC_CLOBBER | NC_NETCDF4, &file));
        if (control)
            CHECK(nc_def_opaque(file, sizeof(int), "row", &type));
        else
            CHECK(nc_def_vlen(file, "row", NC_INT, &type));
        CHECK(nc_close(file));
        memslope_tick();
    }
    return 0;
}
