#include "measure/provenance/library.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { BUILD_ID_DIGITS = 12 };

static const char *first_version(const char *text)
{
    text += strcspn(text, "0123456789");

    size_t length = 0;
    while (isalnum((unsigned char)text[length]) ||
           (text[length] && strchr(".-", text[length]) && isalnum((unsigned char)text[length + 1])))
        length++;
    return length ? pool_printf("%.*s", (int)length, text) : "unknown";
}

static const char *describe_build(const struct record_library *recorded)
{
    struct stat status;

    if (*recorded->build_id)
        return pool_printf("%.*s", BUILD_ID_DIGITS, recorded->build_id);
    if (stat(recorded->path, &status) == 0)
        return pool_printf("size-%lld", (long long)status.st_size);
    return "unknown";
}

/* What follows the library's marker in the banner, or NULL. */
static const char *after_marker(const struct library_spec *spec, const char *banner)
{
    FOR_EACH_WORD (marker, spec->identity.markers)
        if (strstr(banner, *marker))
            return strstr(banner, *marker) + strlen(*marker);
    return NULL;
}

struct result_library library_identify(const struct record_library *recorded)
{
    const char *file = pool_keep(realpath(recorded->path, NULL));
    const char *name = recorded->family, *version = recorded->banner;

    if (!*version)
        version = strstr(basename(file ? file : recorded->path), ".so");
    FOR_EACH_LIBRARY (spec) {
        if (strcmp(spec->implements ? spec->implements : spec->name, recorded->family) == 0 &&
            after_marker(spec, recorded->banner)) {
            name = spec->name;
            version = after_marker(spec, recorded->banner);
            break;
        }
    }
    return (struct result_library){.name = pool_printf("%s", name),
                                   .version = first_version(version ? version : ""),
                                   .path = pool_printf("%s", recorded->path),
                                   .build = describe_build(recorded)};
}

static size_t layer_of(const char *name)
{
    const struct library_spec *spec = library_named(name);

    if (spec && spec->implements)
        spec = library_named(spec->implements);
    return spec ? (size_t)(spec - library_specs) : SIZE_MAX;
}

static int outer_first(const void *first, const void *second)
{
    const struct result_library *a = first, *b = second;

    if (layer_of(a->name) != layer_of(b->name))
        return layer_of(a->name) < layer_of(b->name) ? -1 : 1;
    return strcmp(a->path, b->path);
}

void library_sort(struct result_libraries *libraries)
{
    if (libraries->count > 1)
        qsort(libraries->items, libraries->count, sizeof *libraries->items, outer_first);
}
