#include "versions/scan/scanner.h"

#include "launch/process.h"
#include "report/words/verdict.h"
#include "support/files.h"
#include "versions/progress.h"

enum { LEAST_ROOM = 2 << 20 }; /* for a small program and its record */

struct scanner scanner_begin(struct scan_setup setup, double slope_above)
{
    struct scanner scanner = {setup, .criterion.slope = slope_above};

    FOR_EACH (version, setup.origin->versions)
        *LIST_PUSH(scanner.all) = POOL_NEW(struct scan_candidate, .version = *version);
    return scanner;
}

static struct scan_candidate *find_or_insert(struct candidates *all, const char *version,
                                             const struct scan_candidate *next)
{
    size_t place = 0;

    FOR_EACH (candidate, *all)
        if (strcmp((*candidate)->version, version) == 0)
            return *candidate;
    while (place < all->count && all->items[place] != next)
        place++;
    *LIST_PUSH(*all) = NULL;
    for (size_t i = all->count - 1; i > place; i--)
        all->items[i] = all->items[i - 1];
    return all->items[place] = POOL_NEW(struct scan_candidate, .version = version);
}

struct candidates scanner_candidates(struct scanner *scanner, struct texts versions,
                                     const struct scan_candidate *next)
{
    struct candidates candidates = {0};

    FOR_EACH (version, versions)
        *LIST_PUSH(candidates) = find_or_insert(&scanner->all, *version, next);
    return candidates;
}

bool scanner_is_stopped(const struct scanner *scanner)
{
    return scanner->obstacle || process_interrupt();
}

/* A version that failed for want of disk space is not to blame, and the rest would fail alike. */
static const char *find_obstacle(const struct measure_options *options)
{
    struct case_build build;

    if (case_build_begin(&build, options) != 0)
        return pool_printf("%s", error_message());

    const int error = folder_try_room(build.folder, LEAST_ROOM);
    case_build_remove(&build);
    if (!error)
        return NULL;
    return pool_printf("cannot write in %s: %s; --scratch names another folder", build.folder,
                       strerror(error));
}

void scanner_try(struct scanner *scanner, struct scan_candidate *candidate,
                 struct run_variant variant, const char *lead)
{
    candidate_measure(candidate, &scanner->setup, variant);

    const struct result *result = candidate->result;
    const bool decided = candidate_is_decided(candidate);
    if (!decided && !scanner_is_stopped(scanner))
        scanner->obstacle = find_obstacle(scanner->setup.options);
    if (scanner_is_stopped(scanner)) {
        /* A verdict may be that of a search cut short. Growth seen on the way is worth showing. */
        if (decided || !result_shows_growth(result))
            *candidate = (struct scan_candidate){.version = candidate->version};
        return;
    }
    progress_say("%s %s: %s%s: %s", lead, candidate->label,
                 verdict_words[candidate_verdict(candidate)], candidate->cached ? " (cached)" : "",
                 decided ? sentence_verdict(result, result_deciding_metric(result))
                         : candidate->reason);
}

static bool counts(const struct criterion *criterion, const struct result_metric *metric)
{
    return metric_is_gated(metric) &&
           (!criterion->metric || strcmp(metric->name, criterion->metric) == 0);
}

bool scanner_is_bad(const struct scanner *scanner, const struct result_metric *metric)
{
    const struct criterion *criterion = &scanner->criterion;

    return metric && counts(criterion, metric) && metric_grows(metric) &&
           (criterion->slope == 0 || metric->slope > criterion->slope);
}

enum side scanner_side(const struct scanner *scanner, const struct scan_candidate *candidate)
{
    enum side side = SIDE_GOOD;

    if (!candidate->label)
        return SIDE_UNTRIED;
    if (!candidate_is_decided(candidate))
        return SIDE_UNDECIDED;
    FOR_EACH (metric, candidate->result->metrics) {
        if (scanner_is_bad(scanner, metric))
            return SIDE_BAD;
        /* Growth too slight to count can decide a run in which another metric is in doubt. */
        if (counts(&scanner->criterion, metric) && !verdict_is_decided(metric->verdict))
            side = SIDE_UNDECIDED;
    }
    return side;
}

void scanner_add_boundary(struct scanner *scanner, struct candidates line, size_t before,
                          size_t after)
{
    const struct scan_candidate *older = line.items[before], *newer = line.items[after];
    struct scan_boundary boundary = {
        .kind = scanner_side(scanner, newer) == SIDE_BAD ? BOUNDARY_INTRODUCED : BOUNDARY_FIXED,
        .before = older->version,
        .after = newer->version,
        .warnings = configuration_changes(&older->configuration, &newer->configuration),
    };

    for (size_t i = before + 1; i < after; i++)
        *LIST_PUSH(boundary.between) = line.items[i]->version;
    *LIST_PUSH(scanner->boundaries) = boundary;
}
