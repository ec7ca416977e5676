/*
 * When H5Fopen fails, HDF5 looks through the plugins for a connector that could open the file. It
 * loads each filter plugin on the way, and adds it to its cache again: 32 bytes for each plugin and
 * failure. No report found. The program builds a plugin of its own, with cc.
 *
 *   control   the folder of plugins is empty: flat
 */
#define _XOPEN_SOURCE 700
#include <hdf5.h>
#include <memslope.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char folder[] = "failed_open_plugins.XXXXXX", plugin[64];

/* A filter that does nothing, with a number from the range for tests. It is an H5Z_class2_t. */
static const char PLUGIN_SOURCE[] =
    "static struct { int version, id; unsigned encodes, decodes; void *rest[4]; }\n"
    "    filter = {1, 256, 1, 1, {\"idle\"}};\n"
    "int H5PLget_plugin_type(void) { return 0; }\n"
    "const void *H5PLget_plugin_info(void) { return &filter; }\n";

static void remove_folder(void)
{
    unlink(plugin);
    rmdir(folder);
}

static void build_plugin(void)
{
    char command[128];

    snprintf(plugin, sizeof plugin, "%s/libidle.so", folder);
    snprintf(command, sizeof command, "cc -shared -fPIC -x c - -o %s", plugin);
    FILE *compiler = popen(command, "w"); /* NOLINT(cert-env33-c) */
    if (!compiler || fputs(PLUGIN_SOURCE, compiler) == EOF || pclose(compiler) != 0)
        memslope_skip("it needs cc, to build a plugin");
}

int main(int argc, char **argv)
{
    int control = argc == 2 && strcmp(argv[1], "control") == 0;
    if (argc != 1 + control) {
        fprintf(stderr, "usage: %s [control]\n", argv[0]);
        return 2;
    }

    if (!mkdtemp(folder) || setenv("HDF5_PLUGIN_PATH", folder, 1) != 0) {
        perror(folder);
        return 1;
    }
    atexit(remove_folder);
    if (!control)
        build_plugin();
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);

    long n = memslope_begin(1000);
    for (long i = 0; i < n; i++) {
        if (H5Fopen("no/such/file.h5", H5F_ACC_RDONLY, H5P_DEFAULT) >= 0) {
            fprintf(stderr, "a file that should not exist has opened\n");
            return 1;
        }
        memslope_tick();
    }
    return 0;
}
