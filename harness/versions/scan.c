/*
 * Telling a leak from a cache that is still filling takes a whole budget, which over twenty growing
 * versions is minutes. So a version gets a brief run, and keeps its verdict only if it lies between
 * two that grew at the same rate for the whole budget.
 */
#include "report/query.h"
#include "report/sentence.h"
#include "support/json.h"
#include "support/memory.h"
#include "versions/hunt.h"

#include <stdlib.h>
#include <string.h>

static const double BRIEF_BUDGET_SECONDS = 3;

static bool grows(const struct step *step)
{
    return step && step_is_decided(step) && query_shows_growth(step->result);
}

static bool grow_alike(const struct hunt *hunt, const struct step *a, const struct step *b)
{
    return grows(a) && grows(b) && !hunt_changed_metric(a, b) &&
           hunt_side(hunt, a) == hunt_side(hunt, b);
}

static void try_version(struct hunt *hunt, size_t index, double budget)
{
    char *lead = xasprintf("[%zu/%zu]", index + 1, hunt->all.count);

    hunt_try(hunt, hunt->all.steps[index], (struct attempt){.budget = budget}, lead);
    free(lead);
}

static void try_all(struct hunt *hunt)
{
    const struct measure_options *options = hunt->bench.options;
    bool may_hurry = !options->budget && !options->iterations;
    const struct step *proven = NULL; /* the last to be decided in full */

    for (size_t i = 0; i < hunt->all.count && !hunt_is_stopped(hunt); i++) {
        struct step *step = hunt->all.steps[i];
        bool brief = may_hurry && grows(proven) && i + 1 < hunt->all.count;

        try_version(hunt, i, brief ? BRIEF_BUDGET_SECONDS : 0);
        /* A pass that came before the budget had a say is what a full run would give. */
        const json_t *search = json_object_get(step->result, "search");
        if (!step->result ||
            (!grows(step) && step_is_decided(step) && !json_text_is(search, "ended_by", "budget")))
            step->brief = false;
        if (step->brief && !grow_alike(hunt, proven, step))
            try_version(hunt, i, 0);
        if (step_is_decided(step) && !step->brief)
            proven = step;
    }
}

/* From the other side: the last of a growing range may be the one that bounded the growth. */
static void prove_range_ends(struct hunt *hunt)
{
    const struct step *proven = NULL;

    for (size_t i = hunt->all.count; i-- > 0 && !hunt_is_stopped(hunt);) {
        struct step *step = hunt->all.steps[i];

        if (step->brief && !grow_alike(hunt, proven, step))
            try_version(hunt, i, 0);
        if (step_is_decided(step) && !step->brief)
            proven = step;
    }
}

static void note_slope_change(struct hunt *hunt, const struct step *older, const struct step *newer)
{
    const char *name = grows(older) && grows(newer) ? hunt_changed_metric(older, newer) : NULL;

    if (!name)
        return;

    const json_t *metric = query_metric(newer->result, name);
    string_list_take(&hunt->notes,
                     xasprintf("The slope of %s changes between %s and %s, from %s to %s.", name,
                               older->label, newer->label,
                               sentence_amount(metric, step_growth(older, name)).text,
                               sentence_amount(metric, step_growth(newer, name)).text));
}

enum status hunt_scan(struct hunt *hunt)
{
    struct step **steps = hunt->all.steps;
    size_t previous = SIZE_MAX;

    if (hunt->bench.origin->forks) {
        error_set("--from is not an ancestor of --to; scan from their common ancestor, %.12s, or "
                  "list the revisions to try with --versions",
                  steps[1]->version);
        return STATUS_USAGE;
    }
    try_all(hunt);
    prove_range_ends(hunt);
    for (size_t i = 0; i < hunt->all.count; i++) {
        enum side side = hunt_side(hunt, steps[i]);

        if (!side_is_decided(side))
            continue;
        if (previous != SIZE_MAX && side != hunt_side(hunt, steps[previous]))
            hunt_add_boundary(hunt, &hunt->all, previous, i);
        else if (previous != SIZE_MAX)
            note_slope_change(hunt, steps[previous], steps[i]);
        previous = i;
    }
    return previous == SIZE_MAX ? STATUS_INCONCLUSIVE : STATUS_PASS;
}
