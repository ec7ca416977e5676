/* Opens and closes a file that defines a compound type. With `control` it defines none. */
#include "../case.h"

#include <netcdf.h>

int main(int argc, char **argv)
{
    int file, type;

    REQUIRE(nc_create("types.nc", NC_NETCDF4, &file) == NC_NOERR);
    if (!asked(argc, argv, "control")) {
        nc_def_compound(file, 16, "complex", &type);
        nc_insert_compound(file, type, "r", 0, NC_DOUBLE);
        nc_insert_compound(file, type, "i", 8, NC_DOUBLE);
    }
    REQUIRE(nc_close(file) == NC_NOERR);
    for (long i = 0, n = memslope_begin(1000); i < n; i++) {
        REQUIRE(nc_open("types.nc", NC_NOWRITE, &file) == NC_NOERR);
        REQUIRE(nc_close(file) == NC_NOERR);
        memslope_tick();
    }
    return 0;
}
