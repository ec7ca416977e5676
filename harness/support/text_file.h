/* Text files as editors on any system save them. */
#ifndef MEMSLOPE_TEXT_FILE_H
#define MEMSLOPE_TEXT_FILE_H

#include <stddef.h>

#define TEXT_BYTE_ORDER_MARK "\xef\xbb\xbf"
#define TEXT_NO_BREAK_SPACE  "\xc2\xa0"
#define TEXT_DOS_END         '\x1a'

/*
 * The whole of a file or pipe, or NULL with an error. The caller frees it. UTF-16 becomes UTF-8,
 * every line ending becomes \n, and a byte order mark at the start is dropped.
 */
char *text_file_read(const char *path, size_t max_size);

/* For iconv, the UTF-16 that a file beginning with these bytes is in, or NULL if it is not. */
const char *text_wide_encoding(const char *bytes, size_t size);

#endif
