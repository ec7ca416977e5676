#include "launch/process.h"
#include "measure/provenance/provenance.h"
#include "model/libraries.h"
#include "support/files.h"
#include "support/memory.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    PREFIX_DEPTH = 5, /* from /usr/lib/x86_64-linux-gnu/openmpi/lib/libmpi.so */
    LARGEST_LIBRARY = 256 << 20,
    MOST_LINES = 300,
    TOOL_SECONDS = 10,
};

static bool has_entry(const char *folder, const char *name)
{
    char *path = xasprintf("%s/%s", folder, name);
    const bool found = access(path, F_OK) == 0;

    free(path);
    return found;
}

/* The nearest folder above the file that has both programs and headers, or NULL. */
static char *prefix_of(const char *file)
{
    char *folder = xstrdup(file);

    for (int depth = 0; depth < PREFIX_DEPTH; depth++) {
        char *parent = path_parent(folder);
        free(folder);
        folder = parent;
        if (has_entry(folder, "bin") && has_entry(folder, "include"))
            return folder;
    }
    free(folder);
    return NULL;
}

/* "the conda package hdf5-1.14.3-nompi_h2d575fe_109" */
static char *conda_origin(const char *prefix, const char *name)
{
    const struct library_spec *spec = library_named(name);
    const char *package = spec && spec->build.conda ? spec->build.conda : name;
    char *pattern = xasprintf("%s/conda-meta/%s-[0-9]*.json", prefix, package);
    char *origin = NULL;
    glob_t found;

    if (glob(pattern, 0, NULL, &found) == 0) {
        const char *file = basename(found.gl_pathv[0]);
        origin = xasprintf("the conda package %.*s", (int)(strlen(file) - strlen(".json")), file);
        globfree(&found);
    }
    free(pattern);
    return origin ? origin : xstrdup("conda");
}

static char *origin_of(const char *prefix, const char *name)
{
    if (has_entry(prefix, "conda-meta"))
        return conda_origin(prefix, name);
    if (has_entry(prefix, ".spack"))
        return xstrdup("Spack");
    if (has_entry(prefix, "easybuild"))
        return xstrdup("EasyBuild");
    return strcmp(prefix, "/usr") == 0 ? xstrdup("the operating system's packages") : NULL;
}

/* Found by their first words, so that the library need not be loaded. */
static char *embedded_settings(const char *file, const char *opening)
{
    size_t size;
    char *content = file_read(file, LARGEST_LIBRARY, &size);
    const char *start = content ? memmem(content, size, opening, strlen(opening)) : NULL;
    char *settings = start ? xstrdup(start) : NULL;

    free(content);
    return settings;
}

static char *settings_beside(const char *file, const char *name)
{
    char *folder = path_parent(file), *path = xasprintf("%s/%s", folder, name);
    char *settings = file_read(path, 1 << 20, NULL);

    free(path);
    free(folder);
    return settings;
}

/* From the library's own prefix: the one on the PATH may belong to another. */
static char *tool_output(const char *prefix, const char *tool)
{
    char *path = xasprintf("%s/bin/%s", prefix, tool), *output = NULL;
    const struct process_spec spec = {
        .argv = (char *[]){path, NULL}, .timeout = TOOL_SECONDS, .output = &output};
    struct process_outcome outcome;
    const bool ran = access(path, X_OK) == 0 && process_run(&spec, &outcome) == 0;

    free(path);
    if (ran && outcome.status != 0)
        free(output);
    return ran && outcome.status == 0 ? output : NULL;
}

/* ompi_info gives each component a long line, "MCA btl: self (MCA v2.1.0, ...)". These become one
 * line for each framework, "MCA btl: self tcp vader". False for any other line. */
static bool add_component(struct string_list *lines, const char *line)
{
    const char *colon = strchr(line, ':'), *end = strstr(line, " (MCA v");

    if (!colon || !end || end < colon)
        return false;

    char **last = lines->count > 0 ? &lines->items[lines->count - 1] : NULL;
    if (last && strncmp(*last, line, (size_t)(colon - line) + 1) == 0) {
        char *longer = xasprintf("%s%.*s", *last, (int)(end - colon - 1), colon + 1);
        free(*last);
        *last = longer;
    } else {
        string_list_take(lines, xstrndup(line, (size_t)(end - line)));
    }
    return true;
}

/* Frees the text, which may be NULL. */
static bool set_details(struct result_library *library, const char *from, char *text)
{
    static const char device[] = "MPICH Device:";

    if (!text)
        return false;

    char *spaced = text_replace_all(text, "\t", " ");
    struct string_list lines = text_lines(spaced), kept = {0};
    for (size_t i = 0; i < lines.count && kept.count < MOST_LINES; i++) {
        const char *line = lines.items[i];
        if (text_starts_with(line, device))
            library->device =
                pool_printf("%s", line + strlen(device) + strspn(line + strlen(device), " "));
        if (!add_component(&kept, line))
            string_list_add(&kept, line);
    }
    library->details_from = from;
    library->details = texts_of_list(&kept);
    string_list_free(&kept);
    string_list_free(&lines);
    free(spaced);
    free(text);
    return true;
}

static void add_details(struct result_library *library, const struct library_spec *spec,
                        const char *file, const char *prefix)
{
    const char *symbol = spec->details.symbol, *beside = spec->details.file;

    if (symbol && set_details(library, symbol, embedded_settings(file, spec->details.opening)))
        return;
    if (beside && set_details(library, beside, settings_beside(file, beside)))
        return;
    if (spec->details.tool && prefix)
        set_details(library, spec->details.tool, tool_output(prefix, spec->details.tool));
}

void provenance_describe_library(struct result_library *library, bool details)
{
    const struct library_spec *spec = library_named(library->name);
    const char *file = pool_keep(realpath(library->path, NULL));
    const char *prefix = file ? pool_keep(prefix_of(file)) : NULL;

    if (prefix)
        library->origin = pool_keep(origin_of(prefix, library->name));
    if (spec && file && details)
        add_details(library, spec, file, prefix);
}
