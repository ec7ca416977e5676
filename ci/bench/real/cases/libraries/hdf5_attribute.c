/* Rewrites an attribute. With `leak`, the copy of its type is not closed. */
#include "../case.h"

#include <hdf5.h>

int main(int argc, char **argv)
{
    bool leak = asked(argc, argv, "leak");
    hid_t file = H5Fcreate("attribute.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    hid_t space = H5Screate(H5S_SCALAR);

    H5Aclose(H5Acreate2(file, "step", H5T_NATIVE_LONG, space, H5P_DEFAULT, H5P_DEFAULT));
    for (long i = 0, n = memslope_begin(1000); i < n; i++) {
        hid_t attribute = H5Aopen(file, "step", H5P_DEFAULT);
        hid_t type = H5Aget_type(attribute);

        REQUIRE(H5Awrite(attribute, type, &i) >= 0);
        if (!leak)
            H5Tclose(type);
        H5Aclose(attribute);
        memslope_tick();
    }
    H5Sclose(space);
    return H5Fclose(file) < 0;
}
