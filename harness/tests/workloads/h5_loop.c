/* usage: h5_loop ITERATIONS. Opens an HDF5 file, reads a compound dataset and closes it. */
#include "workload.h"

#include <hdf5.h>
#include <memslope.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { ROWS = 256, TAG_SIZE = 12 };

struct row {
    int id;
    double x, y;
    float weight;
    char tag[TAG_SIZE];
};

static struct row rows[ROWS];

static hid_t check(hid_t result)
{
    if (result < 0)
        exit(EXIT_FAILURE); /* HDF5 has printed why */
    return result;
}

static hid_t row_type(void)
{
    hid_t type = check(H5Tcreate(H5T_COMPOUND, sizeof(struct row)));
    hid_t tag = check(H5Tcopy(H5T_C_S1));

    check(H5Tset_size(tag, TAG_SIZE));
    check(H5Tinsert(type, "id", HOFFSET(struct row, id), H5T_NATIVE_INT));
    check(H5Tinsert(type, "x", HOFFSET(struct row, x), H5T_NATIVE_DOUBLE));
    check(H5Tinsert(type, "y", HOFFSET(struct row, y), H5T_NATIVE_DOUBLE));
    check(H5Tinsert(type, "w", HOFFSET(struct row, weight), H5T_NATIVE_FLOAT));
    check(H5Tinsert(type, "tag", HOFFSET(struct row, tag), tag));
    check(H5Tclose(tag));
    return type;
}

static void write_file(const char *path)
{
    for (int i = 0; i < ROWS; i++)
        rows[i] = (struct row){i, i * 0.5, -i, 1, "particle"};

    hid_t type = row_type();
    hid_t file = check(H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT));
    hid_t space = check(H5Screate_simple(1, (hsize_t[]){ROWS}, NULL));
    hid_t data =
        check(H5Dcreate2(file, "rows", type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
    check(H5Dwrite(data, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, rows));
    check(H5Dclose(data));
    check(H5Sclose(space));
    check(H5Tclose(type));
    check(H5Fclose(file));
}

static int read_last_id(const char *path)
{
    hid_t type = row_type();
    hid_t file = check(H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT));
    hid_t data = check(H5Dopen2(file, "rows", H5P_DEFAULT));

    rows[ROWS - 1].id = 0;
    check(H5Dread(data, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, rows));
    check(H5Dclose(data));
    check(H5Tclose(type));
    check(H5Fclose(file));
    return rows[ROWS - 1].id;
}

int main(int argc, char **argv)
{
    char path[] = "h5_loop.XXXXXX";
    int fd = mkstemp(path);
    long sum = 0;

    if (fd < 0) {
        perror("mkstemp");
        return EXIT_FAILURE;
    }
    close(fd);
    write_file(path);

    long n = memslope_begin(argument_or(argc, argv, 1, 4000));
    for (long i = 0; i < n; i++) {
        sum += read_last_id(path);
        memslope_tick();
    }
    unlink(path);
    return sum != n * (ROWS - 1);
}
