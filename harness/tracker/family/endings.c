#include "tracker/family/endings.h"

#include "tracker/family/family.h"
#include "tracker/family/next_function.h"
#include "tracker/runtime/kernel.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static void *next_kill, *next_wait4, *next_waitid, *next_pclose;

__attribute__((constructor)) static void find_ending_calls(void)
{
    (void)NEXT(kill), (void)NEXT(wait4), (void)NEXT(waitid), (void)NEXT(pclose);
}

/* Nothing that goes wrong within a process raises these. */
static bool comes_from_outside(int signal)
{
    return signal == SIGTERM || signal == SIGINT || signal == SIGHUP || signal == SIGQUIT;
}

/* Before the signal is sent, as another thread may be waiting for its effect. */
static void note_signal(pid_t target, int signal)
{
    if (!family || !(comes_from_outside(signal) || signal == SIGKILL || signal == SIGABRT) ||
        target == getpid())
        return;
    if (target <= 0)
        __atomic_or_fetch(&family->group_signals, UINT64_C(1) << signal, __ATOMIC_RELEASE);
    if (target != 0 && target != INT_MIN) /* a group has the id of its first process */
        family->dismissals[abs(target) % FAMILY_DISMISSALS] =
            (struct dismissal){abs(target), signal};
}

EXPORTED int kill(pid_t target, int signal)
{
    note_signal(target, signal);
    return NEXT(kill)(target, signal);
}

EXPORTED int killpg(pid_t group, int signal)
{
    if (group >= 0)
        return kill(-group, signal);
    errno = EINVAL;
    return -1;
}

/* SIGPIPE is how a child learns that its parent has stopped reading. */
static void note_death(pid_t child, int signal)
{
    if (!family || comes_from_outside(signal) || signal == SIGPIPE ||
        family_dismissed(family, child, signal))
        return;

    const int64_t index = __atomic_fetch_add(&family->crash_count, 1, __ATOMIC_RELAXED);
    if (index >= 0 && index < FAMILY_MAX_CRASHES)
        family->crashes[index] = (struct crash){child, getpid(), signal};
}

static void note_report(const siginfo_t *child)
{
    if (child->si_pid > 0 && (child->si_code == CLD_KILLED || child->si_code == CLD_DUMPED))
        note_death(child->si_pid, child->si_status);
}

EXPORTED pid_t wait4(pid_t which, int *status, int options, struct rusage *usage)
{
    int own_status;

    status = status ? status : &own_status;
    const pid_t child = NEXT(wait4)(which, status, options, usage);
    if (child > 0 && WIFSIGNALED(*status))
        note_death(child, WTERMSIG(*status));
    return child;
}

EXPORTED pid_t wait3(int *status, int options, struct rusage *usage)
{
    return wait4(-1, status, options, usage);
}

EXPORTED pid_t waitpid(pid_t which, int *status, int options)
{
    return wait4(which, status, options, NULL);
}

EXPORTED pid_t wait(int *status)
{
    return wait4(-1, status, 0, NULL);
}

EXPORTED int waitid(idtype_t kind, id_t which, siginfo_t *child, int options)
{
    const int result = NEXT(waitid)(kind, which, child, options);

    if (result == 0 && child && !(options & WNOWAIT))
        note_report(child);
    return result;
}

EXPORTED int pclose(FILE *stream)
{
    const int status = NEXT(pclose)(stream);

    /* Without the child's id, SIGKILL cannot be told from one that the program sent. */
    if (status != -1 && WIFSIGNALED(status) && WTERMSIG(status) != SIGKILL)
        note_death(0, WTERMSIG(status));
    return status;
}

/* The child is left as it is, for whoever waits later. */
static siginfo_t peek_at(idtype_t kind, long which)
{
    siginfo_t child = {0};

    syscall(SYS_waitid, kind, which, &child, WEXITED | WNOHANG | WNOWAIT, NULL);
    return child;
}

static void peek_at_children_of(int folder, const char *thread, void *unused)
{
    char path[64], list[4096], *rest = list;

    (void)folder, (void)unused;
    snprintf(path, sizeof path, "/proc/self/task/%.16s/children", thread);
    if (!kernel_read_text(path, list, sizeof list))
        return;
    for (long pid; (pid = strtol(rest, &rest, 10)) > 0;) {
        const siginfo_t child = peek_at(P_PID, pid);
        note_report(&child);
    }
}

void endings_note_unreaped(void)
{
    const siginfo_t first = family ? peek_at(P_ALL, 0) : (siginfo_t){0};

    if (first.si_pid == 0)
        return;
    if (access(PROC_SELF "children", R_OK) == 0) /* not every kernel has it */
        kernel_visit_folder("/proc/self/task", peek_at_children_of, NULL);
    else
        note_report(&first);
}
