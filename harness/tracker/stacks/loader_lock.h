/*
 * A guard for calls that take the loader's lock: dl_iterate_phdr(), and libunwind, which calls it.
 * Neither may be entered by a signal handler that has interrupted one, nor in a child that was
 * forked while another thread was inside.
 */
#ifndef MEMSLOPE_LOADER_LOCK_H
#define MEMSLOPE_LOADER_LOCK_H

#include <stdbool.h>

/* If this is true, make the call and then leave. */
bool loader_lock_enter(void);
void loader_lock_leave(void);

void loader_lock_after_fork(void);

#endif
