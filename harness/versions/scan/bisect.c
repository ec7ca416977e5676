#include "versions/progress.h"
#include "versions/scan/scanner.h"

#include <stdlib.h>

enum { CONFIRMING_TRIES = 2 };

static struct halving next_move(const struct scanner *scanner, struct candidates line)
{
    enum side *sides = xcalloc(line.count, sizeof *sides);

    for (size_t i = 0; i < line.count; i++)
        sides[i] = scanner_side(scanner, line.items[i]);

    const struct halving halving = halving_next(sides, line.count);
    free(sides);
    return halving;
}

/* When both ends grow, but not alike, the question becomes where the slope changed. */
static bool turn_to_slope(struct scanner *scanner, const struct scan_candidate *first,
                          const struct scan_candidate *last)
{
    const bool may_turn = scanner->criterion.slope == 0 && !scanner->criterion.metric &&
                          scanner->boundaries.count == 0 &&
                          scanner_side(scanner, first) == SIDE_BAD;
    const char *metric = may_turn ? candidate_changed_metric(first, last) : NULL;

    if (!metric)
        return false;
    scanner->criterion = (struct criterion){
        metric, sqrt(candidate_growth(first, metric) * candidate_growth(last, metric))};
    progress_say("both ends grow, but %s differs: looking for where its slope changed", metric);
    return true;
}

/* One wrong verdict on the way misleads a bisection, and it would be at one side of the answer. */
static void confirm(struct scanner *scanner, struct scan_candidate *candidate)
{
    const char *first = verdict_words[candidate_verdict(candidate)];
    struct scan_candidate again = {.version = candidate->version};
    enum side side = SIDE_UNDECIDED;

    for (int repeat = 1; repeat <= CONFIRMING_TRIES && !side_is_decided(side); repeat++) {
        scanner_try(scanner, &again, (struct run_variant){.repeat = repeat}, "[confirming]");
        if (scanner_is_stopped(scanner))
            return;
        side = scanner_side(scanner, &again);
    }
    if (side == scanner_side(scanner, candidate))
        candidate->confirmed = true;
    else if (again.reason)
        candidate->reason =
            pool_printf("one run was %s, and the next had no verdict: %s", first, again.reason);
    else
        candidate->reason = pool_printf("one run was %s and the next %s; if the growth depends on "
                                        "the launch, --launches 16 settles it",
                                        first, verdict_words[candidate_verdict(&again)]);
}

static void try_next(struct scanner *scanner, struct candidates line, struct halving halving)
{
    const size_t left =
        halving.move == HALVING_TRY_MIDDLE ? halving.after - halving.before : line.count;

    scanner_try(scanner, line.items[halving.next], (struct run_variant){0},
                pool_printf("[%zu left]", left));
}

static void note_range_left(struct scanner *scanner, struct candidates line)
{
    const struct halving halving = next_move(scanner, line);

    if (halving.move == HALVING_TRY_MIDDLE || halving.move == HALVING_FOUND)
        texts_add(&scanner->notes, "So far, the change is after %s, and by %s at the latest.",
                  line.items[halving.before]->label, line.items[halving.after]->label);
}

static struct halving narrow(struct scanner *scanner, struct candidates line)
{
    while (!scanner_is_stopped(scanner)) {
        const struct halving halving = next_move(scanner, line);
        struct scan_candidate *before = line.items[halving.before],
                              *after = line.items[halving.after];

        if (halving.move == HALVING_TRY_END || halving.move == HALVING_TRY_MIDDLE)
            try_next(scanner, line, halving);
        else if (halving.move == HALVING_FOUND && !(before->confirmed && after->confirmed))
            confirm(scanner, before->confirmed ? after : before);
        else if (halving.move != HALVING_ENDS_AGREE || !turn_to_slope(scanner, before, after))
            return halving;
    }
    note_range_left(scanner, line);
    return (struct halving){.move = HALVING_NO_ENDS};
}

static void conclude(struct scanner *scanner, struct candidates line, struct halving found);

/* Looks along the line from `base` to `tip`. With a side, the change must be towards that one. */
static bool narrow_branch(struct scanner *scanner, const char *base, const char *tip,
                          const struct scan_candidate *shown_before, enum side towards)
{
    struct texts commits = {0};

    if (git_path(&scanner->setup.origin->git, base, tip, &commits) != 0 || commits.count < 2)
        return false;

    const struct candidates branch = scanner_candidates(scanner, commits, shown_before);
    const struct halving halving = narrow(scanner, branch);
    if (halving.move != HALVING_FOUND ||
        (towards != SIDE_UNTRIED && scanner_side(scanner, branch.items[halving.after]) != towards))
        return false;
    conclude(scanner, branch, halving);
    return true;
}

/* A merge usually only brings in a change that was made on its other branch. */
static void narrow_merged(struct scanner *scanner, const struct scan_candidate *before,
                          const char *mainline, const struct scan_candidate *merge)
{
    const struct git *git = &scanner->setup.origin->git;
    const struct texts parents = git_parents(git, merge->version);
    bool found = false;

    FOR_EACH (parent, parents) {
        if (found || strcmp(*parent, mainline) == 0)
            continue;
        const char *base = git_merge_base(git, before->version, *parent);
        found = base && narrow_branch(scanner, base, *parent, merge, scanner_side(scanner, merge));
    }
    if (parents.count > 1 && !scanner_is_stopped(scanner))
        texts_add(&scanner->notes,
                  found ? "The change was merged by %s."
                        : "%s is a merge, and the change was not found on the branch that it "
                          "brought in.",
                  merge->label);
}

static void conclude(struct scanner *scanner, struct candidates line, struct halving found)
{
    scanner->boundaries = (struct scan_boundaries){0};
    scanner_add_boundary(scanner, line, found.before, found.after);
    if (scanner->setup.origin->is_history)
        narrow_merged(scanner, line.items[found.before], line.items[found.after - 1]->version,
                      line.items[found.after]);
}

/* The two ends are on different branches, and the change is on the first one's. */
static void narrow_fork(struct scanner *scanner, const struct scan_candidate *from,
                        const struct scan_candidate *base)
{
    texts_add(&scanner->notes,
              "--from is not an ancestor of --to. The two differ by a change on the branch of "
              "--from, after their common ancestor, %s.",
              base->label);
    if (!narrow_branch(scanner, base->version, from->version, NULL, SIDE_UNTRIED))
        texts_add(&scanner->notes, "That change could not be narrowed down.");
}

static void note_agreement(struct scanner *scanner, const struct scan_candidate *first,
                           const struct scan_candidate *last)
{
    bool by_slope = scanner->criterion.slope > 0, bad = scanner_side(scanner, first) == SIDE_BAD;
    const char *finding =
        by_slope ? bad ? "both are above the slope given" : "neither is above the slope given"
        : bad    ? "both grow, at about the same rate"
                 : "neither grows";

    texts_add(&scanner->notes,
              "The ends agree: of %s and %s, %s. The versions between them may still differ: "
              "`memslope scan` tries every one.",
              first->label, last->label, finding);
}

enum status scanner_bisect(struct scanner *scanner)
{
    struct candidates line = {0}; /* a copy, since the commits of branches will join the rest */

    FOR_EACH (candidate, scanner->all)
        *LIST_PUSH(line) = *candidate;
    if (line.count < 2) {
        error_set("there is only one version, %s; bisect needs two ends",
                  scanner->setup.origin->versions.items[0]);
        return STATUS_USAGE;
    }

    const struct halving halving = narrow(scanner, line);
    const struct scan_candidate *before = line.items[halving.before],
                                *after = line.items[halving.after];
    if (halving.move == HALVING_FOUND && scanner->setup.origin->forks && halving.before == 0) {
        scanner_add_boundary(scanner, line, halving.before, halving.after);
        narrow_fork(scanner, before, line.items[1]);
    } else if (halving.move == HALVING_FOUND) {
        conclude(scanner, line, halving);
    } else if (halving.move == HALVING_ENDS_AGREE) {
        note_agreement(scanner, before, after);
    } else if (!scanner_is_stopped(scanner)) {
        texts_add(&scanner->notes, "Fewer than two versions could be decided.");
    }
    return halving.move == HALVING_FOUND ? STATUS_PASS : STATUS_INCONCLUSIVE;
}
