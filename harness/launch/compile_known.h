/* The libraries whose flags memslope can find from the headers that a case includes. */
#ifndef MEMSLOPE_COMPILE_KNOWN_H
#define MEMSLOPE_COMPILE_KNOWN_H

#include <stdbool.h>
#include <stddef.h>

/* Outer libraries first, which is the order to link them in. */
enum known_id { KNOWN_NETCDF, KNOWN_HDF5_HL, KNOWN_HDF5, KNOWN_MPI, KNOWN_CUDA, KNOWN_COUNT };

/* Lists end at their first NULL. In a module, {mpi} is "mpich" or "openmpi". */
struct known_library {
    const char *name, *title;
    const char *headers[4];
    const char *links[3];       /* for -l: the first that a prefix has */
    const char *modules[4];     /* pkg-config's names for it */
    const char *mpi_modules[4]; /* tried first when the case uses MPI */
    const char *tool;           /* a program in its prefix's bin */
    const char *conda, *apt;    /* the packages that have it */
};

extern const struct known_library known_libraries[KNOWN_COUNT];

bool known_has_header(const struct known_library *library, const char *header);

/* True if it belongs to any of them. */
bool known_header(const char *header);

#endif
