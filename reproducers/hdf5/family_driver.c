/*
 * H5Pset_fapl_family() makes a property list for the members if theirs is given as H5P_DEFAULT, and
 * never closes it: over 1 kB for each call. No report found.
 *
 *   control   the members' list is one of the program's own: flat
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

int main(int argc, char **argv)
{
    int control = argc == 2 && strcmp(argv[1], "control") == 0;
    if (argc != 1 + control) {
        fprintf(stderr, "usage: %s [control]\n", argv[0]);
        return 2;
    }

    hid_t member = control ? CHECK(H5Pcreate(H5P_FILE_ACCESS)) : H5P_DEFAULT;

    long n = memslope_begin(1000);
    for (long i = 0; i < n; i++) {
        hid_t access = CHECK(H5Pcreate(H5P_FILE_ACCESS));
        CHECK(H5Pset_fapl_family(access, 1 << 20, member));
        CHECK(H5Pclose(access));
        memslope_tick();
    }

    if (control)
        CHECK(H5Pclose(member));
    return 0;
}
