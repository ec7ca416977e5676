#include "measure/failure/old_glibc.h"

#include "launch/executable.h"
#include "launch/tool.h"
#include "record/protocol.h"
#include "support/files.h"

#include <stdlib.h>
#include <string.h>

enum { SECONDS_TO_ASK = 30 };

static int needed_by(const char *helper)
{
    const char *path = pool_keep(path_of_helper(helper));
    return path ? executable_glibc_release(path) : 0;
}

static const char *complain(const char *who_has, int release)
{
    const int tracker = needed_by(TRACKER_FILE), supervisor = needed_by(SUPERVISOR_FILE);
    const int needed = tracker > supervisor ? tracker : supervisor;

    if (release == 0 || release >= needed)
        return NULL;
    return pool_printf("the tracker cannot be loaded: it was built on a newer system and needs "
                       "glibc 2.%d, but %s 2.%d; build memslope there, or use its portable archive",
                       needed, who_has, release);
}

const char *old_glibc_of_program(const char *program)
{
    const char *path = pool_keep(path_find_program(program));
    struct string_list libraries = {0};
    int release = 0;

    if (path)
        executable_libraries(path, &libraries);
    for (size_t i = 0; i < libraries.count; i++)
        if (strcmp(basename(libraries.items[i]), "libc.so.6") == 0)
            release = executable_glibc_release(libraries.items[i]);
    string_list_free(&libraries);
    return complain("the program has", release);
}

const char *old_glibc_of_nodes(const struct launcher *launcher)
{
    static const char label[] = "glibc 2.";
    struct tool getconf = {.timeout = SECONDS_TO_ASK};
    const char *reason = NULL;

    for (size_t i = 0; i < launcher->words.count; i++)
        *LIST_PUSH(getconf.words) = launcher->words.items[i];
    *LIST_PUSH(getconf.words) = "getconf";
    *LIST_PUSH(getconf.words) = "GNU_LIBC_VERSION";
    if (tool_run(&getconf) != 0)
        return NULL;
    for (const char *at = getconf.output; !reason && (at = strstr(at, label)); at++)
        reason = complain("a node has", (int)strtol(at + strlen(label), NULL, 10));
    return reason;
}
