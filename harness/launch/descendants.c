#include "launch/descendants.h"

#include "support/files.h"
#include "support/memory.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct process {
    pid_t pid, parent;
};

/* "pid (name) state parent ...", where the name may hold anything. */
static bool read_process(const char *folder, struct process *process)
{
    char *path = xasprintf("%s/stat", folder), *line = file_read(path, 4096, NULL);
    const char *name_end = line ? strrchr(line, ')') : NULL;
    bool found = name_end && strlen(name_end) > strlen(") S ");

    if (found) {
        process->pid = (pid_t)strtol(line, NULL, 10);
        process->parent = (pid_t)strtol(name_end + strlen(") S "), NULL, 10);
    }
    free(line);
    free(path);
    return found;
}

void descendants_signal(int number, pid_t spared)
{
    struct string_list folders = {0};

    folder_list("/proc", "", &folders);
    struct process *processes = xcalloc(folders.count, sizeof *processes);
    size_t count = 0;
    for (size_t i = 0; i < folders.count; i++)
        if (strtol(folders.items[i] + strlen("/proc/"), NULL, 10) > 0)
            count += read_process(folders.items[i], &processes[count]);

    /* Breadth first: those found move to the front, where each in turn is the parent looked for. */
    size_t found = 0;
    for (size_t searched = 0; searched <= found; searched++) {
        pid_t parent = searched ? processes[searched - 1].pid : getpid();
        for (size_t i = found; i < count; i++) {
            struct process child = processes[i];
            if (child.parent == parent && child.pid > 1) {
                processes[i] = processes[found];
                processes[found++] = child;
                if (child.pid != spared)
                    kill(child.pid, number);
            }
        }
    }
    free(processes);
    string_list_free(&folders);
}
