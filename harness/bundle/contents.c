#include "bundle/contents.h"

#include <ctype.h>

enum { LONGEST_NAME = 96 };

const char *contents_plain_name(const char *name)
{
    const size_t excess = strlen(name) > LONGEST_NAME ? strlen(name) - LONGEST_NAME : 0;
    char *plain = pool_printf("%s", *name ? name + excess : "_");

    for (char *at = plain; *at; at++)
        if (!isalnum((unsigned char)*at) && (at == plain || !strchr("._-+", *at)))
            *at = '_';
    return plain;
}

struct packed_file *contents_add(struct contents *contents, const char *name, const char *text,
                                 const char *purpose)
{
    while (!lookup_add(contents->names, name, name))
        name = pool_printf("_%s", name);

    struct packed_file *file = LIST_PUSH(*contents);
    *file = (struct packed_file){name, text, purpose, false};
    return file;
}
