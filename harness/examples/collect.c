/*
 * An ordinary application, with no marks: at each of STEPS steps it opens the current forcing file,
 * reads a value and closes the file. docs/guide/hunt.md follows its growth to the library.
 *
 *     cc -g collect.c -o collect -lnetcdf && ./collect 20000
 */
#include <netcdf.h>
#include <stdio.h>
#include <stdlib.h>

static const char path[] = "forcing.nc";

static void check(int status)
{
    if (status != NC_NOERR) {
        fprintf(stderr, "%s: %s\n", path, nc_strerror(status));
        exit(1);
    }
}

static void write_forcing(double wind)
{
    int file, variable;

    check(nc_create(path, NC_CLOBBER | NC_NETCDF4, &file));
    check(nc_def_var(file, "wind", NC_DOUBLE, 0, NULL, &variable));
    check(nc_put_var_double(file, variable, &wind));
    check(nc_close(file));
}

static double read_forcing(void)
{
    int file, variable;
    double wind;

    check(nc_open(path, NC_NOWRITE, &file));
    check(nc_inq_varid(file, "wind", &variable));
    check(nc_get_var_double(file, variable, &wind));
    check(nc_close(file));
    return wind;
}

int main(int argc, char **argv)
{
    long steps = argc > 1 ? strtol(argv[1], NULL, 10) : 1000;
    double distance = 0;

    write_forcing(2.5);
    for (long step = 0; step < steps; step++)
        distance += read_forcing();
    return remove(path) != 0 || distance < 0;
}
