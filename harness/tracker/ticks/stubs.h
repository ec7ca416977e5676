/*
 * Stubs that stand for a function of any signature. Each calls stubs_before_call() with every
 * argument register saved, then jumps to its target. It leaves no frame, so the function sees its
 * caller's stack and return address.
 */
#ifndef MEMSLOPE_STUBS_H
#define MEMSLOPE_STUBS_H

#include "tracker/tracker.h"

struct stub {
    void *code;    /* NULL if there are no more, or none for this architecture */
    void **target; /* where the stub reads its target at each call */
};

/* The stub that `key` has had before, else a new one. Any thread may call this. */
struct stub stubs_take(const void *key, void *target);

/* Is this a stub's code, or the place of a stub's target? */
bool stubs_hold(const void *address);

/* The user of the stubs defines this. */
INTERNAL void stubs_before_call(void);

#endif
