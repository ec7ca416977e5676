/* A library that the program loaded, by the name and version that people know it under. */
#ifndef MEMSLOPE_MEASURE_PROVENANCE_LIBRARY_H
#define MEMSLOPE_MEASURE_PROVENANCE_LIBRARY_H

#include "model/result.h"
#include "record/record.h"

/* Its version is "unknown" if it does not say. Its build tells two of one version apart. */
struct result_library library_identify(const struct record_library *recorded);

/* Outer libraries first. */
void library_sort(struct result_libraries *libraries);

#endif
