#include "bundle/bundle.h"

#include "bundle/issue.h"
#include "bundle/script.h"
#include "bundle/scrub.h"
#include "bundle/sources.h"
#include "compile/languages.h"
#include "report/chart/charts.h"
#include "report/report.h"
#include "support/buffer.h"
#include "support/memory.h"

extern const char packed_header[], packed_fortran_marks[], packed_python_marks[], packed_meter[];
extern const char packed_host[], packed_host_h[], packed_repeater_h[], packed_passes_c[],
    packed_image_c[], packed_handlers_c[], packed_streams_c[], packed_surroundings_c[],
    packed_mpi_c[];

/* The very code that repeated the measured program. */
static void pack_repeater(struct contents *contents)
{
    const struct named_text files[] = {
        {"passes.c", packed_passes_c},     {"image.c", packed_image_c},
        {"handlers.c", packed_handlers_c}, {"surroundings.c", packed_surroundings_c},
        {"streams.c", packed_streams_c},   {"mpi.c", packed_mpi_c},
        {"repeater.h", packed_repeater_h}, {"host.h", packed_host_h},
        {"memslope_host.c", packed_host}};

    for (size_t i = 0; i < COUNT_OF(files); i++)
        contents_add(contents, pool_printf("memslope_repeat/%s", files[i].name), files[i].text,
                     "runs main() over and over");
}

/* The files that run.sh knows by name come first, so that the source cannot take their names. */
static const char *pack_reproducer(struct contents *contents, const struct subject *subject)
{
    const size_t script = contents->count;

    contents_add(contents, "run.sh", NULL, "shows the growth without memslope")->executable = true;
    contents_add(contents, "memslope.h", packed_header, "the marks");
    if (language_is(subject->run->source->name, LANGUAGE_FORTRAN))
        contents_add(contents, "memslope.f90", packed_fortran_marks, "the marks, for Fortran");
    if (language_is(subject->run->source->name, LANGUAGE_PYTHON))
        contents_add(contents, "memslope.py", packed_python_marks, "the marks, for Python");
    contents_add(contents, "memslope_meter.c", packed_meter, "what run.sh measures with");
    if (subject->run->options.repeat)
        pack_repeater(contents);

    const char *source_name = sources_pack(contents, subject->run->source);
    contents->items[script].text = script_text(subject, source_name);
    return source_name;
}

static void pack_results(struct contents *contents, const struct subject *subject)
{
    struct buffer text;

    html_write(buffer_open(&text), subject->files);
    contents_add(contents, "report.html", pool_keep(buffer_close(&text)),
                 "everything, with charts");
    chart_image(buffer_open(&text), subject->run);
    contents_add(contents, "chart.svg", pool_keep(buffer_close(&text)), "the series, to attach");
    contents_add(contents, "result.json", scrubbed_run_text(subject->file), "the measurement");
    FOR_EACH (file, subject->files)
        if (file != subject->file || file->scan)
            contents_add(contents, pool_printf("%s.json", contents_plain_name(file->name)),
                         scrubbed_file_text(file),
                         subject_has_control(subject, file) ? "a control" : "another result");
}

/* NULL if there can be a run.sh. It samples at the program's own ticks. */
static const char *why_no_script(const struct result *run)
{
    if (options_lack_marks(&run->options))
        return "The run used no marks, so there is no run.sh. Measure a reproducer that calls "
               "memslope_tick() to get one.";
    if (!run->source)
        return "The result holds no source, so there is no run.sh. Measure with --source FILE.c "
               "to keep it.";
    if (!language_of(run->source->name))
        return pool_printf("The source is not %s, so there is no run.sh.", language_titles());
    if (run->options.repeat && language_is(run->source->name, LANGUAGE_PYTHON))
        return "The interpreter was repeated, and not the script, so there is no run.sh.";
    return NULL;
}

static void fill(struct bundle *bundle, const struct subject *subject)
{
    const char *no_script = why_no_script(subject->run), *source_name = NULL;
    struct contents *contents = &bundle->contents;

    contents_add(contents, "REPORT.md", NULL, "the report, to paste into an issue");
    if (no_script) {
        if (subject->run->source)
            sources_pack(contents, subject->run->source);
        *LIST_PUSH(bundle->warnings) = no_script;
    } else {
        source_name = pack_reproducer(contents, subject);
        bundle->warnings = script_caveats(subject);
    }
    contents->items[0].text = issue_text(subject, source_name);
    pack_results(contents, subject);
    if (!result_shows_growth(subject->run))
        texts_add(&bundle->warnings, "No result grows, so this shows no bug to report.");
    else if (subject_blames_caller(subject))
        texts_add(&bundle->warnings,
                  "The evidence points at the caller, not at a library: REPORT.md says why.");
}

static const char *folder_for(const struct identity *identity, const char *path)
{
    char *stem = identity_remove(identity, basename(path), IN_TEXT);

    if (text_ends_with(stem, ".gz") || text_ends_with(stem, ".tgz"))
        *strrchr(stem, '.') = '\0';
    if (text_ends_with(stem, ".tar"))
        *strrchr(stem, '.') = '\0';
    return contents_plain_name(*stem ? stem : "bundle");
}

int bundle_make(struct bundle *bundle, struct result_files files, const char *path)
{
    const struct identity identity = scrub_find_identity(files);
    struct result_files clean = {0};
    struct subject subject;

    FOR_EACH (file, files)
        if (file->sweep)
            return error_set("%s is a whole sweep; `memslope report` on it gives the command that "
                             "bundles each cause",
                             file->name);
    *bundle = (struct bundle){folder_for(&identity, path), .contents = contents_new()};
    if (scrub_files(&identity, files, &clean) != 0 || subject_choose(&subject, clean) != 0)
        return -1;
    fill(bundle, &subject);
    return 0;
}
