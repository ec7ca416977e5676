/* Never closes its netCDF-4 files, so netCDF keeps their HDF5 identifiers. */
#include "../scenario.h"

#include <netcdf.h>

int main(void)
{
    for (long n = memslope_begin(100); n > 0; n--) {
        char name[32];
        int file;

        snprintf(name, sizeof name, "%ld.nc", n);
        REQUIRE(nc_create(name, NC_NETCDF4, &file) == NC_NOERR);
        memslope_tick();
    }
    return 0;
}
