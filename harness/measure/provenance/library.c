#include "measure/provenance/library.h"

#include "support/memory.h"
#include "support/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { BUILD_ID_DIGITS = 12 };

/* MPICH's derivatives mention it too, so they come first. The version follows the marker. */
static const struct {
    const char *marker, *name;
} mpi_implementations[] = {
    {"Open MPI", "openmpi"},
    {"Intel(R) MPI", "intelmpi"},
    {"MVAPICH2", "mvapich"},
    {"MVAPICH", "mvapich"},
    {"CRAY MPICH", "craympich"},
    {"MPICH", "mpich"},
    {"", "mpi"},
};

static char *first_version(const char *text)
{
    text += strcspn(text, "0123456789");

    size_t length = 0;
    while (isalnum((unsigned char)text[length]) ||
           (text[length] && strchr(".-", text[length]) && isalnum((unsigned char)text[length + 1])))
        length++;
    return length ? xstrndup(text, length) : xstrdup("unknown");
}

static char *describe_build(const struct record_library *recorded)
{
    struct stat status;

    if (*recorded->build_id)
        return xstrndup(recorded->build_id, BUILD_ID_DIGITS);
    if (stat(recorded->path, &status) == 0)
        return xasprintf("size-%lld", (long long)status.st_size);
    return xstrdup("unknown");
}

struct library library_identify(const struct record_library *recorded)
{
    const char *name = recorded->family, *version_text = recorded->banner;
    char *file = realpath(recorded->path, NULL);

    if (strcmp(name, "mpi") == 0) {
        size_t i = 0;
        while (!(version_text = strstr(recorded->banner, mpi_implementations[i].marker)))
            i++;
        name = mpi_implementations[i].name;
        version_text += strlen(mpi_implementations[i].marker);
    } else if (text_starts_with(version_text, "HDF5")) {
        version_text += strlen("HDF5");
    } else if (!*version_text) {
        version_text = strstr(basename(file ? file : recorded->path), ".so");
    }

    struct library library = {
        .name = xstrdup(name),
        .version = first_version(version_text ? version_text : ""),
        .path = xstrdup(recorded->path),
        .build = describe_build(recorded),
        .banner = xstrdup(recorded->banner),
    };
    free(file);
    return library;
}

void library_free(struct library *library)
{
    free(library->name);
    free(library->version);
    free(library->path);
    free(library->build);
    free(library->banner);
}

bool library_name_is_mpi(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(mpi_implementations); i++)
        if (strcmp(name, mpi_implementations[i].name) == 0)
            return true;
    return false;
}

static int layer_of(const char *name)
{
    if (strcmp(name, "netcdf") == 0)
        return 0;
    if (strcmp(name, "hdf5") == 0)
        return 1;
    return library_name_is_mpi(name) ? 2 : 3;
}

int library_compare(const void *first, const void *second)
{
    const struct library *a = first, *b = second;
    int order = layer_of(a->name) - layer_of(b->name);

    return order ? order : strcmp(a->path, b->path);
}
