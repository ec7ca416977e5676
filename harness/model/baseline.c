#include "model/baseline.h"

const char *cause_describe(const struct cause *cause)
{
    const char *owner = *cause->library ? cause->library : cause->function;

    return pool_printf("in %s%s%s%s", *owner ? owner : "the program",
                       *cause->entry ? ", under " : "", cause->entry,
                       *cause->place ? pool_printf(" (%s)", cause->place) : "");
}
