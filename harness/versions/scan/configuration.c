#include "versions/scan/configuration.h"

#include "compile/prefix.h"
#include "launch/tool.h"
#include "support/files.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <strings.h>

enum { MAX_SETTINGS = 1 << 20, MOST_LISTED = 6, TOOL_SECONDS = 10 };

/* Spellings that change when a library moves from Autotools to CMake. */
static const char *const synonyms[][2] = {
    {"yes", "yes"},     {"on", "yes"},   {"true", "yes"},           {"no", "no"},
    {"off", "no"},      {"false", "no"}, {"production", "release"}, {"release", "release"},
    {"debug", "debug"},
};

/* Settings that cannot change what a C program allocates. */
static const char *const idle_settings[] = {"*Fortran*", "*C++*",   "*Java*",  "*Static*",
                                            "*Test*",    "*Tools*", "*Bench*", "*Examples*"};

static void add_setting(struct named_texts *settings, const char *name, const char *value,
                        const char *variant)
{
    const size_t length = strcspn(value, " \t");

    for (size_t i = 0; i < COUNT_OF(idle_settings); i++)
        if (fnmatch(idle_settings[i], name, FNM_CASEFOLD) == 0)
            return;
    if (variant && strcmp(name, variant) == 0)
        named_text_set(settings, name, value);
    for (size_t i = 0; i < COUNT_OF(synonyms); i++)
        if (length == strlen(synonyms[i][0]) && strncasecmp(value, synonyms[i][0], length) == 0)
            named_text_set(settings, name, synonyms[i][1]);
}

/* Lines of "name: value". The text may be NULL. */
static void add_settings(struct named_texts *settings, char *text, const char *variant)
{
    for (char *line; (line = strsep(&text, "\n"));) {
        const char *name = strsep(&line, ":");
        if (line)
            add_setting(settings, name + strspn(name, " \t"), line + strspn(line, " \t"), variant);
    }
}

/* A library that is not in the table may still install a libNAME.settings. */
static struct named_texts settings_of(const char *prefix, const struct library_spec *subject)
{
    const char *suffix = subject ? subject->details.file : ".settings";
    const struct texts files =
        suffix ? prefix_library_files(prefix, "", suffix) : (struct texts){0};
    struct named_texts settings = {0};

    FOR_EACH (file, files)
        add_settings(&settings, pool_keep(file_read(*file, MAX_SETTINGS, NULL)), NULL);
    if (subject && subject->details.variant) {
        const char *path = pool_printf("%s/bin/%s", prefix, subject->details.tool);
        struct tool tool = {TEXTS_OF(path), .timeout = TOOL_SECONDS};

        if (tool_run(&tool) == 0)
            add_settings(&settings, tool.output, subject->details.variant);
    }
    return settings;
}

static bool is_accounted_for(const char *name, const char *path, struct result_libraries libraries)
{
    FOR_EACH (library, libraries)
        if (strcmp(basename(library->path), basename(path)) == 0)
            return true;
    FOR_EACH_LIBRARY (library)
        if (words_match(library->build.parts, name))
            return true;
    return false;
}

/* What the case does not link itself, each with the version in its file's name. */
static struct named_texts dependencies_of(const struct executable *executable,
                                          struct result_libraries libraries)
{
    struct named_texts dependencies = {0};

    FOR_EACH (path, executable->libraries) {
        const char *name = pool_printf("%.*s", (int)strcspn(basename(*path), "."), basename(*path));
        const char *link = pool_printf("-l%s", name + strnlen(name, strlen("lib")));
        const char *file = pool_keep(realpath(*path, NULL));
        const char *version = file ? strstr(basename(file), ".so.") : NULL;

        if (!texts_contain(executable->command, link) && !is_accounted_for(name, *path, libraries))
            named_text_set(&dependencies, name, version ? version + strlen(".so.") : "present");
    }
    if (executable->interpreter)
        named_text_set(&dependencies, "the interpreter", basename(executable->interpreter));
    return dependencies;
}

struct configuration configuration_of(const char *prefix, const char *package,
                                      const struct executable *executable,
                                      struct result_libraries libraries)
{
    struct configuration found = {.dependencies = dependencies_of(executable, libraries)};

    FOR_EACH (library, libraries) {
        const bool is_subject = package ? text_ends_with(package, library->name)
                                        : prefix_holds_library(prefix, library->path);
        if (is_subject && !found.subject)
            found.subject = library->name;
        else
            named_text_set(&found.underlying, library->name, library->version);
    }
    found.settings = settings_of(prefix, found.subject ? library_named(found.subject) : NULL);
    return found;
}

static const char *stated(struct named_texts texts, const char *name)
{
    const char *text = named_text(texts, name);

    return text && *text ? text : "absent";
}

static void add_changes(struct texts *sentences, const char *lead, struct named_texts before,
                        struct named_texts after, bool absence_counts)
{
    struct texts names = {0}, changes = {0};
    size_t count = 0;

    FOR_EACH (item, before)
        texts_add_once(&names, item->name);
    FOR_EACH (item, after)
        texts_add_once(&names, item->name);
    FOR_EACH (name, names) {
        const char *was = stated(before, *name), *is = stated(after, *name);
        const bool in_both = strcmp(was, "absent") != 0 && strcmp(is, "absent") != 0;

        if (strcmp(was, is) != 0 && (absence_counts || in_both) && count++ < MOST_LISTED)
            texts_add(&changes, "%s (%s, then %s)", *name, was, is);
    }
    if (count > MOST_LISTED)
        texts_add(&changes, "and %zu more", count - MOST_LISTED);
    if (count > 0)
        texts_add(sentences, "%s: %s.", lead, texts_join(changes, ", "));
}

struct texts configuration_changes(const struct configuration *before,
                                   const struct configuration *after)
{
    struct texts sentences = {0};

    add_changes(&sentences, "An underlying library changed too, and may be the cause",
                before->underlying, after->underlying, true);
    add_changes(&sentences, "Build options changed too, and may be the cause", before->settings,
                after->settings, false); /* releases add and drop settings */
    add_changes(&sentences, "Other libraries that it loads changed too", before->dependencies,
                after->dependencies, true);
    return sentences;
}
