/* A stream that writes to memory. Like xmalloc(), it ends the command if that runs out. */
#ifndef MEMSLOPE_BUFFER_H
#define MEMSLOPE_BUFFER_H

#include <stdio.h>

struct buffer {
    FILE *stream;
    char *text; /* set by buffer_close() */
    size_t size;
};

/* The buffer must not move until it is closed. Returns its stream. */
FILE *buffer_open(struct buffer *buffer);

/* Returns the text, for the caller to free. */
char *buffer_close(struct buffer *buffer);

#endif
