#include "bundle/contents.h"

#include "support/memory.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_NAME = 96 };

char *contents_plain_name(const char *name)
{
    const size_t excess = strlen(name) > LONGEST_NAME ? strlen(name) - LONGEST_NAME : 0;
    char *plain = xstrdup(*name ? name + excess : "_");

    for (char *at = plain; *at; at++)
        if (!isalnum((unsigned char)*at) && (at == plain || !strchr("._-+", *at)))
            *at = '_';
    return plain;
}

bool contents_has(const struct contents *contents, const char *name)
{
    return map_get(&contents->names, map_mix_text(0, name));
}

struct packed_file *contents_add(struct contents *contents, const char *wanted, char *text,
                                 const char *purpose)
{
    char *name = xstrdup(wanted);

    while (contents_has(contents, name)) {
        char *longer = xasprintf("_%s", name);
        free(name);
        name = longer;
    }
    map_put(&contents->names, map_mix_text(0, name), name);

    struct packed_file *file = ARRAY_PUSH(contents->files, contents->count);
    *file = (struct packed_file){name, text, purpose, false};
    return file;
}

void contents_free(struct contents *contents)
{
    for (size_t i = 0; i < contents->count; i++) {
        free(contents->files[i].name);
        free(contents->files[i].text);
    }
    free(contents->files);
    map_free(&contents->names, NULL);
}
