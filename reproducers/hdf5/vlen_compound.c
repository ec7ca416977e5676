/*
 * HDF5's table of conversion paths grows by two entries, about 8 kB, each time a file is opened and
 * a compound with a variable-length member is read from it. H5close() frees the table, so leak
 * checkers see nothing. Fixed in 1.14.4: https://github.com/HDFGroup/hdf5/issues/1256
 *
 * A cached path is matched by the address of its file, which has been closed since. When the next
 * file lands at the same address the growth is hidden. So HDF5's free lists are turned off here,
 * and before 1.12.1 malloc must not reuse the address either: `memslope run --quarantine`.
 *
 * `--watch H5T_g:i32` shows the table's size where HDF5 is not stripped. From 1.14.4 it is a gauge.
 *
 *   control             no variable-length member: flat
 *   control-open-once   the file stays open: flat
 *   free-lists          HDF5's free lists stay on, as in an ordinary application
 */
#define _XOPEN_SOURCE 700
#include <hdf5.h>
#include <memslope.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CHECK(call) check((call), #call)

struct row {
    int id;
    hvl_t samples;
};

static char path[] = "vlen_compound.XXXXXX";

/* Exported from 1.14.4 on, but in no installed header. */
int H5T__get_path_table_npaths(void) __attribute__((weak));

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

static hid_t row_type(int with_vlen)
{
    hid_t type = CHECK(H5Tcreate(H5T_COMPOUND, sizeof(struct row)));
    CHECK(H5Tinsert(type, "id", HOFFSET(struct row, id), H5T_NATIVE_INT));
    if (with_vlen) {
        hid_t samples = CHECK(H5Tvlen_create(H5T_NATIVE_INT));
        CHECK(H5Tinsert(type, "samples", HOFFSET(struct row, samples), samples));
        CHECK(H5Tclose(samples));
    }
    return type;
}

static void write_file(hid_t type, hid_t space)
{
    int samples[] = {1, 2, 3};
    struct row row = {1, {3, samples}};

    CHECK(close(CHECK(mkstemp(path))));
    atexit(remove_file);
    hid_t file = CHECK(H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT));
    hid_t set = CHECK(H5Dcreate2(file, "row", type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
    CHECK(H5Dwrite(set, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, &row));
    CHECK(H5Dclose(set));
    CHECK(H5Fclose(file));
}

static void read_row(hid_t file, hid_t type, hid_t space)
{
    struct row row = {0};

    /* Only for speed: clearing the default 1 MiB conversion buffers is most of a read. */
    hid_t transfer = CHECK(H5Pcreate(H5P_DATASET_XFER));
    CHECK(H5Pset_buffer(transfer, 1024, NULL, NULL));
    hid_t set = CHECK(H5Dopen2(file, "row", H5P_DEFAULT));
    CHECK(H5Dread(set, type, H5S_ALL, H5S_ALL, transfer, &row));
#if H5_VERSION_GE(1, 12, 0)
    CHECK(H5Treclaim(type, space, H5P_DEFAULT, &row));
#else
    CHECK(H5Dvlen_reclaim(type, space, H5P_DEFAULT, &row));
#endif
    CHECK(H5Dclose(set));
    CHECK(H5Pclose(transfer));
}

int main(int argc, char **argv)
{
    int control = argc == 2 && strcmp(argv[1], "control") == 0;
    int open_once = argc == 2 && strcmp(argv[1], "control-open-once") == 0;
    int free_lists = argc == 2 && strcmp(argv[1], "free-lists") == 0;
    if (argc != 1 + control + open_once + free_lists) {
        fprintf(stderr, "usage: %s [control | control-open-once | free-lists]\n", argv[0]);
        return 2;
    }

    if (!free_lists)
        CHECK(H5set_free_list_limits(0, 0, 0, 0, 0, 0));
    hid_t type = row_type(!control);
    hid_t space = CHECK(H5Screate(H5S_SCALAR));
    write_file(type, space);

    hid_t file = -1;
    long n = memslope_begin(1000);
    for (long i = 0; i < n; i++) {
        if (i == 0 || !open_once)
            file = CHECK(H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT));
        read_row(file, type, space);
        if (!open_once)
            CHECK(H5Fclose(file));
        if (H5T__get_path_table_npaths)
            memslope_gauge("conversion paths", H5T__get_path_table_npaths());
        memslope_tick();
    }

    if (open_once && n > 0)
        CHECK(H5Fclose(file));
    CHECK(H5Sclose(space));
    CHECK(H5Tclose(type));
    return 0;
}
