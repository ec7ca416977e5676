/*
 * A stack outlives its thread: it stays until the join, and then in glibc's cache. Nothing tells us
 * when it goes, but the thread's TLS lies inside it. So each thread leaves a serial number there,
 * which stays readable exactly until the stack is unmapped or set up for another thread.
 */
#include "tracker/sampling/thread_stacks.h"

#include "tracker/heap/heap.h"
#include "tracker/limits/refusals.h"
#include "tracker/runtime/kernel.h"
#include "tracker/runtime/own_memory.h"
#include "tracker/runtime/spare_stack.h"
#include "tracker/ticks/marks.h"

#include <dlfcn.h>
#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <threads.h>
#include <unistd.h>

struct thread_stack {
    void *(*routine)(void *argument);
    void *argument;
    int registered; /* a futex: the thread must not exit while its creator asks about it */
    uintptr_t bottom;
    size_t size;
    int64_t bytes; /* of mappings that glibc made for it */
    uint64_t serial;
    uintptr_t serial_address;
    struct thread_stack *next;
};

enum { SWEEP_SLACK = 64 };

#ifdef __aarch64__
enum { LEAST_GUARD = 64 << 10 }; /* glibc reports the size that was asked for */
#else
enum { LEAST_GUARD = 1 };
#endif

#ifndef MADV_POPULATE_READ /* Linux 5.14; any older one refuses it, and has no markers either */
#define MADV_POPULATE_READ 22
#endif

static THREAD_LOCAL uint64_t thread_serial;
static uint64_t last_serial = 0x6d656d736c6f7065; /* unlike anything that a new mapping holds */

static struct ledger ledger;
static struct thread_stack *exited, *spare;
static size_t exited_count, sweep_at = SWEEP_SLACK;
static struct lock lock;
static pthread_key_t exit_key;

static void push(struct thread_stack **list, struct thread_stack *stack)
{
    stack->next = *list;
    *list = stack;
}

static void sweep(void)
{
    for (struct thread_stack **link = &exited; *link;) {
        struct thread_stack *stack = *link;
        uint64_t serial;

        if (kernel_peek(stack->serial_address, &serial, sizeof serial) && serial == stack->serial) {
            link = &stack->next;
            continue;
        }
        *link = stack->next;
        exited_count--;
        ledger_remove(&ledger, stack->bytes);
        marks_note_mapping(-stack->bytes);
        push(&spare, stack);
    }
    sweep_at = 2 * exited_count + SWEEP_SLACK;
}

struct ledger thread_stacks_ledger(void)
{
    lock_acquire(&lock);
    sweep();
    lock_release(&lock);
    return ledger_read(&ledger);
}

static void note_exit(void *value)
{
    struct thread_stack *stack = value;

    lock_acquire(&lock);
    push(stack->bytes ? &exited : &spare, stack);
    exited_count += stack->bytes > 0;
    lock_release(&lock);
}

static struct thread_stack *new_entry(void)
{
    lock_acquire(&lock);
    if (exited_count >= sweep_at)
        sweep();
    struct thread_stack *stack = spare;
    if (stack)
        spare = stack->next;
    uint64_t serial = ++last_serial;
    lock_release(&lock);

    if (!stack)
        stack = own_memory_allocate(sizeof *stack);
    if (stack)
        *stack = (struct thread_stack){.serial = serial};
    return stack;
}

static void *run_thread(void *value)
{
    struct thread_stack *stack = value;

    while (!LOAD(stack->registered))
        syscall(SYS_futex, &stack->registered, FUTEX_WAIT_PRIVATE, 0, NULL);
    stack_room_set(stack->bottom, stack->size);
    thread_serial = stack->serial;
    stack->serial_address = (uintptr_t)&thread_serial;

    heap_pause();
    pthread_setspecific(exit_key, stack);
    counters_watch_thread();
    heap_resume();
    errno = 0;
    return stack->routine(stack->argument);
}

/* A stack that the program supplies is its own memory, and is counted where it came from. */
static bool supplies_stack(const pthread_attr_t *attributes)
{
    void *low;
    size_t size;

    /* glibc keeps the stack's top, which is NULL if none was set, and returns top - size. */
    return attributes && pthread_attr_getstack(attributes, &low, &size) == 0 &&
           (uintptr_t)low + size != 0;
}

static size_t whole_pages(size_t size)
{
    const size_t page = (size_t)getpagesize();
    return (size + page - 1) / page * page;
}

/* From glibc 2.42 a guard may be a marker within the mapping. Only those make this call fault. */
static bool is_guard_marker(uintptr_t page)
{
    const int saved_errno = errno;
    const bool faults =
        syscall(SYS_madvise, page, (size_t)1, MADV_POPULATE_READ) != 0 && errno == EFAULT;

    errno = saved_errno;
    return faults;
}

static NO_INLINE void find_stack(struct thread_stack *stack, pthread_t thread, bool is_supplied)
{
    pthread_attr_t attributes;
    void *bottom = NULL;
    size_t guard = 0;

    heap_pause();
    if (pthread_getattr_np(thread, &attributes) == 0) {
        pthread_attr_getstack(&attributes, &bottom, &stack->size);
        pthread_attr_getguardsize(&attributes, &guard);
        pthread_attr_destroy(&attributes);
    }
    heap_resume();
    stack->bottom = (uintptr_t)bottom;
    if (is_supplied)
        return;
    stack->bytes = (int64_t)whole_pages(stack->size);
    if (guard > 0 && is_guard_marker(stack->bottom - whole_pages(1)))
        stack->bytes += (int64_t)whole_pages(guard > LEAST_GUARD ? guard : LEAST_GUARD);
}

static int (*next_pthread_create)(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);

void thread_stacks_start(void)
{
    if (next_pthread_create)
        return;
    heap_start();
    heap_pause();
    pthread_key_create(&exit_key, note_exit);
    next_pthread_create = dlsym(RTLD_NEXT, "pthread_create");
    heap_resume();
}

EXPORTED int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                            void *(*routine)(void *), void *argument)
{
    int saved_errno = errno;

    thread_stacks_start(); /* another library's constructor may run before ours */
    follower_look();
    struct thread_stack *stack = new_entry();
    errno = saved_errno;
    if (!stack) {
        refusals_note_thread();
        return EAGAIN;
    }
    stack->routine = routine;
    stack->argument = argument;

    int error = next_pthread_create(thread, attributes, run_thread, stack);
    if (error == EAGAIN)
        refusals_note_thread();
    if (error) {
        note_exit(stack);
        return error;
    }
    WITH_STACK_ROOM(find_stack, stack, *thread, supplies_stack(attributes));
    ledger_add(&ledger, stack->bytes);
    marks_note_mapping(stack->bytes);
    STORE(stack->registered, 1);
    syscall(SYS_futex, &stack->registered, FUTEX_WAKE_PRIVATE, 1);
    return 0;
}

/* glibc's own passes pthread_create() by. thrd_join() reads the int back from the pointer. */
EXPORTED int thrd_create(thrd_t *thread, thrd_start_t routine, void *argument)
{
    int error = pthread_create(thread, NULL, (void *(*)(void *))(void *)routine, argument);

    if (error == ENOMEM)
        return thrd_nomem;
    return error ? thrd_error : thrd_success;
}

void thread_stacks_after_fork(void)
{
    if (lock.held) {
        exited = spare = NULL;
        exited_count = 0;
        lock_release(&lock);
    }
}
