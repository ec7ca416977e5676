/* A case's source file, and what it includes. */
#ifndef MEMSLOPE_COMPILE_SOURCE_FILE_H
#define MEMSLOPE_COMPILE_SOURCE_FILE_H

#include "launch/compile_known.h"
#include "support/text.h"

#include <jansson.h>

struct case_file {
    char *path, *text;
    json_t *local_headers;        /* text by name, relative to the source's folder */
    struct string_list headers;   /* the others that it includes */
    struct string_list uncertain; /* those that it includes only under an #if */
};

/* Does the name end as a C or C++ file's does? */
bool case_file_is_compilable(const char *path);
bool case_file_is_cxx(const char *path);

/* Call case_file_free() whether or not this succeeds. */
int case_file_read(struct case_file *source, const char *path);
void case_file_free(struct case_file *source);

enum need { NEED_NO, NEED_PERHAPS, NEED_YES };
enum need case_file_needs(const struct case_file *source, enum known_id library);

/* Its name without folder and suffix. The caller frees it. */
char *case_file_stem(const struct case_file *source);

/* "name", "text", "headers" and "needs" of a result's "source". */
json_t *case_file_json(const struct case_file *source);

#endif
