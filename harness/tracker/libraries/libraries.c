#include "tracker/libraries/libraries.h"

#include "tracker/heap/heap.h"
#include "tracker/output/record_writer.h"
#include "tracker/redirect.h"
#include "tracker/runtime/loader.h"
#include "tracker/unwind/modules.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>

enum { MAX_CANDIDATES = 4 * RECORD_MAX_LIBRARIES, MPI_BANNER_SIZE = 16384 };

static const char *banner_of(enum banner_source source, void *symbol)
{
    static char banner[MPI_BANNER_SIZE];
    int length;

    switch (source) {
    case BANNER_STRING:
        return symbol;
    case BANNER_CALL:
        return ((const char *(*)(void))symbol)();
    case BANNER_MPI_CALL:
        return ((int (*)(char *, int *))symbol)(banner, &length) == 0 ? banner : "";
    case BANNER_FILE_NAME:
        break;
    }
    return "";
}

struct candidates {
    const struct library_spec *family;
    size_t count;
    const char *paths[MAX_CANDIDATES];
};

static int collect_candidate(struct dl_phdr_info *module, size_t size, void *context)
{
    struct candidates *candidates = context;
    const char *prefix = candidates->family->identity.file_prefix;

    (void)size;
    if (strncmp(basename(module->dlpi_name), prefix, strlen(prefix)) == 0)
        candidates->paths[candidates->count++] = module->dlpi_name;
    return candidates->count == MAX_CANDIDATES;
}

static void note_build_id(const void *symbol, struct record_library *library)
{
    struct module module;

    if (module_describe((uintptr_t)symbol, &module))
        for (size_t i = 0; i < module.build_id_size && 2 * i + 2 < sizeof library->build_id; i++)
            snprintf(library->build_id + 2 * i, 3, "%02x", module.build_id[i]);
}

static void note_library(const struct library_spec *family, void *symbol)
{
    Dl_info definition;

    if (!symbol || !dladdr(symbol, &definition) || !record)
        return;
    for (size_t i = 0; i < record->library_count; i++)
        if (strcmp(record->libraries[i].path, definition.dli_fname) == 0)
            return;
    if (record->library_count == RECORD_MAX_LIBRARIES) {
        record_set_gap(GAP_LIBRARIES, true);
        return;
    }

    struct record_library *library = &record->libraries[record->library_count];
    record_copy_text(library->family, sizeof library->family, family->name);
    record_copy_text(library->path, sizeof library->path, definition.dli_fname);
    record_copy_text(library->banner, sizeof library->banner,
                     banner_of(family->identity.source, symbol));
    note_build_id(symbol, library);
    STORE(record->library_count, record->library_count + 1);
}

/* By handle, since what Python loads is not in the global scope. */
static void note_family(const struct library_spec *family)
{
    struct candidates candidates = {.family = family};

    /* An interpreter may be the program itself. A dlsym() that fails would move the heap. */
    if (family->is_binding && memslope_probe_symbol(family->identity.symbol))
        note_library(family, dlsym(RTLD_DEFAULT, family->identity.symbol));
    if (dl_iterate_phdr(collect_candidate, &candidates))
        record_set_gap(GAP_LIBRARIES, true);
    for (size_t i = 0; i < candidates.count; i++) {
        void *handle = dlopen(candidates.paths[i], RTLD_LAZY | RTLD_NOLOAD);
        if (handle) {
            note_library(family, dlsym(handle, family->identity.symbol));
            dlclose(handle);
        }
    }
}

void libraries_note(void)
{
    static const struct record *noted_record;
    static unsigned long long noted_loads;
    static bool busy;
    struct loader_counts counts;

    if (!record || __atomic_test_and_set(&busy, __ATOMIC_ACQUIRE))
        return;
    if (loader_count(&counts) && (record != noted_record || counts.loads != noted_loads)) {
        noted_record = record;
        noted_loads = counts.loads;
        heap_pause();
        FOR_EACH_LIBRARY (family)
            if (family->identity.symbol)
                note_family(family);
        heap_resume();
    }
    __atomic_clear(&busy, __ATOMIC_RELEASE);
}
