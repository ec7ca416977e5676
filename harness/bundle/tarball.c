#include "bundle/tarball.h"

#include "bundle/packer.h"
#include "support/buffer.h"
#include "support/error.h"
#include "support/files.h"

#include <dlfcn.h>
#include <stdlib.h>

static packer_function *load_packer(void)
{
    char *path = path_of_helper(PACKER_MODULE);
    void *module = path ? dlopen(path, RTLD_NOW) : NULL;
    packer_function *pack = module ? dlsym(module, PACKER_SYMBOL) : NULL;

    if (path && !pack)
        error_set("cannot load libarchive: %s", dlerror());
    free(path);
    return pack;
}

int tarball_write(const char *path, const char *folder, const struct packed_file *files,
                  size_t count)
{
    packer_function *pack = load_packer();
    char cause[PACKER_CAUSE_SIZE];
    struct buffer packed;

    if (!pack)
        return -1;

    const bool good = pack(buffer_open(&packed), folder, files, count, cause);
    buffer_close(&packed);

    const int written = good ? file_replace(path, packed.text, packed.size)
                             : error_set("cannot pack %s: %s", path, cause);
    free(packed.text);
    return written;
}
