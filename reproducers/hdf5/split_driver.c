/*
 * H5Pset_fapl_split() makes a property list for each of the seven kinds of data that it is not
 * given one for, and never closes them: 1 kB for each call, and 5 kB from 1.14.0.
 * No report found.
 *
 *   control   H5Pset_fapl_multi(), with a list for every kind: flat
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

    hid_t member = CHECK(H5Pcreate(H5P_FILE_ACCESS)), members[H5FD_MEM_NTYPES];
    for (int kind = 0; kind < H5FD_MEM_NTYPES; kind++)
        members[kind] = member;

    long n = memslope_begin(1000);
    for (long i = 0; i < n; i++) {
        hid_t access = CHECK(H5Pcreate(H5P_FILE_ACCESS));
        if (control)
            CHECK(H5Pset_fapl_multi(access, NULL, members, NULL, NULL, 1));
        else
            CHECK(H5Pset_fapl_split(access, ".meta", H5P_DEFAULT, ".raw", H5P_DEFAULT));
        CHECK(H5Pclose(access));
        memslope_tick();
    }

    CHECK(H5Pclose(member));
    return 0;
}
