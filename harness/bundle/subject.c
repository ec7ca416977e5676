#include "bundle/subject.h"

#include "compile/languages.h"
#include "model/libraries.h"

/* 0 if its run cannot be the subject. */
static int worth_of(const struct result_file *file)
{
    const struct result *run = file->run;

    if (!result_deciding_metric(run))
        return 0;

    const bool ended_early = run->verdict == VERDICT_FAILED || run->verdict == VERDICT_SKIPPED;
    if (ended_early && !result_shows_growth(run))
        return 0;
    return 1 + 8 * result_shows_growth(run) + 4 * !ended_early + 2 * (run->source != NULL) +
           !file->scan;
}

static bool any_header_names(struct named_texts headers, const char *word)
{
    FOR_EACH (header, headers)
        if (strcmp(basename(header->name), "memslope.h") != 0 && strstr(header->text, word))
            return true;
    return false;
}

bool subject_source_names(const struct subject *subject, const char *word)
{
    const struct result_source *source = subject->run->source;

    return source && (strstr(source->text, word) || any_header_names(source->headers, word) ||
                      any_header_names(source->searched_headers, word));
}

/* Python may import a mark by its bare name, and Fortran write it in capitals. */
bool subject_calls_mark(const struct subject *subject, const char *mark)
{
    const struct result_source *source = subject->run->source;
    const char *function = pool_printf("memslope_%s", mark);

    if (source && language_is(source->name, LANGUAGE_PYTHON))
        return subject_source_names(subject, pool_printf("%s(", mark));
    return subject_source_names(subject, function) ||
           (source && language_is(source->name, LANGUAGE_FORTRAN) &&
            strcasestr(source->text, function));
}

int subject_choose(struct subject *subject, struct result_files files)
{
    int best = 0;

    FOR_EACH (file, files) {
        if (worth_of(file) > best) {
            best = worth_of(file);
            *subject = (struct subject){files, file, .run = file->run};
        }
    }
    if (best == 0)
        return error_set("there is nothing to bundle: every run failed or was skipped before any "
                         "growth showed");
    subject->has_gauges = !subject->run->options.repeat && subject_calls_mark(subject, "gauge");
    return 0;
}

bool subject_has_control(const struct subject *subject, const struct result_file *file)
{
    if (file->scan || !verdict_passes(file->run->verdict))
        return false;

    const struct texts own = subject->run->command, other = file->run->command;
    return own.count > 0 && other.count > 0 && strcmp(own.items[0], other.items[0]) == 0 &&
           strcmp(texts_join(own, "\n"), texts_join(other, "\n")) != 0;
}

static const struct result_finding *finding_against(const struct result *run, enum party party)
{
    FOR_EACH (finding, run->blame)
        if (finding->party == party)
            return finding;
    return NULL;
}

/* The steepest that counts towards the verdict. */
static const struct result_site *top_site(const struct result *run)
{
    FOR_EACH (site, run->sites)
        if (metric_is_gated(result_metric(run, site->metric)))
            return site;
    return run->sites.count ? run->sites.items : NULL;
}

const struct result_site *subject_top_site(const struct subject *subject)
{
    return top_site(subject->run);
}

/* The Python package that keeps the objects of the steepest site, or NULL. */
static const char *keeping_package(const struct result *run)
{
    FOR_EACH (finding, run->blame)
        if (finding->evidence == EVIDENCE_KEPT_OBJECTS ||
            finding->evidence == EVIDENCE_LOST_OBJECTS)
            return finding->party != PARTY_CALLER && *finding->held_by ? finding->library : NULL;
    return NULL;
}

bool subject_blames_caller(const struct subject *subject)
{
    return finding_against(subject->run, PARTY_CALLER) ||
           (site_is_in_program(top_site(subject->run)) && !keeping_package(subject->run));
}

static bool is_served_by(const struct result_library *library, const char *module)
{
    const struct library_spec *spec = library_named(library->name);

    if (spec && spec->implements)
        spec = library_named(spec->implements);
    return spec && words_match(spec->serving_modules, module);
}

/* A module may be one of a library's parts, as mca_pml_ob1.so is of Open MPI. */
static const struct result_library *library_with(const struct result *run, const char *module)
{
    const struct library_spec *whole = library_of_module(module, NULL);

    FOR_EACH (library, run->libraries) {
        const char *file = basename(library->path);
        if (strcmp(file, module) == 0 ||
            (whole && whole->is_one_project && whole == library_of_module(file, NULL)))
            return library;
    }
    FOR_EACH (library, run->libraries)
        if (is_served_by(library, module))
            return library;
    return NULL;
}

const char *subject_holder(const struct subject *subject, const struct result_library **known)
{
    const struct result *run = subject->run;
    const struct result_site *site = top_site(run);
    const char *module = site ? site->library : "";

    /* A library that leaves another's handles open answers for that one's memory. */
    const struct result_finding *intermediary = finding_against(run, PARTY_INTERMEDIARY);
    *known = NULL;
    if (intermediary)
        module = intermediary->library;
    else if (keeping_package(run))
        module = keeping_package(run);
    else if (site_is_in_program(site))
        return NULL;

    if (*module)
        *known = library_with(run, module);
    else if (run->libraries.count > 0)
        *known = run->libraries.items; /* the outermost is the one that the program chose to call */
    if (*known)
        return pool_printf("%s %s", library_title((*known)->name), (*known)->version);

    const char *suffix = strstr(module, ".so");
    if (suffix)
        return pool_printf("%.*s", (int)(suffix - module), module);
    return *module ? module : NULL;
}
