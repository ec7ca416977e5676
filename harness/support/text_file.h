/* Text files as editors on any system save them. */
#ifndef MEMSLOPE_TEXT_FILE_H
#define MEMSLOPE_TEXT_FILE_H

#include <stddef.h>

/*
 * The whole of a file or pipe, or NULL with an error. The caller frees it. UTF-16 becomes UTF-8,
 * every line ending becomes \n, a no-break space becomes a space, and byte order marks are dropped.
 */
char *text_file_read(const char *path);

/* For iconv, the UTF-16 that a file beginning with these bytes is in, or NULL if it is not. */
const char *text_wide_encoding(const char *bytes, size_t size);

#endif
