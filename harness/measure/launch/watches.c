#include "measure/launch/watches.h"

#include "launch/executable.h"
#include "record/protocol.h"
#include "support/files.h"
#include "support/memory.h"
#include "watch/spec.h"
#include "watch/symbol_file.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_LOG_SIZE = 16 << 20, MOST_STRIPPED_NAMED = 3, SHORTEST_FRAGMENT = 4 };

/* What the searched files have in place of a symbol. */
struct absence {
    const struct watch_spec *spec;
    bool exists_elsewhere;
    struct string_list variables, stripped;
};

int watches_check_syntax(struct texts watches)
{
    struct string_list names = {0};
    struct watch_spec spec;
    int status = 0;

    if (watches.count > MAX_WATCHES)
        return error_set("--watch can be given %d times at most", MAX_WATCHES);
    for (size_t i = 0; status == 0 && i < watches.count; i++) {
        const char *text = watches.items[i];
        const char *problem = watch_spec_parse(text, strlen(text), &spec);
        if (!problem && string_list_contains(&names, spec.name))
            problem = "that variable is watched already";
        if (problem)
            status = error_set("--watch %s: %s", text, problem);
        string_list_add(&names, spec.name);
    }
    string_list_free(&names);
    return status;
}

static void note_symbol(const struct file_symbol *symbol, void *context)
{
    struct absence *absence = context;

    absence->exists_elsewhere |= watch_spec_names(absence->spec, symbol->name);
    if (symbol->type == STT_OBJECT)
        string_list_take(&absence->variables, xstrndup(symbol->name, strcspn(symbol->name, "@")));
}

static void note_file(struct absence *absence, const char *path)
{
    if (!symbol_file_visit(path, note_symbol, absence))
        string_list_add(&absence->stripped, basename(path));
}

/* Fortran, C++ and clang's statics wrap a variable's name in more text. */
static const char *nearest_variable(const struct absence *absence)
{
    const struct string_list *variables = &absence->variables;
    const char *symbol = absence->spec->symbol;
    const char *nearest =
        text_nearest(symbol, (const char *const *)variables->items, variables->count);

    for (size_t i = 0; !nearest && strlen(symbol) >= SHORTEST_FRAGMENT && i < variables->count; i++)
        if (strcasestr(variables->items[i], symbol))
            nearest = variables->items[i];
    return nearest;
}

/* The first to be loaded are those that the program itself asked for. */
static char *stripped_clause(const struct string_list *stripped)
{
    const size_t named =
        stripped->count < MOST_STRIPPED_NAMED ? stripped->count : MOST_STRIPPED_NAMED;
    char *names = string_list_join(&(struct string_list){stripped->items, named}, ", ");
    char *more = xasprintf(" and %zu more", stripped->count - named);
    char *clause =
        xasprintf("%s%s %s stripped, so a static variable there needs the debug file", names,
                  stripped->count > named ? more : "", stripped->count == 1 ? "is" : "are");

    free(more);
    free(names);
    return clause;
}

static char *explain_absence(const struct absence *absence, const char *searched)
{
    const struct watch_spec *spec = absence->spec;
    struct string_list clauses = {0};

    if (*spec->where && absence->exists_elsewhere)
        return xasprintf("%s exists, but in no library or source file whose name starts with %s",
                         spec->symbol, spec->where);
    string_list_take(&clauses, xasprintf("no file that %s has this symbol", searched));
    if (absence->stripped.count > 0)
        string_list_take(&clauses, stripped_clause(&absence->stripped));

    const char *nearest = nearest_variable(absence);
    if (nearest)
        string_list_take(&clauses, xasprintf("the nearest name is %s", nearest));

    char *why = string_list_join(&clauses, "; ");
    string_list_free(&clauses);
    return why;
}

static void absence_free(struct absence *absence)
{
    string_list_free(&absence->variables);
    string_list_free(&absence->stripped);
}

static int check_linked(const char *text, const struct string_list *files, bool are_all,
                        const struct measure_options *options)
{
    struct watch_spec spec;
    struct absence absence = {.spec = &spec};
    int status = 0;

    if (watch_spec_parse(text, strlen(text), &spec))
        return 0;
    for (size_t i = 0; i < files->count && !absence.exists_elsewhere; i++)
        note_file(&absence, files->items[i]);
    if (!absence.exists_elsewhere) {
        char *why = explain_absence(&absence, "the program starts with");
        char *warning =
            xasprintf("--watch %s: %s; going on, in case it is loaded later", text, why);
        if (are_all)
            status = error_set("--watch %s: %s", text, why);
        else if (options->warn)
            options->warn(warning);
        free(warning);
        free(why);
    }
    absence_free(&absence);
    return status;
}

int watches_check_linked(const struct measure_options *options)
{
    char *program = options->watch.count ? path_find_program(options->command.items[0]) : NULL;
    struct string_list files = {0};
    bool are_all = !options->launcher; /* which may set the loader's variables */
    int status = 0;

    if (!program)
        return 0;
    string_list_take(&files, program);
    executable_libraries(program, &files);
    for (size_t i = 0; i < files.count; i++)
        are_all &= !executable_may_load_more(files.items[i]);
    /* A script has no libraries, and nothing can be said of it. */
    for (size_t i = 0; files.count > 1 && status == 0 && i < options->watch.count; i++)
        status = check_linked(options->watch.items[i], &files, are_all, options);
    string_list_free(&files);
    return status;
}

static char *explain(const struct watch_spec *spec, const struct rank *rank)
{
    char *path = xasprintf("%s" WATCH_LOG_SUFFIX, rank->record_path);
    char *log = file_read(path, MAX_LOG_SIZE, NULL), *rest = log, *why = NULL;
    char *fault = xasprintf(WATCH_LOG_FAULT "%s ", spec->name);
    struct absence absence = {.spec = spec};

    for (const char *line; !why && (line = strsep(&rest, "\n"));) {
        if (text_starts_with(line, fault))
            why = xstrdup(line + strlen(fault));
        else if (text_starts_with(line, WATCH_LOG_FILE))
            note_file(&absence, line + strlen(WATCH_LOG_FILE));
    }
    if (!why)
        why = explain_absence(&absence, "was loaded at a tick");
    absence_free(&absence);
    free(fault);
    free(log);
    free(path);
    return why;
}

static bool was_read(const struct watch_spec *spec, const struct launch *launch)
{
    char *name = gauge_metric_name(spec->name);
    const bool read = launch_metric(launch, name) != NULL;

    free(name);
    return read;
}

int watches_check_found(struct texts watches, struct texts typed, struct measurement *measurement)
{
    const struct launch *launch = measurement_worst_launch(measurement);
    struct watch_spec spec;
    int status = 0;

    for (size_t i = 0; launch->outcome == LAUNCH_MEASURED && i < watches.count; i++) {
        const char *text = watches.items[i];
        if (watch_spec_parse(text, strlen(text), &spec) || was_read(&spec, launch))
            continue;

        char *why = explain(&spec, &launch->ranks[0]);
        if (texts_contain(typed, text))
            status = error_set("--watch %s: %s", text, why);
        else
            texts_add(&measurement->notes, "The baseline's --watch %s was not read: %s.", text,
                      why);
        free(why);
        if (status != 0)
            break;
    }
    return status;
}
