/* Where the machine code of the function that runs Python's bytecode lies. */
#ifndef MEMSLOPE_PROBES_PYTHON_EVALUATOR_H
#define MEMSLOPE_PROBES_PYTHON_EVALUATOR_H

#include "tracker/interpreter.h"

/* Fills in `evaluator` and `has_own_module`. False if the function's symbol has no size. */
bool evaluator_locate(const void *function, struct interpreter *interpreter);

#endif
