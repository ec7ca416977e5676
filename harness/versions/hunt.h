/* What `scan` and `bisect` share: the versions tried, and the boundaries found among them. */
#ifndef MEMSLOPE_HUNT_H
#define MEMSLOPE_HUNT_H

#include "support/status.h"
#include "versions/halving.h"
#include "versions/step.h"

/* As between builds in a baseline: a slope this much higher is worse. */
#define WORSE_SLOPE_FACTOR 1.25

/* Versions in order. It borrows the steps. */
struct chain {
    struct step **steps;
    size_t count;
};

/* Which versions count as bad: those where the metric grows faster than the slope. */
struct criterion {
    char *metric; /* NULL for any */
    double slope;
};

struct hunt {
    struct bench bench;
    struct chain all; /* owns the steps */
    struct criterion criterion;
    json_t *boundaries;
    struct string_list notes;
    char *obstacle; /* why no more versions can be tried, or NULL */
};

void hunt_begin(struct hunt *hunt, const struct bench *bench, double slope_above);
void hunt_end(struct hunt *hunt);

/* The steps of these versions. New ones join the hunt's own before `next`, or with NULL, last. */
struct chain hunt_chain(struct hunt *hunt, const struct string_list *versions,
                        const struct step *next);

/* By an interrupt or an obstacle. */
bool hunt_is_stopped(const struct hunt *hunt);

/* step_measure(), and a line of progress that starts with `lead`. */
void hunt_try(struct hunt *hunt, struct step *step, struct attempt attempt, const char *lead);

/* Whether this metric alone puts the version on the bad side. */
bool hunt_is_bad_in(const struct hunt *hunt, const struct step *step, const char *metric);

enum side hunt_side(const struct hunt *hunt, const struct step *step);

/* The metric whose growth differs most between two growing versions, or NULL if none does much. */
const char *hunt_changed_metric(const struct step *a, const struct step *b);

void hunt_add_boundary(struct hunt *hunt, const struct chain *chain, size_t before, size_t after);

/* Each returns STATUS_PASS if it has an answer, and else STATUS_INCONCLUSIVE or STATUS_USAGE. */
enum status hunt_scan(struct hunt *hunt);
enum status hunt_bisect(struct hunt *hunt);

/* See docs/reference/versions.md. `kind` is "scan" or "bisect". */
json_t *hunt_json(const struct hunt *hunt, const char *kind);

#endif
