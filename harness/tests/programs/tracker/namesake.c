/* Loses an HDF5 identifier per iteration, and has a gauge with the name of their count. */
#include <hdf5.h>
#include <memslope.h>

int main(void)
{
    for (long i = memslope_begin(100); i > 0; i--) {
        H5Screate(H5S_SCALAR);
        memslope_gauge("hdf5.ids", 7);
        memslope_tick();
    }
    return 0;
}
