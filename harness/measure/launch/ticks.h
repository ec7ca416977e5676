/* The command's side of --tick-on and --tick-every. See docs/reference/ticks.md. */
#ifndef MEMSLOPE_MEASURE_LAUNCH_TICKS_H
#define MEMSLOPE_MEASURE_LAUNCH_TICKS_H

#include "measure/launch/launch.h"

int ticks_check_options(const struct measure_options *options);

/* Cuts the tear-down off the record's series. Returns the last iteration whose stacks count. */
int64_t ticks_cut_teardown(struct record *record, const struct measure_options *options);

/* Takes out of `paths` the records of helper processes, which hardly ticked. Returns how many. */
size_t ticks_drop_bystanders(struct string_list *paths, const struct measure_options *options);

/* Why the launch in this folder has no tick, with a hint. The caller frees it. */
char *ticks_explain_none(const char *folder, const struct measure_options *options);

#endif
