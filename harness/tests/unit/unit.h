/* What the Check programs share: main(), and seeded randomness for property tests. */
#ifndef MEMSLOPE_UNIT_H
#define MEMSLOPE_UNIT_H

#include <check.h>
#include <stdint.h>

/* Each test file defines this, and adds its tests to the case. */
void unit_add_tests(TCase *tests);

/* A number below `limit`. The same seed gives the same sequence on every machine. */
uint64_t unit_random(uint64_t *seed, uint64_t limit);

#endif
