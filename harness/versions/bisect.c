#include "support/json.h"
#include "support/memory.h"
#include "versions/hunt.h"
#include "versions/progress.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { CONFIRMING_TRIES = 2 };

static struct halving next_move(const struct hunt *hunt, const struct chain *chain)
{
    enum side *sides = xcalloc(chain->count, sizeof *sides);

    for (size_t i = 0; i < chain->count; i++)
        sides[i] = hunt_side(hunt, chain->steps[i]);

    struct halving halving = halving_next(sides, chain->count);
    free(sides);
    return halving;
}

/* When both ends grow, but not alike, the question becomes where the slope changed. */
static bool turn_to_slope(struct hunt *hunt, const struct step *first, const struct step *last)
{
    bool may_turn = hunt->criterion.slope == 0 && !hunt->criterion.metric &&
                    json_array_size(hunt->boundaries) == 0 && hunt_side(hunt, first) == SIDE_BAD;
    const char *metric = may_turn ? hunt_changed_metric(first, last) : NULL;

    if (!metric)
        return false;
    hunt->criterion = (struct criterion){
        xstrdup(metric), sqrt(step_growth(first, metric) * step_growth(last, metric))};
    progress_say("both ends grow, but %s differs: looking for where its slope changed", metric);
    return true;
}

/* One wrong verdict on the way misleads a bisection, and it would be at one side of the answer. */
static void confirm(struct hunt *hunt, struct step *step)
{
    struct step again = {.version = step->version};
    enum side side = SIDE_UNDECIDED;

    for (int repeat = 1; repeat <= CONFIRMING_TRIES && !side_is_decided(side); repeat++) {
        hunt_try(hunt, &again, (struct attempt){.repeat = repeat}, "[confirming]");
        if (hunt_is_stopped(hunt))
            break;
        side = hunt_side(hunt, &again);
    }
    step->confirmed = side == hunt_side(hunt, step);
    if (!step->confirmed && !hunt_is_stopped(hunt))
        step->reason =
            again.reason
                ? xasprintf("one run was %s, and the next had no verdict: %s", step_verdict(step),
                            again.reason)
                : xasprintf("one run was %s and the next %s; if the growth depends on the launch, "
                            "--launches 16 settles it",
                            step_verdict(step), step_verdict(&again));
    step_reset(&again);
}

static void try_next(struct hunt *hunt, const struct chain *chain, struct halving halving)
{
    size_t left =
        halving.move == HALVING_TRY_MIDDLE ? halving.after - halving.before : chain->count;
    char *lead = xasprintf("[%zu left]", left);

    hunt_try(hunt, chain->steps[halving.next], (struct attempt){0}, lead);
    free(lead);
}

static void note_range_left(struct hunt *hunt, const struct chain *chain)
{
    const struct halving halving = next_move(hunt, chain);

    if (halving.move == HALVING_TRY_MIDDLE || halving.move == HALVING_FOUND)
        string_list_take(&hunt->notes,
                         xasprintf("So far, the change is after %s, and by %s at the latest.",
                                   chain->steps[halving.before]->label,
                                   chain->steps[halving.after]->label));
}

static struct halving search(struct hunt *hunt, const struct chain *chain)
{
    while (!hunt_is_stopped(hunt)) {
        struct halving halving = next_move(hunt, chain);
        struct step *before = chain->steps[halving.before], *after = chain->steps[halving.after];

        if (halving.move == HALVING_TRY_END || halving.move == HALVING_TRY_MIDDLE)
            try_next(hunt, chain, halving);
        else if (halving.move == HALVING_FOUND && !(before->confirmed && after->confirmed))
            confirm(hunt, before->confirmed ? after : before);
        else if (halving.move != HALVING_ENDS_AGREE || !turn_to_slope(hunt, before, after))
            return halving;
    }
    note_range_left(hunt, chain);
    return (struct halving){.move = HALVING_NO_ENDS};
}

static void answer(struct hunt *hunt, const struct chain *chain, struct halving found);

/* Looks along the line from `base` to `tip`. With a side, the change must be towards that one. */
static bool search_branch(struct hunt *hunt, const char *base, const char *tip,
                          const struct step *shown_before, enum side towards)
{
    struct string_list commits = {0};
    struct chain branch = {0};
    bool found = false;

    if (git_path(&hunt->bench.origin->git, base, tip, &commits) == 0 && commits.count > 1) {
        branch = hunt_chain(hunt, &commits, shown_before);

        struct halving halving = search(hunt, &branch);
        found =
            halving.move == HALVING_FOUND &&
            (towards == SIDE_UNTRIED || hunt_side(hunt, branch.steps[halving.after]) == towards);
        if (found)
            answer(hunt, &branch, halving);
    }
    free(branch.steps);
    string_list_free(&commits);
    return found;
}

/* A merge usually only brings in a change that was made on its other branch. */
static void search_merged(struct hunt *hunt, const struct step *before, const char *mainline,
                          const struct step *merge)
{
    const struct git *git = &hunt->bench.origin->git;
    struct string_list parents = {0};
    bool found = false;

    git_parents(git, merge->version, &parents);
    for (size_t i = 0; i < parents.count && !found; i++) {
        if (strcmp(parents.items[i], mainline) == 0)
            continue;
        char *base = git_merge_base(git, before->version, parents.items[i]);
        found = base && search_branch(hunt, base, parents.items[i], merge, hunt_side(hunt, merge));
        free(base);
    }
    if (parents.count > 1 && !hunt_is_stopped(hunt))
        string_list_take(&hunt->notes,
                         xasprintf(found ? "The change was merged by %s."
                                         : "%s is a merge, and the change was not found on the "
                                           "branch that it brought in.",
                                   merge->label));
    string_list_free(&parents);
}

static void answer(struct hunt *hunt, const struct chain *chain, struct halving found)
{
    json_array_clear(hunt->boundaries);
    hunt_add_boundary(hunt, chain, found.before, found.after);
    if (origin_is_history(hunt->bench.origin))
        search_merged(hunt, chain->steps[found.before], chain->steps[found.after - 1]->version,
                      chain->steps[found.after]);
}

/* The two ends are on different branches, and the change is on the first one's. */
static bool search_fork(struct hunt *hunt, const struct step *from, const struct step *base)
{
    string_list_take(&hunt->notes,
                     xasprintf("--from is not an ancestor of --to. The two differ by a change on "
                               "the branch of --from, after their common ancestor, %s.",
                               base->label));
    return search_branch(hunt, base->version, from->version, NULL, SIDE_UNTRIED);
}

static void note_agreement(struct hunt *hunt, const struct step *first, const struct step *last)
{
    bool by_slope = hunt->criterion.slope > 0, bad = hunt_side(hunt, first) == SIDE_BAD;
    const char *finding =
        by_slope ? bad ? "both are above the slope given" : "neither is above the slope given"
        : bad    ? "both grow, at about the same rate"
                 : "neither grows";

    string_list_take(&hunt->notes,
                     xasprintf("The ends agree: of %s and %s, %s. The versions between them may "
                               "still differ: `memslope scan` tries every one.",
                               first->label, last->label, finding));
}

enum status hunt_bisect(struct hunt *hunt)
{
    struct chain chain = {0};

    if (hunt->all.count < 2) {
        error_set("there is only one version, %s; bisect needs two ends",
                  hunt->all.steps[0]->version);
        return STATUS_USAGE;
    }
    for (size_t i = 0; i < hunt->all.count; i++)
        *ARRAY_PUSH(chain.steps, chain.count) = hunt->all.steps[i];

    struct halving halving = search(hunt, &chain);
    const struct step *before = chain.steps[halving.before], *after = chain.steps[halving.after];
    if (halving.move == HALVING_FOUND && hunt->bench.origin->forks && halving.before == 0) {
        hunt_add_boundary(hunt, &chain, halving.before, halving.after);
        if (!search_fork(hunt, before, chain.steps[1]))
            string_list_add(&hunt->notes, "That change could not be narrowed down.");
    } else if (halving.move == HALVING_FOUND) {
        answer(hunt, &chain, halving);
    } else if (halving.move == HALVING_ENDS_AGREE) {
        note_agreement(hunt, before, after);
    } else if (!hunt_is_stopped(hunt)) {
        string_list_add(&hunt->notes, "Fewer than two versions could be decided.");
    }
    free(chain.steps);
    return halving.move == HALVING_FOUND ? STATUS_PASS : STATUS_INCONCLUSIVE;
}
