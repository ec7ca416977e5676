/*
 * One line at the foot of a terminal that another program is writing to. The rows above it become
 * the scrolling region, so that program's output never meets it.
 */
#ifndef MEMSLOPE_STATUS_LINE_H
#define MEMSLOPE_STATUS_LINE_H

#include <stdbool.h>

/* Is standard error a terminal that can have one, with this process in its foreground? */
bool status_line_can_show(void);

/* Does nothing if not. The text is printable. A signal that stops or ends us removes the line. */
void status_line_show(const char *text);

/* Gives the row back. A forked process may call it for its parent, and so may a signal handler. */
void status_line_remove(void);

/* Before the fork of such a process. */
void status_line_prepare(void);

#endif
