#include "versions/makeup.h"

#include "compile/prefix.h"
#include "launch/process.h"
#include "support/files.h"
#include "support/json.h"
#include "support/memory.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_SETTINGS = 1 << 20, MOST_LISTED = 6 };

/* Spellings that changed when HDF5 moved to CMake. */
static const char *const synonyms[][2] = {
    {"yes", "yes"},     {"on", "yes"},   {"true", "yes"},           {"no", "no"},
    {"off", "no"},      {"false", "no"}, {"production", "release"}, {"release", "release"},
    {"debug", "debug"},
};

/* Settings that cannot change what a C program allocates. */
static const char *const idle_settings[] = {"*Fortran*", "*C++*",   "*Java*",  "*Static*",
                                            "*Test*",    "*Tools*", "*Bench*", "*Examples*"};

/* Parts of the compiler, and of the library itself. */
static const char *const idle_libraries[] = {
    "libc",     "libm",        "libdl",       "librt",     "libpthread", "libutil",   "ld-*",
    "libgcc_s", "libgfortran", "libquadmath", "libstdc++", "libatomic",  "libopen-*", "linux-*"};

static bool matches_any(const char *const *patterns, size_t count, const char *text)
{
    for (size_t i = 0; i < count; i++)
        if (fnmatch(patterns[i], text, FNM_CASEFOLD) == 0)
            return true;
    return false;
}

static void add_setting(json_t *settings, const char *name, const char *value)
{
    if (matches_any(idle_settings, COUNT_OF(idle_settings), name))
        return;
    if (strcmp(name, "MPICH Device") == 0)
        json_object_set_new(settings, name, json_text(value));
    for (size_t i = 0; i < COUNT_OF(synonyms); i++) {
        size_t length = strcspn(value, " \t");
        if (length == strlen(synonyms[i][0]) && strncasecmp(value, synonyms[i][0], length) == 0)
            json_object_set_new(settings, name, json_string(synonyms[i][1]));
    }
}

/* Lines of "name: value". Takes the text, which may be NULL. */
static void add_settings(json_t *settings, char *text)
{
    char *rest;

    for (char *line = text ? strtok_r(text, "\n", &rest) : NULL; line;
         line = strtok_r(NULL, "\n", &rest)) {
        char *colon = strchr(line, ':');
        if (colon) {
            *colon++ = '\0';
            add_setting(settings, line + strspn(line, " \t"), colon + strspn(colon, " \t"));
        }
    }
    free(text);
}

static char *ask_mpich(const char *prefix)
{
    char *tool = xasprintf("%s/bin/mpichversion", prefix), *output = NULL;
    const struct process_spec spec = {
        .argv = (char *[]){tool, NULL}, .timeout = 10, .output = &output};
    struct process_outcome outcome;

    process_run(&spec, &outcome);
    free(tool);
    return output;
}

/* HDF5 and netCDF install a libNAME.settings. */
static json_t *settings_of(const char *prefix, const char *subject)
{
    struct string_list folders = {0}, files = {0};
    char *suffix = xasprintf("%s.settings", subject);
    json_t *settings = json_object();

    prefix_library_folders(prefix, &folders);
    for (size_t i = 0; i < folders.count; i++)
        folder_list(folders.items[i], suffix, &files);
    for (size_t i = 0; i < files.count; i++)
        add_settings(settings, file_read(files.items[i], MAX_SETTINGS, NULL));
    if (strcmp(subject, "mpich") == 0)
        add_settings(settings, ask_mpich(prefix));
    string_list_free(&files);
    string_list_free(&folders);
    free(suffix);
    return settings;
}

static bool is_listed(const json_t *libraries, const char *path)
{
    const json_t *library;
    size_t i;

    json_array_foreach (libraries, i, library)
        if (strcmp(basename(json_text_at(library, "path")), basename(path)) == 0)
            return true;
    return false;
}

/* What the case does not link itself, each with the version in its file's name. */
static json_t *dependencies_of(const struct executable *executable, const json_t *known)
{
    json_t *dependencies = json_object();

    for (size_t i = 0; i < executable->libraries.count; i++) {
        const char *path = executable->libraries.items[i];
        char *name = xstrndup(basename(path), strcspn(basename(path), "."));
        char *link = xasprintf("-l%s", name + strnlen(name, strlen("lib")));
        char *file = realpath(path, NULL);
        const char *version = file ? strstr(basename(file), ".so.") : NULL;

        if (!matches_any(idle_libraries, COUNT_OF(idle_libraries), name) &&
            !string_list_contains(&executable->command, link) && !is_listed(known, path))
            json_object_set_new(dependencies, name,
                                json_text(version ? version + strlen(".so.") : "present"));
        free(file);
        free(link);
        free(name);
    }
    return dependencies;
}

json_t *makeup_describe(const char *prefix, const char *package,
                        const struct executable *executable, const json_t *result)
{
    const json_t *libraries = json_object_get(result, "libraries"), *library;
    json_t *underlying = json_object();
    const char *subject = "";
    size_t i;

    json_array_foreach (libraries, i, library) {
        const char *name = json_text_at(library, "name");
        bool is_subject = package ? text_ends_with(package, name)
                                  : prefix_holds_library(prefix, json_text_at(library, "path"));
        if (is_subject && !*subject)
            subject = name;
        else
            json_object_set(underlying, name, json_object_get(library, "version"));
    }
    return json_pack("{s:s, s:o, s:o, s:o}", "subject", subject, "settings",
                     settings_of(prefix, subject), "underlying", underlying, "dependencies",
                     dependencies_of(executable, libraries));
}

const char *makeup_subject(const json_t *makeup)
{
    return json_text_at(makeup, "subject");
}

static void add_difference(json_t *warnings, const char *lead, const json_t *before,
                           const json_t *after, const char *part)
{
    json_t *first = json_object_get(before, part), *second = json_object_get(after, part), *value;
    bool absence_counts = strcmp(part, "settings") != 0; /* releases add and drop settings */
    json_t *names = json_copy(first);
    struct string_list changes = {0};
    const char *name;
    size_t count = 0;

    json_object_update(names, second);
    json_object_foreach (names, name, value) {
        const char *was = json_text_at(first, name), *is = json_text_at(second, name);
        if (strcmp(was, is) != 0 && (absence_counts || (*was && *is)) && count++ < MOST_LISTED)
            string_list_take(&changes, xasprintf("%s (%s, then %s)", name, *was ? was : "absent",
                                                 *is ? is : "absent"));
    }
    if (count > MOST_LISTED)
        string_list_take(&changes, xasprintf("and %zu more", count - MOST_LISTED));

    char *list = string_list_join(&changes, ", "), *sentence = xasprintf("%s: %s.", lead, list);
    if (count > 0)
        json_array_append_new(warnings, json_text(sentence));
    free(sentence);
    free(list);
    string_list_free(&changes);
    json_decref(names);
}

json_t *makeup_differences(const json_t *before, const json_t *after)
{
    json_t *warnings = json_array();

    add_difference(warnings, "An underlying library changed too, and may be the cause", before,
                   after, "underlying");
    add_difference(warnings, "Build options changed too, and may be the cause", before, after,
                   "settings");
    add_difference(warnings, "Other libraries that it loads changed too", before, after,
                   "dependencies");
    return warnings;
}
