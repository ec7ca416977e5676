#include "report/blame_sentence.h"

#include "report/query.h"
#include "report/sentence.h"
#include "report/site_sentence.h"
#include "support/json.h"
#include "support/memory.h"
#include "symbols/names.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct phrase {
    const char *key, *text;
};

static const struct phrase handle_names[] = {
    {"mpi.requests", "MPI_Request"},
    {"mpi.comms", "MPI_Comm"},
    {"mpi.groups", "MPI_Group"},
    {"mpi.datatypes", "MPI_Datatype"},
    {"mpi.windows", "MPI_Win"},
    {"mpi.files", "MPI_File"},
    {"mpi.infos", "MPI_Info"},
    {"mpi.ops", "MPI_Op"},
    {"mpi.alloc_mem", "of MPI memory"},
    {"hdf5.ids", "HDF5 identifier"},
    {0},
};

static const struct phrase counted_things[] = {
    {"mpi", "MPI handles"},
    {"hdf5", "HDF5 identifiers"},
    {"mpi-queues", "MPI's queues"},
    {"cuda", "device memory"},
    {0},
};

/* The key itself if it has no phrase. */
static const char *phrase_for(const struct phrase *phrases, const char *key)
{
    while (phrases->key && strcmp(phrases->key, key) != 0)
        phrases++;
    return phrases->key ? phrases->text : key;
}

static const json_t *metric_of(const json_t *result, const json_t *finding)
{
    return query_metric(result, json_text_at(finding, "metric"));
}

const json_t *blame_for_handles(const json_t *result, const char *metric)
{
    size_t index;
    json_t *finding;

    json_array_foreach (json_object_get(result, "blame"), index, finding)
        if (metric ? json_text_is(finding, "metric", metric)
                   : json_true_at(metric_of(result, finding), "gated"))
            return finding;
    return NULL;
}

/* Appends to *text, and frees `tail`. */
static void append(char **text, const char *lead, char *tail)
{
    char *longer = xasprintf("%s%s%s", *text, lead, tail);

    free(*text);
    free(tail);
    *text = longer;
}

static void append_place(char **text, const char *at, const char *in, const json_t *frame)
{
    if (json_is_object(frame))
        append(text, *json_text_at(frame, "file") ? at : in, site_place_text(frame));
}

char *blame_handles_sentence(const json_t *result, const json_t *finding)
{
    const char *metric = json_text_at(finding, "metric");
    const char *creator = json_text_at(finding, "created_by");
    const bool is_callers = json_text_is(finding, "party", "caller");
    const struct formatted amount =
        sentence_amount(metric_of(result, finding), json_number_at(finding, "slope"));
    const bool plural = strcmp(metric, "hdf5.ids") == 0 && strcmp(amount.text, "1") != 0;
    char *text = is_callers ? xstrdup(*creator ? "your code" : "your code, or a library it uses,")
                            : site_library_text(finding);

    append(&text, " leaves ",
           xasprintf("%s %s%s per %s", amount.text, phrase_for(handle_names, metric),
                     plural ? "s" : "", sentence_step(result)));
    if (*creator)
        append(&text, ", created by ", name_brief(creator));
    append_place(&text, " at ", " in ", json_object_get(finding, "created_at"));
    if (!is_callers) {
        append(&text, ", under ", name_brief(json_text_at(finding, "entry")));
        append_place(&text, " at ", " in ", json_object_get(finding, "caller"));
    }
    if (query_rank_count(result) > 1)
        append(&text, ", on rank ", xasprintf("%.0f", json_number_at(finding, "rank")));
    return text;
}

static char *unmatched_remark(const json_t *finding, const char *library)
{
    const bool unreceived = json_text_is(finding, "evidence", "unreceived_messages");
    const struct formatted count = format_number(fabs(json_number_at(finding, "unmatched")));
    char *text = xasprintf("The program's MPI handles are flat, but it %s",
                           unreceived ? "sends messages that are not received"
                                      : "posts receives that no message matches");

    if (json_is_integer(json_object_get(finding, "unmatched")))
        append(&text, ": ", xasprintf("%s by the end of the loop", count.text));
    append(
        &text, ". ",
        xasprintf("%s must keep each until it is matched, even after MPI_Request_free.", library));
    return text;
}

static char *growth_remark(const json_t *finding)
{
    const char *things = phrase_for(counted_things, json_text_at(finding, "probe"));
    const json_t *unmatched = json_object_get(finding, "unmatched");
    char *library = site_library_text(finding), *text;

    if (json_text_is(finding, "party", "caller")) {
        text = unmatched_remark(finding, library);
    } else if (json_text_is(finding, "party", "library")) {
        text = xasprintf(
            "The %s that the caller holds are flat%s, so the growth in %s is the library's own.",
            things, json_is_integer(unmatched) ? " and its messages are received" : "", library);
    } else if (json_text_is(finding, "evidence", "messages_uncounted")) {
        text = xasprintf("The %s that the caller holds are flat, but its messages could not be "
                         "counted: check that each is received before blaming %s.",
                         things, library);
    } else if (json_text_is(finding, "evidence", "returned_memory")) {
        text =
            xasprintf("The %s that the caller holds are flat, but the call that grows can return "
                      "memory which the caller must free: check for a missing H5Treclaim, "
                      "H5Dvlen_reclaim or H5free_memory before blaming %s.",
                      things, library);
    } else {
        text = xasprintf("This run cannot tell whether the growth in %s comes from %s that the "
                         "caller leaves open.",
                         library, things);
    }
    free(library);
    return text;
}

static void add_handle_remarks(struct string_list *remarks, const json_t *result,
                               const json_t *finding)
{
    const json_t *leading = blame_for_handles(result, NULL);

    if (finding != blame_for_handles(result, json_text_at(finding, "metric"))) {
        char *sentence = blame_handles_sentence(result, finding);
        string_list_take(remarks, xasprintf("Also, %s.", sentence));
        free(sentence);
    }
    if (finding == leading && json_text_is(finding, "party", "intermediary")) {
        char *library = site_library_text(finding);
        string_list_take(remarks, xasprintf("The fault is in %s, unless the program leaves one of "
                                            "that library's own objects open.",
                                            library));
        free(library);
    }
}

struct string_list blame_remarks(const json_t *result)
{
    struct string_list remarks = {0};
    size_t index;
    json_t *item;

    json_array_foreach (json_object_get(result, "blame"), index, item) {
        if (json_text_is(item, "evidence", "handles"))
            add_handle_remarks(&remarks, result, item);
        else
            string_list_take(&remarks, growth_remark(item));
    }
    json_array_foreach (json_object_get(result, "probes"), index, item)
        if (json_text_is(item, "state", "off"))
            string_list_take(&remarks,
                             xasprintf("The counters of %s are off: %s.",
                                       phrase_for(counted_things, json_text_at(item, "name")),
                                       json_text_at(item, "reason")));
    return remarks;
}

bool blame_metric_is_quiet(const char *name, const json_t *metric)
{
    return text_starts_with(name, "mpi.") && phrase_for(handle_names, name) != name &&
           json_text_is(metric, "verdict", "flat") && json_number_at(metric, "peak") == 0 &&
           json_true_at(metric, "gated");
}
