/* What each of a bundle's results is for. It borrows from the results. */
#ifndef MEMSLOPE_EVIDENCE_H
#define MEMSLOPE_EVIDENCE_H

#include <jansson.h>
#include <stdbool.h>

struct evidence {
    const json_t *results; /* all of them, by name */
    const json_t *finding; /* the run that the bundle is about; it may lie inside a scan */
    const json_t *source;  /* that run's, or NULL */
    bool has_gauges;       /* that source sets any */
};

/* The finding is the first run that grows, else a scan's, else one that was growing when it failed,
 * else the first that was measured. */
int evidence_gather(struct evidence *evidence, const json_t *results);

/* Whether this is another run of the finding's program, with other arguments, that passes. */
bool evidence_is_control(const struct evidence *evidence, const json_t *result);

/* Whether the fault lies with the program, and not with a library. */
bool evidence_blames_caller(const struct evidence *evidence);

/* Who is to answer: "HDF5", or "libfoo" for one that memslope does not know. NULL if no library
 * is. `known` receives its element of "libraries", or NULL. The caller frees the name. */
char *evidence_holder(const struct evidence *evidence, const json_t **known);

/* Whether the source, or a header of its own, has this word. */
bool evidence_source_names(const struct evidence *evidence, const char *word);

/* Whether run.sh can follow this metric, with the meter that is packed beside it. */
bool evidence_is_metered(const struct evidence *evidence, const char *metric);

#endif
