/* The run that a bundle is about, and what its other results are for. */
#ifndef MEMSLOPE_BUNDLE_SUBJECT_H
#define MEMSLOPE_BUNDLE_SUBJECT_H

#include "model/result_files.h"

struct subject {
    struct result_files files;
    const struct result_file *file; /* the one with the run, which may be a scan */
    const struct result *run;
    bool has_gauges; /* the run's source sets any */
};

/* The first run that grows, else a scan's, else one that was growing when it failed, else the first
 * that was measured. */
int subject_choose(struct subject *subject, struct result_files files);

/* Whether this is another run of the same program, with other arguments, that passes. */
bool subject_has_control(const struct subject *subject, const struct result_file *file);

/* The steepest site of a gated metric, else of any; or NULL. */
const struct result_site *subject_top_site(const struct subject *subject);

/* Whether the fault lies with the program, and not with a library. */
bool subject_blames_caller(const struct subject *subject);

/* Who is to answer: "HDF5 1.14.6", or "libfoo" for one that memslope does not know. NULL if no
 * library is. `known` receives its item of the run's libraries, or NULL. */
const char *subject_holder(const struct subject *subject, const struct result_library **known);

/* Whether the source, or a header of its own, has this word. */
bool subject_source_names(const struct subject *subject, const char *word);

/* Likewise for "tick" or "gauge", as its language spells that. */
bool subject_calls_mark(const struct subject *subject, const char *mark);

#endif
