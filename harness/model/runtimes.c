#include "model/runtimes.h"

#include "support/memory.h"

#include <fnmatch.h>
#include <string.h>

static const struct runtime_spec runtimes[] = {
    {"the JVM", "java", "libjvm.so",
     "-Xmx bounds that heap, -Xlog:gc prints what is left after each collection, and `jcmd PID "
     "GC.class_histogram` says what that is",
     32e6, 2e9},
    {"Julia", "julia", "libjulia*",
     "--heap-size-hint bounds its garbage, and Base.gc_live_bytes() after GC.gc() says what is "
     "live",
     32e6, 1e9},
    {"Node.js", "node", "libnode.so*",
     "--max-old-space-size bounds that heap, and --heap-prof says which lines fill it", 56e6, 80e6},
    {".NET", "dotnet", "libcoreclr.so",
     "DOTNET_GCHeapHardLimit bounds that heap, and dotnet-gcdump says what is in it", 32e6, 1e9},
};

const struct runtime_spec *runtime_of_file(const char *path)
{
    const char *name = basename(path);

    for (const struct runtime_spec *spec = runtimes; spec < runtimes + COUNT_OF(runtimes); spec++)
        if (fnmatch(spec->program, name, 0) == 0 || fnmatch(spec->module, name, 0) == 0)
            return spec;
    return NULL;
}
