/*
 * kill_at STEP links|no-links COMMAND...: kills the command just before its STEPth system call,
 * counted from its first wait for a file lock. Exits 0 if it did, and 1 if the command ended first.
 * With no-links, linkat() fails, as on a file system that has no unnamed files.
 */
#include "scenario.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stddef.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ENDED_FIRST = 1, CANNOT_TRACE = 77, AT_SYSTEM_CALL = SIGTRAP | 0x80 };

static int forbid_links(void)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_linkat, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EOPNOTSUPP),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    const struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};

    return prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) ||
           prctl(PR_SET_SECCOMP, (long)SECCOMP_MODE_FILTER, &filter);
}

static pid_t start_traced(char **command, int without_links)
{
    const pid_t pid = fork();

    REQUIRE(pid >= 0);
    if (pid > 0)
        return pid;
    if ((without_links && forbid_links() != 0) || ptrace(PTRACE_TRACEME, 0, NULL, NULL) != 0)
        _exit(CANNOT_TRACE);
    execv(command[0], command);
    abort();
}

static int end_with(pid_t pid, int status)
{
    kill(pid, SIGKILL);
    waitpid(pid, NULL, 0);
    return status;
}

int main(int argc, char **argv)
{
    REQUIRE(argc > 3);
    const long last = number_argument(argc, argv, 1, 0);
    const pid_t pid = start_traced(argv + 3, strcmp(argv[2], "no-links") == 0);
    long step = 0, pending = 0;
    int status;

    REQUIRE(waitpid(pid, &status, 0) == pid);
    if (!WIFSTOPPED(status))
        return CANNOT_TRACE;
    ptrace(PTRACE_SETOPTIONS, pid, NULL, (long)(PTRACE_O_TRACESYSGOOD | PTRACE_O_EXITKILL));
    while (ptrace(PTRACE_SYSCALL, pid, NULL, pending) == 0 && waitpid(pid, &status, 0) == pid &&
           WIFSTOPPED(status)) {
        struct __ptrace_syscall_info call;

        pending = WSTOPSIG(status) == AT_SYSTEM_CALL ? 0 : WSTOPSIG(status);
        if (pending)
            continue;
        if (ptrace(PTRACE_GET_SYSCALL_INFO, pid, sizeof call, &call) < 0)
            return end_with(pid, CANNOT_TRACE);
        if (call.op != PTRACE_SYSCALL_INFO_ENTRY)
            continue;
        step += step > 0 || (call.entry.nr == SYS_flock && call.entry.args[1] == LOCK_EX);
        if (step == last)
            return end_with(pid, 0);
    }
    return ENDED_FIRST;
}
