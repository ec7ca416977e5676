#include "tracker/ticks/census.h"

#include "record/protocol.h"
#include "tracker/heap.h"
#include "tracker/imports/image.h"
#include "tracker/kernel.h"
#include "tracker/loader.h"

#include <stdio.h>
#include <string.h>

enum { AMPLE_SIZE = 64 << 20 };

static FILE *census;

static void write_import(const struct image *image, struct import import)
{
    (void)image;
    fprintf(census, CENSUS_IMPORT "%s\n", import.name);
}

static int write_module(struct dl_phdr_info *module, size_t size, void *unused)
{
    const struct image image = image_read(module);
    const char *file = *module->dlpi_name ? basename(module->dlpi_name) : "the program";

    (void)size;
    (void)unused;
    if (image_holds(module, &census) || strstr(file, PROBE_FILE_PREFIX))
        return 0;
    if (image_symbol(&image, settings.tick_on, image_hash(settings.tick_on)))
        fprintf(census, CENSUS_EXPORTER "%s\n", file);
    image_visit_imports(&image, write_import);
    return 0;
}

void census_write(int64_t skipped_calls)
{
    char path[PATH_MAX];

    /* Passing ulimit -f would kill the program, and hide why it never ticked. */
    if (!kernel_file_may_reach(AMPLE_SIZE))
        return;
    snprintf(path, sizeof path, "%s/" FILE_CENSUS, settings.folder);
    heap_pause();
    census = fopen(path, "ae");
    if (census) {
        if (skipped_calls > 0)
            fprintf(census, CENSUS_SKIPPED "%lld\n", (long long)skipped_calls);
        loader_visit(write_module, NULL);
        fclose(census);
    }
    heap_resume();
}
