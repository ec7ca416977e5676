/*
 * HDF5's table of conversion paths grows by an entry, about 2 kB, each time a file is opened and a
 * variable-length string attribute is read from it. It is vlen_compound.c's bug in the form that
 * most programs meet it. Fixed in 1.14.4: https://github.com/HDFGroup/hdf5/issues/1256
 *
 * As there, HDF5's free lists are turned off, and before 1.12.1 it takes `memslope run
 * --quarantine`.
 *
 *   control   a string of fixed length: flat
 */
#define _XOPEN_SOURCE 700
#include <hdf5.h>
#include <memslope.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CHECK(call) check((call), #call)

union text {
    char fixed[8];
    char *variable;
};

static char path[] = "vlen_attribute.XXXXXX";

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

static void write_file(hid_t type, const union text *units)
{
    CHECK(close(CHECK(mkstemp(path))));
    atexit(remove_file);
    hid_t file = CHECK(H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT));
    hid_t space = CHECK(H5Screate(H5S_SCALAR));
    hid_t attribute = CHECK(H5Acreate2(file, "units", type, space, H5P_DEFAULT, H5P_DEFAULT));
    CHECK(H5Awrite(attribute, type, units));
    CHECK(H5Aclose(attribute));
    CHECK(H5Sclose(space));
    CHECK(H5Fclose(file));
}

int main(int argc, char **argv)
{
    int control = argc == 2 && strcmp(argv[1], "control") == 0;
    if (argc != 1 + control) {
        fprintf(stderr, "usage: %s [control]\n", argv[0]);
        return 2;
    }

    union text units = {.fixed = "kelvin"};
    if (!control)
        units.variable = "kelvin";
    CHECK(H5set_free_list_limits(0, 0, 0, 0, 0, 0));
    hid_t type = CHECK(H5Tcopy(H5T_C_S1));
    CHECK(H5Tset_size(type, control ? sizeof units.fixed : H5T_VARIABLE));
    write_file(type, &units);

    long n = memslope_begin(1000);
    for (long i = 0; i < n; i++) {
        hid_t file = CHECK(H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT));
        hid_t attribute = CHECK(H5Aopen(file, "units", H5P_DEFAULT));
        CHECK(H5Aread(attribute, type, &units));
        if (!control)
            CHECK(H5free_memory(units.variable));
        CHECK(H5Aclose(attribute));
        CHECK(H5Fclose(file));
        memslope_tick();
    }

    CHECK(H5Tclose(type));
    return 0;
}
