#include "report/page/platform.h"

#include "report/escape.h"
#include "report/query.h"
#include "support/json.h"
#include "support/memory.h"
#include "support/units.h"

#include <stdlib.h>
#include <string.h>

const char *platform_library_title(const char *name)
{
    static const char *const titles[][2] = {
        {"hdf5", "HDF5"},          {"netcdf", "netCDF-C"}, {"openmpi", "Open MPI"},
        {"mpich", "MPICH"},        {"mvapich", "MVAPICH"}, {"craympich", "Cray MPICH"},
        {"intelmpi", "Intel MPI"}, {"mpi", "MPI"},         {"cuda", "CUDA"},
    };

    for (size_t i = 0; i < COUNT_OF(titles); i++)
        if (strcmp(name, titles[i][0]) == 0)
            return titles[i][1];
    return name;
}

/* The parts of a row's value, joined by commas. It empties them, and skips a row that has none. */
static void add_row(struct table *table, const char *label, struct string_list *parts)
{
    if (parts->count == 0)
        return;
    if (table->cell_count == 0) {
        table_add(table, ALIGN_LEFT, TONE_PLAIN, "what");
        table_add(table, ALIGN_LEFT, TONE_PLAIN, "as measured");
        table_end_row(table);
    }

    char *value = string_list_join(parts, ", ");
    table_add(table, ALIGN_LEFT, TONE_FAINT, "%s", label);
    table_add(table, ALIGN_LEFT, TONE_PLAIN, "%s", value);
    table_end_row(table);
    free(value);
    string_list_free(parts);
}

static void add_part(struct string_list *parts, const char *lead, const char *text)
{
    if (*text)
        string_list_take(parts, xasprintf("%s%s", lead, text));
}

static void add_words(struct string_list *parts, const char *lead, const json_t *array)
{
    struct string_list words = query_texts(array, 0);
    char *line = escape_shell_words(&words);

    add_part(parts, lead, line);
    free(line);
    string_list_free(&words);
}

static void add_libraries(struct table *table, const json_t *result)
{
    struct string_list parts = {0};
    const json_t *library;
    size_t index;

    json_array_foreach (json_object_get(result, "libraries"), index, library) {
        add_part(&parts, "", json_text_at(library, "version"));
        add_part(&parts, "device ", json_text_at(library, "device"));
        add_part(&parts, "installed from ", json_text_at(library, "origin"));
        add_part(&parts, "", json_text_at(library, "path"));
        add_row(table, platform_library_title(json_text_at(library, "name")), &parts);
    }
}

static void add_system(struct table *table, const json_t *environment)
{
    struct string_list parts = {0};
    const char *name;
    json_t *value;

    add_part(&parts, "", json_text_at(environment, "os"));
    add_part(&parts, "Linux ", json_text_at(environment, "kernel"));
    add_part(&parts, "glibc ", json_text_at(environment, "glibc"));
    add_row(table, "Operating system", &parts);
    add_part(&parts, "", json_text_at(environment, "machine"));
    add_part(&parts, "", json_text_at(environment, "processor"));
    add_row(table, "Hardware", &parts);
    add_part(&parts, "", json_text_at(environment, "network"));
    add_row(table, "Network", &parts);
    add_part(&parts, "", json_text_at(environment, "compiler"));
    add_row(table, "Compiler", &parts);
    json_object_foreach (json_object_get(environment, "settings"), name, value)
        string_list_take(&parts, xasprintf("%s=%s", name, json_string_value(value)));
    add_row(table, "Library settings", &parts);
}

static void add_size_option(struct string_list *parts, const char *lead, double size)
{
    add_part(parts, lead, size > 0 ? format_bytes(size).text : "");
}

static void add_run(struct table *table, const json_t *result, const json_t *environment)
{
    const json_t *options = json_object_get(result, "options");
    struct string_list parts = {0};

    add_words(&parts, "", json_object_get(result, "command"));
    add_row(table, "Command", &parts);
    add_words(&parts, "", json_object_get(environment, "launcher"));
    add_row(table, "Launcher", &parts);
    add_part(&parts, "memslope ", json_text_at(environment, "memslope"));
    add_part(&parts, "--tick-on ", json_text_at(options, "tick_on"));
    if (json_object_get(options, "tick_every"))
        add_part(&parts, "--tick-every ",
                 format_duration(json_number_at(options, "tick_every")).text);
    if (json_object_get(options, "skip_ticks"))
        add_part(&parts, "--skip-ticks ",
                 format_number(json_number_at(options, "skip_ticks")).text);
    add_size_option(&parts, "--quarantine ", json_number_at(options, "quarantine"));
    add_size_option(&parts, "--capacity ", json_number_at(options, "capacity"));
    add_words(&parts, "--gate ", json_object_get(options, "gate"));
    add_words(&parts, "--ignore ", json_object_get(options, "ignore"));
    add_words(&parts, "--suppress ", json_object_get(options, "suppress"));
    add_part(&parts, "", json_true_at(options, "no_stacks") ? "--no-stacks" : "");
    add_row(table, "Measured by", &parts);
}

struct table platform_table(const json_t *result)
{
    const json_t *environment = json_object_get(result, "environment");
    struct table table = {0};

    add_libraries(&table, result);
    add_system(&table, environment);
    add_run(&table, result, environment);
    return table;
}

void platform_builds(const struct document *document, const json_t *result)
{
    const json_t *library;
    size_t index;

    json_array_foreach (json_object_get(result, "libraries"), index, library) {
        struct string_list lines = query_texts(json_object_get(library, "details"), 0);
        if (lines.count == 0)
            continue;
        document_fold(document, "How %s was built (%s)",
                      platform_library_title(json_text_at(library, "name")),
                      json_text_at(library, "details_from"));
        document_code(document, "text", &lines);
        document_end_fold(document);
    }
}
