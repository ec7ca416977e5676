/* Why a program without marks never ticked. */
#include "measure/launch/ticks.h"

#include "record/protocol.h"
#include "support/files.h"
#include "support/memory.h"
#include "support/units.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_NAMES_SIZE = 256 << 20 };

/* It points into the file's text. */
struct callable_names {
    const char **imports;
    size_t import_count;
    const char *exporter, *skipped;
};

static struct callable_names read_names(char *text)
{
    struct callable_names names = {0};
    char *rest;

    for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        if (text_starts_with(line, CALLABLE_IMPORT))
            *ARRAY_PUSH(names.imports, names.import_count) = line + strlen(CALLABLE_IMPORT);
        else if (text_starts_with(line, CALLABLE_EXPORTER))
            names.exporter = line + strlen(CALLABLE_EXPORTER);
        else if (text_starts_with(line, CALLABLE_SKIPPED))
            names.skipped = line + strlen(CALLABLE_SKIPPED);
    }
    return names;
}

static bool is_imported(const struct callable_names *names, const char *name)
{
    for (size_t i = 0; i < names->import_count; i++)
        if (strcmp(names->imports[i], name) == 0)
            return true;
    return false;
}

/* The name that a compiler or a header's macro made of this one, else one that is spelt alike. */
static const char *nearest_import(const struct callable_names *names, const char *name)
{
    char *mangled = xasprintf("%zu%s", strlen(name), name);
    char *fortran = xasprintf("_MOD_%s", name), *fortified = xasprintf("__%s_chk", name);
    const char *found = NULL;

    for (size_t i = 0; i < names->import_count && !found; i++) {
        const char *import = names->imports[i];
        if (strcasecmp(import, name) == 0 || strcmp(import, fortified) == 0 ||
            strcasestr(import, fortran) ||
            (text_starts_with(import, "_Z") && strstr(import, mangled)))
            found = import;
    }
    free(fortified);
    free(fortran);
    free(mangled);
    return found ? found : text_nearest(name, names->imports, names->import_count);
}

static char *explain_names(const struct callable_names *names, const char *name)
{
    if (strcmp(name, "H5Fclose") == 0 && is_imported(names, "PyGILState_Ensure"))
        return xstrdup("h5py closes files in another way; try H5Fopen, H5Fcreate or H5Dwrite");
    if (names->import_count == 0 || is_imported(names, name))
        return xstrdup("choose a shared library's function that every iteration calls, or use "
                       "--tick-every");

    const char *nearest = nearest_import(names, name);
    char *guess = nearest ? xasprintf("; did you mean %s?", nearest) : xstrdup(""), *hint;
    if (names->exporter)
        hint = xasprintf("%s has it, but only calls from outside that count%s", names->exporter,
                         guess);
    else
        hint = xasprintf("no loaded library exports it (a function that is linked statically, "
                         "inlined or a macro cannot be seen)%s",
                         guess);
    free(guess);
    return hint;
}

char *ticks_explain_none(const char *folder, const struct measure_options *options)
{
    if (options->is_job)
        return xasprintf("nothing was measured: the job ended within %s, or ran only shells, their "
                         "filters and statically linked programs",
                         format_duration(options->tick_every).text);
    if (!options->tick_on)
        return xasprintf(
            "the program never ticked: it ended within %s, or is a shell or its "
            "statically linked child, which --tick-every does not measure",
            format_duration(options->tick_every * (double)(options->skip_ticks + 1)).text);

    char *path = xasprintf("%s/" FILE_CALLABLE, folder);
    char *text = file_read(path, MAX_NAMES_SIZE, NULL), *reason;
    const struct callable_names names = text ? read_names(text) : (struct callable_names){0};

    if (names.skipped) {
        reason = xasprintf("the program never ticked: --skip-ticks %lld skipped all %s of its "
                           "calls of %s",
                           (long long)options->skip_ticks, names.skipped, options->tick_on);
    } else {
        char *hint = explain_names(&names, options->tick_on);
        reason = xasprintf("the program never called %s: %s", options->tick_on, hint);
        free(hint);
    }
    free(names.imports);
    free(text);
    free(path);
    return reason;
}
