#ifndef MEMSLOPE_PLUGINS_H
#define MEMSLOPE_PLUGINS_H

#include "../scenario.h"

#include <dlfcn.h>

typedef void *plugin_function(void);

/* Loads a build of plugin.c, for good. */
static inline plugin_function *load_plugin(const char *path, int flags)
{
    void *plugin = dlopen(path, RTLD_LAZY | flags);

    REQUIRE(plugin);
    return (plugin_function *)dlsym(plugin, "plugin_work");
}

#endif
