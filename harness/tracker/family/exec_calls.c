/*
 * A program that is started without the tracker, or as another user, cannot say so itself. So the
 * process that starts it leaves word, for the command to tell if nothing ticks.
 */
#include "record/protocol.h"
#include "support/text.h"
#include "tracker/family/family.h"
#include "tracker/family/next_function.h"
#include "tracker/output/record_writer.h"
#include "tracker/runtime/spare_stack.h"

#include <stdio.h>
#include <unistd.h>

static void *next_execve, *next_execvpe;

__attribute__((constructor)) static void find_exec_calls(void)
{
    (void)NEXT(execve), (void)NEXT(execvpe);
}

static const char *preloads_in(char *const *environment)
{
    for (; environment && *environment; environment++)
        if (text_starts_with(*environment, "LD_PRELOAD="))
            return strchr(*environment, '=') + 1;
    return "";
}

static NO_INLINE void note_obstacle(const char *path, char *const *environment)
{
    const char *preloads = preloads_in(environment), *name = basename(path);
    char *text = family ? family->unseen_program : NULL;
    const size_t size = sizeof family->unseen_program;

    if (!text)
        return;
    if (record_has_changed_user())
        snprintf(text, size, "%.64s was started as user %u, " WHO_MAY_NOT_WRITE, name, geteuid());
    else if (!*preloads)
        snprintf(text, size,
                 "%.64s was started without LD_PRELOAD, which loads the tracker; pass that and the "
                 "MEMSLOPE_ variables on to it",
                 name);
    else if (!strstr(preloads, TRACKER_FILE))
        snprintf(text, size,
                 "%.64s was started with LD_PRELOAD=%.160s, which leaves out the "
                 "tracker; " KEEP_TRACKER_FIRST,
                 name, preloads);
}

EXPORTED int execve(const char *path, char *const arguments[], char *const environment[])
{
    WITH_STACK_ROOM(note_obstacle, path, environment);
    return NEXT(execve)(path, arguments, environment);
}

EXPORTED int execvpe(const char *name, char *const arguments[], char *const environment[])
{
    WITH_STACK_ROOM(note_obstacle, name, environment);
    return NEXT(execvpe)(name, arguments, environment);
}

EXPORTED int execv(const char *path, char *const arguments[])
{
    return execve(path, arguments, environ);
}

EXPORTED int execvp(const char *name, char *const arguments[])
{
    return execvpe(name, arguments, environ);
}
