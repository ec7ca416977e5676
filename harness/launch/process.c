/*
 * The command runs under a forked shepherd, which adopts its orphans. Ranks leave their process
 * group and daemons their session, so descent is the only sure sign of what we started.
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
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* Seconds. SIGTERM comes before SIGKILL, so that an MPI can remove its shared segments. */
static const double LINGER_TIME = 0.3, TERMINATE_TIME = 3, KILL_INTERVAL = 0.1;
static const double ECHO_TIME = 0.1; /* timeout(1) signals its child, and then its whole group */
static const double FIRST_LOOK = 0.5, LONGEST_LOOK = 60, LOOK_SHARE = 0.2; /* of the time so far */
enum { KILL_ROUNDS = 100, MAX_OUTPUT = 64 << 20 };

/* From memslope to the shepherd. Unlike an interrupt, it has not reached the command too. */
#define SIGNAL_END SIGRTMIN

static const int interrupts[] = {SIGINT, SIGTERM, SIGHUP}, relayed[] = {SIGUSR1, SIGUSR2};
static volatile sig_atomic_t interrupt, running_shepherd;

struct shepherd {
    pid_t command;
    sigset_t signals;
    double grace; /* from SIGTERM to SIGKILL */
    /* These reach memslope through shared memory. */
    int start_error;
    bool reported;
    struct process_outcome outcome;
};

static bool is_interrupt(int number)
{
    return number != 0 && number != SIGCHLD && number != SIGNAL_END;
}

double process_clock(void)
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
static int await_signal(const sigset_t *signals, double deadline)
{
    for (double left; (left = fmin(deadline - process_clock(), 3600)) > 0;) {
        struct timespec wait = {(time_t)left, (long)(fmod(left, 1) * 1e9)};
        int number = sigtimedwait(signals, NULL, &wait);
        if (number > 0)
            return number;
    }
    return 0;
}

static int await_own_signal(const struct shepherd *shepherd, double deadline)
{
    const int number = await_signal(&shepherd->signals, deadline);

    if (number != SIGUSR1 && number != SIGUSR2)
        return number;
    if (shepherd->command)
        kill(shepherd->command, number);
    return SIGCHLD;
}

static bool all_end_within(struct shepherd *shepherd, double seconds)
{
    double deadline = process_clock() + seconds;

    while (reap(shepherd))
        if (!await_own_signal(shepherd, deadline))
            return false;
    return true;
}

/*
 * A launcher is the last to be killed, since it has files to remove. And it gets only one signal:
 * at a second, Open MPI's leaves at once.
 */
static void end_the_rest(struct shepherd *shepherd, bool was_interrupted)
{
    if (!shepherd->command && all_end_within(shepherd, LINGER_TIME))
        return;
    descendants_signal(SIGTERM, was_interrupted ? shepherd->command : 0);
    descendants_signal(SIGCONT, 0);
    if (all_end_within(shepherd, was_interrupted ? TERMINATE_TIME : shepherd->grace))
        return;
    for (int round = 0; round < 2 * KILL_ROUNDS; round++) {
        descendants_signal(SIGKILL, round < KILL_ROUNDS ? shepherd->command : 0);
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

/* Returns the signal that cut the wait short, 0 at the deadline, or else SIGCHLD. */
static int await_command(struct shepherd *shepherd, double deadline)
{
    int number = SIGCHLD;

    while (number == SIGCHLD && reap(shepherd) && shepherd->command)
        number = await_own_signal(shepherd, deadline);
    return number;
}

/*
 * Signals to memslope's group then reach the command only through the shepherd, which outlives even
 * a SIGKILL. But a terminal can be read only from the group that has it.
 */
static bool leave_group(void)
{
    const int terminal = open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC);

    if (terminal >= 0)
        close(terminal);
    return terminal < 0 && setpgid(0, 0) == 0;
}

static void herd(struct shepherd *shepherd, const struct process_spec *spec, int output,
                 const sigset_t *command_mask)
{
    const pid_t memslope = getppid();
    const bool has_own_group = leave_group();
    double started = process_clock(),
           deadline = spec->timeout > 0 ? started + spec->timeout : INFINITY;

    prctl(PR_SET_CHILD_SUBREAPER, 1);
    shepherd->start_error = spawn(spec, output, command_mask, &shepherd->command);

    const pid_t command = shepherd->command;
    int number = await_command(shepherd, deadline);
    shepherd->outcome.timed_out = number == 0;
    shepherd->outcome.seconds = process_clock() - started;

    if (spec->orphaned && getppid() != memslope)
        spec->orphaned();
    sigdelset(&shepherd->signals, SIGNAL_END);
    if (number == SIGNAL_END && !has_own_group)
        number = await_command(shepherd, process_clock() + ECHO_TIME);

    const bool was_interrupted = is_interrupt(number);
    const bool is_asked_to_end =
        (number == SIGTERM || number == SIGNAL_END) && getppid() == memslope;
    shepherd->grace = fmax(TERMINATE_TIME, is_asked_to_end ? spec->grace : 0);
    for (deadline = process_clock() + shepherd->grace; is_interrupt(number);)
        number = await_command(shepherd, deadline);
    if (shepherd->command || !spec->may_leave_processes)
        end_the_rest(shepherd, was_interrupted);
    if (spec->tidy && !shepherd->start_error)
        spec->tidy(command);

    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    shepherd->outcome.most_resident = 1024.0 * (double)usage.ru_maxrss;
    shepherd->reported = true;
}

static void await_shepherd(pid_t pid, const struct process_spec *spec, const sigset_t *child_ended)
{
    const double started = process_clock();
    double next_look = spec->look ? started + FIRST_LOOK : INFINITY;
    double next_pulse = spec->pulse ? started + 1 : INFINITY;

    while (waitpid(pid, NULL, WNOHANG) == 0) {
        if (await_signal(child_ended, fmin(next_look, next_pulse)))
            continue;
        if (spec->pulse && process_clock() >= next_pulse) {
            spec->pulse(spec->context, process_clock() - started);
            next_pulse += ceil(process_clock() - next_pulse);
        }
        if (!spec->look || process_clock() < next_look)
            continue;
        if (!interrupt && !spec->look(spec->context, process_clock() - started))
            kill(pid, SIGNAL_END);
        next_look = process_clock() +
                    fmin(LONGEST_LOOK, fmax(FIRST_LOOK, LOOK_SHARE * (process_clock() - started)));
    }
}

static void relay(int number)
{
    if (running_shepherd > 0)
        kill(running_shepherd, number);
}

static void fork_and_herd(struct shepherd *shepherd, const struct process_spec *spec, int output)
{
    const pid_t memslope = getpid();
    sigset_t old_mask, child_ended;

    sigemptyset(&child_ended);
    sigaddset(&child_ended, SIGCHLD);
    shepherd->signals = child_ended;
    sigaddset(&shepherd->signals, SIGNAL_END);
    for (size_t i = 0; i < COUNT_OF(interrupts); i++) {
        struct sigaction action;
        sigaction(interrupts[i], NULL, &action);
        if (action.sa_handler != SIG_IGN) /* as under nohup */
            sigaddset(&shepherd->signals, interrupts[i]);
    }
    for (size_t i = 0; i < COUNT_OF(relayed); i++) {
        struct sigaction action;
        sigaction(relayed[i], NULL, &action);
        if (action.sa_handler == relay)
            sigaddset(&shepherd->signals, relayed[i]);
    }
    signal(SIGCHLD, SIG_DFL);
    fflush(NULL);
    sigprocmask(SIG_BLOCK, &shepherd->signals, &old_mask);

    pid_t pid = fork();
    if (pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGNAL_END);
        if (getppid() == memslope)
            herd(shepherd, spec, output, &old_mask);
        _exit(0);
    }
    if (pid < 0) {
        shepherd->start_error = errno;
    } else {
        sigset_t waiting_mask;
        if (interrupt)
            kill(pid, SIGNAL_END);
        running_shepherd = pid;
        sigorset(&waiting_mask, &old_mask, &child_ended);
        sigprocmask(SIG_SETMASK, &waiting_mask, NULL);
        await_shepherd(pid, spec, &child_ended);
        running_shepherd = 0;
    }
    sigprocmask(SIG_SETMASK, &old_mask, NULL);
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
        kill(running_shepherd, SIGNAL_END);
}

static void catch_unless_ignored(int number, void (*handler)(int))
{
    struct sigaction old;

    if (sigaction(number, NULL, &old) == 0 && old.sa_handler != SIG_IGN)
        sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_RESTART}, NULL);
}

void process_catch_interrupts(void)
{
    for (size_t i = 0; i < COUNT_OF(interrupts); i++)
        catch_unless_ignored(interrupts[i], note_interrupt);
}

void process_relay_signals(void)
{
    for (size_t i = 0; i < COUNT_OF(relayed); i++)
        catch_unless_ignored(relayed[i], relay);
}

int process_interrupt(void)
{
    return interrupt;
}

void process_forget_interrupt(void)
{
    interrupt = 0;
}

const char *process_signal_name(int number)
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
    return xasprintf("was killed by %s (signal %d, %s)", process_signal_name(number), number,
                     number == SIGKILL ? "as when memory runs out" : strsignal(number));
}
