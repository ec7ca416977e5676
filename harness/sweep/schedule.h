/* Which test may start next, by CTest's rules. No I/O. */
#ifndef MEMSLOPE_SWEEP_SCHEDULE_H
#define MEMSLOPE_SWEEP_SCHEDULE_H

#include "model/suite.h"

enum turn_state { TURN_WAITING, TURN_RUNNING, TURN_PASSED, TURN_FAILED };

struct turn {
    const struct suite_test *test;
    enum turn_state state;
    double processors;
    bool has_run;    /* or is running; a test can also end without that */
    bool is_awaited; /* another test comes after it, and may need what it leaves */
    struct {
        LIST_OF(const struct turn *);
    } after;
};

/* A turn for each test, in the suite's order. */
struct schedule {
    LIST_OF(struct turn);
    double jobs;
};

/* Fails if some tests wait for each other. */
int schedule_make(struct schedule *schedule, struct suite suite, double jobs);

/* One that is waiting and may start beside those that are running, or NULL. */
struct turn *schedule_next(const struct schedule *schedule);

/* A test that failed to set up one of this one's fixtures, or NULL. */
const struct turn *schedule_failed_setup(const struct turn *turn);

/* Whether it cleans up a fixture that some test has begun to set up or to use. */
bool schedule_owes_cleanup(const struct schedule *schedule, const struct turn *turn);

#endif
