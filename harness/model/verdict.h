/* The words in which a series, a run or a comparison is judged. */
#ifndef MEMSLOPE_MODEL_VERDICT_H
#define MEMSLOPE_MODEL_VERDICT_H

#include "support/status.h"

#include <stdbool.h>

/* From best to worst, so that the worst of several is their maximum. */
enum verdict {
    VERDICT_FLAT,
    VERDICT_BOUNDED,
    VERDICT_INCONCLUSIVE,
    VERDICT_GROWING,
    VERDICT_FAILED, /* these two are a run's or a version's, and never a series' */
    VERDICT_SKIPPED,
    VERDICT_UNSTATED, /* of a group, in a file that was trimmed */
};

enum growth_shape { SHAPE_UNSTATED, SHAPE_LINEAR, SHAPE_STEPS, SHAPE_ACCELERATING };

/* The largest part of a rise in resident memory. */
enum rss_cause {
    RSS_UNSTATED,
    RSS_HEAP,
    RSS_MAPPED,
    RSS_FRAGMENTATION,
    RSS_ARENAS,
    RSS_FIRST_TOUCH,
    RSS_CAUSES,
};

/* Why a series that was sampled by the clock passes. */
enum course {
    COURSE_UNSTATED,
    COURSE_LEVEL,
    COURSE_SETTLED,
    COURSE_DYING,
    COURSE_SAWTOOTH,
    COURSE_SLIGHT,
    COURSE_GIVEN_BACK,  /* it rose for one stage */
    COURSE_ONE_TIME,    /* no stack gains twice */
    COURSE_FIRST_TOUCH, /* of memory that was allocated before */
    COURSE_WARM_UP,     /* of a runtime */
    COURSE_EXCUSED,     /* by suppressions, known caches or --capacity */
    COURSE_ENDED,       /* with a process that did not last */
    COURSES,
};

/* Of a run beside its baseline. From "same" to "worse" they rise in precedence. */
enum outcome {
    OUTCOME_UNSTATED,
    OUTCOME_SAME,
    OUTCOME_BETTER,
    OUTCOME_INCONCLUSIVE,
    OUTCOME_WORSE,
    OUTCOME_NO_ENTRY,
    OUTCOME_RECORDED,
    OUTCOME_REFUSED,
};

/* What files and reports call each value: "" for one that is unstated. They end with NULL. */
extern const char *const verdict_words[], *const shape_words[], *const outcome_words[];
extern const char *const rss_cause_words[], *const course_words[];

static inline bool verdict_passes(enum verdict verdict)
{
    return verdict <= VERDICT_BOUNDED;
}

/* A pass or growth, and so not in doubt. */
static inline bool verdict_is_decided(enum verdict verdict)
{
    return verdict_passes(verdict) || verdict == VERDICT_GROWING;
}

/* Of a command that has no baseline to compare with. */
enum status verdict_status(enum verdict verdict);

#endif
