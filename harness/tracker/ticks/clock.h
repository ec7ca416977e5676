/* --tick-every: a thread of the tracker's ticks by the clock. */
#ifndef MEMSLOPE_CLOCK_H
#define MEMSLOPE_CLOCK_H

/* Both do nothing unless the settings ask for the clock. A forked child gets its own thread. */
void clock_start(void);
void clock_stop(void);

/* 1 while the thread runs, else 0. */
int clock_thread_count(void);

#endif
