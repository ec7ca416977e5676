/* Claims to be the version of HDF5 in HDF5_VERSION, so that a test can walk through versions. */
#include <stdio.h>
#include <stdlib.h>

char H5_lib_vers_info_g[64];

__attribute__((constructor)) static void claim_version(void)
{
    snprintf(H5_lib_vers_info_g, sizeof H5_lib_vers_info_g, "HDF5 library version: %s",
             getenv("HDF5_VERSION"));
}
