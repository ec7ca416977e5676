/* Text from the measured program, written so that each format takes it as text and nothing else. */
#ifndef MEMSLOPE_ESCAPE_H
#define MEMSLOPE_ESCAPE_H

#include "support/pool.h"

#include <stdio.h>

void escape_xml(FILE *stream, const char *text); /* HTML and SVG too; content or an attribute */
void escape_markdown(FILE *stream, const char *text); /* one line, also in a table's cell */
void escape_csv(FILE *stream, const char *text);      /* one field, never a formula */

/* Words, quoted for a POSIX shell where they need it. These two are in the pool. */
const char *escape_shell(const char *word);
const char *escape_shell_words(struct texts words);

#endif
