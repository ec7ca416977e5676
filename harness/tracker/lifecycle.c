/* How the tracker joins a process, follows it through fork(), and sees it end. */
#include "tracker/family/endings.h"
#include "tracker/family/family.h"
#include "tracker/family/follower.h"
#include "tracker/garbage/schedule.h"
#include "tracker/heap/heap.h"
#include "tracker/heap/quarantine.h"
#include "tracker/heap/resizes.h"
#include "tracker/libraries/probe_host.h"
#include "tracker/looks/schedule.h"
#include "tracker/mappings/owners.h"
#include "tracker/output/record_writer.h"
#include "tracker/peak/peak.h"
#include "tracker/runtime/loader.h"
#include "tracker/runtime/own_memory.h"
#include "tracker/runtime/settings.h"
#include "tracker/runtime/spare_stack.h"
#include "tracker/sampling/thread_stacks.h"
#include "tracker/ticks/calls.h"
#include "tracker/ticks/clock.h"
#include "tracker/ticks/hooks.h"
#include "tracker/ticks/marks.h"
#include "tracker/watch/watch.h"

#include <errno.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

/* glibc's entry for C++ thread_local destructors, which exit() runs before any atexit() handler. */
int __cxa_thread_atexit_impl(void (*destructor)(void *), void *object, void *module);
extern void *__dso_handle;

/* For the probes, and for that call, which aborts the program if it has no memory. */
enum { ROOM_TO_START = 4 << 20 };

/* memslope.h finds the hooks here. */
EXPORTED char *getenv(const char *name)
{
    size_t length = strlen(name);

    if (strcmp(name, MEMSLOPE_HOOKS_NAME) == 0) {
        heap_start();
        return *settings.folder ? (char *)hooks_for_program()->signature : NULL;
    }
    for (char **entry = environ; length > 0 && entry && *entry; entry++)
        if (**entry == *name && strncmp(*entry, name, length) == 0 && (*entry)[length] == '=')
            return *entry + length + 1;
    return NULL;
}

static void after_fork(void)
{
    settings.is_command = false;
    loader_after_fork();
    marks_after_fork();
    calls_after_fork();
    probes_after_fork();
    garbage_reset();
    stacks_after_fork();
    peak_after_fork();
    owners_after_fork();
    quarantine_after_fork();
    resizes_after_fork();
    thread_stacks_after_fork();
    family_after_fork();
    follower_start();
}

static NO_INLINE void finish_loop(void)
{
    follower_finish();
    calls_stop();
    clock_stop();
    peak_finish();
    marks_finish();
}

static NO_INLINE void finish_process(int status)
{
    finish_loop(); /* for an exit() from another thread than the main one */
    family_resign();
    endings_note_unreaped();
    marks_after_destructors((status & 0xff) != 0);
    record_finish(RECORD_EXITED, status & 0xff);
}

static void before_exit_handlers(void *unused)
{
    (void)unused;
    WITH_STACK_ROOM(finish_loop);
}

static void after_destructors(int status, void *unused)
{
    (void)unused;
    WITH_STACK_ROOM(finish_process, status);
}

EXPORTED void _exit(int status)
{
    follower_finish();
    family_resign();
    peak_finish();
    record_note_sudden_exit();
    record_finish(RECORD_EXITED, status & 0xff);
    for (;;)
        syscall(SYS_exit_group, status);
}

EXPORTED void _Exit(int status)
{
    _exit(status);
}

__attribute__((constructor)) static void join_process(void)
{
    int saved_errno = errno;

    heap_start();
    thread_stacks_start();
    /* A helper may be started under a tight limit. Where it would make the marks, they tell. */
    if (!record && !settings.is_command && !*settings.tick_on && !settings.tick_every)
        record_withhold_fault();
    if (*settings.folder && !own_memory_has_room(ROOM_TO_START)) {
        record_fault_of_memory();
    } else if (*settings.folder) {
        heap_pause();
        heap_find_main_arena();
        allocator_divert(true);
        record_handshake();
        family_join();
        stacks_start();
        looks_start();
        watch_start();
        pthread_atfork(NULL, NULL, after_fork);
        __cxa_thread_atexit_impl(before_exit_handlers, NULL, &__dso_handle);
        /* Registered before the loader's own handler, so it runs after every destructor. */
        on_exit(after_destructors, NULL);
        probes_load();
        garbage_start();
        calls_start();
        allocator_divert(false);
        clock_start();
        follower_start();
        heap_resume();
    }
    errno = saved_errno;
}
