/* The beginning of a file, from which its layout and formats are judged. */
#ifndef MEMSLOPE_FIT_PREVIEW_H
#define MEMSLOPE_FIT_PREVIEW_H

#include "fit/lines.h"

/* Starts zeroed. The lines own their text. */
struct preview {
    struct line *lines;
    size_t count;
    bool complete; /* the file has no more */
};

/* The preview is to be freed even after an error. */
int preview_read(struct preview *preview, struct line_reader *lines);
void preview_free(struct preview *preview);

#endif
