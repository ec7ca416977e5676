#include "tracker/ticks/callable_names.h"

#include "record/protocol.h"
#include "tracker/heap/heap.h"
#include "tracker/imports/image.h"
#include "tracker/runtime/kernel.h"
#include "tracker/runtime/loader.h"

#include <stdio.h>
#include <string.h>

enum { AMPLE_SIZE = 64 << 20 };

static FILE *names_file;

static void write_import(const struct image *image, struct import import)
{
    (void)image;
    fprintf(names_file, CALLABLE_IMPORT "%s\n", import.name);
}

static int write_module(struct dl_phdr_info *module, size_t size, void *unused)
{
    const struct image image = image_read(module);
    const char *file = *module->dlpi_name ? basename(module->dlpi_name) : "the program";

    (void)size;
    (void)unused;
    if (image_holds(module, &names_file) || strstr(file, PROBE_FILE_PREFIX))
        return 0;
    if (image_symbol(&image, settings.tick_on, image_hash(settings.tick_on)))
        fprintf(names_file, CALLABLE_EXPORTER "%s\n", file);
    image_visit_imports(&image, write_import);
    return 0;
}

void callable_names_write(int64_t skipped_calls)
{
    char path[PATH_MAX];

    /* Passing ulimit -f would kill the program, and hide why it never ticked. */
    if (!kernel_file_may_reach(AMPLE_SIZE))
        return;
    snprintf(path, sizeof path, "%s/" FILE_CALLABLE, settings.folder);
    heap_pause();
    names_file = fopen(path, "ae");
    if (names_file) {
        if (skipped_calls > 0)
            fprintf(names_file, CALLABLE_SKIPPED "%lld\n", (long long)skipped_calls);
        loader_visit(write_module, NULL);
        fclose(names_file);
    }
    heap_resume();
}
