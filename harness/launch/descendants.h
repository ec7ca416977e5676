#ifndef MEMSLOPE_DESCENDANTS_H
#define MEMSLOPE_DESCENDANTS_H

#include <sys/types.h>

/* Signals every process that descends from this one, but `spared` (or 0), and no other. */
void descendants_signal(int number, pid_t spared);

#endif
