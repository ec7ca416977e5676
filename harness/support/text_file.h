/* Text as people save, paste and type it. */
#ifndef MEMSLOPE_TEXT_FILE_H
#define MEMSLOPE_TEXT_FILE_H

#include <stdbool.h>
#include <stdio.h>

/*
 * The text of `file`, as a stream to be closed before it. UTF-16 becomes UTF-8, and any other
 * encoding passes as it is. Every line ends in \n, and a leading byte order mark is dropped.
 * A read fails with EILSEQ at damaged UTF-16, and with ENODATA if that ends within a character.
 */
FILE *text_open(FILE *file);

/* The whole text of a file or pipe, or NULL with an error. The caller frees it. */
char *text_file_read(const char *path, size_t max_size);

/* Whether it begins with UTF-16's byte order mark. */
bool text_is_utf16(const char *bytes);

/* If `text` begins with a typographic form of `plain`, such as a dash, its length. Otherwise 0. */
size_t text_lookalike(const char *text, char plain);

enum plainness { PLAIN_SPACES, PLAIN_SPACES_AND_SIGNS };

/* Replaces typographic characters with ASCII, and drops invisible ones. */
void text_make_plain(char *text, enum plainness plainness);

#endif
