/* This process's record. Only the holder of the marks' lock calls these, except where stated. */
#ifndef MEMSLOPE_RECORD_WRITER_H
#define MEMSLOPE_RECORD_WRITER_H

#include "record/record.h"

#include <stdbool.h>

/* The ends of sentences that several faults share. */
#define WHO_MAY_NOT_WRITE "who may not write to the scratch folder; run memslope as that user"
#define KEEP_TRACKER_FIRST                                                                         \
    "have the script add to its end, as in LD_PRELOAD=\"$LD_PRELOAD:LIBRARY\""

/* NULL until the first mark, and again in a forked child. */
extern struct record *record;

/* Creates the file with the built-in series. On failure it reports a fault. `leader` may be 0. */
bool record_open(int leader);

/* The record's file; other files of this process add a suffix to it. */
const char *record_path(void);

/* Whether the command sees what is written to a mapped file only once that is flushed. */
bool record_is_remote(void);

/* NULL, with a fault reported, if there is no room. */
struct record_series *record_add_series(const char *name, enum unit unit);

/* Notes how the process ends. The first call stands. Any thread may call it, at any time. */
void record_finish(enum record_state state, int exit_status);

/* So that a command on another node sees it as it is now. Any thread may call it. */
void record_flush(void);

/* Before record_finish(), for _exit(). */
void record_note_sudden_exit(void);

/* In a forked child: leaves the parent's record alone from now on. */
void record_abandon(void);

/* Tells the command that some process loaded the tracker. */
void record_handshake(void);

/* Has the process dropped root since then? The folder is closed to any other user. */
bool record_has_changed_user(void);

/*
 * Tells the command that this launch cannot be trusted, and why. The first call stands. It needs no
 * descriptor, and any thread may call it, at any time.
 */
void record_fault(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Between these a fault fails no launch: it is of no account in a process that never ticks. */
void record_withhold_fault(void);
void record_release_fault(void);

/* For the fault that the tracker's own memory was refused. */
void record_fault_of_memory(void);

/* Notes that detail is missing, or is no longer. Any thread may call it, once there is a record. */
void record_set_gap(enum gap gap, bool is_missing);

/* Copies as much of the text as fits. */
void record_copy_text(char *field, size_t size, const char *text);

#endif
