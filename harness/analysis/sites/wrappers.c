/* All patterns are the shell's. */
#include "analysis/sites/wrappers.h"

#include "support/memory.h"

#include <fnmatch.h>

static const char *const allocator_wrappers[] = {
    /* Everyone's */
    "xmalloc",
    "xcalloc",
    "xrealloc",
    "xreallocarray",
    "xstrdup",
    "xstrndup",
    "operator new*",
    /* HDF5 */
    "H5FL_*",
    "H5MM_*",
    "H5allocate_memory",
    "H5resize_memory",
    /* MPICH and UCX */
    "MPL_tr*",
    "MPL_malloc",
    "MPL_calloc",
    "MPL_realloc",
    "ucs_malloc",
    "ucs_calloc",
    "ucs_realloc",
    "ucs_strdup",
    "ucs_posix_memalign",
    /* Open MPI */
    "opal_malloc",
    "opal_calloc",
    "opal_realloc",
    "opal_obj_new*",
    "pmix_obj_new*",
    "mca_mpool_default_alloc",
    /* PETSc, FFTW and MKL */
    "PetscMalloc*",
    "PetscTrMalloc*",
    "fftw*_malloc*",
    "mkl_malloc",
    "mkl_serv_*alloc*",
    /* SQLite */
    "sqlite3*Malloc*",
    "sqlite3*Realloc*",
    "sqlite3_malloc*",
    "sqlite3_realloc*",
    /* GLib and Python */
    "g_malloc*",
    "g_realloc*",
    "g_try_*alloc*",
    "g_slice_alloc*",
    "g_strdup",
    "g_strndup",
    "PyMem_*",
    "_PyMem_*",
    "PyObject_*alloc",
    "_PyObject_*alloc",
};

static const char *const wrapper_lookalikes[] = {
    "*_malloc", "*_calloc", "*_realloc", "*_strdup", "*_strndup", "*_memalign", "*_aligned_alloc",
};

/* The first match counts. Whatever else an MPI calls belongs to that MPI, and needs no line. */
static const struct library_kind libraries[] = {
    {"libmpi.so*", FAMILY_MPI, true},      {"libmpich.so*", FAMILY_MPI, true},
    {"libmpi*", FAMILY_MPI, false},        {"libopen-pal*", FAMILY_MPI, false},
    {"libopen-rte*", FAMILY_MPI, false},   {"mca_*", FAMILY_MPI, false},
    {"libhdf5*_hl*", FAMILY_HDF5, false},  {"libhdf5*_fortran*", FAMILY_HDF5, false},
    {"libhdf5*_cpp*", FAMILY_HDF5, false}, {"libhdf5*", FAMILY_HDF5, true},
    {"libnetcdff*", FAMILY_NETCDF, false}, {"libnetcdf[-_]c*", FAMILY_NETCDF, false},
    {"libnetcdf*", FAMILY_NETCDF, true},   {"libcuda*", FAMILY_CUDA, true},
    {"libpython*", FAMILY_BINDING, false}, {"*.cpython-*", FAMILY_BINDING, false},
    {"*.abi3.so", FAMILY_BINDING, false},  {"libffi*", FAMILY_BINDING, false},
};

/* h5cc and nvcc link these into the program unless they are told otherwise. */
static const struct {
    const char *pattern, *archive;
} archives[] = {
    {"H5[A-Z]*", "libhdf5.a"},
    {"cuda[A-Z]*", "libcudart_static.a"},
};

/* Most names differ in their first letter, and there are many to try. */
static bool matches(const char *pattern, const char *name)
{
    return (*pattern == '*' || *pattern == *name) && fnmatch(pattern, name, 0) == 0;
}

static bool matches_any(const char *const *patterns, size_t count, const char *name)
{
    for (size_t i = 0; name && i < count; i++)
        if (matches(patterns[i], name))
            return true;
    return false;
}

const struct library_kind *library_by_module(const char *name)
{
    static const struct library_kind unknown = {"*", FAMILY_NONE, false};

    for (size_t i = 0; i < COUNT_OF(libraries); i++)
        if (matches(libraries[i].pattern, name))
            return &libraries[i];
    return &unknown;
}

const char *archive_by_function(const char *function)
{
    for (size_t i = 0; function && i < COUNT_OF(archives); i++)
        if (matches(archives[i].pattern, function))
            return archives[i].archive;
    return NULL;
}

bool is_allocator_wrapper(const char *function)
{
    return matches_any(allocator_wrappers, COUNT_OF(allocator_wrappers), function);
}

bool looks_like_allocator_wrapper(const char *function)
{
    return matches_any(wrapper_lookalikes, COUNT_OF(wrapper_lookalikes), function);
}
