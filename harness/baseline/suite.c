#include "baseline/suite.h"

#include "analysis/by_cause.h"
#include "baseline/moves.h"
#include "model/libraries.h"
#include "support/units.h"

#include <stdlib.h>

static bool has_mpis_of(const struct known_suite *suite, struct named_texts libraries)
{
    FOR_EACH (library, libraries)
        if (library_name_is_mpi(library->name) && !named_text(suite->libraries, library->name))
            return false;
    return true;
}

struct known_suite *known_suite_for(const struct sweep_baseline *baseline,
                                    struct named_texts libraries)
{
    FOR_EACH (suite, baseline->sweeps)
        if (has_mpis_of(suite, libraries))
            return suite;
    return NULL;
}

/* Lines move with every edit. */
static const char *file_of(const struct cause *cause)
{
    return *cause->function ? pool_printf("%.*s", (int)strcspn(cause->place, ":"), cause->place)
                            : "";
}

static bool is_about(const struct known_cause *known, const struct cause *cause)
{
    return strcmp(known->cause.metric, cause->metric) == 0 &&
           moves_is_same_cause(&known->cause, cause);
}

/* ---- Comparing ---- */

/* Whether it is the same fault when it shows in a test that it does not list. */
static bool reaches_beyond_its_tests(const struct known_cause *known, const struct sweep_cause *own)
{
    const struct cause *cause = &own->cause;

    if (!is_about(known, cause))
        return false;
    if (*cause->library)
        return by_cause_is_shared(cause, own->party) &&
               by_cause_is_shared(&known->cause, known->party);
    return cause_is_in_helper(cause) && strcmp(known->cause.function, cause->function) == 0 &&
           strcmp(known->cause.place, file_of(cause)) == 0;
}

static const struct known_cause *known_as(const struct known_suite *suite, const char *test,
                                          const struct sweep_cause *own)
{
    FOR_EACH (known, suite->causes)
        if (is_about(known, &own->cause) && LIST_FIND(known->tests, test))
            return known;
    FOR_EACH (known, suite->causes)
        if (reaches_beyond_its_tests(known, own))
            return known;
    return NULL;
}

static void add_to_entry(struct entry *entry, struct cause cause, double slope)
{
    struct recorded_metric *metric = LIST_FIND(entry->metrics, cause.metric);

    if (!metric) {
        metric = LIST_PUSH(entry->metrics);
        *metric = (struct recorded_metric){cause.metric, .verdict = VERDICT_GROWING};
    }
    metric->slope += cause.slope = slope;
    *LIST_PUSH(entry->causes) = cause;
}

/*
 * The entry that the test would have in a baseline of its own. A known leak may spread to it: up to
 * the steepest slope that is known, or without limit if the test itself is new.
 */
static struct entry entry_for(const struct known_suite *suite, const struct sweep_test *test)
{
    const bool is_new = !texts_contain(suite->tests, test->name);
    struct entry entry = {0};

    FOR_EACH (known, suite->causes) {
        const struct test_slope *listed = LIST_FIND(known->tests, test->name);
        if (listed)
            add_to_entry(&entry, known->cause, listed->slope);
    }
    FOR_EACH (own, test->causes) {
        const struct known_cause *known = known_as(suite, test->name, own);
        double steepest = is_new ? own->cause.slope : 0;

        if (!known || LIST_FIND(known->tests, test->name))
            continue;
        FOR_EACH (other, known->tests)
            steepest = fmax(steepest, other->slope);
        add_to_entry(&entry, known->cause, steepest);
    }
    return entry;
}

static bool has_same_versions(const struct known_suite *suite, const struct sweep_test *test)
{
    FOR_EACH (library, test->libraries) {
        const char *recorded = named_text(suite->libraries, library->name);
        if (!recorded || strcmp(recorded, library->text) != 0)
            return false;
    }
    return true;
}

static const char *amount(const struct sweep_cause *own, double value)
{
    const bool is_bytes = strcmp(own->unit, unit_name(UNIT_BYTES)) == 0;

    return pool_printf("%s", (is_bytes ? format_bytes(value) : format_number(value)).text);
}

static void note_worse(struct sweep_test *test, struct sweep_cause *own, double before)
{
    const struct cause *cause = &own->cause;
    const bool has_stacks = *cause->library || *cause->function;

    test->outcome = own->outcome = OUTCOME_WORSE;
    texts_add(&test->differences, "%s grows %s per %s%s%s, %s", cause->metric,
              amount(own, cause->slope), own->step, has_stacks ? " " : "",
              has_stacks ? cause_describe(cause) : "",
              before > 0 ? pool_printf("and was recorded at %s", amount(own, before))
                         : "which is a new cause");
}

void known_suite_compare(const struct known_suite *suite, const struct tolerances *tolerances,
                         struct sweep_test *test)
{
    const bool is_exact = has_same_versions(suite, test);
    struct entry recorded = entry_for(suite, test), measured = {0};

    FOR_EACH (own, test->causes)
        add_to_entry(&measured, own->cause, own->cause.slope);

    const bool moved =
        !is_exact && moves_between_metrics(&recorded, &measured, tolerances->slope_elsewhere);
    test->outcome = test->verdict == VERDICT_INCONCLUSIVE ? OUTCOME_INCONCLUSIVE : OUTCOME_SAME;
    if (verdict_passes(test->verdict) && recorded.causes.count > 0)
        test->outcome = OUTCOME_BETTER;

    FOR_EACH (own, test->causes) {
        const struct known_cause *known = known_as(suite, test->name, own);
        double before;

        /* The count differs from sweep to sweep, and with it the slope of what grows in steps. */
        recorded.tolerances = *tolerances;
        if (is_exact && !own->cause.pool && !(known && known->cause.pool))
            recorded.tolerances.slope_elsewhere = tolerances->slope;
        own->outcome = OUTCOME_SAME;
        own->reason = known ? known->reason : "";
        own->link = known ? known->link : "";
        if (moves_judge_cause(&recorded, &measured, &own->cause, moved, &before) != CAUSE_KNOWN)
            note_worse(test, own, before);
    }
}

/* ---- Recording ---- */

/* Among the tests' own leaks, only those of a helper that they share get one line together. */
static struct known_cause *line_for(struct known_suite *suite, const struct known_suite *old,
                                    const char *test, const struct sweep_cause *own)
{
    const struct known_cause *earlier = old ? known_as(old, test, own) : NULL;

    FOR_EACH (known, suite->causes)
        if (reaches_beyond_its_tests(known, own) && !LIST_FIND(known->tests, test))
            return known;

    struct known_cause *added = LIST_PUSH(suite->causes);
    *added = (struct known_cause){earlier ? earlier->reason : NULL, earlier ? earlier->link : NULL,
                                  own->cause, .party = own->party};
    added->cause.place = file_of(&own->cause);
    return added;
}

static void record_test(struct known_suite *suite, const struct known_suite *old,
                        const struct sweep_test *test)
{
    *LIST_PUSH(suite->tests) = test->name;
    FOR_EACH (own, test->causes) {
        struct known_cause *known = line_for(suite, old, test->name, own);

        known->cause.pool |= own->cause.pool;
        if (known->party == PARTY_UNKNOWN)
            known->party = own->party;
        *LIST_PUSH(known->tests) = (struct test_slope){test->name, own->cause.slope};
    }
}

/* An inconclusive run shows neither that a known leak has gone nor how steep it is. */
static bool stays(const char *name, const struct sweep *sweep, bool keeps_other_tests)
{
    const struct sweep_test *test = LIST_FIND(sweep->tests, name);

    return test ? test->verdict == VERDICT_INCONCLUSIVE : keeps_other_tests;
}

static struct known_suite what_stays(const struct known_suite *old, const struct sweep *sweep,
                                     bool keeps_other_tests)
{
    struct known_suite suite = {0};

    FOR_EACH (name, old->tests)
        if (stays(*name, sweep, keeps_other_tests))
            *LIST_PUSH(suite.tests) = *name;
    FOR_EACH (known, old->causes) {
        struct known_cause kept = {known->reason, known->link, known->cause, .party = known->party};

        FOR_EACH (test, known->tests)
            if (stays(test->name, sweep, keeps_other_tests))
                *LIST_PUSH(kept.tests) = *test;
        if (kept.tests.count > 0)
            *LIST_PUSH(suite.causes) = kept;
    }
    FOR_EACH (library, old->libraries)
        if (suite.tests.count > 0 || library_name_is_mpi(library->name))
            named_text_set(&suite.libraries, library->name, library->text);
    return suite;
}

/* Of items that start with their names. */
static int by_name(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static const char *sorting_key(const struct known_cause *known)
{
    const struct cause *cause = &known->cause;

    return pool_printf("%d %s %s %s %s %s", !by_cause_is_shared(cause, known->party),
                       cause->library, cause->entry, cause->function, known->tests.items->name,
                       cause->metric);
}

static int libraries_first(const void *a, const void *b)
{
    return strcmp(sorting_key(a), sorting_key(b));
}

#define SORT(list, order)                                                                          \
    ((list).count > 1 ? qsort((list).items, (list).count, sizeof *(list).items, order) : (void)0)

struct known_suite known_suite_record(const struct known_suite *old, const struct sweep *sweep,
                                      bool keeps_other_tests)
{
    struct known_suite suite =
        old ? what_stays(old, sweep, keeps_other_tests) : (struct known_suite){0};

    FOR_EACH (library, sweep->libraries)
        named_text_set(&suite.libraries, library->name, library->text);
    FOR_EACH (test, sweep->tests)
        if (verdict_is_decided(test->verdict))
            record_test(&suite, old, test);

    /* So that an update changes only the lines that differ. */
    SORT(suite.tests, by_name);
    FOR_EACH (known, suite.causes)
        SORT(known->tests, by_name);
    SORT(suite.causes, libraries_first);
    return suite;
}
