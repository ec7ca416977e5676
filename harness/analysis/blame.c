#include "analysis/blame.h"

#include "model/libraries.h"
#include "model/metrics.h"

#include <stdlib.h>

enum { MOST_CREATORS = 8 };

static const double LEAST_SHARE = 0.05; /* of the steepest site, for another to have a finding */

void blame_note_probe(struct result *result, const char *name, const char *reason_off)
{
    struct result_probe *probe = LIST_FIND(result->probes, name);

    if (!probe) {
        probe = LIST_PUSH(result->probes);
        *probe = (struct result_probe){name, .state = PROBE_STATUS_WATCHING};
    }
    if (reason_off && probe->state == PROBE_STATUS_WATCHING)
        *probe = (struct result_probe){name, PROBE_STATUS_OFF, .reason = reason_off};
}

static bool counts_handles(const struct library_spec *library, const char *metric)
{
    const struct metric_spec *spec = metric_spec_named(metric);

    return library_of_metric(metric) == library && (!spec || spec->handle);
}

static bool is_within(const struct result_site *site, const struct library_spec *library)
{
    return !counts_handles(library, site->metric) && site->chain.count > 0 &&
           library_of_module(site->library, NULL) == library;
}

/* The steepest site of memory that grows inside the library, or NULL. */
static const struct result_site *site_within(const struct result *result,
                                             const struct library_spec *library)
{
    FOR_EACH (site, result->sites)
        if (is_within(site, library))
            return site;
    return NULL;
}

static const char *innermost_function(const struct result_site *site)
{
    FOR_EACH (frame, site->frames)
        if (*frame->function)
            return frame->function;
    return "";
}

/* What a library frees at exit it had not given away, and what it does not it had not stored. */
static bool may_explain(const struct uncounted_calls *row, const struct library_spec *library,
                        const struct result_site *site)
{
    if (row->stores)
        return !library->probe.cleans_up || site->released_by_exit != ANSWER_NO;
    return !row->allocators || site->released_by_exit != ANSWER_YES ||
           words_match(row->allocators, innermost_function(site));
}

static bool leaves_to_caller(const struct result_site *site, const struct library_spec *library,
                             const char *function, const char *module)
{
    const struct uncounted_calls *row = library_uncounted_call(library, function);

    return row && (!row->bindings || words_match(row->bindings, module)) &&
           may_explain(row, library, site);
}

/*
 * The library's call under which this site's memory may be the caller's to release, or NULL. A
 * language binding or a high-level function may have made that call.
 */
static const char *uncounted_call(const struct result_site *site,
                                  const struct library_spec *library)
{
    FOR_EACH (link, site->chain)
        if (leaves_to_caller(site, library, link->entry, link->library))
            return link->entry;
    FOR_EACH (frame, site->frames) {
        if (frames_are_equal(frame, site->caller))
            break;
        if (leaves_to_caller(site, library, frame->function, frame->module))
            return frame->function;
    }
    return NULL;
}

/* The link by which the library was entered. A profiling tool, entered by an MPI call, is part of
 * it. */
static const struct result_link *entering_link(const struct result_site *site)
{
    if (site->chain.count == 0)
        return NULL;

    const struct result_link *link = &site->chain.items[site->chain.count - 1];
    while (link > site->chain.items && text_starts_with(link[-1].entry, "MPI_"))
        link--;
    return link;
}

/* A package such as mpi4py only passes on what the script asks for. */
static bool is_go_between(const struct result_site *site, const struct result_frame *frame)
{
    if (!site->caller || !*site->caller->language || frames_are_equal(frame, site->caller))
        return false;
    return *frame->package || *frame->language || !*frame->file;
}

/* The innermost frame outside the library, its language bindings and such tools. */
static const struct result_frame *creating_frame(const struct result_site *site,
                                                 const struct library_spec *library)
{
    const struct result_link *entered = entering_link(site);

    FOR_EACH (frame, site->frames)
        if (library_of_module(frame->module, NULL) != library &&
            strcmp(frame->module, entered ? entered->library : "") != 0 &&
            (entered != site->chain.items || !is_go_between(site, frame)))
            return frame;
    return NULL;
}

static void name_creator(struct result_finding *finding, const struct library_spec *library,
                         const struct result_site *site)
{
    const struct result_link *entered = entering_link(site);

    finding->slope = site->slope;
    finding->rank = site->rank;
    finding->created_by = entered ? entered->entry : NULL;
    finding->created_at = creating_frame(site, library);
    if (!entered || entered == site->chain.items)
        return;

    /* A library may make the handle only to give it away, as H5Pget_fapl_mpio() does. */
    const struct uncounted_calls *handing =
        library_uncounted_call(library_of_module(entered[-1].library, NULL), site->entry);
    if (handing && !handing->stores && !handing->allocators) {
        finding->created_by = site->entry;
        finding->created_at = site->caller;
    } else {
        finding->party = PARTY_INTERMEDIARY;
        finding->library = entered[-1].library;
        finding->entry = site->entry;
        finding->caller = site->caller;
    }
}

/* Without stacks, nothing says which of the callers it was. */
static void blame_handles(struct result *result, const struct library_spec *library,
                          const struct result_metric *metric)
{
    const struct result_finding unplaced = {
        library->name,          PARTY_CALLER,           EVIDENCE_HANDLES,
        .metric = metric->name, .slope = metric->slope, .rank = (int)metric->rank.value};
    size_t count = 0;

    FOR_EACH (site, result->sites) {
        if (strcmp(site->metric, metric->name) == 0 && count++ < MOST_CREATORS) {
            struct result_finding *finding = LIST_PUSH(result->blame);
            *finding = unplaced;
            name_creator(finding, library, site);
        }
    }
    if (count == 0)
        *LIST_PUSH(result->blame) = unplaced;
}

/* Blames whoever leaves handles, and returns the worst that is said of any. */
static enum handle_trend judge_handles(struct result *result, const struct library_spec *library)
{
    enum handle_trend worst = HANDLES_UNCOUNTED;

    FOR_EACH (metric, result->metrics) {
        if (!counts_handles(library, metric->name))
            continue;

        const enum handle_trend trend = metric->verdict == VERDICT_GROWING ? HANDLES_GROWING
                                        : verdict_passes(metric->verdict)  ? HANDLES_FLAT
                                                                           : HANDLES_INCONCLUSIVE;
        if (trend == HANDLES_GROWING)
            blame_handles(result, library, metric);
        worst = trend > worst ? trend : worst;
    }
    return worst;
}

static bool grows(const struct result *result, const char *name)
{
    const struct result_metric *metric = result_metric(result, name);

    return metric && metric->verdict == VERDICT_GROWING;
}

static struct result_finding finding_of(enum party party, enum evidence evidence)
{
    return (struct result_finding){.party = party, .evidence = evidence};
}

/* An MPI also keeps each message, and each receive, until it is matched. */
static struct result_finding weigh_messages(const struct result *result,
                                            const struct message_count *messages)
{
    const int64_t unmatched = llabs(messages->unmatched);
    const bool few = messages->known && unmatched <= messages->in_flight;
    const bool many = messages->known && unmatched > messages->in_flight + messages->by_stop;
    const bool unreceived = many ? messages->unmatched > 0 : grows(result, METRIC_UNEXPECTED);
    struct result_finding finding = finding_of(PARTY_UNKNOWN, EVIDENCE_MESSAGES_UNCOUNTED);

    if (many || unreceived || grows(result, METRIC_POSTED))
        finding = finding_of(PARTY_CALLER, unreceived ? EVIDENCE_UNRECEIVED_MESSAGES
                                                      : EVIDENCE_UNMATCHED_RECEIVES);
    else if (few)
        finding = finding_of(PARTY_LIBRARY, EVIDENCE_HANDLES_FLAT);
    if (many || finding.party == PARTY_LIBRARY)
        finding.unmatched = known((double)messages->unmatched);
    return finding;
}

/* In the words of the outermost library that passes the memory on, as netCDF does HDF5's. */
static struct result_finding left_to_caller(const struct result_site *site,
                                            const struct library_spec *library)
{
    FOR_EACH (link, site->chain) {
        const struct library_spec *outer = library_of_module(link->library, NULL);
        if (outer && uncounted_call(site, outer)) {
            library = outer;
            break;
        }
    }

    const char *call = uncounted_call(site, library);
    const bool stores = library_uncounted_call(library, call)->stores;
    struct result_finding finding =
        finding_of(PARTY_UNKNOWN, stores ? EVIDENCE_STORED_FOR_CALLER : EVIDENCE_RETURNED_MEMORY);

    finding.created_by = call;
    finding.created_at =
        strcmp(call, site->entry) == 0 ? site->caller : creating_frame(site, library);
    return finding;
}

/* Of growth at this site, while the caller's handles are flat. */
static struct result_finding weigh_growth(const struct result *result,
                                          const struct library_spec *library,
                                          const struct result_site *site,
                                          const struct message_count *messages)
{
    if (uncounted_call(site, library))
        return left_to_caller(site, library);
    return library->probe.counts_messages ? weigh_messages(result, messages)
                                          : finding_of(PARTY_LIBRARY, EVIDENCE_HANDLES_FLAT);
}

static void add_finding(struct result *result, const struct library_spec *library,
                        const struct result_site *site, struct result_finding finding)
{
    finding.probe = library->name;
    finding.library = site->library;
    finding.created_by = finding.created_by ? finding.created_by : "";
    FOR_EACH (earlier, result->blame)
        if (earlier->probe == finding.probe && earlier->evidence == finding.evidence &&
            strcmp(earlier->created_by, finding.created_by) == 0)
            return;
    *LIST_PUSH(result->blame) = finding;
}

/* Only the caller can take a cache's limit away. */
static bool may_be_unlimited_cache(const struct result *result, const struct library_spec *library,
                                   const struct result_site *site)
{
    FOR_EACH (cache, result->caches)
        if (cache->exceeded && cache->limit == 0 && strcmp(cache->library, library->name) == 0)
            return site->lost.value <= site->slope / 2;
    return false;
}

static void blame_library(struct result *result, const struct library_spec *library,
                          const struct message_count *messages)
{
    const struct result_site *steepest = site_within(result, library);
    const enum handle_trend trend = judge_handles(result, library);

    if (steepest && !LIST_FIND(result->probes, library->name))
        blame_note_probe(result, library->name,
                         result->options.no_handles ? "--no-handles was given"
                                                    : "they saw no call, as with a static library");

    struct result_probe *probe = LIST_FIND(result->probes, library->name);
    const bool watched = trend && probe && probe->state == PROBE_STATUS_WATCHING;
    if (watched)
        probe->verdict = trend;
    if (!steepest || trend == HANDLES_GROWING)
        return;
    if (!watched || trend != HANDLES_FLAT) {
        add_finding(result, library, steepest,
                    finding_of(PARTY_UNKNOWN,
                               watched ? EVIDENCE_HANDLES_INCONCLUSIVE : EVIDENCE_COUNTERS_OFF));
        return;
    }
    FOR_EACH (site, result->sites) {
        if (!is_within(site, library) || site->slope < LEAST_SHARE * steepest->slope)
            continue;

        const struct result_finding finding = weigh_growth(result, library, site, messages);
        if (finding.party != PARTY_LIBRARY || !may_be_unlimited_cache(result, library, site))
            add_finding(result, library, site, finding);
    }
}

/* A library without counters is never blamed, but what it returns is still the caller's to free. */
static void note_returned_memory(struct result *result, const struct library_spec *library)
{
    const struct result_site *steepest = site_within(result, library);

    FOR_EACH (site, result->sites)
        if (is_within(site, library) && site->slope >= LEAST_SHARE * steepest->slope &&
            uncounted_call(site, library))
            add_finding(result, library, site, left_to_caller(site, library));
}

/* Outer libraries come first: an HDF5 identifier that is left open may hold MPI handles. */
void blame_result(struct result *result, const struct message_count *messages)
{
    FOR_EACH_LIBRARY (library) {
        if (library->probe.counts_handles)
            blame_library(result, library, messages);
        else if (library->probe.uncounted)
            note_returned_memory(result, library);
    }
}
