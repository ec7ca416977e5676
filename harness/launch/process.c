/*
 * The command runs under a forked shepherd, which adopts its orphans. Ranks leave their process
 * group and daemons their session, so descent is the only sure sign of what we started. The command
 * stays in our group, where it can read the terminal.
 */
#include "launch/process.h"

#include "launch/descendants.h"
#include "support/files.h"
#include "support/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* Seconds. SIGTERM comes before SIGKILL, so that an MPI can remove its shared segments. */
static const double LINGER_TIME = 0.3, TERMINATE_TIME = 3, KILL_INTERVAL = 0.1;
enum { KILL_ROUNDS = 100, MAX_OUTPUT = 64 << 20 };

static const int interrupts[] = {SIGINT, SIGTERM, SIGHUP};
static volatile sig_atomic_t interrupt, running_shepherd;

struct shepherd {
    pid_t command;
    sigset_t signals;
    /* These reach memslope through shared memory. */
    int start_error;
    bool reported;
    struct process_outcome outcome;
};

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

/* True while any child lives. */
static bool reap(struct shepherd *shepherd)
{
    int status;
    pid_t pid;

    while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
        if (pid == shepherd->command) {
            shepherd->outcome.status = status;
            shepherd->command = 0;
        }
    }
    return pid == 0;
}

/* The next signal, or 0 at the deadline. */
static int await_signal(const struct shepherd *shepherd, double deadline)
{
    for (double left; (left = fmin(deadline - now(), 3600)) > 0;) {
        struct timespec wait = {(time_t)left, (long)(fmod(left, 1) * 1e9)};
        int number = sigtimedwait(&shepherd->signals, NULL, &wait);
        if (number > 0)
            return number;
    }
    return 0;
}

static bool all_end_within(struct shepherd *shepherd, double seconds)
{
    double deadline = now() + seconds;

    while (reap(shepherd))
        if (!await_signal(shepherd, deadline))
            return false;
    return true;
}

static void end_the_rest(struct shepherd *shepherd)
{
    if (!shepherd->command && all_end_within(shepherd, LINGER_TIME))
        return;
    descendants_signal(SIGTERM);
    descendants_signal(SIGCONT);
    if (all_end_within(shepherd, TERMINATE_TIME))
        return;
    for (int round = 0; round < KILL_ROUNDS; round++) {
        descendants_signal(SIGKILL);
        if (all_end_within(shepherd, KILL_INTERVAL))
            return;
    }
}

static int spawn(const struct process_spec *spec, int output, const sigset_t *mask, pid_t *pid)
{
    posix_spawnattr_t attributes;

    for (size_t i = 0; spec->environment && i < spec->environment->count; i++)
        putenv(spec->environment->items[i]);
    if (output >= 0) {
        dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
        dup2(output, STDOUT_FILENO);
        dup2(output, STDERR_FILENO);
    }
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    posix_spawnattr_setsigmask(&attributes, mask);
    int error = posix_spawnp(pid, spec->argv[0], NULL, &attributes, spec->argv, environ);
    posix_spawnattr_destroy(&attributes);
    return error;
}

static void herd(struct shepherd *shepherd, const struct process_spec *spec, int output,
                 const sigset_t *command_mask)
{
    double started = now(), deadline = spec->timeout > 0 ? started + spec->timeout : INFINITY;

    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_PDEATHSIG, SIGTERM); /* clean up even if memslope is killed */
    shepherd->start_error = spawn(spec, output, command_mask, &shepherd->command);

    while (!shepherd->start_error && reap(shepherd) && shepherd->command) {
        int number = await_signal(shepherd, deadline);
        shepherd->outcome.timed_out = number == 0;
        if (number != SIGCHLD)
            break;
    }
    shepherd->outcome.seconds = now() - started;
    end_the_rest(shepherd);
    shepherd->reported = true;
}

static void fork_and_herd(struct shepherd *shepherd, const struct process_spec *spec, int output)
{
    sigset_t old_mask;

    sigemptyset(&shepherd->signals);
    sigaddset(&shepherd->signals, SIGCHLD);
    for (size_t i = 0; i < COUNT_OF(interrupts); i++) {
        struct sigaction action;
        sigaction(interrupts[i], NULL, &action);
        if (action.sa_handler != SIG_IGN || interrupts[i] == SIGTERM) /* as under nohup */
            sigaddset(&shepherd->signals, interrupts[i]);
    }
    signal(SIGCHLD, SIG_DFL);
    fflush(NULL);
    sigprocmask(SIG_BLOCK, &shepherd->signals, &old_mask);

    pid_t pid = fork();
    if (pid == 0) {
        herd(shepherd, spec, output, &old_mask);
        _exit(0);
    }
    if (pid < 0)
        shepherd->start_error = errno;
    else if (interrupt)
        kill(pid, SIGTERM);
    running_shepherd = pid;
    sigprocmask(SIG_SETMASK, &old_mask, NULL);
    if (pid > 0)
        TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0));
    running_shepherd = 0;
}

static char *read_back(int fd)
{
    char *path = xasprintf("/proc/self/fd/%d", fd), *content = file_read(path, MAX_OUTPUT, NULL);

    free(path);
    return content ? content : xstrdup(error_message());
}

int process_run(const struct process_spec *spec, struct process_outcome *outcome)
{
    struct shepherd *shepherd =
        mmap(NULL, sizeof *shepherd, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shepherd == MAP_FAILED)
        return error_set_errno("cannot run %s", spec->argv[0]);

    int output = spec->output ? memfd_create("output", MFD_CLOEXEC) : -1, result = 0;
    if (spec->output && output < 0)
        shepherd->start_error = errno;
    else
        fork_and_herd(shepherd, spec, output);

    if (shepherd->start_error) {
        result = error_set("cannot run %s: %s", spec->argv[0], strerror(shepherd->start_error));
    } else if (!shepherd->reported) {
        result = error_set("the process that watched %s was killed", spec->argv[0]);
    } else {
        *outcome = shepherd->outcome;
        if (spec->output)
            *spec->output = read_back(output);
    }
    if (output >= 0)
        close(output);
    munmap(shepherd, sizeof *shepherd);
    return result;
}

static void note_interrupt(int number)
{
    interrupt = number;
    if (running_shepherd > 0)
        kill(running_shepherd, SIGTERM);
}

void process_catch_interrupts(void)
{
    const struct sigaction action = {.sa_handler = note_interrupt, .sa_flags = SA_RESTART};

    for (size_t i = 0; i < COUNT_OF(interrupts); i++) {
        struct sigaction old;
        if (sigaction(interrupts[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN)
            sigaction(interrupts[i], &action, NULL);
    }
}

int process_interrupt(void)
{
    return interrupt;
}

static const char *signal_name(int number)
{
    static const char *const names[] = {
        [SIGHUP] = "SIGHUP",   [SIGINT] = "SIGINT",   [SIGQUIT] = "SIGQUIT", [SIGILL] = "SIGILL",
        [SIGTRAP] = "SIGTRAP", [SIGABRT] = "SIGABRT", [SIGBUS] = "SIGBUS",   [SIGFPE] = "SIGFPE",
        [SIGKILL] = "SIGKILL", [SIGUSR1] = "SIGUSR1", [SIGSEGV] = "SIGSEGV", [SIGUSR2] = "SIGUSR2",
        [SIGPIPE] = "SIGPIPE", [SIGALRM] = "SIGALRM", [SIGTERM] = "SIGTERM", [SIGXCPU] = "SIGXCPU",
        [SIGXFSZ] = "SIGXFSZ", [SIGSYS] = "SIGSYS",
    };
    return (size_t)number < COUNT_OF(names) && names[number] ? names[number] : "a signal";
}

char *process_describe_status(int status)
{
    if (!WIFSIGNALED(status))
        return xasprintf("exited with status %d", WEXITSTATUS(status));

    int number = WTERMSIG(status);
    return xasprintf("was killed by %s (signal %d, %s)", signal_name(number), number,
                     number == SIGKILL ? "as when memory runs out" : strsignal(number));
}
