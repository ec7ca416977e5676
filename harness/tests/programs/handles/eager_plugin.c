/* A plug-in that nobody asks for a symbol. It leaves an identifier each time it is loaded. */
#include <hdf5.h>

__attribute__((constructor)) static void start(void)
{
    H5Screate(H5S_SCALAR);
}
