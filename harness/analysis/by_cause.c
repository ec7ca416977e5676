#include "analysis/by_cause.h"

#include "model/libraries.h"
#include "support/map.h"
#include "symbols/names.h"

#include <stdlib.h>

/* ---- One test ---- */

static const char *brief(const char *function)
{
    return *function ? pool_keep(name_brief(function)) : "";
}

static const struct result_frame *past_helpers(const struct result_site *site)
{
    const struct result_frame *caller = site->caller;
    bool is_outer = false;

    FOR_EACH (frame, site->frames) {
        if (is_outer && name_is_like_allocator(brief(caller->function)) && *frame->function &&
            strcmp(frame->module, caller->module) == 0)
            caller = frame;
        is_outer |= frames_are_equal(frame, caller);
    }
    return caller;
}

/* What measure/causes.c would have made of its stacks. */
static struct cause cause_of_site(const struct result_site *site)
{
    const struct result_frame *caller = site->caller ? past_helpers(site) : NULL;
    const bool is_own = caller && site_is_in_program(site);

    return (struct cause){.metric = site->metric,
                          .library = is_own ? "" : cause_library_name(site->library),
                          .entry = is_own || !caller ? "" : brief(site->entry),
                          .function = is_own ? brief(caller->function) : "",
                          .slope = site->slope,
                          .is_certain = true,
                          .least_slope = site->slope,
                          .place = caller && *caller->file
                                       ? pool_printf("%s:%d", basename(caller->file), caller->line)
                                       : ""};
}

static bool is_same_call(const struct cause *a, const struct cause *b)
{
    return strcmp(a->library, b->library) == 0 && strcmp(a->entry, b->entry) == 0 &&
           strcmp(a->function, b->function) == 0;
}

static bool is_same_cause(const struct cause *a, const struct cause *b)
{
    return strcmp(a->metric, b->metric) == 0 && is_same_call(a, b);
}

/* Only a run that repeats `main` lists its causes. In others, the worst rank's sites stand in. */
static struct causes causes_of(const struct result *result)
{
    struct causes causes = {0};

    if (result->causes.items)
        return result->causes;
    FOR_EACH (site, result->sites) {
        const struct cause cause = cause_of_site(site);
        struct cause *same = NULL;

        FOR_EACH (earlier, causes)
            same = is_same_cause(earlier, &cause) ? earlier : same;
        if (same)
            same->least_slope = same->slope += cause.slope;
        else
            *LIST_PUSH(causes) = cause;
    }
    return causes;
}

static const struct result_site *site_of(const struct result *result, const struct cause *cause)
{
    FOR_EACH (site, result->sites) {
        const struct cause own = cause_of_site(site);
        if (is_same_cause(&own, cause))
            return site;
    }
    return NULL;
}

/* Whether the finding is of the very call, and not of the library as a whole. */
static bool names_call(const struct result_finding *finding, const struct cause *cause)
{
    const char *call = finding->party == PARTY_INTERMEDIARY ? finding->entry : finding->created_by;

    return *call && strcmp(brief(call), cause->entry) == 0;
}

static bool is_about_library(const struct result_finding *finding, const struct cause *cause)
{
    if (finding->evidence == EVIDENCE_HANDLES)
        return strcmp(finding->metric, cause->metric) == 0 && !*finding->created_by;
    return !*finding->created_by &&
           strcmp(cause_library_name(finding->library), cause->library) == 0;
}

static const struct result_finding *finding_for(const struct result *result,
                                                const struct cause *cause)
{
    FOR_EACH (finding, result->blame)
        if (names_call(finding, cause))
            return finding;
    FOR_EACH (finding, result->blame)
        if (is_about_library(finding, cause))
            return finding;
    return NULL;
}

/* An object that is left open keeps all that later calls have added to it. */
static bool is_behind_handles(const struct sweep_cause *own, const struct result *result)
{
    if (own->party != PARTY_UNKNOWN || !*own->cause.entry ||
        (own->site && own->site->lost.value > 0))
        return false;
    FOR_EACH (finding, result->blame)
        if (finding->party == PARTY_CALLER && finding->evidence == EVIDENCE_HANDLES &&
            strcmp(finding->probe, own->cause.library) == 0)
            return true;
    return false;
}

static void assign_blame(struct sweep_cause *blamed, const struct result *result)
{
    const struct result_finding *finding = finding_for(result, &blamed->cause);

    if (*blamed->cause.function || site_is_in_program(blamed->site))
        blamed->party = PARTY_CALLER;
    else
        blamed->party = finding ? finding->party : PARTY_UNKNOWN;
    if (finding && blamed->party == PARTY_INTERMEDIARY)
        blamed->through = cause_library_name(finding->library);
    blamed->behind_handles = is_behind_handles(blamed, result);
}

static void add_cause(struct sweep_test *test, const struct result *result,
                      const struct cause *cause, const char *name)
{
    struct sweep_cause *added = LIST_PUSH(test->causes);

    *added = (struct sweep_cause){.cause = *cause,
                                  .lowest_slope = cause->slope,
                                  .unit = result_unit(result, cause->metric),
                                  .step = result_step(result),
                                  .name = name,
                                  .through = "",
                                  .file = test->file,
                                  .site = site_of(result, cause)};
    assign_blame(added, result);
}

static const char *growing_name(const struct result_metric *metric)
{
    FOR_EACH (group, metric->by_name)
        if (group->verdict == VERDICT_GROWING)
            return group->name;
    return "";
}

/* Every metric that grows gets a cause that is certain, so that no growth is lost in grouping. */
static void add_metric(struct sweep_test *test, const struct result *result,
                       const struct result_metric *metric, struct causes causes)
{
    const double least_slope = fmax(0, numbers_at(metric->interval, 0));
    const size_t first = test->causes.count;
    bool any_certain = false;

    FOR_EACH (cause, causes) {
        if (strcmp(cause->metric, metric->name) == 0) {
            add_cause(test, result, cause, "");
            any_certain |= cause->is_certain;
        }
    }
    if (test->causes.count == first)
        add_cause(test, result,
                  &(struct cause){metric->name, "", "", "", metric->slope, .place = ""},
                  growing_name(metric));

    struct cause *steepest = &test->causes.items[first].cause;
    if (!any_certain) {
        steepest->is_certain = true;
        steepest->least_slope = fmin(steepest->slope, least_slope);
    }
}

static const char *reason_of(const struct result *result)
{
    const struct result_metric *deciding = result_deciding_metric(result);

    if (*result->reason || !deciding || result->verdict != VERDICT_INCONCLUSIVE)
        return result->reason;
    return pool_printf("%s is inconclusive%s%s", deciding->name, *deciding->reason ? ": " : "",
                       deciding->reason);
}

struct sweep_test by_cause_test(const char *name, const char *file, const struct result *result)
{
    struct sweep_test test = {.name = name,
                              .verdict =
                                  result_shows_growth(result) ? VERDICT_GROWING : result->verdict,
                              .reason = reason_of(result),
                              .iterations = result->iterations,
                              .file = file,
                              .pass_seconds = result->time.per_iteration,
                              .has_source = result->source != NULL};

    if (!sweep_test_is_measured(&test))
        test.obstacle = test.verdict == VERDICT_FAILED ? OBSTACLE_FAILS : OBSTACLE_SKIPPED;
    FOR_EACH (launch, result->search.launches)
        test.seconds += launch->seconds;
    FOR_EACH (library, result->libraries)
        named_text_set(&test.libraries, library->name, library->version);

    const struct causes causes = causes_of(result);
    FOR_EACH (metric, result->metrics)
        if (test.verdict == VERDICT_GROWING && metric_grows(metric))
            add_metric(&test, result, metric, causes);
    return test;
}

/* ---- All of them ---- */

bool by_cause_is_shared(const struct cause *cause, enum party party)
{
    return *cause->library && party != PARTY_CALLER;
}

/* The function of netCDF, say, that calls into the library which holds the memory; or "". */
static const char *last_caller(const struct result_site *site)
{
    if (!site || site->chain.count < 2)
        return "";
    FOR_EACH (frame, site->frames)
        if (strcmp(frame->module, site->chain.items[site->chain.count - 2].library) == 0)
            return frame->function;
    return "";
}

/* Every test has a main(), so the tests' own leaks are one only if they are on the same line. */
static uint64_t key_of(const struct sweep_cause *own, const struct sweep_test *test)
{
    const struct cause *cause = &own->cause;
    uint64_t key = map_mix_text(map_mix_text(0, cause->metric), own->step);

    key = map_mix_text(key, cause->library);
    /* Many calls lead to the one that forgets a handle, and each may lead to other leaks too. */
    if (own->party == PARTY_INTERMEDIARY) {
        const char *leaves = last_caller(own->site);
        return map_mix_text(map_mix_text(key, own->through), *leaves ? leaves : cause->entry);
    }
    key = map_mix_text(key, cause->entry);
    /* On a library's own thread there is no call to tell one leak from another. */
    if (!*cause->entry && own->site && own->site->telling_frames.count > 0)
        key = map_mix_text(key, own->site->telling_frames.items->function);
    if (by_cause_is_shared(cause, own->party))
        return key;
    key = map_mix_text(map_mix_text(key, cause->function), cause->place);
    if (*cause->place || *own->name || cause_is_in_helper(cause))
        return map_mix_text(map_mix(key, 1), own->name);
    return map_mix_text(map_mix(key, 2), test->name);
}

struct group {
    struct sweep_cause all;
    const struct sweep_test *smallest;
};

/* The one that shows it with the least else around it. */
static bool is_smaller(const struct sweep_test *test, const struct sweep_test *than)
{
    if (test->causes.count != than->causes.count)
        return test->causes.count < than->causes.count;
    if (test->has_source != than->has_source)
        return test->has_source;
    return test->pass_seconds < than->pass_seconds;
}

static void join(struct group *group, const struct sweep_cause *own, const struct sweep_test *test)
{
    const struct sweep_cause before = group->all;
    struct sweep_cause *all = &group->all;

    /* One test that shows whose fault it is settles that for those which cannot tell. */
    const bool settles = before.party == PARTY_UNKNOWN && own->party != PARTY_UNKNOWN;
    const bool doubts = before.party != PARTY_UNKNOWN && own->party == PARTY_UNKNOWN;
    if (!group->smallest || settles || (!doubts && is_smaller(test, group->smallest))) {
        *all = *own;
        all->tests = before.tests;
        group->smallest = test;
    }
    if (before.tests.count > 0) {
        all->cause.slope = fmax(before.cause.slope, own->cause.slope);
        all->behind_handles = before.behind_handles && own->behind_handles;
        all->lowest_slope = fmin(before.lowest_slope, own->lowest_slope);
        all->outcome = before.outcome > own->outcome ? before.outcome : own->outcome;
    }
    if (!texts_contain(all->tests, test->name))
        *LIST_PUSH(all->tests) = test->name;
}

static struct sweep_cause with_smallest_first(const struct group *group)
{
    struct sweep_cause cause = group->all;

    cause.tests = TEXTS_OF(group->smallest->name);
    FOR_EACH (name, group->all.tests)
        if (*name != group->smallest->name)
            *LIST_PUSH(cause.tests) = *name;
    return cause;
}

static int rank_of(const struct sweep_cause *cause)
{
    if (cause->behind_handles)
        return 3;
    return cause->party == PARTY_CALLER ? 2 : cause->party == PARTY_UNKNOWN;
}

static int most_telling_first(const void *left, const void *right)
{
    const struct sweep_cause *a = left, *b = right;

    if (rank_of(a) != rank_of(b))
        return rank_of(a) - rank_of(b);
    if ((a->outcome == OUTCOME_WORSE) != (b->outcome == OUTCOME_WORSE))
        return a->outcome == OUTCOME_WORSE ? -1 : 1;
    if (a->tests.count != b->tests.count)
        return a->tests.count > b->tests.count ? -1 : 1;
    if (a->cause.slope != b->cause.slope)
        return a->cause.slope > b->cause.slope ? -1 : 1;
    return strcmp(a->tests.items[0], b->tests.items[0]);
}

static struct sweep_causes group_causes(struct sweep_tests tests)
{
    struct {
        LIST_OF(struct group *);
    } groups = {0};
    struct sweep_causes causes = {0};
    struct map by_key = {0};

    FOR_EACH (test, tests) {
        FOR_EACH (own, test->causes) {
            if (!own->cause.is_certain)
                continue;

            struct group *group = map_get(&by_key, key_of(own, test));
            if (!group) {
                group = *LIST_PUSH(groups) = pool_alloc(sizeof *group);
                map_put(&by_key, key_of(own, test), group);
            }
            join(group, own, test);
        }
    }
    map_free(&by_key, NULL);
    FOR_EACH (group, groups)
        *LIST_PUSH(causes) = with_smallest_first(*group);
    if (causes.count > 1)
        qsort(causes.items, causes.count, sizeof *causes.items, most_telling_first);
    return causes;
}

struct sweep *by_cause_group(struct sweep_tests tests)
{
    struct sweep *sweep = POOL_NEW(struct sweep, RESULT_FORMAT, VERDICT_FAILED,
                                   .causes = group_causes(tests), .tests = tests);

    FOR_EACH (test, tests) {
        if (sweep_test_is_measured(test) &&
            (sweep->verdict == VERDICT_FAILED || test->verdict > sweep->verdict))
            sweep->verdict = test->verdict;
        FOR_EACH (library, test->libraries)
            named_text_set(&sweep->libraries, library->name, library->text);
    }
    sweep_finish(sweep);
    return sweep;
}
