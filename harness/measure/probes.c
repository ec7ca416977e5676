#include "measure/probes.h"

#include "record/protocol.h"
#include "support/files.h"
#include "support/memory.h"
#include "support/text.h"

#include <stdlib.h>

/* Outer libraries first. One that is not among the helpers was not built. */
static const char *const probe_names[] = {"hdf5", "mpi", "cuda"};

char *probes_setting(void)
{
    struct string_list paths = {0};

    for (size_t i = 0; i < sizeof probe_names / sizeof *probe_names; i++) {
        char *file = xasprintf(PROBE_FILE_PREFIX "%s.so", probe_names[i]);
        char *path = path_of_helper(file);
        if (path)
            string_list_take(&paths, path);
        free(file);
    }

    char *list = string_list_join(&paths, ":"), *setting = xasprintf(SETTING_PROBES "=%s", list);
    free(list);
    string_list_free(&paths);
    return setting;
}
