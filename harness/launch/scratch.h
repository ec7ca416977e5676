/* Scratch folders that do not outlast the command, even if it is killed. */
#ifndef MEMSLOPE_SCRATCH_H
#define MEMSLOPE_SCRATCH_H

/* As folder_make_scratch(). The caller should still remove it, as soon as it has served. */
char *scratch_make(const char *parent);

#endif
