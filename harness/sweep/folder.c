#include "sweep/folder.h"

#include "support/files.h"
#include "support/map.h"
#include "support/pool.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#define STEPS ".steps"

enum { LONGEST_NAME = 160 };

int sweep_folder_open(struct sweep_folder *folder, const char *path)
{
    if (folder_make_path(pool_printf("%s/" STEPS, path), 0777) != 0)
        return error_set_errno("cannot make %s for the tests' results; --results names another "
                               "folder",
                               path);
    *folder = (struct sweep_folder){path, pool_keep(folder_resolve(path)),
                                    open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
    if (!folder->absolute)
        return -1;
    if (flock(folder->lock, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
        return 0;
    close(folder->lock);
    return error_set("another sweep is using %s; --results names another folder", path);
}

/* The name itself where that is safe. Any other gets a number, so that no two share a file. */
static const char *stem_of(const char *test)
{
    char *stem = pool_printf("%.*s", LONGEST_NAME, test);
    const uint64_t key = map_mix_text(0, test);

    for (char *at = stem; *at; at++)
        if (!isalnum((unsigned char)*at) && (at == stem || !strchr(".-+", *at)))
            *at = '_';
    return *stem && strcmp(stem, test) == 0
               ? stem
               : pool_printf("%s-%08x", stem, (unsigned)(key ^ key >> 32));
}

struct test_files sweep_folder_files(const struct sweep_folder *folder, const char *test)
{
    const char *stem = stem_of(test);

    return (struct test_files){pool_printf("%s/%s.json", folder->given, stem),
                               pool_printf("%s/%s.log", folder->given, stem),
                               pool_printf("%s/%s.json", folder->absolute, stem),
                               pool_printf("%s/%s.log", folder->absolute, stem),
                               pool_printf("%s/" STEPS "/%s.step", folder->absolute, stem)};
}

void sweep_folder_clear_steps(const struct sweep_folder *folder)
{
    const char *steps = pool_printf("%s/" STEPS, folder->absolute);
    struct string_list paths = {0};

    folder_list(steps, ".step", &paths);
    for (size_t i = 0; i < paths.count; i++)
        unlink(paths.items[i]);
    string_list_free(&paths);
}

void sweep_folder_close(const struct sweep_folder *folder)
{
    close(folder->lock);
}
