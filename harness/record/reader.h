/* Reads what a launch left in its folder. The program may have been killed, or have run wild. */
#ifndef MEMSLOPE_READER_H
#define MEMSLOPE_READER_H

#include "record/breakdown_format.h"
#include "record/family_format.h"
#include "record/protocol.h"
#include "record/record.h"

/*
 * Checks that `size` bytes are a whole record, and mends what a kill in mid-update leaves. After
 * that, every count is in range, every text ends, and every sketch is in order.
 */
int record_validate(struct record *record, size_t size);

/* A valid record, for the caller to free; or NULL. */
struct record *record_read(const char *path);

/* Only what comes before the clock, of a record that may be in use. */
bool record_read_header(const char *path, struct record *header);

/* With its counts and signals in range, for the caller to free; or NULL. */
struct family *family_read(const char *path);

/* The sound entries of the breakdown beside a record, for the caller to free; or NULL. */
struct group_entry *breakdown_read(const char *record_path, size_t *count);

int exit_note_read(const char *path, struct exit_note *note);
int pass_note_read(const char *path, struct pass_note *note);

#endif
