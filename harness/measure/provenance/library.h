/* A library that the program loaded, by the name and version that people know it under. */
#ifndef MEMSLOPE_MEASURE_PROVENANCE_LIBRARY_H
#define MEMSLOPE_MEASURE_PROVENANCE_LIBRARY_H

#include "record/record.h"

#include <stdbool.h>

struct library {
    char *name;    /* "hdf5", "netcdf", "cuda", or the MPI: "mpich", "openmpi", "intelmpi", ... */
    char *version; /* "unknown" if it does not say */
    char *path;
    char *build; /* tells two builds of one version apart */
    char *banner;
};

struct library library_identify(const struct record_library *recorded);
void library_free(struct library *library);

bool library_name_is_mpi(const char *name);

/* For qsort(): outer libraries first, so netCDF, HDF5, the MPI, CUDA. */
int library_compare(const void *first, const void *second);

#endif
