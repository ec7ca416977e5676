#ifndef MEMSLOPE_WORDS_H
#define MEMSLOPE_WORDS_H

#include "support/pool.h"

/* Appends the words of a line, split as a shell would by spaces, quotes and backslashes. Nothing is
 * expanded, which is why this is not wordexp(). */
int words_split(const char *line, struct string_list *words);

/* Those words, as far as they can be read. The line may be NULL. */
struct texts words_of(const char *line);

#endif
