/* Caller or library, in words. The texts are in the pool. */
#ifndef MEMSLOPE_WORDS_BLAME_H
#define MEMSLOPE_WORDS_BLAME_H

#include "model/result.h"

/* "2 MPI_Comm" */
const char *blame_handles_text(const struct result *result, const struct result_finding *finding);

/* "H5Tget_tag at a.c:7 returns memory which the caller must free with ...". NULL for others. */
const char *blame_uncounted_clause(const struct result_finding *finding);

/* Likewise, if the handles that a library in between leaves are those of whole files. */
const char *blame_open_files_clause(const struct result *result,
                                    const struct result_finding *finding);

/* "your code leaves 1 MPI_Request per iteration, created by MPI_Isend at solver.c:88" */
const char *blame_handles_sentence(const struct result *result,
                                   const struct result_finding *finding);

/* Whole sentences, on the probes and on all but the findings that sentence_verdict() words. */
void blame_add_remarks(struct texts *remarks, const struct result *result);

#endif
