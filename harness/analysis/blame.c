#include "analysis/blame.h"

#include "analysis/sites/wrappers.h"
#include "support/files.h"
#include "support/json.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_CREATORS = 3, IN_FLIGHT_PER_RANK = 16, LARGEST_SEARCHED = 256 << 20 };

/* Outer libraries first: an HDF5 identifier that is left open may hold MPI handles. */
static const struct counted_library {
    const char *probe, *metric_prefix;
    enum family family;
} counted_libraries[] = {{"hdf5", "hdf5.", FAMILY_HDF5}, {"mpi", "mpi.", FAMILY_MPI}};

static json_t *find_by(const json_t *array, const char *key, const char *value)
{
    size_t index;
    json_t *item;

    json_array_foreach (array, index, item)
        if (json_text_is(item, key, value))
            return item;
    return NULL;
}

/* One rank that was not watched is enough to turn the probe off. */
static void note_probe(json_t *probes, const char *name, const char *reason_off)
{
    json_t *probe = find_by(probes, "name", name);

    if (!probe) {
        probe = json_pack("{s:o, s:s}", "name", json_text(name), "state", "watching");
        json_array_append_new(probes, probe);
    }
    if (reason_off && json_text_is(probe, "state", "watching")) {
        json_object_set_new(probe, "state", json_string("off"));
        json_object_set_new(probe, "reason", json_text(reason_off));
    }
}

static json_t *probes_json(const struct measurement *measurement)
{
    json_t *probes = json_array();

    for (size_t i = 0; i < measurement->launch_count; i++) {
        const struct launch *launch = measurement->launches[i];
        for (const struct rank *rank = launch->ranks; rank < launch->ranks + launch->rank_count;
             rank++)
            for (size_t j = 0; j < rank->probes.count; j++)
                note_probe(probes, rank->probes.items[j].name, rank->probes.items[j].reason_off);
    }
    return probes;
}

static bool counts_handles(const struct counted_library *library, const char *metric)
{
    return text_starts_with(metric, library->metric_prefix) &&
           strcmp(metric, METRIC_UNEXPECTED) != 0 && strcmp(metric, METRIC_POSTED) != 0;
}

/* The steepest site of memory that grows inside the library, or NULL. */
static const json_t *site_within(const json_t *result, const struct counted_library *library)
{
    size_t index;
    json_t *site;

    json_array_foreach (json_object_get(result, "sites"), index, site)
        if (!counts_handles(library, json_text_at(site, "metric")) &&
            json_array_size(json_object_get(site, "chain")) > 0 &&
            library_by_module(json_text_at(site, "library"))->family == library->family)
            return site;
    return NULL;
}

static json_t *add_finding(json_t *result, const struct counted_library *library, const char *party,
                           const char *evidence)
{
    json_t *finding =
        json_pack("{s:s, s:s, s:s}", "probe", library->probe, "party", party, "evidence", evidence);

    json_array_append_new(json_object_get(result, "blame"), finding);
    return finding;
}

static void copy_member(json_t *to, const char *key, const json_t *from, const char *from_key)
{
    json_t *value = json_object_get(from, from_key);
    json_object_set_new(to, key, value ? json_deep_copy(value) : json_null());
}

/* How many links lead to the library. A profiling tool, entered by an MPI call, is part of it. */
static size_t links_before_library(const json_t *chain)
{
    size_t count = json_array_size(chain) > 0 ? json_array_size(chain) - 1 : 0;

    while (count > 0 &&
           text_starts_with(json_text_at(json_array_get(chain, count - 1), "entry"), "MPI_"))
        count--;
    return count;
}

/* The innermost frame outside the library, its language bindings and such tools. */
static json_t *creating_frame(const json_t *site, const struct counted_library *library)
{
    const json_t *chain = json_object_get(site, "chain");
    const char *entered =
        json_text_at(json_array_get(chain, links_before_library(chain)), "library");
    size_t index;
    json_t *frame;

    json_array_foreach (json_object_get(site, "frames"), index, frame)
        if (library_by_module(json_text_at(frame, "module"))->family != library->family &&
            !json_text_is(frame, "module", entered))
            return json_deep_copy(frame);
    return json_null();
}

/* `site` is NULL without stacks. Then nothing says which of the callers it was. */
static void blame_handles(json_t *result, const struct counted_library *library, const char *name,
                          const json_t *metric, const json_t *site)
{
    const json_t *chain = json_object_get(site, "chain");
    const size_t links = links_before_library(chain);
    const json_t *holder = links > 0 ? json_array_get(chain, links - 1) : NULL;
    json_t *finding = add_finding(result, library, holder ? "intermediary" : "caller", "handles");

    json_object_set_new(finding, "metric", json_string(name));
    copy_member(finding, "slope", site ? site : metric, "slope");
    copy_member(finding, "rank", site ? site : metric, "rank");
    copy_member(finding, "created_by", json_array_get(chain, links), "entry");
    json_object_set_new(finding, "created_at", creating_frame(site, library));
    if (holder) {
        copy_member(finding, "library", holder, "library");
        copy_member(finding, "entry", site, "entry");
        copy_member(finding, "caller", site, "caller");
    }
}

static void blame_metric(json_t *result, const struct counted_library *library, const char *name,
                         const json_t *metric)
{
    size_t index, count = 0;
    json_t *site;

    json_array_foreach (json_object_get(result, "sites"), index, site)
        if (json_text_is(site, "metric", name) && count++ < MOST_CREATORS)
            blame_handles(result, library, name, metric, site);
    if (count == 0)
        blame_handles(result, library, name, metric, NULL);
}

/* Blames whoever leaves handles. Returns the worst verdict on them, or NULL if none is counted. */
static const char *judge_handles(json_t *result, const struct counted_library *library)
{
    const char *worst = NULL, *name;
    json_t *metric;

    json_object_foreach (json_object_get(result, "metrics"), name, metric) {
        if (!counts_handles(library, name))
            continue;
        if (json_text_is(metric, "verdict", "growing")) {
            blame_metric(result, library, name, metric);
            worst = "growing";
        } else if (!worst || strcmp(worst, "flat") == 0) {
            worst = json_text_is(metric, "verdict", "inconclusive") ? "inconclusive" : "flat";
        }
    }
    return worst;
}

/* Messages sent less receives posted, in the loop. False unless every rank's are known. */
static bool count_unmatched(const struct launch *launch, int64_t *unmatched)
{
    *unmatched = 0;
    for (size_t i = 0; i < launch->rank_count; i++) {
        if (!launch->ranks[i].probes.knows_messages)
            return false;
        *unmatched += launch->ranks[i].probes.message_balance;
    }
    return launch->outcome == LAUNCH_MEASURED && launch->rank_count >= (size_t)launch->world_size;
}

/* A stop finds the ranks at different iterations. This much of the count may be due to that. */
static int64_t unmatched_by_stop(const struct launch *launch)
{
    const struct rank *end = launch->ranks + launch->rank_count;
    int64_t fewest = launch->iterations;
    double ahead = 0;

    for (const struct rank *rank = launch->ranks; rank < end; rank++)
        if (rank->iterations < fewest)
            fewest = rank->iterations;
    for (const struct rank *rank = launch->ranks; launch->stop && rank < end; rank++)
        if (rank->iterations > fewest)
            ahead += (double)llabs(rank->probes.message_balance) *
                     (double)(rank->iterations - fewest) / (double)rank->iterations;
    return (int64_t)ahead;
}

static bool grows(const json_t *result, const char *metric)
{
    return json_text_is(json_object_get(json_object_get(result, "metrics"), metric), "verdict",
                        "growing");
}

/* An MPI also keeps each message, and each receive, until it is matched. */
static json_t *blame_mpi(json_t *result, const struct counted_library *library,
                         const struct launch *launch)
{
    int64_t unmatched;
    const bool counted = count_unmatched(launch, &unmatched);
    const int64_t allowed =
        IN_FLIGHT_PER_RANK * (int64_t)launch->rank_count + launch->iterations / 1000;
    const bool few = counted && llabs(unmatched) <= allowed;
    const bool many = counted && llabs(unmatched) > allowed + unmatched_by_stop(launch);

    if (!many && !grows(result, METRIC_UNEXPECTED) && !grows(result, METRIC_POSTED)) {
        json_t *finding = few ? add_finding(result, library, "library", "handles_flat")
                              : add_finding(result, library, "unknown", "messages_uncounted");
        json_object_set_new(finding, "unmatched", few ? json_integer(unmatched) : json_null());
        return finding;
    }

    const bool unreceived = many ? unmatched > 0 : grows(result, METRIC_UNEXPECTED);
    json_t *finding = add_finding(result, library, "caller",
                                  unreceived ? "unreceived_messages" : "unmatched_receives");
    json_object_set_new(finding, "unmatched", many ? json_integer(unmatched) : json_null());
    return finding;
}

/* These hand the caller memory that only the caller frees, such as variable-length data. */
static bool may_be_returned_memory(const json_t *site)
{
    static const char *const entries[] = {
        "H5Aread",           "H5Dread",           "H5Dread_multi",      "H5Eget_major",
        "H5Eget_minor",      "H5Pget_class_name", "H5Tget_member_name", "H5Tget_tag",
        "H5allocate_memory", "H5resize_memory"};
    const json_t *chain = json_object_get(site, "chain");
    const json_t *last = json_array_get(chain, json_array_size(chain) - 1);

    for (size_t i = 0; i < COUNT_OF(entries); i++)
        if (json_text_is(last, "entry", entries[i]))
            return json_is_false(json_object_get(site, "released_by_exit"));
    return false;
}

static void blame_library(json_t *result, const struct counted_library *library,
                          const struct launch *launch, const struct measure_options *options)
{
    json_t *probes = json_object_get(result, "probes"), *finding;
    const json_t *site = site_within(result, library);
    const char *verdict = judge_handles(result, library);

    if (site && !find_by(probes, "name", library->probe))
        note_probe(probes, library->probe,
                   options->no_handles ? "--no-handles was given"
                                       : "they saw no call, as with a static library");

    json_t *probe = find_by(probes, "name", library->probe);
    const bool watched = verdict && json_text_is(probe, "state", "watching");
    if (watched)
        json_object_set_new(probe, "verdict", json_string(verdict));
    if (!site || (verdict && strcmp(verdict, "growing") == 0))
        return;

    if (!watched || strcmp(verdict, "flat") != 0)
        finding = add_finding(result, library, "unknown",
                              watched ? "handles_inconclusive" : "counters_off");
    else if (library->family == FAMILY_MPI)
        finding = blame_mpi(result, library, launch);
    else if (may_be_returned_memory(site))
        finding = add_finding(result, library, "unknown", "returned_memory");
    else
        finding = add_finding(result, library, "library", "handles_flat");
    copy_member(finding, "library", site, "library");
}

/* True unless its file shows otherwise. Even stripped, an MPI has the name in its messages. */
static bool may_contain_mpi(const char *program, const struct string_list *command)
{
    static const char name[] = "MPI_Init";

    for (size_t i = 0; i < command->count; i++) {
        const char *word = command->items[i], *slash = strrchr(word, '/');
        if (strcmp(slash ? slash + 1 : word, program) != 0)
            continue;

        size_t size = 0;
        char *path = path_find_program(word);
        char *content = path ? file_read(path, LARGEST_SEARCHED, &size) : NULL;
        const bool may = !content || text_starts_with(content, "#!") ||
                         memmem(content, size, name, sizeof name - 1);
        free(content);
        free(path);
        return may;
    }
    return true;
}

/* A launcher also starts programs that have no MPI, and so no handles to miss. */
static bool may_use_mpi(const json_t *result, const struct launch *launch,
                        const struct measure_options *options)
{
    size_t index;
    json_t *library;

    json_array_foreach (json_object_get(result, "libraries"), index, library) {
        const char *slash = strrchr(json_text_at(library, "path"), '/');
        if (slash && library_by_module(slash + 1)->family == FAMILY_MPI)
            return true;
    }
    return may_contain_mpi(launch->ranks[0].program, &options->command);
}

void result_add_blame(json_t *result, const struct measurement *measurement,
                      const struct measure_options *options)
{
    const struct launch *launch = measurement_worst_launch(measurement);
    json_t *probes = probes_json(measurement);

    json_object_set_new(result, "probes", probes);
    json_object_set_new(result, "blame", json_array());
    if (launch->world_size > 1 && launch->rank_count > 0 && !options->no_handles &&
        !find_by(probes, "name", "mpi") && may_use_mpi(result, launch, options))
        note_probe(probes, "mpi", "they saw no MPI_Init, as with a static MPI");
    if (find_by(json_object_get(result, "libraries"), "name", "cuda") && !probes_is_built("cuda"))
        note_probe(probes, "cuda", "this memslope was built without the CUDA toolkit");
    if (options->mpi_queues && !find_by(probes, "name", PROBE_QUEUES))
        note_probe(probes, PROBE_QUEUES, "they saw no MPI_Init");
    for (size_t i = 0; i < COUNT_OF(counted_libraries); i++)
        blame_library(result, &counted_libraries[i], launch, options);
}
