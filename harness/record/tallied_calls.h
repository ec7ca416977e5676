/* By the clock, the tracker counts the calls of these, so that a report can suggest --tick-on. */
#ifndef MEMSLOPE_TALLIED_CALLS_H
#define MEMSLOPE_TALLIED_CALLS_H

#include <stdint.h>

/* From the most likely to mark a step of the program's to the least. None makes a handle. */
/* clang-format off */
#define TALLIED_CALLS {                                                                            \
    "H5Dwrite", "H5Dread", "nc_put_vara_double", "nc_put_vara_float", "nc_put_vara",               \
    "nc_get_vara_double", "nc_get_vara_float", "nc_get_vara",                                      \
    "MPI_Allreduce", "MPI_Barrier", "MPI_Bcast", "MPI_Reduce", "MPI_Waitall",                      \
    "cudaDeviceSynchronize", "cudaStreamSynchronize", "VecNorm", "fftw_execute", "dgemm_",         \
    "usleep", "nanosleep", "clock_nanosleep", "select", "fflush", "write", "read"}
/* clang-format on */

enum { TALLIED_COUNT = sizeof(const char *[]) TALLIED_CALLS / sizeof(const char *) };

/* Times are the ticks of the surveys that found more calls. */
struct call_tally {
    int64_t calls;
    int64_t first, last, longest_pause;
};

#endif
