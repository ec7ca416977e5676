#include "bundle/bundle.h"

#include "bundle/evidence.h"
#include "bundle/issue.h"
#include "bundle/script.h"
#include "bundle/scrub.h"
#include "bundle/sources.h"
#include "compile/source_file.h"
#include "report/chart/charts.h"
#include "report/page/pages.h"
#include "report/query.h"
#include "support/buffer.h"
#include "support/json.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

extern const char packed_header[], packed_meter[];

static char *rendered(void (*write)(FILE *, const json_t *), const json_t *json)
{
    struct buffer text;

    write(buffer_open(&text), json);
    return buffer_close(&text);
}

/* The files that run.sh knows by name come first, so that the source cannot take their names. */
static const char *pack_reproducer(struct contents *contents, const struct evidence *evidence)
{
    const size_t script = contents->count;

    contents_add(contents, "run.sh", NULL, "shows the growth without memslope")->executable = true;
    contents_add(contents, "memslope.h", xstrdup(packed_header), "the marks");
    contents_add(contents, "memslope_meter.c", xstrdup(packed_meter), "what run.sh measures with");

    const char *source_name = sources_pack(contents, evidence->source);
    contents->files[script].text = script_text(evidence, source_name);
    return source_name;
}

static void write_json(FILE *stream, const json_t *result)
{
    json_dumpf(result, stream, JSON_LAYOUT);
    fputc('\n', stream);
}

static void pack_results(struct contents *contents, const struct evidence *evidence)
{
    const char *name;
    json_t *result;

    contents_add(contents, "result.json", rendered(write_json, evidence->finding),
                 "the measurement");
    json_object_foreach ((json_t *)evidence->results, name, result) {
        char *plain = contents_plain_name(name), *file = xasprintf("%s.json", plain);
        if (result != evidence->finding)
            contents_add(contents, file, rendered(write_json, result),
                         evidence_is_control(evidence, result) ? "a control" : "another result");
        free(file);
        free(plain);
    }
}

/* run.sh samples at the program's own ticks. */
static bool has_marks(const struct evidence *evidence)
{
    const json_t *options = json_object_get(evidence->finding, "options");
    return !json_object_get(options, "tick_on") && !json_object_get(options, "tick_every");
}

static bool is_runnable(const struct evidence *evidence)
{
    return evidence->source && has_marks(evidence) &&
           case_file_is_compilable(json_text_at(evidence->source, "name"));
}

static void warn(struct bundle *bundle, const struct evidence *evidence)
{
    if (is_runnable(evidence))
        bundle->warnings = script_caveats(evidence);
    else if (!has_marks(evidence))
        string_list_add(&bundle->warnings, "The run used no marks, so there is no run.sh. Measure "
                                           "a reproducer that calls memslope_tick() to get one.");
    else if (evidence->source)
        string_list_add(&bundle->warnings, "The source is not C or C++, so there is no run.sh.");
    else
        string_list_add(&bundle->warnings, "The result holds no source, so there is no run.sh. "
                                           "Measure with --source FILE.c to keep it.");
    if (!query_shows_growth(evidence->finding))
        string_list_add(&bundle->warnings, "No result grows, so this shows no bug to report.");
    else if (evidence_blames_caller(evidence))
        string_list_add(&bundle->warnings,
                        "The evidence points at the caller, not at a library: REPORT.md says why.");
}

static void fill(struct contents *contents, const struct evidence *evidence)
{
    contents_add(contents, "REPORT.md", NULL, "the report, to paste into an issue");

    const char *source_name = is_runnable(evidence) ? pack_reproducer(contents, evidence) : NULL;
    if (evidence->source && !source_name)
        sources_pack(contents, evidence->source);
    contents->files[0].text = issue_text(evidence, source_name);
    contents_add(contents, "report.html", rendered(html_write, evidence->results),
                 "everything, with charts");
    contents_add(contents, "chart.svg", rendered(chart_image, evidence->finding),
                 "the series, to attach");
    pack_results(contents, evidence);
}

static char *folder_for(const struct identity *identity, const char *path)
{
    char *stem = identity_remove(identity, basename(path), false);

    if (text_ends_with(stem, ".gz") || text_ends_with(stem, ".tgz"))
        *strrchr(stem, '.') = '\0';
    if (text_ends_with(stem, ".tar"))
        *strrchr(stem, '.') = '\0';

    char *folder = contents_plain_name(*stem ? stem : "bundle");
    free(stem);
    return folder;
}

int bundle_make(struct bundle *bundle, const json_t *results, const char *path)
{
    struct identity identity = identity_of(results);
    json_t *public = json_object(), *result;
    struct evidence evidence;
    const char *name;

    *bundle = (struct bundle){.folder = folder_for(&identity, path)};
    json_object_foreach ((json_t *)results, name, result) {
        char *clean = identity_remove(&identity, name, false);
        char *unique = xasprintf("%s (%zu)", clean, json_object_size(public) + 1);
        json_object_set_new(public, json_object_get(public, clean) ? unique : clean,
                            scrub_result(&identity, result));
        free(unique);
        free(clean);
    }

    const int outcome = evidence_gather(&evidence, public);
    if (outcome == 0) {
        fill(&bundle->contents, &evidence);
        warn(bundle, &evidence);
    }
    json_decref(public);
    identity_free(&identity);
    return outcome;
}

void bundle_free(struct bundle *bundle)
{
    contents_free(&bundle->contents);
    free(bundle->folder);
    string_list_free(&bundle->warnings);
}
