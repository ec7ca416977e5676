/* What memslope knows about particular libraries. Add to the tables in site_tables.c. */
#ifndef MEMSLOPE_ANALYSIS_SITES_WRAPPERS_H
#define MEMSLOPE_ANALYSIS_SITES_WRAPPERS_H

#include <stdbool.h>

enum family {
    FAMILY_NONE,
    FAMILY_BINDING, /* an interpreter or its glue: the caller's code, if it calls a library */
    FAMILY_MPI,
    FAMILY_HDF5,
    FAMILY_NETCDF,
    FAMILY_CUDA,
};

struct library_kind {
    const char *pattern;
    enum family family;
    bool is_main; /* a call that passes through several of a family's modules is named after this */
};

/* Never NULL: an unknown module has FAMILY_NONE. */
const struct library_kind *library_by_module(const char *name);

/* The archive that a function in the program must have come from, or NULL. */
const char *archive_by_function(const char *function);

/* A function that allocates whatever it is asked for, and so says nothing about the cause. */
bool is_allocator_wrapper(const char *function);

/* The same by the look of its name alone, which is trusted only within a library. */
bool looks_like_allocator_wrapper(const char *function);

#endif
