/*
 * memslope-rank TRACKER MEMSLOPE_NAME=VALUE... PROGRAM [ARG...]
 *
 * What the launcher starts for each rank. It preloads the tracker into the program alone, and notes
 * how the program ended: launchers report that late, vaguely or not at all. When the tracker asks,
 * it looks for what holds the program's blocks. It needs only libc, as it runs on compute nodes.
 */
#include "holders/service.h"
#include "record/protocol.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/fs.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { CANNOT_RUN = 127 };

static _Noreturn void die(const char *what, const char *subject)
{
    fprintf(stderr, "memslope: rank %d cannot %s %s: %s\n", protocol_rank(), what, subject,
            strerror(errno));
    exit(CANNOT_RUN);
}

#define LEAST_KERNEL "3.17" /* for /proc/thread-self */

static void check_kernel(void)
{
    struct utsname system;
    char link[PATH_MAX], fault[256];

    if (uname(&system) != 0 || strverscmp(system.release, LEAST_KERNEL) >= 0)
        return;
    snprintf(fault, sizeof fault, "%s runs Linux %s, and memslope needs " LEAST_KERNEL " or later",
             system.nodename, system.release);
    snprintf(link, sizeof link, "%s/" FILE_FAULT, getenv(SETTING_FOLDER));
    if (symlink(fault, link) != 0 && errno != EEXIST)
        fprintf(stderr, "memslope: %s\n", fault);
    exit(CANNOT_RUN);
}

static void prepend(const char *variable, const char *item)
{
    const char *old = getenv(variable);
    char *value;

    if (asprintf(&value, "%s%s%s", item, old && *old ? ":" : "", old ? old : "") < 0 ||
        setenv(variable, value, 1) != 0)
        die("set", variable);
    free(value);
}

static void preload(char *tracker)
{
    char *slash = strrchr(tracker, '/');

    /* The loader splits LD_PRELOAD at spaces, but not the search path. */
    if (slash && strchr(tracker, ' ')) {
        *slash = '\0';
        prepend("LD_LIBRARY_PATH", tracker);
        tracker = slash + 1;
    }
    prepend("LD_PRELOAD", tracker);

    const char *repeat = getenv(SETTING_REPEAT);
    char repeater[PATH_MAX];
    snprintf(repeater, sizeof repeater, "%.*s" REPEATER_FILE, (int)(basename(tracker) - tracker),
             tracker);
    if (repeat && strcmp(repeat, "1") == 0)
        prepend("LD_PRELOAD", repeater);
}

/* Unless the user has chosen another tool: the driver takes only one. */
static void inject_cuda_probe(void)
{
    static const char file[] = PROBE_FILE_PREFIX "cuda.so";
    const char *probes = getenv(SETTING_PROBES), *chosen = getenv(CUDA_INJECTION_VARIABLE);

    if (!probes || (chosen && *chosen && !strstr(chosen, file)))
        return;
    unsetenv(CUDA_INJECTION_VARIABLE); /* an outer memslope's */

    char *list = strdup(probes), *rest = list;
    for (const char *path; (path = strsep(&rest, ":"));)
        if (strcmp(basename(path), file) == 0 && setenv(CUDA_INJECTION_VARIABLE, path, 1) != 0)
            die("set", CUDA_INJECTION_VARIABLE);
    free(list);
}

/* Last, so that a copy of the user's own comes first. */
static void offer_python_marks(void)
{
    const char *folder = getenv(SETTING_PYTHON), *old = getenv("PYTHONPATH");
    char *before = old && *old ? strdup(old) : NULL;

    if (folder && *folder && setenv("PYTHONPATH", folder, true) == 0 && before)
        prepend("PYTHONPATH", before);
    free(before);
}

static void set_own_variables(void)
{
    char pid[24];

    snprintf(pid, sizeof pid, "%d", getpid());
    setenv(SETTING_SUPERVISOR, pid, true);
    /* Python's own allocator would hide small objects in its arenas. */
    setenv("PYTHONMALLOC", "malloc", false);
    offer_python_marks();
}

static int create_note(void)
{
    const char *folder = getenv(SETTING_FOLDER);
    char *path;

    if (!folder || asprintf(&path, "%s/%d.XXXXXX" FILE_EXIT_SUFFIX, folder, protocol_rank()) < 0)
        die("find", "its folder");
    int fd = mkostemps(path, strlen(FILE_EXIT_SUFFIX), O_CLOEXEC);
    if (fd < 0)
        die("write to", folder);
    free(path);
    /* Where each write takes a new block, as on Btrfs, a full disk would refuse the last. */
    int flags;
    if (ioctl(fd, FS_IOC_GETFLAGS, &flags) == 0)
        ioctl(fd, FS_IOC_SETFLAGS, &(int){flags | FS_NOCOW_FL});
    return fd;
}

static void write_note(int fd, const struct exit_note *note)
{
    if (pwrite(fd, note, sizeof *note, 0) != sizeof *note)
        die("write to", getenv(SETTING_FOLDER));
}

/* Returns 0, or the errno of a failed exec. */
static int start(char **command, const sigset_t *program_mask, pid_t *pid)
{
    int report[2], error = 0;
    pid_t supervisor = getpid();

    if (pipe2(report, O_CLOEXEC) != 0)
        return errno;
    *pid = fork();
    if (*pid < 0)
        return errno;
    if (*pid == 0) {
        /* A launcher that kills this process means to kill the program. */
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (getppid() != supervisor)
            _exit(CANNOT_RUN);
        sigprocmask(SIG_SETMASK, program_mask, NULL);
        execvp(command[0], command);
        error = errno;
        _exit(write(report[1], &error, sizeof error) < 0 ? 1 : CANNOT_RUN);
    }
    close(report[1]);
    return read(report[0], &error, sizeof error) == sizeof error ? error : 0;
}

/* A signal to the whole group can kill the program before this process gets to its own copy. */
static bool died_of_our_signal(int status, int just_taken)
{
    sigset_t pending;

    sigpending(&pending);
    return WIFSIGNALED(status) &&
           (WTERMSIG(status) == just_taken || sigismember(&pending, WTERMSIG(status)) == 1);
}

/* What the supervisor waits for. Without a listener, it only waits for signals. */
struct events {
    sigset_t signals;
    int signal_fd, listener;
};

static void answer_until_signal(const struct events *events)
{
    struct pollfd ready[] = {{events->signal_fd, POLLIN, 0}, {events->listener, POLLIN, 0}};

    while (events->listener >= 0 && (poll(ready, 2, -1) >= 0 || errno == EINTR) &&
           !ready[0].revents)
        service_answer(events->listener);
}

static void wait_and_forward(const struct events *events, struct exit_note *note)
{
    for (;;) {
        siginfo_t signal;
        int status;

        answer_until_signal(events);
        const int number = sigwaitinfo(&events->signals, &signal);
        if (waitpid(note->pid, &status, WNOHANG) == note->pid && !WIFSTOPPED(status)) {
            note->status = status;
            note->signalled |= died_of_our_signal(note->status, number);
            return;
        }
        if (number < 0 || number == SIGCHLD)
            continue;
        note->signalled = true;
        /* The terminal signals the whole group, so the program has its own copy of those. */
        if (signal.si_code != SI_KERNEL)
            kill(note->pid, number);
    }
}

/* The launcher must see what it would have seen without a supervisor. */
static int end_like(int status)
{
    if (WIFSIGNALED(status)) {
        sigset_t fatal;
        sigemptyset(&fatal);
        sigaddset(&fatal, WTERMSIG(status));
        prctl(PR_SET_DUMPABLE, 0); /* or this core would replace the program's */
        signal(WTERMSIG(status), SIG_DFL);
        sigprocmask(SIG_UNBLOCK, &fatal, NULL);
        raise(WTERMSIG(status));
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

int main(int argc, char **argv)
{
    static const int awaited[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    struct events events;
    sigset_t program_mask;
    int first = 2;

    for (; first < argc && !strncmp(argv[first], "MEMSLOPE_", 9) && strchr(argv[first], '=');
         first++)
        putenv(argv[first]);
    if (first >= argc) {
        fputs("memslope-rank is started by `memslope run`\n", stderr);
        return CANNOT_RUN;
    }
    preload(argv[1]);
    set_own_variables();
    inject_cuda_probe();

    sigemptyset(&events.signals);
    for (size_t i = 0; i < sizeof awaited / sizeof *awaited; i++)
        sigaddset(&events.signals, awaited[i]);
    sigprocmask(SIG_BLOCK, &events.signals, &program_mask);
    signal(SIGCHLD, SIG_DFL);
    unsetenv(SETTING_LOOK_SOCKET); /* of an outer memslope */
    events.signal_fd = signalfd(-1, &events.signals, SFD_CLOEXEC);
    events.listener = events.signal_fd >= 0 ? service_open() : -1;

    struct exit_note note = {.rank = protocol_rank(), .world_size = protocol_world_size()};
    int fd = create_note();
    check_kernel();
    write_note(fd, &note);

    note.status = start(argv + first, &program_mask, &note.pid);
    const bool started = note.status == 0;
    if (started) {
        write_note(fd, &note); /* with the program's id, in case the launcher kills this process */
        wait_and_forward(&events, &note);
    }
    note.state = started ? EXIT_ENDED : EXIT_NOT_STARTED;

    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    note.ended_at = now.tv_sec * 1000000000LL + now.tv_nsec;
    write_note(fd, &note);
    close(fd);
    return started ? end_like(note.status) : CANNOT_RUN;
}
