/* Loses 70 B a call. It also passes for a library that memslope knows, and imports getppid(). */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char H5_lib_vers_info_g[] = "HDF5 library version: 1.14.0";

void *plugin_work(void);

void *plugin_work(void)
{
    free(strdup("from libc, and back"));
    free(calloc((size_t)getppid() % 16, 4));
    return realloc(malloc(1), 70);
}
