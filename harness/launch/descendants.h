#ifndef MEMSLOPE_DESCENDANTS_H
#define MEMSLOPE_DESCENDANTS_H

/* Sends the signal to every process that descends from this one, and to no other. */
void descendants_signal(int number);

#endif
