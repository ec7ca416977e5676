/* A case: a source file, compiled afresh for each installation and then run as `run` would. */
#ifndef MEMSLOPE_RUN_CASE_H
#define MEMSLOPE_RUN_CASE_H

#include "compile/compile.h"
#include "model/result.h"
#include "run/run.h"

struct test_case {
    struct case_file source;
    struct compile_options compile;
    struct texts arguments;
};

struct case_build {
    const char *folder;
    struct executable executable;
};

int case_open(struct test_case *test, const char *path, const struct measure_options *options);

/* What a result keeps of it, but for how it was compiled. */
struct result_source *case_describe(const struct test_case *test);

/* Only makes the folder to build in. */
int case_build_begin(struct case_build *build, const struct measure_options *options);

/* `prefix` is NULL for the system's libraries. Call case_build_remove() whatever this returns. */
int case_build(const struct test_case *test, const struct measure_options *options,
               const char *prefix, struct case_build *build);
void case_build_remove(const struct case_build *build);

/* run_measure(), with the source added to the result. */
enum status case_measure(const struct test_case *test, const struct case_build *build,
                         const struct measure_options *options,
                         const struct baseline_request *baseline, struct result **result);

#endif
