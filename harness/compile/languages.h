/* The kinds of source file that a case may be: one entry each, in languages.c. */
#ifndef MEMSLOPE_COMPILE_LANGUAGES_H
#define MEMSLOPE_COMPILE_LANGUAGES_H

#include "model/libraries.h"
#include "support/pool.h"

struct case_file;

enum language_kind { LANGUAGE_C, LANGUAGE_CUDA, LANGUAGE_FORTRAN, LANGUAGE_PYTHON };

struct language {
    const char *title;
    word_list suffixes;
    const char *name;                       /* in Markdown and run.sh */
    enum language_kind kind;                /* whose marks it uses, and how it becomes a program */
    void (*scan)(struct case_file *source); /* notes what it includes, uses or imports */

    const char *variable, *program; /* what names its compiler, and what is used if it is not set */
    const char *conda; /* the package with that program, if a prefix's own must be used */
};

/* By the end of the file's name. NULL for any other file, such as a program. */
const struct language *language_of(const char *path);

bool language_is(const char *path, enum language_kind kind);

/* "C, C++ or Fortran", in the pool. */
const char *language_titles(void);

/* The compiler or interpreter: one or more words. `prefix` may be NULL. */
struct texts language_program(const struct language *language, const char *prefix);

#endif
