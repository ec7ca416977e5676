/*
 * What each function in functions.def does to the identifiers that its caller holds. Each of these
 * makes the call, and returns its result. `at` is the index of the argument that it concerns.
 */
#ifndef MEMSLOPE_HDF5_COUNTERS_H
#define MEMSLOPE_HDF5_COUNTERS_H

#include "probes/wrapper.h"

typedef word handler(const struct wrapped_call *call, size_t at);

handler opens;          /* returns a new identifier */
handler shares;         /* returns one that the caller may hold already, to be closed once more */
handler stores;         /* the same, through a pointer */
handler stores_members; /* or through an array, with one for each kind of file memory */
handler retains;
handler closes;
handler removes;     /* every reference at once, and returns the object */
handler closes_more; /* and perhaps others with it, as H5Fclose() does under H5F_CLOSE_STRONG */
handler may_close;   /* others only */
handler closes_all;
handler sets_free_lists;

/* Registers the probe and its metric. */
struct probe *counters_start(void);

/* As struct watched_library asks. */
const char *counters_adopt(const char *file_name);

#endif
