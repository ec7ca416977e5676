/* The stacks that glibc maps for threads, which `mapped` leaves out. */
#ifndef MEMSLOPE_THREAD_STACKS_H
#define MEMSLOPE_THREAD_STACKS_H

#include "tracker/sampling/ledger.h"

void thread_stacks_start(void);

/* First looks which stacks of exited threads glibc has unmapped or reused since the last call. */
struct ledger thread_stacks_ledger(void);

void thread_stacks_after_fork(void);

#endif
