/*
 * Point-to-point messages sent, less receives posted. Summed over the ranks, that shows messages
 * which are never received: they fill the MPI's pools while the caller holds no handle.
 */
#ifndef MEMSLOPE_MPI_MESSAGES_H
#define MEMSLOPE_MPI_MESSAGES_H

#include "probes/mpi/counters.h"

/* Handlers, as in counters.h. `at` is the request's index, or 0 for a blocking call. */
handler sends, receives;
handler receives_matched;
handler exchanges, exchanges_in_place;
handler prepares; /* for messages that are not seen when they go, which voids the balance */
handler cancels;  /* only the status tells whether that worked, so more than a few void it too */

void messages_start(void);

/* When MPI is initialised. */
void messages_open(bool is_serial);

#endif
