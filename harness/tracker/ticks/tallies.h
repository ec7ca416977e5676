/* Counts the calls of a few functions, at the cost of one instruction each. */
#ifndef MEMSLOPE_TALLIES_H
#define MEMSLOPE_TALLIES_H

#include "tracker/ticks/stubs.h"

/* The function's place in TALLIED_CALLS, or -1. */
int tallies_find(const char *name);

/* Like stubs_take(), for the function at that place. */
struct stub tallies_take(int function, const void *key, void *target);
bool tallies_hold(const void *address);

/* At each survey. */
void tallies_note(int64_t iteration);

#endif
