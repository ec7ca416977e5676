/*
 * HDF5's core driver refuses to open a file image under a name that exists on disk. It finds that
 * out by opening the file, and leaves that descriptor open: one for every refusal.
 * Fixed in 1.14.4: https://github.com/HDFGroup/hdf5/issues/635
 *
 *   control   the name is not on disk, so the image opens: flat
 */
#define _XOPEN_SOURCE 700
#include <hdf5.h>
#include <memslope.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CHECK(call) check((call), #call)

static char path[] = "file_image_refused.XXXXXX";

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

/* Writes an empty file, and returns a property list that holds its image. */
static hid_t image_access(void)
{
    static char image[65536];

    CHECK(close(CHECK(mkstemp(path))));
    atexit(remove_file);
    hid_t file = CHECK(H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT));
    CHECK(H5Fflush(file, H5F_SCOPE_GLOBAL));
    size_t size = (size_t)CHECK(H5Fget_file_image(file, image, sizeof image));
    CHECK(H5Fclose(file));

    hid_t access = CHECK(H5Pcreate(H5P_FILE_ACCESS));
    CHECK(H5Pset_fapl_core(access, 4096, 0));
    CHECK(H5Pset_file_image(access, image, size));
    return access;
}

int main(int argc, char **argv)
{
    int control = argc == 2 && strcmp(argv[1], "control") == 0;
    if (argc != 1 + control) {
        fprintf(stderr, "usage: %s [control]\n", argv[0]);
        return 2;
    }

    hid_t access = image_access();
    if (control)
        remove_file();
    else
        CHECK(H5Eset_auto2(H5E_DEFAULT, NULL, NULL));

    long n = memslope_begin(200);
    for (long i = 0; i < n; i++) {
        hid_t file = H5Fopen(path, H5F_ACC_RDONLY, access);
        if (control) {
            CHECK(H5Fclose(CHECK(file)));
        } else if (file >= 0) {
            fprintf(stderr, "open %ld was not refused: out of descriptors?\n", i);
            return 1;
        }
        memslope_tick();
    }

    CHECK(H5Pclose(access));
    return 0;
}
