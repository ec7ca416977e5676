/*
 * Opening and closing a netCDF-4 file that defines a compound type leaves HDF5 identifiers open:
 * two for each member. The symptom is that of https://github.com/Unidata/netcdf4-python/issues/279
 *
 *   control   the type is opaque, so it has no members: flat
 */
#define _XOPEN_SOURCE 700
#include <memslope.h>
#include <netcdf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CHECK(call) check((call), #call)

static char path[] = "user_types.XXXXXX";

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

    const char *version = nc_inq_libvers();
    if (control && strncmp(version, "4.9.", 4) == 0 && version[4] < '3')
        memslope_skip("netCDF 4.9.0 to 4.9.2 leak in every nc_open");

    int file = mkstemp(path);
    if (file < 0 || close(file) != 0) {
        perror(path);
        return 1;
    }
    atexit(remove_file);
    nc_type type;
    CHECK(nc_create(path, NC_CLOBBER | NC_NETCDF4, &file));
    if (control) {
        CHECK(nc_def_opaque(file, 2 * sizeof(double), "complex", &type));
    } else {
        CHECK(nc_def_compound(file, 2 * sizeof(double), "complex", &type));
        CHECK(nc_insert_compound(file, type, "real", 0, NC_DOUBLE));
        CHECK(nc_insert_compound(file, type, "imaginary", sizeof(double), NC_DOUBLE));
    }
    CHECK(nc_close(file));

    long n = memslope_begin(1000);
    for (long i = 0; i < n; i++) {
        CHECK(nc_open(path, NC_NOWRITE, &file));
        CHECK(nc_close(file));
        memslope_tick();
    }
    return 0;
}
