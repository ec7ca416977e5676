#include "tracker/runtime/settings.h"

#include "record/protocol.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct settings settings;

static int64_t number(const char *variable)
{
    const char *text = getenv(variable);
    return text ? strtoll(text, NULL, 10) : 0;
}

bool settings_load(void)
{
    if (!environ)
        return false;

    const char *folder = getenv(SETTING_FOLDER);
    if (folder && strlen(folder) < sizeof settings.folder)
        memcpy(settings.folder, folder, strlen(folder) + 1);
    settings.rank = protocol_rank();
    settings.world_size = protocol_world_size();
    settings.supervisor = (int)number(SETTING_SUPERVISOR);
    settings.is_command = settings.supervisor == getppid();
    settings.iterations = number(SETTING_ITERATIONS);
    settings.quarantine = number(SETTING_QUARANTINE);
    settings.max_growth = number(SETTING_MAX_GROWTH);
    settings.max_writes = number(SETTING_MAX_WRITES);
    settings.max_time = number(SETTING_MAX_TIME);
    settings.limits_need_begin = number(SETTING_LIMITS_NEED_BEGIN);

    const char *function = getenv(SETTING_TICK_ON);
    if (function && strlen(function) < sizeof settings.tick_on)
        memcpy(settings.tick_on, function, strlen(function) + 1);
    settings.tick_every = number(SETTING_TICK_EVERY);
    settings.skip_ticks = number(SETTING_SKIP_TICKS);
    settings.repeat = number(SETTING_REPEAT);

    const char *stacks = getenv(SETTING_STACKS);
    settings.stacks = *settings.folder && (!stacks || strcmp(stacks, "0") != 0);
    settings.whole_stacks = number(SETTING_WHOLE_STACKS);
    settings.log_allocs = (size_t)number(SETTING_LOG_ALLOCS);
    settings.capture_stacks = settings.stacks || settings.log_allocs;
    settings.largest_unlogged = settings.log_allocs - 1; /* SIZE_MAX without a log */

    const char *socket = getenv(SETTING_LOOK_SOCKET);
    settings.looks = settings.stacks && socket && strlen(socket) < sizeof settings.look_socket;
    if (settings.looks)
        memcpy(settings.look_socket, socket, strlen(socket) + 1);
    settings.look_after = number(SETTING_LOOK_AFTER);
    return true;
}
