/* A build of memslope needs as new a glibc as it was built on, wherever a rank runs. */
#ifndef MEMSLOPE_MEASURE_FAILURE_OLD_GLIBC_H
#define MEMSLOPE_MEASURE_FAILURE_OLD_GLIBC_H

#include "launch/launcher.h"

/* Each gives the reason, in the pool, or NULL if glibc is new enough. */

/* For a program that has a glibc of its own. */
const char *old_glibc_of_program(const char *program);

/* For nodes on which not even the supervisor starts. It runs getconf there. */
const char *old_glibc_of_nodes(const struct launcher *launcher);

#endif
