/* A sweep's causes and tests in words. The texts are in the pool. */
#ifndef MEMSLOPE_WORDS_CAUSES_H
#define MEMSLOPE_WORDS_CAUSES_H

#include "model/sweep.h"

/* One leak may show in several metrics, as in bytes and in identifiers, which are a cause each. */
struct leak {
    LIST_OF(const struct sweep_cause *);
};

struct leaks {
    LIST_OF(struct leak);
};

struct leaks leaks_of(const struct sweep *sweep); /* in the order of the causes */

/* "12 tests grow through one leak: 227 B in MPI_Intercomm_create; smallest test: ic1" */
const char *leak_sentence(struct leak leak);

/* Where it is, whose it is, and the other tests: a line each. */
struct texts leak_details(struct leak leak);

/* "memslope bundle ...", or NULL if the smallest test's result is not in a file. */
const char *leak_bundle_command(struct leak leak);

/* "a, b, c and 9 more" */
const char *names_in_brief(struct texts names);

/* "14 of 272 tests grow, through 3 leaks" */
const char *sweep_sentence(const struct sweep *sweep);

/* "220 pass, 14 grow, 5 fail, 2 cannot be repeated." */
const char *sweep_tally(const struct sweep *sweep);

#endif
