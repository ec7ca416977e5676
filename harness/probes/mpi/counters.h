/*
 * What each function in functions.def does to the handles that its caller holds. Each of these
 * makes the call, and returns its result. `at` is the index of the argument that it concerns.
 */
#ifndef MEMSLOPE_MPI_COUNTERS_H
#define MEMSLOPE_MPI_COUNTERS_H

#include "probes/mpi/abi.h"

typedef word handler(const struct wrapped_call *call, enum handle_kind kind, size_t at);

handler creates;
handler creates_with_request; /* the request is the next argument */
handler creates_if_found;     /* as the flag in the argument before says */
handler creates_view;         /* two datatypes, which may be predefined */
handler creates_parts;        /* an array of such, for the datatype in the first argument */

/* Whatever a call releases, it replaces by a null handle. A persistent request stays as it was. */
handler releases;
handler releases_some; /* of an array, whose length is the argument before */

handler allocates, frees;
handler initialises, creates_session, finalises;

/* For a handler that makes the call itself. `before` is what the place held until then. */
void counters_note_if_released(enum handle_kind kind, word before, const void *place);

/* Registers the probe and its metrics. */
struct probe *counters_start(void);

#endif
