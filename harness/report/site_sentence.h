/* A site in words, from a result's JSON. Every report words it the same way. The caller frees. */
#ifndef MEMSLOPE_SITE_SENTENCE_H
#define MEMSLOPE_SITE_SENTENCE_H

#include "support/text.h"

#include <jansson.h>

/* "8.6 kB per iteration, in libhdf5, under H5Dread, called from reader.c:41" */
char *site_sentence(const json_t *result, const json_t *site);

/* The chain of libraries, the telling frames, and what becomes of the memory: a line each. */
struct string_list site_details(const json_t *site);

/* "1.2 MB of heap in libhdf5, mostly under H5Fopen" */
char *site_cost_sentence(const json_t *result, const json_t *cost);

/* "main (solver.c:41)" */
char *site_frame_text(const json_t *frame);

/* The `library` of a site or the like: "libhdf5" */
char *site_library_text(const json_t *object);

/* "solver.c:41", or without debug information the function */
char *site_place_text(const json_t *frame);

/* From frame `first` outwards: "grow < libx.so.1+0x1f2e < main (solver.c:41)" */
char *site_frames_text(const json_t *frames, size_t first);

#endif
