/*
 * The loop. The first pass pays for whatever happens once, and comes before the iterations. One
 * more follows them, and ends as the program would: only there do the libraries shut down.
 */
#include "repeater.h"

#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Holds the id of the process that is repeated. That outlasts an exec(), but not a fork(). */
#define REPEATED_PROCESS "MEMSLOPE_REPEATED_PROCESS"

typedef int main_function(int argc, char **argv, char **environment);

STAND_IN int __libc_start_main(main_function *program_main, int argc, char **argv, void *init,
                               void *fini, void *loader_fini, void *stack_end);

static struct {
    main_function *main;
    pid_t process;
    pthread_t thread;
    bool goes_on, in_main;
    jmp_buf end_of_main;
} loop;

bool passes_remain(void)
{
    return __atomic_load_n(&loop.goes_on, __ATOMIC_RELAXED) && getpid() == loop.process;
}

void passes_abandon(void)
{
    __atomic_store_n(&loop.goes_on, false, __ATOMIC_RELAXED);
}

void passes_refuse(const char *reason)
{
    memslope_host_refuse(reason);
    HIDDEN(_exit)(EXIT_FAILURE);
    __builtin_unreachable();
}

void *passes_allocate(size_t size)
{
    void *memory = memslope_host_allocate(size);

    if (!memory)
        passes_refuse("it leaves no memory for a copy of its variables");
    return memory;
}

/* A library that was loaded with RTLD_LOCAL is seen only from the module that needs it. */
void *passes_find(const char *name, const void *caller)
{
    void *found = dlsym(RTLD_NEXT, name), *module;
    Dl_info where;

    if (!found && dladdr(caller, &where) && !image_contains(caller) &&
        (module = dlopen(where.dli_fname, RTLD_LAZY | RTLD_NOLOAD))) {
        found = dlsym(module, name);
        dlclose(module);
    }
    return found;
}

/* Tells the host why the process ends before its time. */
static void note_end(int status, const char *how)
{
    if ((status & 0xff) != 0 && getpid() == loop.process)
        memslope_host_fail(status & 0xff);
    else if (passes_remain())
        memslope_host_refuse(how);
}

STAND_IN void exit(int status)
{
    if ((status & 0xff) == 0 && passes_remain() && pthread_equal(pthread_self(), loop.thread) &&
        loop.in_main)
        longjmp(loop.end_of_main, 1);
    note_end(status, "it calls exit() from another thread, or from an exit handler");
    HIDDEN(exit)(status);
    __builtin_unreachable();
}

/* A program that skips its own clean-up would seem to leak. */
STAND_IN void _exit(int status)
{
    note_end(status, "it ends with _exit()");
    HIDDEN(_exit)(status);
    __builtin_unreachable();
}

STAND_IN void _Exit(int status)
{
    _exit(status);
}

/* It returns only if the pass went well, and is not the last. */
static void run_main(int argc, char **argv)
{
    if (setjmp(loop.end_of_main) == 0) {
        loop.in_main = true;
        errno = 0;
        exit(loop.main(argc, argv, environ));
    }
    loop.in_main = false;
    handlers_run(0);
    image_destruct();
    mpi_end_pass();
}

static void prepare_pass(long pass, bool is_last, int argc, char **argv)
{
    memslope_host_enter_pass(pass, is_last);
    if (pass > 2)
        streams_end_pass();
    surroundings_restore();
    image_restore();
    if (is_last)
        passes_abandon();
    image_construct(argc, argv);
}

static _Noreturn int repeat_main(int argc, char **argv, char **environment)
{
    (void)environment;
    run_main(argc, argv);
    memslope_host_enter_pass(2, false);
    streams_end_pass(); /* which opens a file the first time */

    const long iterations = memslope_host_begin();
    for (long done = 0;; done++) {
        prepare_pass(done + 2, done == iterations, argc, argv);
        run_main(argc, argv);
        memslope_host_tick();
    }
}

/* What the repeated program starts is a part of its work, and runs once each time. */
static bool claim_process(void)
{
    const char *claimed = getenv(REPEATED_PROCESS);
    char own[24];

    if (claimed && *claimed && strtol(claimed, NULL, 10) != getpid())
        return false;
    snprintf(own, sizeof own, "%ld", (long)getpid());
    return memslope_host_chooses_process() && setenv(REPEATED_PROCESS, own, true) == 0;
}

/* The libraries' constructors have run by now, and the program's have not. */
int __libc_start_main(main_function *program_main, int argc, char **argv, void *init, void *fini,
                      void *loader_fini, void *stack_end)
{
    if (claim_process()) {
        loop.main = program_main;
        loop.process = getpid();
        loop.thread = pthread_self();
        loop.goes_on = true;
        program_main = repeat_main;
        memslope_host_enter_pass(1, false);
        surroundings_save(argc, argv);
        streams_save();
        image_save();
    }
    return HIDDEN(__libc_start_main)(program_main, argc, argv, init, fini, loader_fini, stack_end);
}
