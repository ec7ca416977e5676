/* What `scan` or `bisect` found. Like a result, it lives in the pool and has no NULL text. */
#ifndef MEMSLOPE_MODEL_SCAN_H
#define MEMSLOPE_MODEL_SCAN_H

#include "model/result.h"

enum scan_kind { SCAN_ALL, SCAN_BISECT };
enum boundary_kind { BOUNDARY_INTRODUCED, BOUNDARY_FIXED };

/* What files and reports call each value. */
extern const char *const scan_kind_words[], *const boundary_kind_words[];

struct scan_version {
    const char *version, *label;
    enum verdict verdict;
    struct optional slope;
    const char *metric, *unit;
    const char *reason; /* why it was not decided */

    /* If it was measured, which `cached` being known tells. */
    double iterations;
    struct result_libraries libraries;
    enum answer cached;

    bool brief, confirmed;
};

struct scan_boundary {
    enum boundary_kind kind;
    const char *before, *after;
    struct texts between; /* the versions that could not be decided */
    struct texts warnings;
};

struct scan_boundaries {
    LIST_OF(struct scan_boundary);
};

struct scan {
    int format;
    enum scan_kind kind;
    const char *origin, *package;
    const char *metric, *unit;
    struct optional slope_above;
    struct {
        LIST_OF(struct scan_version);
    } versions;
    struct scan_boundaries boundaries;
    struct texts notes;
    const char *result_version;
    const struct result *result; /* that version's, whole; may be NULL */
    struct optional status;
};

/* As result_finish(). */
void scan_finish(struct scan *scan);

#endif
