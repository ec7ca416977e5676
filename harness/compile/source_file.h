/* A case's source file, and what it includes. It lives in the pool. */
#ifndef MEMSLOPE_COMPILE_SOURCE_FILE_H
#define MEMSLOPE_COMPILE_SOURCE_FILE_H

#include "compile/languages.h"
#include "support/pool.h"

struct case_file {
    const char *path, *text;
    const struct language *language;  /* NULL for a header, or a file that is only kept */
    struct named_texts local_headers; /* by their paths from the source's folder */
    struct texts headers;             /* the others that it includes */
    struct texts uncertain;           /* those that it includes only under an #if */
    struct texts imports;             /* of a script: the packages that must be installed */
};

int case_file_read(struct case_file *source, const char *path);

/* For each language's scan. */
void case_file_scan_includes(struct case_file *source);
const char *case_file_code(const char *text); /* without a byte order mark */

/* Adds a file, by its path from the source's folder, to `local_headers`. Its text, or NULL. */
const char *case_file_add_neighbour(struct case_file *source, const char *name);

enum need { NEED_NO, NEED_PERHAPS, NEED_YES };
enum need case_file_needs(const struct case_file *source, const struct library_spec *library);

/* Whether it is memslope's own, or that of a library in the table. */
bool header_is_known(const char *header);

#endif
