/* Appends a record to four variables. HDF5's caches fill, and are level by 13,000 records. */
#include "../case.h"

#include <netcdf.h>

enum { VARIABLES = 4, CELLS = 4096 };

int main(void)
{
    static const double row[CELLS];
    const size_t chunk[2] = {1, CELLS};
    int file, dimensions[2], variables[VARIABLES];

    REQUIRE(nc_create("records.nc", NC_CLOBBER | NC_NETCDF4, &file) == NC_NOERR);
    nc_def_dim(file, "step", NC_UNLIMITED, &dimensions[0]);
    nc_def_dim(file, "cell", CELLS, &dimensions[1]);
    for (int k = 0; k < VARIABLES; k++) {
        const char name[] = {'v', (char)('0' + k), 0};

        nc_def_var(file, name, NC_DOUBLE, 2, dimensions, &variables[k]);
        nc_def_var_chunking(file, variables[k], NC_CHUNKED, chunk);
    }
    REQUIRE(nc_enddef(file) == NC_NOERR);

    for (long i = 0, n = memslope_begin(1000); i < n; i++) {
        const size_t start[2] = {i, 0};

        for (int k = 0; k < VARIABLES; k++)
            REQUIRE(nc_put_vara_double(file, variables[k], start, chunk, row) == NC_NOERR);
        memslope_tick();
    }
    REQUIRE(nc_close(file) == NC_NOERR);
    return remove("records.nc");
}
