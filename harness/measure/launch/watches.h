/* --watch, from the command's side. */
#ifndef MEMSLOPE_MEASURE_LAUNCH_WATCHES_H
#define MEMSLOPE_MEASURE_LAUNCH_WATCHES_H

#include "measure/measurement.h"

/* Before a launch: each is well formed, and no two have one name. */
int watches_check_syntax(struct texts watches);

/*
 * Before a launch: looks for each in the program and its libraries. One that is missing is an
 * error, or only gets a warning if it could be in code that is loaded later.
 */
int watches_check_linked(const struct measure_options *options);

/*
 * Explains the watches that no rank could read. One that the user typed is an error. One that only
 * a baseline has gets a note, since another build of a library need not have the same symbols.
 */
int watches_check_found(struct texts watches, struct texts typed, struct measurement *measurement);

#endif
