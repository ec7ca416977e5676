/* The beginning of a file, from which its layout and formats are judged. */
#ifndef MEMSLOPE_TABLE_HEAD_H
#define MEMSLOPE_TABLE_HEAD_H

#include "table/lines.h"

/* Starts zeroed. The lines own their text. */
struct head {
    struct line *lines;
    size_t count;
    bool complete; /* the file has no more */
};

/* The head is to be freed even after an error. */
int head_read(struct head *head, struct line_reader *lines);
void head_free(struct head *head);

#endif
