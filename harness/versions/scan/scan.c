/*
 * Telling a leak from a cache that is still filling takes a whole budget, which over twenty growing
 * versions is minutes. So a version gets a brief run, and keeps its verdict only if it lies between
 * two that grew at the same rate for the whole budget.
 */
#include "report/words/verdict.h"
#include "versions/scan/scanner.h"

static const double BRIEF_BUDGET_SECONDS = 3;

static bool grows(const struct scan_candidate *candidate)
{
    return candidate && candidate_is_decided(candidate) && result_shows_growth(candidate->result);
}

static void try_version(struct scanner *scanner, size_t index, double budget)
{
    scanner_try(scanner, scanner->all.items[index], (struct run_variant){.budget = budget},
                pool_printf("[%zu/%zu]", index + 1, scanner->all.count));
}

/* Repeats a brief run in full unless it is like `proven`. Returns the latest proven one. */
static const struct scan_candidate *prove(struct scanner *scanner, size_t index,
                                          const struct scan_candidate *proven)
{
    const struct scan_candidate *candidate = scanner->all.items[index];
    const bool is_alike = grows(proven) && grows(candidate) &&
                          !candidate_changed_metric(proven, candidate) &&
                          scanner_side(scanner, proven) == scanner_side(scanner, candidate);

    if (candidate->brief && !is_alike)
        try_version(scanner, index, 0);
    return candidate_is_decided(candidate) && !candidate->brief ? candidate : proven;
}

static void try_all(struct scanner *scanner)
{
    const struct measure_options *options = scanner->setup.options;
    const bool may_hurry = !options->budget && !options->iterations;
    const struct scan_candidate *proven = NULL;

    for (size_t i = 0; i < scanner->all.count && !scanner_is_stopped(scanner); i++) {
        struct scan_candidate *candidate = scanner->all.items[i];
        const bool brief = may_hurry && grows(proven) && i + 1 < scanner->all.count;

        try_version(scanner, i, brief ? BRIEF_BUDGET_SECONDS : 0);
        /* Where the program chose the count, the budget had no say in a pass. */
        if (!candidate->result || (!grows(candidate) && candidate_is_decided(candidate) &&
                                   candidate->result->search.ended_by == LIMIT_PROGRAM))
            candidate->brief = false;
        proven = prove(scanner, i, proven);
    }
    /* From the other side: the last of a growing range may be the one that bounded the growth. */
    proven = NULL;
    for (size_t i = scanner->all.count; i-- > 0 && !scanner_is_stopped(scanner);)
        proven = prove(scanner, i, proven);
}

static void note_slope_change(struct scanner *scanner, const struct scan_candidate *older,
                              const struct scan_candidate *newer)
{
    const char *name = grows(older) && grows(newer) ? candidate_changed_metric(older, newer) : NULL;

    if (!name)
        return;

    const char *unit = result_unit(newer->result, name);
    texts_add(&scanner->notes, "The slope of %s changes between %s and %s, from %s to %s.", name,
              older->label, newer->label, sentence_amount(unit, candidate_growth(older, name)),
              sentence_amount(unit, candidate_growth(newer, name)));
}

enum status scanner_scan(struct scanner *scanner)
{
    const struct candidates all = scanner->all;
    size_t previous = SIZE_MAX;

    if (scanner->setup.origin->forks) {
        error_set("--from is not an ancestor of --to; scan from their common ancestor, %.12s, or "
                  "list the revisions to try with --versions",
                  all.items[1]->version);
        return STATUS_USAGE;
    }
    try_all(scanner);
    for (size_t i = 0; i < all.count; i++) {
        const enum side side = scanner_side(scanner, all.items[i]);

        if (!side_is_decided(side))
            continue;
        if (previous != SIZE_MAX && side != scanner_side(scanner, all.items[previous]))
            scanner_add_boundary(scanner, all, previous, i);
        else if (previous != SIZE_MAX)
            note_slope_change(scanner, all.items[previous], all.items[i]);
        previous = i;
    }
    return previous == SIZE_MAX ? STATUS_INCONCLUSIVE : STATUS_PASS;
}
