/* Lines of prose with numbers in them. They are no table, so --match is the way to read them. */
#ifndef MEMSLOPE_FIT_FREE_TEXT_H
#define MEMSLOPE_FIT_FREE_TEXT_H

#include "fit/columns.h"

/* The word or words that name a number, before any blanks and punctuation; or "". */
const char *free_text_label(const char *line, const char *number);

/* The length of the size's unit that follows a number, or 0. Sets where it starts. */
size_t free_text_unit(const char *after_number, const char **unit);

/* Fails if the rows are such lines, and their words show that the columns would be misread. */
int free_text_check(const struct preview *preview, const struct layout *layout,
                    const struct column *columns);

/* Adds to the current error a --match that suits these lines, if they speak of memory. */
int free_text_suggest_match(const struct preview *preview);

#endif
