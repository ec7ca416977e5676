/* Opens and closes a file that has a dataset of references. With `control`, of integers. */
#include "../case.h"

#include <hdf5.h>
#include <netcdf.h>

int main(int argc, char **argv)
{
    hid_t type = asked(argc, argv, "control") ? H5T_NATIVE_INT : H5T_STD_REF_OBJ;
    hid_t made = H5Fcreate("references.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    hid_t space = H5Screate(H5S_SCALAR);

    H5Dclose(H5Dcreate2(made, "r", type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
    H5Sclose(space);
    H5Fclose(made);
    for (long i = 0, n = memslope_begin(1000); i < n; i++) {
        int file;

        REQUIRE(nc_open("references.h5", NC_NOWRITE, &file) == NC_NOERR);
        REQUIRE(nc_close(file) == NC_NOERR);
        memslope_tick();
    }
    return 0;
}
