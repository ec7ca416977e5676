#include "bundle/bundle.h"

#include "bundle/evidence.h"
#include "bundle/issue.h"
#include "bundle/script.h"
#include "bundle/scrub.h"
#include "launch/compile_file.h"
#include "report/chart/charts.h"
#include "report/page/pages.h"
#include "support/buffer.h"
#include "support/json.h"
#include "support/memory.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_NAME = 96 };

extern const char packed_header[], packed_meter[];

/* A name that any tar, shell and file system takes as one plain file's. */
static char *plain_name(const char *name)
{
    const size_t excess = strlen(name) > LONGEST_NAME ? strlen(name) - LONGEST_NAME : 0;
    char *plain = xstrdup(*name ? name + excess : "_");

    for (char *at = plain; *at; at++)
        if (!isalnum((unsigned char)*at) && (at == plain || !strchr("._-+", *at)))
            *at = '_';
    return plain;
}

static bool is_packed(const struct bundle *bundle, const char *name)
{
    for (size_t i = 0; i < bundle->file_count; i++)
        if (strcmp(bundle->files[i].name, name) == 0)
            return true;
    return false;
}

/* Takes the text. A name that is in use gains a '_' in front. The pointer lasts until the next. */
static struct packed_file *pack(struct bundle *bundle, const char *wanted, char *text,
                                const char *purpose)
{
    char *name = xstrdup(wanted);

    while (is_packed(bundle, name)) {
        char *longer = xasprintf("_%s", name);
        free(name);
        name = longer;
    }

    struct packed_file *file = ARRAY_PUSH(bundle->files, bundle->file_count);
    *file = (struct packed_file){name, text, purpose, false};
    return file;
}

static char *rendered(void (*write)(FILE *, const json_t *), const json_t *json)
{
    struct buffer text;

    write(buffer_open(&text), json);
    return buffer_close(&text);
}

static bool leaves_folder(const char *path)
{
    return *path == '/' || strstr(path, "..");
}

/* A header from outside the source's folder is packed beside it, and is included from there. */
static char *with_headers_beside(const char *code, const json_t *headers)
{
    char *text = xstrdup(code);
    const char *name;
    json_t *header;

    json_object_foreach ((json_t *)headers, name, header) {
        if (!leaves_folder(name))
            continue;
        char *before = xasprintf("\"%s\"", name), *plain = plain_name(basename(name));
        char *after = xasprintf("\"%s\"", plain), *changed = text_replace_all(text, before, after);
        free(text);
        text = changed;
        free(after);
        free(plain);
        free(before);
    }
    return text;
}

/* Returns its name in the bundle, which owns that. */
static const char *pack_source(struct bundle *bundle, const json_t *source)
{
    const json_t *headers = json_object_get(source, "headers");
    char *wanted = plain_name(json_text_at(source, "name"));
    char *code = with_headers_beside(json_text_at(source, "text"), headers);
    const char *source_name = pack(bundle, wanted, code, "the reproducer")->name, *name;
    json_t *header;

    json_object_foreach ((json_t *)headers, name, header) {
        char *place = leaves_folder(name) ? plain_name(basename(name)) : xstrdup(name);
        if (!is_packed(bundle, place))
            pack(bundle, place, with_headers_beside(json_string_value(header), headers),
                 "a header that it includes");
        free(place);
    }
    free(wanted);
    return source_name;
}

/* The files that run.sh knows by name come first, so that the source cannot take their names. */
static const char *pack_reproducer(struct bundle *bundle, const struct evidence *evidence)
{
    const size_t script = bundle->file_count;

    pack(bundle, "run.sh", NULL, "shows the growth without memslope")->executable = true;
    pack(bundle, "memslope.h", xstrdup(packed_header), "the marks");
    pack(bundle, "memslope_meter.c", xstrdup(packed_meter), "what run.sh measures with");

    const char *source_name = pack_source(bundle, evidence->source);
    bundle->files[script].text = script_text(evidence, source_name);
    return source_name;
}

static void write_json(FILE *stream, const json_t *result)
{
    json_dumpf(result, stream, JSON_LAYOUT);
    fputc('\n', stream);
}

static void pack_results(struct bundle *bundle, const struct evidence *evidence)
{
    const char *name;
    json_t *result;

    pack(bundle, "result.json", rendered(write_json, evidence->finding), "the measurement");
    json_object_foreach ((json_t *)evidence->results, name, result) {
        char *plain = plain_name(name), *file = xasprintf("%s.json", plain);
        if (result != evidence->finding)
            pack(bundle, file, rendered(write_json, result),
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
    if (!json_text_is(evidence->finding, "verdict", "growing"))
        string_list_add(&bundle->warnings, "No result grows, so this shows no bug to report.");
    else if (evidence_blames_caller(evidence))
        string_list_add(&bundle->warnings,
                        "The evidence points at the caller, not at a library: REPORT.md says why.");
}

static void fill(struct bundle *bundle, const struct evidence *evidence)
{
    pack(bundle, "REPORT.md", NULL, "the report, to paste into an issue");

    const char *source_name = is_runnable(evidence) ? pack_reproducer(bundle, evidence) : NULL;
    if (evidence->source && !source_name)
        pack_source(bundle, evidence->source);
    bundle->files[0].text = issue_text(evidence, source_name);
    pack(bundle, "report.html", rendered(html_write, evidence->results), "everything, with charts");
    pack(bundle, "chart.svg", rendered(chart_image, evidence->finding), "the series, to attach");
    pack_results(bundle, evidence);
    warn(bundle, evidence);
}

static char *folder_for(const struct identity *identity, const char *path)
{
    char *stem = identity_remove(identity, basename(path), false);

    if (text_ends_with(stem, ".gz") || text_ends_with(stem, ".tgz"))
        *strrchr(stem, '.') = '\0';
    if (text_ends_with(stem, ".tar"))
        *strrchr(stem, '.') = '\0';

    char *folder = plain_name(*stem ? stem : "bundle");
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
    if (outcome == 0)
        fill(bundle, &evidence);
    json_decref(public);
    identity_free(&identity);
    return outcome;
}

void bundle_free(struct bundle *bundle)
{
    for (size_t i = 0; i < bundle->file_count; i++) {
        free(bundle->files[i].name);
        free(bundle->files[i].text);
    }
    free(bundle->files);
    free(bundle->folder);
    string_list_free(&bundle->warnings);
}
