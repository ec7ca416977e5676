/* This process's place among the others under its supervisor. See record/family_format.h. */
#ifndef MEMSLOPE_FAMILY_H
#define MEMSLOPE_FAMILY_H

#include "record/family_format.h"
#include "record/record.h"
#include "tracker/tracker.h"

/* NULL if no memslope started this process, or the file could not be mapped. */
extern INTERNAL struct family *family;

void family_join(void);
/* The nanoseconds from the birth of its first process to that of this one. */
int64_t family_age(void);

void family_after_fork(void);

/* False in a child of vfork() or clone(), which has its parent's variables. */
bool family_knows_process(void);

/* Fills in all but what a follower adds. */
void family_describe(struct record_lineage *lineage);

/* The nearest ancestor that ticks, or NULL. */
struct leader *family_find_leader(void);

/* Shows a tick to any followers. Returns the RECORD_STOPPED_* that one of them asks for, or 0. */
enum record_state family_lead(int64_t tick);

/* When the process ends. */
void family_resign(void);

#endif
