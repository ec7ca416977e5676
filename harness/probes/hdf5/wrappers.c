/* The HDF5 probe's wrappers. The high-level, C++ and Fortran libraries count as callers. */
#include "probes/hdf5/counters.h"

enum {
#define FUNCTION(name, ...) AT_##name,
#include "probes/hdf5/functions.def"
#undef FUNCTION
    REDIRECT_COUNT
};

static struct redirect redirects[REDIRECT_COUNT];

#define FUNCTION DEFINE_WRAPPER
#include "probes/hdf5/functions.def"
#undef FUNCTION

static struct redirect redirects[REDIRECT_COUNT] = {
#define FUNCTION(function, ...) {.name = #function, .wrapper = (void *)wrap_##function},
#include "probes/hdf5/functions.def"
#undef FUNCTION
};

void memslope_probe_start(void)
{
    static struct watched_library hdf5 = {
        .title = "HDF5",
        .marker = "H5get_libversion",
        .stem = "H5",
        .redirects = redirects,
        .redirect_count = REDIRECT_COUNT,
        .adopt = counters_adopt,
    };

    hdf5.probe = counters_start();
    memslope_probe_watch(&hdf5);
}
