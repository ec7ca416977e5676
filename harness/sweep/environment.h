/* Gives this process a test's working folder and variables, as CTest would. */
#ifndef MEMSLOPE_SWEEP_ENVIRONMENT_H
#define MEMSLOPE_SWEEP_ENVIRONMENT_H

#include "model/suite.h"

/* The settings, each NAME=VALUE, come last. */
int environment_enter(const struct suite_test *test, struct texts settings);

#endif
