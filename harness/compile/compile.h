/* Compiles a case against one installation of its libraries. See docs/reference/versions.md. */
#ifndef MEMSLOPE_COMPILE_COMPILE_H
#define MEMSLOPE_COMPILE_COMPILE_H

#include "compile/source_file.h"

/* What the user said. Each may be NULL. In the flags, {prefix} stands for the prefix. */
struct compile_options {
    const char *cflags, *libs;
    const char *mpi; /* "mpich" or "openmpi", where there is a choice */
    bool has_ranks;  /* it will be started by a launcher */
};

struct executable {
    char *path;
    struct string_list command;   /* what compiled it */
    struct string_list libraries; /* the files that it will load */
    char *log;                    /* what the compiler said */
};

int compile_check_options(const struct compile_options *options);

bool compile_uses_mpi(const struct case_file *source, const struct compile_options *options);

/*
 * Builds the program in `folder`, and checks that it will load its libraries from `prefix`, an
 * absolute path, or NULL for the system's. Call executable_free() whether or not this succeeds.
 */
int compile_case(const struct case_file *source, const struct compile_options *options,
                 const char *prefix, const char *folder, struct executable *executable);

void executable_free(struct executable *executable);

/* A result's "source". `executable` is NULL if the user compiled it. */
json_t *compile_json(const struct case_file *source, const struct compile_options *options,
                     const struct string_list *arguments, const struct executable *executable);

#endif
