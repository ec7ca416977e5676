/* Appends the fields of record/stack_format.h to a file. One thread at a time. */
#ifndef MEMSLOPE_JOURNAL_H
#define MEMSLOPE_JOURNAL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Starts the stack record that goes with this record, and forgets any earlier one. */
void journal_start(const char *record_path);

void journal_number(uint64_t number);
void journal_text(const void *bytes, size_t size);

/* False if some is left, for want of a descriptor or of disk. That is tried again next time. */
bool journal_flush(void);

#endif
