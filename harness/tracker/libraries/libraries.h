/* Which of the libraries in the table the process really loaded. */
#ifndef MEMSLOPE_LIBRARIES_H
#define MEMSLOPE_LIBRARIES_H

/*
 * Adds to the record those that were loaded since the last call. It takes the loader's lock, so the
 * caller must not hold the marks' lock: a constructor in another thread may be waiting for that.
 */
void libraries_note(void);

#endif
