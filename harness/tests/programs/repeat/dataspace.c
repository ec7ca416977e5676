/* Leaves a dataspace open, whose blocks HDF5's free lists took from the calls before. */
#include <hdf5.h>

int main(void)
{
    const int values[16] = {0};
    const hsize_t length = 16;
    const hid_t file = H5Fcreate("data.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    const hid_t space = H5Screate_simple(1, &length, NULL);
    const hid_t set =
        H5Dcreate2(file, "d", H5T_NATIVE_INT, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);

    return H5Dwrite(set, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) < 0 ||
           H5Sclose(space) < 0 || H5Dget_space(set) < 0 || H5Dclose(set) < 0 || H5Fclose(file) < 0;
}
