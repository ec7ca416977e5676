#include "report/words/blame.h"

#include "model/libraries.h"
#include "model/metrics.h"
#include "report/words/sites.h"
#include "report/words/verdict.h"

const char *blame_handles_text(const struct result *result, const struct result_finding *finding)
{
    const struct metric_spec *spec = metric_spec_named(finding->metric);
    const char *amount = sentence_amount(result_unit(result, finding->metric), finding->slope);

    if (!spec || !spec->handle)
        return pool_printf("%s %s", amount, finding->metric);
    return pool_printf("%s %s%s", amount, spec->handle,
                       spec->plural && strcmp(amount, "1") != 0 ? spec->plural : "");
}

static void add_place(struct texts *parts, const struct result_frame *frame)
{
    if (frame)
        texts_add(parts, " %s %s", *frame->file ? "at" : "in", site_place_text(frame));
}

const char *blame_handles_sentence(const struct result *result,
                                   const struct result_finding *finding)
{
    const bool is_callers = finding->party == PARTY_CALLER;
    const char *caller = *finding->created_by ? "your code" : "your code, or a library it uses,";
    struct texts parts = {0};

    texts_add(&parts, "%s leaves %s per %s",
              is_callers ? caller : site_library_text(finding->library),
              blame_handles_text(result, finding), result_step(result));
    if (*finding->created_by)
        texts_add(&parts, ", created by %s", site_function_text(finding->created_by));
    add_place(&parts, finding->created_at);
    if (!is_callers) {
        texts_add(&parts, ", under %s", site_function_text(finding->entry));
        add_place(&parts, finding->caller);
    }
    if (result_rank_count(result) > 1)
        texts_add(&parts, ", on rank %d", finding->rank);
    return texts_join(parts, "");
}

static const char *unmatched_remark(const struct result_finding *finding)
{
    const struct library_spec *messenger = library_of_metric(METRIC_UNEXPECTED);
    const char *count = sentence_number(fabs(finding->unmatched.value));

    return pool_printf(
        "The program's %s are flat, but it %s%s. %s must keep each until it is matched, even "
        "after %s.",
        messenger->probe.counts,
        finding->evidence == EVIDENCE_UNRECEIVED_MESSAGES
            ? "sends messages that are not received"
            : "posts receives that no message matches",
        finding->unmatched.known ? pool_printf(": %s by the end of the loop", count) : "",
        site_library_text(finding->library), messenger->probe.abandoning_call);
}

const char *blame_uncounted_clause(const struct result_finding *finding)
{
    const bool stores = finding->evidence == EVIDENCE_STORED_FOR_CALLER;

    if (!stores && finding->evidence != EVIDENCE_RETURNED_MEMORY)
        return NULL;

    const struct uncounted_calls *row = NULL;
    FOR_EACH_LIBRARY (library)
        row = row ? row : library_uncounted_call(library, finding->created_by);

    struct texts parts = {0};
    texts_add(&parts, "%s", row ? finding->created_by : "the call that grows");
    add_place(&parts, finding->created_at);
    if (stores)
        texts_add(&parts, " keeps what the caller gives it");
    else
        texts_add(&parts, " %s memory which the caller must free",
                  row && !row->allocators ? "returns" : "can return");
    if (row)
        texts_add(&parts, "%s %s", stores ? ", until" : " with", row->released_by);
    return texts_join(parts, "");
}

static bool has_other_finding(const struct result *result, const struct result_finding *finding)
{
    FOR_EACH (other, result->blame)
        if (other != finding && strcmp(other->probe, finding->probe) == 0)
            return true;
    return false;
}

/* "h5py 3.15.1" */
static const char *package_text(const struct result *result, const char *name)
{
    const struct result_library *package = LIST_FIND(result->libraries, name);

    return package && strcmp(package->version, "unknown") != 0
               ? pool_printf("%s %s", name, package->version)
               : site_library_text(name);
}

static bool is_kept_by_script(const struct result_finding *finding)
{
    return finding->party == PARTY_CALLER && finding->evidence == EVIDENCE_KEPT_OBJECTS;
}

/* One sentence for all of the script's variables, with the first of their findings; else NULL. */
static const char *scripts_remark(const struct result *result, const struct result_finding *finding)
{
    struct texts names = {0};

    FOR_EACH (other, result->blame) {
        if (is_kept_by_script(other) && other < finding)
            return NULL;
        if (is_kept_by_script(other))
            *LIST_PUSH(names) = other->held_by;
    }
    return pool_printf("The script itself keeps the objects, in %s.", texts_join(names, ", "));
}

static const char *objects_remark(const struct result *result, const struct result_finding *finding)
{
    const char *package = package_text(result, finding->library);
    const char *place = *finding->held_by ? pool_printf(", in %s", finding->held_by) : "";

    if (finding->evidence == EVIDENCE_LOST_OBJECTS && finding->party == PARTY_LIBRARY)
        return pool_printf("The fault is in %s: its native code loses memory, which a script "
                           "cannot.",
                           package);
    if (finding->evidence == EVIDENCE_LOST_OBJECTS)
        return "A script cannot lose objects: look for a missing Py_DECREF in an extension that "
               "they are passed to.";
    if (finding->party == PARTY_LIBRARY)
        return pool_printf("%s keeps the objects%s. The fault is its own, unless it has a call "
                           "that releases them.",
                           package, place);
    return pool_printf("An object of %s keeps them%s. Check what the script adds to it before "
                       "blaming the package.",
                       package, place);
}

static bool probe_counts(const struct result_finding *finding)
{
    const struct library_spec *library = library_named(finding->probe);

    return library && library->probe.counts;
}

static const char *growth_remark(const struct result *result, const struct result_finding *finding)
{
    const char *things = probe_subject(finding->probe);
    const char *library = site_library_text(finding->library);
    const char *flat = pool_printf("The %s that the caller holds are flat", things);
    const char *uncounted = blame_uncounted_clause(finding);

    if (finding->evidence == EVIDENCE_KEPT_OBJECTS || finding->evidence == EVIDENCE_LOST_OBJECTS)
        return objects_remark(result, finding);
    if (finding->evidence == EVIDENCE_LISTED_OBJECTS)
        return pool_printf("%s keeps most of the memory, in %s. The fault is its own if that still "
                           "grows once the script keeps nothing.",
                           package_text(result, finding->library), finding->held_by);
    if (finding->party == PARTY_CALLER)
        return unmatched_remark(finding);
    if (finding->party == PARTY_LIBRARY)
        return pool_printf("%s%s, so the growth in %s%s is the library's own.", flat,
                           finding->unmatched.known ? " and its messages are received" : "",
                           library, has_other_finding(result, finding) ? " elsewhere" : "");
    if (finding->evidence == EVIDENCE_MESSAGES_UNCOUNTED)
        return pool_printf("%s, but its messages could not be counted: check that each is "
                           "received before blaming %s.",
                           flat, library);
    if (uncounted)
        return pool_printf("%s. That is not counted: check it before blaming %s.",
                           probe_counts(finding) ? pool_printf("%s, but %s", flat, uncounted)
                                                 : uncounted,
                           library);
    return pool_printf("This run cannot tell whether the growth in %s comes from %s that the "
                       "caller leaves open.",
                       library, things);
}

const char *blame_open_files_clause(const struct result *result,
                                    const struct result_finding *finding)
{
    const struct library_spec *counted = library_named(finding->probe);

    if (!counted || finding->party != PARTY_INTERMEDIARY)
        return NULL;
    FOR_EACH (site, result->sites)
        if (site->chain.count > 1 && strcmp(site->metric, finding->metric) == 0 &&
            words_match(counted->probe.opens_files, site->chain.items[site->chain.count - 1].entry))
            return pool_printf("whole files from %s stay open, and the program must close each",
                               site_function_text(site->entry));
    return NULL;
}

static const char *intermediary_remark(const struct result *result,
                                       const struct result_finding *finding)
{
    const char *library = site_library_text(finding->library);
    const char *open_files = blame_open_files_clause(result, finding);

    if (open_files)
        return pool_printf("Check the program before blaming %s: %s.", library, open_files);
    return pool_printf("The fault is in %s, unless the program leaves one of that library's own "
                       "objects open.",
                       library);
}

static const char *off_text(const char *probe)
{
    const struct library_spec *library = library_named(probe);

    return library && library->probe.when_off
               ? library->probe.when_off
               : pool_printf("The counters of %s are off", probe_subject(probe));
}

void blame_add_remarks(struct texts *remarks, const struct result *result)
{
    const struct result_finding *leading = result_left_handles(result, NULL);

    FOR_EACH (finding, result->blame) {
        if (finding->party == PARTY_LIBRARY ||
            (is_kept_by_script(finding) && !scripts_remark(result, finding)))
            continue;
        if (is_kept_by_script(finding))
            *LIST_PUSH(*remarks) = scripts_remark(result, finding);
        else if (finding->evidence != EVIDENCE_HANDLES)
            *LIST_PUSH(*remarks) = growth_remark(result, finding);
        else if (finding != result_left_handles(result, finding->metric))
            texts_add(remarks, "Also, %s.", blame_handles_sentence(result, finding));
        else if (finding == leading && finding->party == PARTY_INTERMEDIARY)
            *LIST_PUSH(*remarks) = intermediary_remark(result, finding);
    }
    FOR_EACH (finding, result->blame)
        if (finding->party == PARTY_LIBRARY)
            *LIST_PUSH(*remarks) = growth_remark(result, finding);
    FOR_EACH (probe, result->probes)
        if (probe->state == PROBE_STATUS_OFF)
            texts_add(remarks, "%s: %s.", off_text(probe->name), probe->reason);
}
