/*
 * Makes a root of each Python variable: of modules, classes and running functions, and the
 * attributes that are reached from those by name alone. What lies in a list or a dictionary has no
 * root of its own, so a growing collection is held by the variable that names it.
 */
#ifndef MEMSLOPE_HOLDERS_PYTHON_VARIABLES_H
#define MEMSLOPE_HOLDERS_PYTHON_VARIABLES_H

#include "holders/graph.h"

/* After every block has been identified. A root's place is a number for the function below. */
void python_add_roots(struct graph *graph);

void python_name_root(struct graph *graph, uint64_t place, struct look_names *names);

#endif
