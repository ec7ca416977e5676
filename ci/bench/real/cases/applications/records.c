/* Usage: records COUNT. Writes records.nc, a netCDF-4 file with that many records of 256 B. */
#include <netcdf.h>
#include <stdlib.h>

enum { CELLS = 64 };

int main(int argc, char **argv)
{
    const size_t start[2] = {0, 0}, count[2] = {argc > 1 ? strtoul(argv[1], NULL, 10) : 0, CELLS};
    int file, dimensions[2], field, status;

    if (count[0] == 0 || nc_create("records.nc", NC_NETCDF4, &file) != NC_NOERR)
        return 1;
    nc_def_dim(file, "time", NC_UNLIMITED, &dimensions[0]);
    nc_def_dim(file, "cell", CELLS, &dimensions[1]);
    nc_def_var(file, "field", NC_INT, 2, dimensions, &field);

    int *values = malloc(count[0] * CELLS * sizeof *values);
    for (size_t i = 0; values && i < count[0] * CELLS; i++)
        values[i] = (int)(i % 97);
    status = values ? nc_put_vara_int(file, field, start, count, values) : NC_ENOMEM;
    free(values);
    return nc_close(file) != NC_NOERR || status != NC_NOERR;
}
