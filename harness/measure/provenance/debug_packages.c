#include "measure/provenance/debug_packages.h"

#include "launch/tool.h"
#include "model/result_job.h"

#include <string.h>

enum { MOST_MODULES = 3, INNER_FRAMES = 4, TOOL_SECONDS = 10 };

static const double LEAST_SHARE = 0.1; /* of the largest site of its list */

/* Of a site at the peak. The package manager takes tenths of a second, which few bytes are not
 * worth. */
static const double LEAST_BYTES = 16e6;

struct stripped {
    const struct symbols *symbols;
    LIST_OF(const struct module *);
};

/* A runtime's frames are never shown for their own sake. */
static void note_module(struct stripped *modules, const char *name)
{
    const struct module *module = symbols_module_named(modules->symbols, name);

    FOR_EACH (known, *modules)
        if (*known == module)
            return;
    if (module && !module->is_runtime && modules->count < MOST_MODULES)
        *LIST_PUSH(*modules) = module;
}

static void note_nameless(struct stripped *modules, const struct result_site *site)
{
    for (size_t i = 0; site && i < site->frames.count && i < INNER_FRAMES; i++) {
        const struct result_frame *frame = &site->frames.items[i];
        if (!*frame->function)
            note_module(modules, frame->module);
    }
    if (site && site->caller && !*site->caller->function)
        note_module(modules, site->caller->module);
}

static struct stripped stripped_modules(const struct result *result, const struct symbols *symbols)
{
    const struct result_peak *peak = result->peak;
    struct stripped modules = {.symbols = symbols};

    FOR_EACH (site, result->sites)
        if (site->slope >= LEAST_SHARE * result->sites.items->slope)
            note_nameless(&modules, site);
    FOR_EACH (stage, result->stages)
        note_nameless(&modules, stage->verdict == VERDICT_GROWING ? stage->site : NULL);
    if (!peak)
        return modules;
    note_nameless(&modules, peak->refused ? peak->refused->site : NULL);
    FOR_EACH (site, peak->sites)
        if (site->bytes.value >= fmax(LEAST_BYTES, LEAST_SHARE * peak->bytes))
            note_nameless(&modules, site);
    return modules;
}

/* The package's name at the start of the tool's answer, or NULL. */
static const char *ask(struct texts words)
{
    struct tool tool = {words, "LC_ALL=C", .timeout = TOOL_SECONDS};

    if (tool_run(&tool) != 0 || tool.status != 0)
        return NULL;

    const int length = (int)strcspn(tool.output, ":, \n");
    return length > 0 && tool.output[length] != ' ' ? pool_printf("%.*s", length, tool.output)
                                                    : NULL;
}

/* dpkg knows a file only as it was packed, which may be under /lib for one that is in /usr/lib. */
static const char *debian_package(const char *path)
{
    const char *owner = ask(TEXTS_OF("dpkg-query", "--search", path));

    if (!owner && text_starts_with(path, "/usr/"))
        owner = ask(TEXTS_OF("dpkg-query", "--search", path + strlen("/usr")));
    if (!owner)
        return NULL;
    if (text_starts_with(owner, "python3.") || text_starts_with(owner, "libpython3."))
        return pool_printf("%.*s-dbg", (int)strcspn(owner, "-"), owner);
    return pool_printf("%s-dbgsym", owner);
}

static const char *rpm_package(const char *path)
{
    const char *owner =
        ask(TEXTS_OF("rpm", "--query", "--file", "--queryformat", "%{NAME}\\n", path));

    return owner ? pool_printf("%s-debuginfo", owner) : NULL;
}

void debug_packages_add(struct result *result, const struct symbols *symbols)
{
    const struct stripped modules = stripped_modules(result, symbols);

    FOR_EACH (module, modules) {
        const char *path = (*module)->real_path, *package = NULL;

        if (text_starts_with(path, "/usr/") || text_starts_with(path, "/lib")) {
            package = debian_package(path);
            package = package ? package : rpm_package(path);
        }
        *LIST_PUSH(result->stripped) = (struct result_stripped){(*module)->name, path, package};
    }
}
