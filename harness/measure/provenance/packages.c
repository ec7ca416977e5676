#include "measure/provenance/packages.h"

#include "analysis/sites/stack_set.h"
#include "model/libraries.h"
#include "support/files.h"
#include "symbols/python_files.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

enum { LARGEST_FILE_LIST = 16 << 20 };

/* An installer leaves NAME-VERSION.dist-info, or NAME-VERSION[-py3.11].egg-info. NULL if none. */
static const char *version_in(const char *metadata)
{
    const char *version = strchr(basename(metadata), '-');

    if (!version || !isdigit((unsigned char)version[1]))
        return NULL;

    const char *suffix = strrchr(++version, '.'), *tag = strchr(version, '-');
    return pool_printf("%.*s", (int)((tag && tag < suffix ? tag : suffix) - version), version);
}

static bool is_named_after(const char *metadata, const char *package)
{
    return strncasecmp(basename(metadata), package, strlen(package)) == 0 &&
           basename(metadata)[strlen(package)] == '-';
}

static bool has_line_for(const char *folder, const char *list, const char *package)
{
    const size_t length = strlen(package);
    size_t size;
    char *text = file_read(pool_printf("%s/%s", folder, list), LARGEST_FILE_LIST, &size);
    bool found = false;

    for (const char *at = text; at && !found && (at = strstr(at, package)); at++)
        found = (at == text || at[-1] == '\n') && strchr("/.\r\n", at[length]);
    free(text);
    return found;
}

/* As PyYAML installs yaml. */
static bool installs(const char *metadata, const char *package)
{
    return has_line_for(metadata, "top_level.txt", package) ||
           has_line_for(metadata, "RECORD", package);
}

static const char *version_of(const char *folder, const char *package)
{
    static bool (*const tests[])(const char *, const char *) = {is_named_after, installs};
    struct string_list metadata = {0};
    const char *version = NULL;

    folder_list(folder, "-info", &metadata);
    for (size_t test = 0; test < COUNT_OF(tests); test++)
        for (size_t i = 0; !version && i < metadata.count; i++)
            if (tests[test](metadata.items[i], package))
                version = version_in(metadata.items[i]);
    string_list_free(&metadata);
    return version ? version : "unknown";
}

void packages_add(struct result_libraries *libraries, const char *package, const char *file)
{
    const char *within = python_file_within_packages(file);

    if (!within || !*package || LIST_FIND(*libraries, package) || library_is_recorded(package))
        return;

    const char *folder = pool_printf("%.*s", (int)(within - file), file);
    const char *version = version_of(folder, package);
    *LIST_PUSH(*libraries) = (struct result_library){.name = pool_keep(text_printable(package)),
                                                     .version = pool_keep(text_printable(version)),
                                                     .path = pool_printf("%s%s", folder, package),
                                                     .build = "unknown"};
}

static void add_of_stack(struct result_libraries *libraries, struct symbols *symbols,
                         const struct stack *stack, bool rises)
{
    const struct stack_record *record = symbols_selected(symbols);
    bool is_called_by_script = false;

    for (size_t i = stack->frame_count; i-- > 0;) {
        const struct stack_frame frame = stack->frames[i];
        const bool is_python = frame.module == STACK_IN_SCRIPT;
        const struct module *module = is_python || rises ? symbols_module(symbols, frame) : NULL;
        if (!module || module->is_runtime)
            continue;

        const bool is_imported =
            is_python && is_called_by_script &&
            strcmp(record->functions[frame.address >> SCRIPT_LINE_BITS].name, "<module>") == 0;
        if (module->package && (rises || is_imported))
            packages_add(libraries, module->package, module->path);
        is_called_by_script = module->is_program && !module->is_generated;
    }
}

void packages_add_used(struct result_libraries *libraries, struct symbols *symbols, bool grows)
{
    const struct stack_record *record = symbols_selected(symbols);

    for (size_t i = 0; record->function_count > 0 && i < record->stack_count; i++) {
        const struct stack *stack = &record->stacks[i];
        const bool rises = grows && stack->last > stack->before &&
                           movement_is_steady(stack_movement(record, stack, WARM_UP));
        add_of_stack(libraries, symbols, stack, rises);
    }
}
