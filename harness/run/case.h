/* A case: a source file, compiled afresh for each installation and then run as `run` would. */
#ifndef MEMSLOPE_RUN_CASE_H
#define MEMSLOPE_RUN_CASE_H

#include "run/run.h"
#include "compile/compile.h"

struct test_case {
    struct case_file source;
    struct compile_options compile;
    struct string_list arguments; /* borrowed */
};

struct case_build {
    char *folder;
    struct executable executable;
};

/* Call case_file_free() on the case's source whether or not this succeeds. */
int case_open(struct test_case *test, const char *path, const struct measure_options *options);

/* A result's "source". `executable` is NULL if the user compiled it. */
json_t *case_json(const struct test_case *test, const struct string_list *arguments,
                  const struct executable *executable);

/* Only makes the folder to build in. Call case_build_free() whatever this returns. */
int case_build_begin(struct case_build *build, const struct measure_options *options);

/* `prefix` is NULL for the system's libraries. Call case_build_free() whatever this returns. */
int case_build(const struct test_case *test, const struct measure_options *options,
               const char *prefix, struct case_build *build);
void case_build_free(struct case_build *build);

/* trial_run(), with "source" added to the result. */
enum status case_measure(const struct test_case *test, const struct case_build *build,
                         const struct measure_options *options,
                         const struct baseline_request *baseline, json_t **result);

#endif
