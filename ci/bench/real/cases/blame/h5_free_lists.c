/* Only a dataspace is left open, but HDF5's free lists make other calls allocate for it. */
#include "../case.h"

#include <hdf5.h>

int main(void)
{
    const hsize_t size = 16;
    const int values[16] = {0};

    for (long i = 0, n = memslope_begin(1000); i < n; i++) {
        hid_t file = H5Fcreate("lists.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
        hid_t space = H5Screate_simple(1, &size, NULL);
        hid_t set =
            H5Dcreate2(file, "d", H5T_NATIVE_INT, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);

        REQUIRE(H5Dwrite(set, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0);
        H5Sclose(space);
        H5Dclose(set);

        set = H5Dopen2(file, "d", H5P_DEFAULT);
        REQUIRE(H5Dget_space(set) >= 0); /* never closed */
        H5Dclose(set);
        H5Fclose(file);
        memslope_tick();
    }
    return 0;
}
