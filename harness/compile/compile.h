/* Compiles a case against one installation of its libraries. See docs/reference/versions.md. */
#ifndef MEMSLOPE_COMPILE_COMPILE_H
#define MEMSLOPE_COMPILE_COMPILE_H

#include "compile/source_file.h"

#define DEFAULT_MPI "mpich" /* where nothing else decides */

/* What the user said. Each may be NULL. In the flags, {prefix} stands for the prefix. */
struct compile_options {
    const char *cflags, *libs;
    const char *mpi; /* its name, where there is a choice */
    bool has_ranks;  /* it will be started by a launcher */
};

/* It lives in the pool. */
struct executable {
    const char *path, *compiler; /* of a script: itself, and its interpreter unless it names one */
    struct texts words;          /* that start it */
    struct texts command;        /* what compiled it */
    struct texts libraries;      /* the files that it will load */
    const char *log;             /* what the compiler said, if it ran */

    /* Only of a script, and the first two only with a prefix. */
    const char *interpreter; /* its file */
    struct texts modules;    /* the files and folders of what it imports */
    const char *mpi_user;    /* the file that links it to its MPI, if that was asked for */
};

int compile_check_options(const struct compile_options *options);

bool compile_can_choose_mpi(const char *name);
bool compile_uses_mpi(const struct case_file *source, const struct compile_options *options);

/*
 * Builds the program in `folder`, and checks that it will load its libraries from `prefix`, an
 * absolute path, or NULL for the system's.
 */
int compile_case(const struct case_file *source, const struct compile_options *options,
                 const char *prefix, const char *folder, struct executable *executable);

#endif
