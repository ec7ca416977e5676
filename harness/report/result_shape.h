#ifndef MEMSLOPE_RESULT_SHAPE_H
#define MEMSLOPE_RESULT_SHAPE_H

#include <jansson.h>

/* Checks the format and the type of each known member; the error names the key. Others may be
 * anything, so that a later release can add members without a new format. */
int result_shape_check(const json_t *result);

#endif
