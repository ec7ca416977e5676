/*
 * HDF5 keeps a conversion path, about 3 kB, for every pair of types that it has ever converted,
 * even once both are closed. A program whose compound types keep changing, here by a member's name,
 * grows without limit. No public report is known.
 *
 *   control   the same name each time: flat
 */
#include <hdf5.h>
#include <memslope.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(call) check((call), #call)

static hid_t check(hid_t result, const char *call)
{
    if (result < 0) {
        fprintf(stderr, "failed: %s\n", call);
        exit(1);
    }
    return result;
}

static hid_t compound_of(const char *name, hid_t member)
{
    hid_t type = CHECK(H5Tcreate(H5T_COMPOUND, H5Tget_size(member)));
    CHECK(H5Tinsert(type, name, 0, member));
    return type;
}

int main(int argc, char **argv)
{
    int control = argc == 2 && strcmp(argv[1], "control") == 0;
    if (argc != 1 + control) {
        fprintf(stderr, "usage: %s [control]\n", argv[0]);
        return 2;
    }

    long n = memslope_begin(1000);
    for (long i = 0; i < n; i++) {
        char name[32];
        double value = 0, background = 0;

        snprintf(name, sizeof name, "field%09ld", control ? 0 : i);
        hid_t narrow = compound_of(name, H5T_NATIVE_FLOAT);
        hid_t wide = compound_of(name, H5T_NATIVE_DOUBLE);
        CHECK(H5Tconvert(narrow, wide, 1, &value, &background, H5P_DEFAULT));
        CHECK(H5Tclose(wide));
        CHECK(H5Tclose(narrow));
        memslope_tick();
    }
    return 0;
}
