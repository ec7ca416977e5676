/*
 * The verdict on a series that was sampled by the clock. A loop repeats itself, so any rise that
 * recurs is growth. A job starts up, changes its work and collects garbage: it grows only if it
 * rises steadily, for long, and by enough to matter. See docs/internals/analysis.md.
 */
#ifndef MEMSLOPE_ANALYSIS_SERIES_COURSE_H
#define MEMSLOPE_ANALYSIS_SERIES_COURSE_H

#include "analysis/series/verdict.h"

/* What it takes for a rise to matter. Rates are per tick. */
struct course_scale {
    double resolution; /* of the metric */
    double least;      /* any program may gain less than this */
    double
        least_lasting;  /* as `least`, beside a large process, for a rise through most of the run */
    double size;        /* of the process, where that is more than the metric's own level */
    double slight_rate; /* a slower rise never matters */
    double costly_rate; /* a faster one matters even beside a large process */
};

enum course_measure { COURSE_OF_BYTES, COURSE_OF_PAGES, COURSE_OF_COUNT };

/* `period` is the seconds in a tick. */
struct course_scale course_scale_of(enum course_measure measure, double period);

/* Pure, like verdict_judge(). Sets `course`, and `from` and `to` if the series rose steadily. */
struct judgement course_judge(const struct sketch *series, const struct course_scale *scale);

/* Makes it a pass for this reason. The most that it could grow is then `floor`. */
void course_excuse(struct judgement *judgement, enum course course, double floor);

/* The lowest of the series around that tick. */
double course_level_at(const struct sketch *series, int64_t tick);

#endif
