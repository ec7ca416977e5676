/* Fails to open a file, upon which HDF5 tries each plugin on HDF5_PLUGIN_PATH. */
#include "../case.h"

#include <hdf5.h>

int main(void)
{
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    for (long i = 0, n = memslope_begin(1000); i < n; i++) {
        REQUIRE(H5Fopen("absent.h5", H5F_ACC_RDONLY, H5P_DEFAULT) < 0);
        memslope_tick();
    }
    return 0;
}
