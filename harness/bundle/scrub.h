/*
 * Copies of results that are fit to publish. All else in a bundle is drawn from such copies. It
 * works on what was stored, so that a member which this release does not know is scrubbed too.
 */
#ifndef MEMSLOPE_SCRUB_H
#define MEMSLOPE_SCRUB_H

#include "bundle/identity.h"
#include "model/result_files.h"

/* Of this process, and of those that measured these results. */
struct identity scrub_find_identity(struct result_files files);

int scrub_files(const struct identity *identity, struct result_files files,
                struct result_files *clean);

/* A clean file as JSON: all of it, or its run alone. */
const char *scrubbed_file_text(const struct result_file *file);
const char *scrubbed_run_text(const struct result_file *file);

#endif
