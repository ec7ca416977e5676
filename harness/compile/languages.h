/* The kinds of source file that a case may be: one entry each, in languages.c. */
#ifndef MEMSLOPE_COMPILE_LANGUAGES_H
#define MEMSLOPE_COMPILE_LANGUAGES_H

#include "model/libraries.h"

struct language {
    const char *title;
    word_list suffixes;
    const char *variable, *program; /* what names its compiler, and what is used if it is not set */
};

/* By the end of the file's name. NULL for any other file, such as a program. */
const struct language *language_of(const char *path);

/* "C, C++ or Fortran", in the pool. */
const char *language_titles(void);

#endif
