/* Tells a child that the program ended from one that crashed, by who signals and who waits. */
#ifndef MEMSLOPE_ENDINGS_H
#define MEMSLOPE_ENDINGS_H

/* When the process ends: notes the crashes of children that it never waited for. */
void endings_note_unreaped(void);

#endif
