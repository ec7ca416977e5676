/* A site in words. Every report words it the same way. The texts are in the pool. */
#ifndef MEMSLOPE_WORDS_SITES_H
#define MEMSLOPE_WORDS_SITES_H

#include "model/result.h"

/* "8.6 kB per iteration, in libhdf5, under H5Dread, called from reader.c:41" */
const char *site_sentence(const struct result *result, const char *unit,
                          const struct result_site *site);

/* That, without its rate. */
const char *site_origin_text(const struct result_site *site);

/* The allocating line, the chain of libraries, the telling frames and the memory's fate. */
struct texts site_details(const struct result_site *site);

/* A sentence on how far the sites can be trusted, or NULL if none is in a library with free lists.
 */
const char *sites_free_lists_remark(struct result_sites sites);

/* In the order to tell them: handles that are left behind come before the memory that they hold. */
struct result_sites sites_by_cause(const struct result *result);

const char *site_library_text(const char *module);             /* "libhdf5" */
const char *site_function_text(const char *function);          /* "ns::cache::add" */
const char *site_frame_text(const struct result_frame *frame); /* "main (solver.c:41)" */

/* "solver.c:41", or without debug information the function */
const char *site_place_text(const struct result_frame *frame);

/* From frame `first` outwards: "grow < libx.so.1+0x1f2e < main (solver.c:41)" */
const char *site_frames_text(struct result_frames frames, size_t first);

#endif
