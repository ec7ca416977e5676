#include "bundle/evidence.h"

#include "analysis/sites/wrappers.h"
#include "report/page/platform.h"
#include "report/query.h"
#include "report/sentence.h"
#include "support/json.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

/* 0 if the run cannot be a finding. */
static int worth_of(const json_t *run, bool in_scan)
{
    const bool ended_early =
        json_text_is(run, "verdict", "failed") || json_text_is(run, "verdict", "skipped");

    if (!sentence_deciding_metric(run) || (ended_early && !query_shows_growth(run)))
        return 0;
    return 1 + 8 * query_shows_growth(run) + 4 * !ended_early +
           2 * json_is_object(json_object_get(run, "source")) + !in_scan;
}

static bool any_header_names(json_t *headers, const char *word)
{
    const char *name;
    json_t *text;

    json_object_foreach (headers, name, text)
        if (strcmp(basename(name), "memslope.h") != 0 && strstr(json_string_value(text), word))
            return true;
    return false;
}

bool evidence_source_names(const struct evidence *evidence, const char *word)
{
    return strstr(json_text_at(evidence->source, "text"), word) ||
           any_header_names(json_object_get(evidence->source, "headers"), word) ||
           any_header_names(json_object_get(evidence->source, "searched_headers"), word);
}

int evidence_gather(struct evidence *evidence, const json_t *results)
{
    const char *name;
    json_t *result;
    int best = 0;

    *evidence = (struct evidence){.results = results};
    json_object_foreach ((json_t *)results, name, result) {
        const json_t *run = query_run(result);
        if (worth_of(run, run != result) > best) {
            best = worth_of(run, run != result);
            evidence->finding = run;
        }
    }
    if (json_is_object(json_object_get(evidence->finding, "source")))
        evidence->source = json_object_get(evidence->finding, "source");
    evidence->has_gauges = evidence_source_names(evidence, "memslope_gauge");
    return best ? 0
                : error_set("there is nothing to bundle: every run failed or was skipped before "
                            "any growth showed");
}

bool evidence_is_control(const struct evidence *evidence, const json_t *result)
{
    const json_t *own = json_object_get(evidence->finding, "command");
    const json_t *other = json_object_get(result, "command");

    return (json_text_is(result, "verdict", "flat") ||
            json_text_is(result, "verdict", "bounded")) &&
           json_equal(json_array_get(own, 0), json_array_get(other, 0)) && !json_equal(own, other);
}

static const json_t *finding_against(const struct evidence *evidence, const char *party)
{
    const json_t *finding;
    size_t index;

    json_array_foreach (json_object_get(evidence->finding, "blame"), index, finding)
        if (json_text_is(finding, "party", party))
            return finding;
    return NULL;
}

static const json_t *top_site(const struct evidence *evidence)
{
    return json_array_get(json_object_get(evidence->finding, "sites"), 0);
}

bool evidence_blames_caller(const struct evidence *evidence)
{
    return finding_against(evidence, "caller") || query_site_is_in_program(top_site(evidence));
}

/* An MPI's maintainers answer for what it starts and talks through, also in those libraries' own
 * threads, where no frame of the MPI shows. */
static bool serves_mpi(const char *module)
{
    return text_starts_with(module, "libpmi") || text_starts_with(module, "libuc") ||
           text_starts_with(module, "libfabric");
}

/* A module may be one of a library's parts, as mca_pml_ob1.so is of Open MPI. */
static const json_t *library_with(const json_t *result, const char *module)
{
    const enum family family = library_by_module(module)->family;
    const json_t *library;
    size_t index;

    json_array_foreach (json_object_get(result, "libraries"), index, library) {
        const char *file = basename(json_text_at(library, "path"));
        if (strcmp(file, module) == 0 || ((family == FAMILY_HDF5 || family == FAMILY_MPI) &&
                                          family == library_by_module(file)->family))
            return library;
    }
    return serves_mpi(module) ? query_mpi(result) : NULL;
}

char *evidence_holder(const struct evidence *evidence, const json_t **known)
{
    /* A library that leaves another's handles open answers for that one's memory. */
    const json_t *intermediary = finding_against(evidence, "intermediary");
    const json_t *site = top_site(evidence);
    const char *module = json_text_at(intermediary ? intermediary : site, "library");

    *known = NULL;
    if (!intermediary && query_site_is_in_program(site))
        return NULL;
    /* With no stack, the outermost library is the one that the program chose to call. */
    *known = *module ? library_with(evidence->finding, module)
                     : json_array_get(json_object_get(evidence->finding, "libraries"), 0);
    if (*known)
        return xstrdup(platform_library_title(json_text_at(*known, "name")));

    const char *suffix = strstr(module, ".so");
    return *module ? xstrndup(module, suffix ? (size_t)(suffix - module) : strlen(module)) : NULL;
}

/* Any other metric is a gauge of the program's, unless a probe or --watch supplied it. */
bool evidence_is_metered(const struct evidence *evidence, const char *metric)
{
    static const char *const built_in[] = {"heap", "mapped", "shared", "fds", "threads", "rss"};

    for (size_t i = 0; i < COUNT_OF(built_in); i++)
        if (strcmp(metric, built_in[i]) == 0)
            return true;
    return !text_starts_with(metric, "mpi.") && !text_starts_with(metric, "hdf5.") &&
           strcmp(metric, "device") != 0 && evidence->has_gauges;
}
