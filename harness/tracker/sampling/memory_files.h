/*
 * Open files that are nothing but memory, and last only while they are held: those of
 * memfd_create(), and unlinked ones on tmpfs or hugetlbfs. They count in `shared`. For one thread
 * at a time.
 */
#ifndef MEMSLOPE_MEMORY_FILES_H
#define MEMSLOPE_MEMORY_FILES_H

#include "tracker/runtime/maps.h"

/* Finds them among this many open descriptors. The result changes when they or their sizes do. */
uint64_t memory_files_find(int64_t descriptors);

/* A pass over the mappings clears these, then notes each that it counts. */
void memory_files_clear_mappings(void);
void memory_files_note_mapping(const struct mapping *mapping);

/* Adds to the breakdown what each file holds beyond its mappings, and returns the sum. */
int64_t memory_files_count_unmapped(void);

#endif
