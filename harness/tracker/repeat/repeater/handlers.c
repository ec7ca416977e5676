/*
 * The program's exit handlers, among them the destructors of its C++ objects, run at the end of the
 * pass that registered them. The libraries' are left to glibc.
 */
#include "repeater.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

STAND_IN int __cxa_atexit(void (*function)(void *), void *object, void *module);
STAND_IN int __cxa_thread_atexit(void (*function)(void *), void *object, void *module);
int __cxa_thread_atexit_impl(void (*function)(void *), void *object, void *module);

struct handler {
    void (*plain)(void *object);
    void (*with_status)(int status, void *object);
    void *object;
    struct handler *next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct handler *of_thread, *of_process, *spare; /* the latest first */

static void push(struct handler **list, struct handler *handler)
{
    handler->next = *list;
    *list = handler;
}

static struct handler *pop(struct handler **list)
{
    struct handler *handler = *list;

    if (handler)
        *list = handler->next;
    return handler;
}

static bool take_next(struct handler *next)
{
    pthread_mutex_lock(&lock);
    struct handler *handler = pop(of_thread ? &of_thread : &of_process);
    if (handler) {
        *next = *handler;
        push(&spare, handler);
    }
    pthread_mutex_unlock(&lock);
    return handler != NULL;
}

void handlers_run(int status)
{
    for (struct handler handler; take_next(&handler);) {
        if (handler.plain)
            handler.plain(handler.object);
        else
            handler.with_status(status, handler.object);
    }
}

/* For a pass that fails, and for a forked child. */
static void run_at_real_exit(int status, void *unused)
{
    (void)unused;
    handlers_run(status);
}

static int add(struct handler **list, struct handler added)
{
    static bool is_hooked;

    pthread_mutex_lock(&lock);
    struct handler *handler = spare ? pop(&spare) : passes_allocate(sizeof *handler);
    *handler = added;
    push(list, handler);
    if (!is_hooked)
        is_hooked = HIDDEN(on_exit)(run_at_real_exit, NULL) == 0;
    pthread_mutex_unlock(&lock);
    return 0;
}

/* An executable at a fixed address names no module. */
static bool is_program(const void *module)
{
    return !module || image_contains(module);
}

/* An object that the program shares with a library is not constructed again, so it must last. */
int __cxa_atexit(void (*function)(void *), void *object, void *module)
{
    if (!is_program(module) || !passes_remain())
        return HIDDEN(__cxa_atexit)(function, object, module);
    if (image_contains(object) && !image_restores(object))
        return HIDDEN(__cxa_atexit)(function, object, NULL);
    return add(&of_process, (struct handler){.plain = function, .object = object});
}

int __cxa_thread_atexit(void (*function)(void *), void *object, void *module)
{
    if (is_program(module) && passes_remain() && syscall(SYS_gettid) == getpid())
        return add(&of_thread, (struct handler){.plain = function, .object = object});
    return __cxa_thread_atexit_impl(function, object, module);
}

STAND_IN int on_exit(void (*function)(int, void *), void *object)
{
    if (image_contains((void *)function) && passes_remain())
        return add(&of_process, (struct handler){.with_status = function, .object = object});
    return HIDDEN(on_exit)(function, object);
}
