/*
 * A forked sweeper reads the folders' names from a pipe, and removes them when that closes. The
 * shepherds of process.c inherit the pipe, so it closes only after the last program has ended.
 */
#include "launch/scratch.h"

#include "support/files.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static int to_sweeper = -1;
static pid_t sweeper;

/* It must hold no lock of ours. It keeps the output open, so that a reader waits for the sweep. */
static void close_inherited_files(void)
{
    struct string_list open_files = {0};

    folder_list("/proc/self/fd", "", &open_files);
    for (size_t i = 0; i < open_files.count; i++) {
        const int fd = (int)strtol(basename(open_files.items[i]), NULL, 10);
        if (fd > STDERR_FILENO)
            close(fd);
    }
    string_list_free(&open_files);
}

static _Noreturn void sweep(const int ends[2])
{
    struct string_list folders = {0};
    char *folder = NULL;
    size_t capacity = 0;
    sigset_t all;

    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    setsid(); /* out of reach of a SIGKILL to our group */
    close(ends[1]);
    dup2(ends[0], STDIN_FILENO);
    close_inherited_files();

    FILE *names = fdopen(STDIN_FILENO, "r");
    for (ssize_t length; names && (length = getdelim(&folder, &capacity, '\0', names)) > 0;)
        if (folder[length - 1] == '\0') /* the start of a name would be some other folder's */
            string_list_add(&folders, folder);
    for (size_t i = 0; i < folders.count; i++)
        folder_remove(folders.items[i]);
    _exit(0);
}

static void dismiss_sweeper(void)
{
    close(to_sweeper);
    TEMP_FAILURE_RETRY(waitpid(sweeper, NULL, 0));
}

/* Without one, only a SIGKILL leaves anything behind, so that is no reason to refuse a run. */
static void start_sweeper(void)
{
    int ends[2];

    if (pipe2(ends, O_CLOEXEC) != 0)
        return;
    sweeper = fork();
    if (sweeper == 0)
        sweep(ends);
    close(ends[0]);
    if (sweeper < 0) {
        close(ends[1]);
        return;
    }
    to_sweeper = ends[1];
    atexit(dismiss_sweeper);
}

char *scratch_make(const char *parent)
{
    if (to_sweeper < 0)
        start_sweeper();

    char *folder = folder_make_scratch(parent);
    if (folder && to_sweeper >= 0)
        dprintf(to_sweeper, "%s%c", folder, '\0');
    return folder;
}
