#include "launch/compile_known.h"

#include <string.h>

const struct known_library known_libraries[KNOWN_COUNT] = {
    [KNOWN_NETCDF] = {.name = "netcdf",
                      .title = "netCDF",
                      .headers = {"netcdf.h", "netcdf_par.h", "netcdf_mem.h"},
                      .links = {"netcdf"},
                      .modules = {"netcdf"},
                      .mpi_modules = {"netcdf-mpi"},
                      .tool = "nc-config",
                      .conda = "libnetcdf",
                      .apt = "libnetcdf-dev"},
    /* It has no module of its own: HDF5's flags find it. */
    [KNOWN_HDF5_HL] = {.name = "hdf5_hl",
                       .title = "HDF5's high-level library",
                       .headers = {"hdf5_hl.h", "H5LTpublic.h", "H5DSpublic.h"},
                       .links = {"hdf5_hl"},
                       .conda = "hdf5",
                       .apt = "libhdf5-dev"},
    [KNOWN_HDF5] = {.name = "hdf5",
                    .title = "HDF5",
                    .headers = {"hdf5.h", "hdf5_hl.h"},
                    .links = {"hdf5", "hdf5_debug"},
                    .modules = {"hdf5-serial", "hdf5"},
                    .mpi_modules = {"hdf5-{mpi}"},
                    .tool = "h5dump",
                    .conda = "hdf5",
                    .apt = "libhdf5-dev"},
    [KNOWN_MPI] = {.name = "mpi",
                   .title = "MPI",
                   .headers = {"mpi.h", "netcdf_par.h"},
                   .links = {"mpi", "mpich"},
                   .modules = {"{mpi}"},
                   .tool = "mpicc",
                   .conda = "{mpi}",
                   .apt = "libmpich-dev or libopenmpi-dev"},
    [KNOWN_CUDA] = {.name = "cuda",
                    .title = "the CUDA runtime",
                    .headers = {"cuda_runtime.h", "cuda_runtime_api.h"},
                    .links = {"cudart"},
                    .modules = {"cudart"},
                    .tool = "nvcc",
                    .apt = "nvidia-cuda-toolkit"},
};

bool known_has_header(const struct known_library *library, const char *header)
{
    for (const char *const *own = library->headers; *own; own++)
        if (strcmp(*own, header) == 0)
            return true;
    return false;
}

bool known_header(const char *header)
{
    for (size_t i = 0; i < KNOWN_COUNT; i++)
        if (known_has_header(&known_libraries[i], header))
            return true;
    return false;
}
