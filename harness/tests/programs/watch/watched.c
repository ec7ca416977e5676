/* watched [PLUGIN FROM UNTIL]: the plugin is loaded from one iteration until another. */
#include "../scenario.h"

#include <dlfcn.h>
#include <unistd.h>

extern int linked_exported;
void linked_step(void);

static volatile int own_count;

int main(int argc, char **argv)
{
    const long from = number_argument(argc, argv, 2, 0), until = number_argument(argc, argv, 3, 0);
    const long count = memslope_begin(100);
    void *plugin = NULL;

    for (long i = 1; i <= count; i++) {
        if (i == from)
            REQUIRE((plugin = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL)) && chdir("/") == 0);
        if (i == until) {
            REQUIRE(plugin && dlclose(plugin) == 0);
            plugin = NULL;
        }
        if (plugin)
            ((void (*)(void))dlsym(plugin, "plugin_step"))();
        linked_step();
        own_count += 7;
        memslope_tick();
    }
    return linked_exported == 2 * count ? 0 : 1;
}
