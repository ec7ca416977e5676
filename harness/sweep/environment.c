#include "sweep/environment.h"

#include <stdlib.h>
#include <unistd.h>

/* The operations of ENVIRONMENT_MODIFICATION that add to a value. */
static const struct addition {
    const char *operation, *separator;
    bool goes_first;
} additions[] = {
    {"string_append:", "", false},      {"string_prepend:", "", true},
    {"path_list_append:", ":", false},  {"path_list_prepend:", ":", true},
    {"cmake_list_append:", ";", false}, {"cmake_list_prepend:", ";", true},
};

static const char *name_of(const char *setting)
{
    return pool_printf("%.*s", (int)strcspn(setting, "="), setting);
}

static void set(const char *name, const char *value)
{
    if (value)
        setenv(name, value, 1);
    else
        unsetenv(name);
}

static void apply_settings(struct texts settings)
{
    FOR_EACH (setting, settings) {
        const char *equals = strchr(*setting, '=');
        set(name_of(*setting), equals ? equals + 1 : NULL);
    }
}

static bool add(const char *name, const char *operation)
{
    const char *value = getenv(name), *old = value ? value : "";

    for (const struct addition *at = additions; at < additions + COUNT_OF(additions); at++) {
        if (text_starts_with(operation, at->operation)) {
            const char *more = operation + strlen(at->operation);
            set(name, pool_printf("%s%s%s", at->goes_first ? more : old, *old ? at->separator : "",
                                  at->goes_first ? old : more));
            return true;
        }
    }
    return false;
}

/* Each is NAME=OPERATION:VALUE. */
static int apply_changes(struct texts changes)
{
    struct named_texts before = {0};

    FOR_EACH (change, changes)
        if (getenv(name_of(*change)))
            named_text_set(&before, name_of(*change), getenv(name_of(*change)));
    FOR_EACH (change, changes) {
        const char *name = name_of(*change), *operation = *change + strlen(name);

        operation += *operation == '=';
        if (text_starts_with(operation, "set:"))
            set(name, operation + strlen("set:"));
        else if (text_starts_with(operation, "unset:"))
            set(name, NULL);
        else if (text_starts_with(operation, "reset:"))
            set(name, named_text(before, name));
        else if (!add(name, operation))
            return error_set("its ENVIRONMENT_MODIFICATION has no known operation: %s", *change);
    }
    return 0;
}

int environment_enter(const struct suite_test *test, struct texts settings)
{
    if (test->folder && chdir(test->folder) != 0)
        return error_set_errno("cannot enter its working folder %s", test->folder);
    if (test->folder)
        set("PWD", test->folder);
    apply_settings(test->environment);
    if (apply_changes(test->environment_changes) != 0)
        return -1;
    apply_settings(settings);
    return 0;
}
