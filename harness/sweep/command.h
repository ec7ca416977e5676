/* A test's command line, taken apart: memslope must come between a launcher and its program. */
#ifndef MEMSLOPE_SWEEP_COMMAND_H
#define MEMSLOPE_SWEEP_COMMAND_H

#include "model/suite.h"

struct test_command {
    struct texts settings; /* NAME=VALUE, from a leading `env` or `cmake -E env` */
    struct texts launcher; /* may be empty */
    int ranks;             /* that it asks for; 0 if that is not known */
    struct texts program;  /* with its arguments */
};

struct test_command command_take_apart(const struct suite_test *test);

#endif
