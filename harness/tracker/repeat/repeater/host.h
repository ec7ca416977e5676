/*
 * What the repeater needs from whoever measures. The repeater uses nothing else but glibc, so that
 * a bug report can carry the same files, with its own small meter in the tracker's place.
 */
#ifndef MEMSLOPE_REPEAT_HOST_H
#define MEMSLOPE_REPEAT_HOST_H

#include <stdbool.h>
#include <stddef.h>

#pragma GCC visibility push(default)

/* Whether this is the program to repeat, and not a launcher, a script or one of their tools. */
bool memslope_host_chooses_process(void);

/* Zeroed memory that no metric counts, or NULL. */
void *memslope_host_allocate(size_t size);

/* A new descriptor of an empty file to append to, which is shown if a pass fails; or -1. */
int memslope_host_open_output(void);

/* Passes are counted from 1. */
void memslope_host_enter_pass(long pass, bool is_last);

/* After the first pass. Returns the number of iterations, which are the passes before the last. */
long memslope_host_begin(void);
void memslope_host_tick(void);

/* The current pass has ended with a status other than 0, which a script may yet hide. */
void memslope_host_fail(int status);

/* The program cannot be repeated. The reason is a clause that starts with "it". */
void memslope_host_refuse(const char *reason);

#pragma GCC visibility pop

#endif
