#include "model/baseline.h"

#include "model/libraries.h"

#include <ctype.h>

const char *cause_library_name(const char *module)
{
    const struct library_spec *listed = library_of_module(module, NULL);
    int length = 0;

    if (listed && !listed->is_binding)
        return listed->name;
    while (module[length] && module[length] != '.' &&
           !(module[length] == '-' && isdigit((unsigned char)module[length + 1])))
        length++;
    return pool_printf("%.*s", length, module);
}

bool cause_is_in_helper(const struct cause *cause)
{
    return *cause->function && strcmp(cause->function, "main") != 0 &&
           strcmp(cause->function, "MAIN__") != 0;
}

const char *cause_describe(const struct cause *cause)
{
    const char *owner = *cause->library ? cause->library : cause->function;

    return pool_printf("in %s%s%s%s", *owner ? owner : "the program",
                       *cause->entry ? ", under " : "", cause->entry,
                       *cause->place ? pool_printf(" (%s)", cause->place) : "");
}
