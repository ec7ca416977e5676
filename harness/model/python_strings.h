/* Python's strings as UTF-8, for the probe and for the search for holders. */
#ifndef MEMSLOPE_MODEL_PYTHON_STRINGS_H
#define MEMSLOPE_MODEL_PYTHON_STRINGS_H

#include "model/python_layout.h"

#include <stddef.h>

/* Reads no more than the header and `size` characters. A text that does not fit is cut short. */
void python_string_copy(const struct python_layout *layout, const char *string, char *text,
                        size_t size);

#endif
