/* Whole files and folders. */
#ifndef MEMSLOPE_FILES_H
#define MEMSLOPE_FILES_H

#include "support/text.h"

#include <stdio.h>

#define INSTALLED_MARKS "share/memslope" /* the folder of memslope.f90 and memslope.py */

/* For reading. NULL on failure, as when no writer comes to a named pipe within a few seconds. */
FILE *file_open(const char *path);

/*
 * The content of a file or pipe with a NUL after it, for the caller to free; or NULL. `size` may be
 * NULL.
 */
char *file_read(const char *path, size_t max_size, size_t *size);

/* Whenever the command is killed, the path holds the old content or the new. */
int file_replace(const char *path, const char *content, size_t size);

/* Removes what a killed file_replace() left. No other process may be replacing the file. */
void file_remove_drafts(const char *path);

/* A pipe, a device or /dev/stdout, which is written to and not replaced. */
bool file_is_stream(const char *path);

/* Finds out before a long run whether file_replace() will be refused. */
int file_check_writable(const char *path);

/* The full paths of the folder's entries that have the suffix, sorted. */
int folder_list(const char *folder, const char *suffix, struct string_list *paths);

/* Makes it, and any above it that are missing. On failure, errno says why. */
int folder_make_path(const char *folder, unsigned mode);

/* A new folder that only this user can enter, under `parent` or else TMPDIR. Its absolute path. */
char *folder_make_scratch(const char *parent);

/* Its absolute path, for the caller to free; NULL if it is not a folder. */
char *folder_resolve(const char *folder);

/* 0 if a file of that size fits in the folder, else the errno of trying. */
int folder_try_room(const char *folder, size_t size);

void folder_remove(const char *folder);

/* The caller frees the results of these five. */
char *path_follow_links(const char *path); /* absolute, if the file exists */
char *path_parent(const char *path);
char *path_find_program(const char *name); /* as execvp() would; NULL if it is not found */
char *path_of_helper(const char *name);    /* a file installed with the command; NULL if missing */
char *path_of_installed(const char *name); /* likewise, named from the install's prefix */

#endif
