/* Mistakes that are easily laid at HDF5's door, or at the wrong call's: PROGRAM SCENARIO. */
#include "../scenario.h"

#include <hdf5.h>
#include <stdbool.h>

static hid_t create_file(void)
{
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);

    H5Pset_fapl_core(access, 4096, 0);

    const hid_t file = H5Fcreate("blame.h5", H5F_ACC_TRUNC, H5P_DEFAULT, access);
    REQUIRE(file >= 0 && H5Pclose(access) >= 0);
    return file;
}

static hid_t create_dataset(hid_t file, hid_t type, hsize_t size, const void *values)
{
    const hid_t space = H5Screate_simple(1, &size, NULL);
    const hid_t set = H5Dcreate2(file, "d", type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);

    REQUIRE(H5Dwrite(set, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0);
    H5Sclose(space);
    return set;
}

/* It takes its blocks from the free lists, which the other calls then have to fill. */
static void leak_dataspace(long iteration, long amount)
{
    const int values[16] = {0};
    const hid_t file = create_file();

    (void)iteration, (void)amount;
    H5Dclose(create_dataset(file, H5T_NATIVE_INT, 16, values));

    const hid_t set = H5Dopen2(file, "d", H5P_DEFAULT);
    REQUIRE(H5Dget_space(set) >= 0); /* the dataspace */
    REQUIRE(H5Dclose(set) >= 0 && H5Fclose(file) >= 0);
}

static void *copy_image(void)
{
    static char image[500];
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    void *copy;
    size_t size;

    H5Pset_file_image(access, image, sizeof image);
    REQUIRE(H5Pget_file_image(access, &copy, &size) >= 0 && H5Pclose(access) >= 0);
    return copy;
}

static void leak_image(long iteration, long amount)
{
    (void)iteration, (void)amount;
    keep(copy_image());
}

static void free_image(long iteration, long amount)
{
    (void)iteration, (void)amount;
    H5free_memory(copy_image());
}

static char *read_text(bool later)
{
    static hid_t type, set;
    char *text = "a text of variable length, which the reader has to free";

    if (!type) {
        type = H5Tcopy(H5T_C_S1);
        H5Tset_size(type, H5T_VARIABLE);
        set = create_dataset(create_file(), type, 1, &text);
    }
    if (!later)
        REQUIRE(H5Dread(set, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, &text) >= 0);
#if H5_VERSION_GE(1, 14, 0)
    else
        REQUIRE(H5Dread_async(set, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, &text, H5ES_NONE) >= 0);
#else
    else
        memslope_skip("this HDF5 has no H5Dread_async");
#endif
    return text;
}

static void leak_text(long iteration, long amount)
{
    (void)iteration, (void)amount;
    keep(read_text(true));
}

static char *hoard[1 << 12];

static void free_hoard(void)
{
    for (size_t i = 0; i < sizeof hoard / sizeof *hoard; i++)
        H5free_memory(hoard[i]);
}

static void hoard_text(long iteration, long amount)
{
    (void)amount;
    REQUIRE((size_t)iteration < sizeof hoard / sizeof *hoard);
    hoard[iteration] = read_text(false);
    if (iteration == 1)
        atexit(free_hoard);
}

/* In these two, both references are the same identifier. */
static void leak_second_reference(long iteration, long amount)
{
    const hid_t list = H5Pcreate(H5P_DATASET_XFER);

    (void)iteration, (void)amount;
    REQUIRE(H5Iinc_ref(list) == 2 && H5Pclose(list) >= 0);
}

static __attribute__((noinline)) bool borrow(hid_t list)
{
    return H5Iinc_ref(list) == 2 && H5Pclose(list) >= 0;
}

static void leak_first_reference(long iteration, long amount)
{
    (void)iteration, (void)amount;
    REQUIRE(borrow(H5Pcreate(H5P_DATASET_XFER)));
}

static void leak_filled_list(long iteration, long amount)
{
    const hid_t list = H5Pcreate(H5P_DATASET_CREATE);

    (void)iteration;
    REQUIRE(H5Pset_fill_value(list, H5T_NATIVE_LONG, &amount) >= 0);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"dataspace", leak_dataspace},
        {"image", leak_image},
        {"freed", free_image},
        {"async", leak_text},
        {"hoard", hoard_text},
        {"second", leak_second_reference},
        {"first", leak_first_reference},
        {"filled", leak_filled_list},
        {0},
    };

    return run_scenario(scenarios, argc, argv);
}
