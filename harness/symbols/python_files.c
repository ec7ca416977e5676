#include "symbols/python_files.h"

#include "model/libraries.h"
#include "support/memory.h"
#include "support/text.h"

static bool is_any(const char *text, const char *const *patterns)
{
    return words_match(patterns, text);
}

#define IS_ANY(text, ...) is_any(text, (const char *const[]){__VA_ARGS__, NULL})

const char *python_file_within_packages(const char *path)
{
    static const char *const folders[] = {"/site-packages/", "/dist-packages/"};
    const char *within = NULL;

    for (const char *at = path; (at = strchr(at, '/')); at++)
        for (size_t i = 0; i < COUNT_OF(folders); i++)
            if (text_starts_with(at, folders[i]))
                within = at + strlen(folders[i]);
    /* An egg is one more folder of packages. */
    return within && strstr(within, ".egg/") ? strstr(within, ".egg/") + strlen(".egg/") : within;
}

bool python_file_is_extension(const char *name)
{
    return IS_ANY(name, "*.cpython-*", "*.abi3.so") ||
           (IS_ANY(name, "*.so") && !IS_ANY(name, "lib*") && !library_of_module(name, NULL));
}

static bool is_standard(const char *path)
{
    return IS_ANY(path, "<frozen *", "*/lib/python3.[0-9]*/*", "*/lib64/python3.[0-9]*/*",
                  "*/lib/python3[0-9]*.zip/*");
}

static void classify_native(struct module *module)
{
    module->is_interpreter =
        IS_ANY(module->name, "python", "python[0-9]*", "libpython*", "platform-python*");
    module->is_runtime |= module->is_interpreter || IS_ANY(module->name, "libffi*");
    module->is_program &= !module->is_interpreter;
}

char *python_file_classify(struct module *module)
{
    const char *within = python_file_within_packages(module->path);
    char *package = NULL;

    /* A library that a package brings along keeps its own name. */
    if (!module->is_script && !python_file_is_extension(module->name)) {
        classify_native(module);
    } else if (strcmp(module->name, "memslope.py") == 0 || (!within && is_standard(module->path))) {
        module->is_runtime = true;
    } else if (within) {
        module->package = package = xstrndup(within, strcspn(within, "/."));
    } else if (module->is_script) {
        module->is_generated = *module->path == '<';
        module->is_program = true;
    }
    return package;
}
