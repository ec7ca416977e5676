/*
 * A guard for calls that take the loader's lock: dl_iterate_phdr(), and libunwind, which calls it.
 * Neither may be entered by a signal handler that has interrupted one, nor in a child that was
 * forked while another thread was inside.
 */
#ifndef MEMSLOPE_LOADER_H
#define MEMSLOPE_LOADER_H

#include <link.h>
#include <stdbool.h>

/* If this is true, make the call and then leave. */
bool loader_enter(void);
void loader_leave(void);

/* Is the calling thread between those two? */
bool loader_is_entered(void);

/* dl_iterate_phdr() inside the guard. LOADER_BUSY if it cannot be entered. */
enum { LOADER_BUSY = -1 };
int loader_visit(int (*visit)(struct dl_phdr_info *module, size_t size, void *context),
                 void *context);

/* How many modules have ever been loaded and unloaded. False if the guard cannot be entered. */
struct loader_counts {
    unsigned long long loads, unloads;
};
bool loader_count(struct loader_counts *counts);

void loader_after_fork(void);

#endif
