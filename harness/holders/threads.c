#include "holders/threads.h"

#include <dirent.h>
#include <elf.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { FIRST_PAUSE = 20000, LONGEST_PAUSE = 2000000 }; /* nanoseconds */

/* A thread that waits for a disk, or for its child to exec, cannot stop until that is over. */
static const int64_t PATIENCE = 5000000000;

enum { KERNEL_RESTART_UNLESS_HANDLED = 514 }; /* ERESTARTNOHAND */

/* The value of a line of its status; "" if the thread has gone. */
static const char *status_of(pid_t process, pid_t id, const char *label)
{
    static char line[256];
    const char *value = NULL;

    snprintf(line, sizeof line, "/proc/%d/task/%d/status", process, id);
    FILE *file = fopen(line, "re");
    while (file && !value && fgets(line, sizeof line, file))
        if (strncmp(line, label, strlen(label)) == 0)
            value = line + strlen(label);
    if (file)
        fclose(file);
    return value ? value : "";
}

static bool has_ended(pid_t process, pid_t id)
{
    return strchr("ZX", *status_of(process, id, "State:\t")) != NULL;
}

static void seize(thread_list *threads, pid_t process, pid_t id)
{
    EACH (thread, *threads)
        if (thread->id == id)
            return;
    APPEND(*threads, (struct thread){.id = id});
    if (ptrace(PTRACE_SEIZE, id, NULL, NULL) == 0) {
        ptrace(PTRACE_INTERRUPT, id, NULL, NULL);
    } else if (!has_ended(process, id)) {
        const bool is_traced = strtol(status_of(process, id, "TracerPid:"), NULL, 10) != 0;
        effort_give_up(is_traced ? LOOK_DEBUGGED : LOOK_REFUSED);
    }
}

static void seize_all(thread_list *threads, pid_t process)
{
    struct dirent **entries;
    char path[32];

    snprintf(path, sizeof path, "/proc/%d/task", process);
    const int count = scandir(path, &entries, NULL, NULL);
    if (count < 0)
        effort_give_up(LOOK_REFUSED);

    pid_t *ids = effort_allocate((size_t)count, sizeof *ids);
    for (int i = 0; i < count; i++) {
        ids[i] = (pid_t)strtol(entries[i]->d_name, NULL, 10);
        free(entries[i]);
    }
    free(entries);
    for (int i = 0; i < count; i++)
        if (ids[i] > 0)
            seize(threads, process, ids[i]);
}

/*
 * After a stop, epoll_wait() and a few other calls fail with EINTR where the rest start again. This
 * makes them start again too, unless a signal's handler runs. close() has done its work by then.
 */
static void restart_interrupted_call(const struct thread *thread)
{
    struct user_regs_struct registers = thread->registers;

    if ((int64_t)registers.orig_rax < 0 || registers.orig_rax == SYS_close ||
        (int64_t)registers.rax != -EINTR)
        return;
    registers.rax = (uint64_t)-KERNEL_RESTART_UNLESS_HANDLED;
    ptrace(PTRACE_SETREGS, thread->id, NULL, &registers);
}

static void note_stop(struct thread *thread, int status)
{
    struct iovec vectors = {thread->vectors, sizeof thread->vectors};

    thread->signal = status >> 8 == PTRACE_EVENT_STOP ? 0 : status;
    thread->is_stopped = ptrace(PTRACE_GETREGS, thread->id, NULL, &thread->registers) == 0;
    if (ptrace(PTRACE_GETREGSET, thread->id, NT_X86_XSTATE, &vectors) != 0)
        ptrace(PTRACE_GETREGSET, thread->id, NT_PRFPREG, &vectors);
    if (thread->is_stopped)
        restart_interrupted_call(thread);
}

/* It takes no status away: how the program ends is for the supervisor's main loop to learn. */
static void await_stop(struct thread *thread, pid_t process, int64_t *waited)
{
    for (long pause = FIRST_PAUSE; *waited < PATIENCE; pause += pause < LONGEST_PAUSE ? pause : 0) {
        siginfo_t event = {0};

        if (waitid(P_PID, (id_t)thread->id, &event,
                   WSTOPPED | WEXITED | WNOHANG | WNOWAIT | __WALL) != 0)
            return;
        if (event.si_code == CLD_TRAPPED || event.si_code == CLD_STOPPED)
            note_stop(thread, event.si_status);
        /* A main thread that ends before the others is not reported. */
        if (event.si_pid != 0 || (thread->id == process && has_ended(process, process)))
            return;
        nanosleep(&(struct timespec){.tv_nsec = pause}, NULL);
        *waited += pause;
    }
    effort_give_up(LOOK_DISTURBED);
}

void threads_stop(thread_list *threads, pid_t process)
{
    int64_t waited = 0;
    size_t settled = 0;

    /* Until a listing shows none that was started meanwhile. */
    for (seize_all(threads, process); settled < threads->count; seize_all(threads, process))
        for (; settled < threads->count; settled++)
            await_stop(&threads->items[settled], process, &waited);
}

/* Any that never stopped, or has died, is let go by the kernel when its tracer ends. */
void threads_release(const thread_list *threads)
{
    EACH (thread, *threads)
        if (thread->is_stopped)
            ptrace(PTRACE_DETACH, thread->id, NULL, (void *)(intptr_t)thread->signal);
}
