/* Reads a string from a variable or an attribute, and never frees it: netcdf_strings WHICH. */
#include "../scenario.h"

#include <netcdf.h>

int main(int argc, char **argv)
{
    const char *written = "a name";
    char *read;
    int file, variable;

    REQUIRE(argc == 2 && nc_create("strings.nc", NC_NETCDF4, &file) == NC_NOERR);
    REQUIRE(nc_def_var(file, "name", NC_STRING, 0, NULL, &variable) == NC_NOERR);
    REQUIRE(nc_put_att_string(file, variable, "alias", 1, &written) == NC_NOERR);
    REQUIRE(nc_put_var_string(file, variable, &written) == NC_NOERR);
    for (long n = memslope_begin(100); n > 0; n--) {
        if (strcmp(argv[1], "variable") == 0)
            REQUIRE(nc_get_var_string(file, variable, &read) == NC_NOERR);
        else
            REQUIRE(nc_get_att_string(file, variable, "alias", &read) == NC_NOERR);
        memslope_tick();
    }
    return nc_close(file);
}
