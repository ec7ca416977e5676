/* The marks of memslope.h, as the tracker carries them out. */
#ifndef MEMSLOPE_MARKS_H
#define MEMSLOPE_MARKS_H

#include <memslope.h>

extern const struct memslope_hooks marks_hooks;

/* When the program starts to exit, before its libraries tear down. It may be called again. */
void marks_finish(void);

/* What is still allocated now is never released. */
void marks_after_destructors(void);

/* A forked child starts with no loop, and gets a record of its own if it makes a mark. */
void marks_after_fork(void);

#endif
