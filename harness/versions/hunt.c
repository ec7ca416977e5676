#include "versions/hunt.h"

#include "launch/process.h"
#include "report/query.h"
#include "report/sentence.h"
#include "support/files.h"
#include "support/json.h"
#include "support/memory.h"
#include "versions/makeup.h"
#include "versions/progress.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LEAST_ROOM = 2 << 20 }; /* for a small program and its record */

void hunt_begin(struct hunt *hunt, const struct bench *bench, double slope_above)
{
    const struct string_list *versions = &bench->origin->versions;

    *hunt = (struct hunt){*bench, .criterion.slope = slope_above, .boundaries = json_array()};
    for (size_t i = 0; i < versions->count; i++) {
        struct step *step = xcalloc(1, sizeof *step);
        step->version = xstrdup(versions->items[i]);
        *ARRAY_PUSH(hunt->all.steps, hunt->all.count) = step;
    }
}

void hunt_end(struct hunt *hunt)
{
    for (size_t i = 0; i < hunt->all.count; i++) {
        step_reset(hunt->all.steps[i]);
        free(hunt->all.steps[i]->version);
        free(hunt->all.steps[i]);
    }
    free(hunt->all.steps);
    free(hunt->criterion.metric);
    free(hunt->obstacle);
    json_decref(hunt->boundaries);
    string_list_free(&hunt->notes);
}

static struct step *find_or_insert(struct chain *all, const char *version, const struct step *next)
{
    for (size_t i = 0; i < all->count; i++)
        if (strcmp(all->steps[i]->version, version) == 0)
            return all->steps[i];

    struct step *step = xcalloc(1, sizeof *step);
    size_t place = 0;
    while (place < all->count && all->steps[place] != next)
        place++;
    step->version = xstrdup(version);
    *ARRAY_PUSH(all->steps, all->count) = NULL;
    for (size_t i = all->count - 1; i > place; i--)
        all->steps[i] = all->steps[i - 1];
    return all->steps[place] = step;
}

struct chain hunt_chain(struct hunt *hunt, const struct string_list *versions,
                        const struct step *next)
{
    struct chain chain = {0};

    for (size_t i = 0; i < versions->count; i++)
        *ARRAY_PUSH(chain.steps, chain.count) =
            find_or_insert(&hunt->all, versions->items[i], next);
    return chain;
}

bool hunt_is_stopped(const struct hunt *hunt)
{
    return hunt->obstacle || process_interrupt();
}

/* A version that failed for want of disk space is not to blame, and the rest would fail alike. */
static char *find_obstacle(const struct measure_options *options)
{
    struct case_build build;
    char *obstacle = NULL;
    int error;

    if (case_build_begin(&build, options) != 0)
        obstacle = xstrdup(error_message());
    else if ((error = folder_try_room(build.folder, LEAST_ROOM)) != 0)
        obstacle = xasprintf("cannot write in %s: %s; --scratch names another folder", build.folder,
                             strerror(error));
    case_build_free(&build);
    return obstacle;
}

void hunt_try(struct hunt *hunt, struct step *step, struct attempt attempt, const char *lead)
{
    step_measure(step, &hunt->bench, attempt);
    if (!step_is_decided(step) && !hunt_is_stopped(hunt))
        hunt->obstacle = find_obstacle(hunt->bench.options);
    if (hunt_is_stopped(hunt)) {
        /* A verdict may be that of a search cut short. Growth seen on the way is worth showing. */
        if (step_is_decided(step) || !query_shows_growth(step->result))
            step_reset(step);
        return;
    }

    const char *metric = step_is_decided(step) ? sentence_deciding_metric(step->result) : NULL;
    char *finding = metric ? sentence_verdict(step->result, metric) : NULL;
    progress_say("%s %s: %s%s: %s", lead, step->label, step_verdict(step),
                 step->cached ? " (cached)" : "", finding ? finding : step->reason);
    free(finding);
}

static bool counts(const struct criterion *criterion, const char *name, const json_t *metric)
{
    return !json_is_false(json_object_get(metric, "gated")) &&
           (!criterion->metric || strcmp(name, criterion->metric) == 0);
}

bool hunt_is_bad_in(const struct hunt *hunt, const struct step *step, const char *name)
{
    const struct criterion *criterion = &hunt->criterion;
    const json_t *metric = query_metric(step->result, name);

    return counts(criterion, name, metric) && query_metric_grows(metric) &&
           (criterion->slope == 0 || json_number_at(metric, "slope") > criterion->slope);
}

enum side hunt_side(const struct hunt *hunt, const struct step *step)
{
    enum side side = SIDE_GOOD;
    const char *name;
    json_t *metric;

    if (!step->label)
        return SIDE_UNTRIED;
    if (!step_is_decided(step))
        return SIDE_UNDECIDED;
    json_object_foreach (json_object_get(step->result, "metrics"), name, metric) {
        if (hunt_is_bad_in(hunt, step, name))
            return SIDE_BAD;
        /* Growth too slight to count can decide a run in which another metric is in doubt. */
        if (counts(&hunt->criterion, name, metric) && !query_is_decided(metric))
            side = SIDE_UNDECIDED;
    }
    return side;
}

static bool passes(const struct step *step, const char *name)
{
    const json_t *metric = query_metric(step->result, name);
    return json_text_is(metric, "verdict", "flat") || json_text_is(metric, "verdict", "bounded");
}

/* Growth in steps has a wide interval, and a slope that differs from run to run. */
static bool intervals_overlap(const json_t *a, const json_t *b)
{
    const json_t *first = json_object_get(a, "interval"), *second = json_object_get(b, "interval");

    return json_number_value(json_array_get(first, 0)) <=
               json_number_value(json_array_get(second, 1)) &&
           json_number_value(json_array_get(second, 0)) <=
               json_number_value(json_array_get(first, 1));
}

const char *hunt_changed_metric(const struct step *a, const struct step *b)
{
    const char *changed = NULL, *name;
    double widest = WORSE_SLOPE_FACTOR;
    json_t *metric;

    json_object_foreach (json_object_get(a->result, "metrics"), name, metric) {
        const json_t *other = query_metric(b->result, name);
        double first = step_growth(a, name), second = step_growth(b, name), ratio = 1;

        if (first > 0 && second > 0 && !intervals_overlap(metric, other))
            ratio = fmax(first / second, second / first);
        else if ((first > 0 && passes(b, name)) || (second > 0 && passes(a, name)))
            ratio = INFINITY;
        if (ratio > widest) {
            widest = ratio;
            changed = name;
        }
    }
    return changed;
}

void hunt_add_boundary(struct hunt *hunt, const struct chain *chain, size_t before, size_t after)
{
    const struct step *older = chain->steps[before], *newer = chain->steps[after];
    json_t *between = json_array();

    for (size_t i = before + 1; i < after; i++)
        json_array_append_new(between, json_text(chain->steps[i]->version));
    json_array_append_new(hunt->boundaries,
                          json_pack("{s:s, s:o, s:o, s:o, s:o}", "kind",
                                    hunt_side(hunt, newer) == SIDE_BAD ? "introduced" : "fixed",
                                    "before", json_text(older->version), "after",
                                    json_text(newer->version), "between", between, "warnings",
                                    makeup_differences(older->makeup, newer->makeup)));
}
