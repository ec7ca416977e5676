/*
 * workers START TASK END [WORKERS [LIFE]]
 *
 * In each iteration the parent has every worker do one task, and waits for its answer. With LIFE, a
 * worker is replaced after that many tasks.
 */
#include "scenario.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { KEPT = 1000, MOST_WORKERS = 64, EARLY = 20, BAD_TASK = 100, ASK = 0, ANSWER = 1 };

struct worker {
    pid_t pid;
    FILE *stream; /* of popen() */
    int ask, answer;
};

static char *program, *start, *task, *end;
static void *hoard;

static bool is(const char *word, const char *name)
{
    return strcmp(word, name) == 0;
}

static __attribute__((noinline)) void keep_in_worker(void)
{
    void **block = keep(malloc(KEPT));

    *block = hoard;
    hoard = block;
}

static void do_task(long number)
{
    if (is(task, "warms_up") && number > BAD_TASK)
        return;
    if (is(task, "fds"))
        REQUIRE(open("/dev/null", O_RDONLY) >= 0);
    else if (is(task, "mapped"))
        REQUIRE(mmap(NULL, 8192, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
    else if (is(task, "huge"))
        keep(malloc(1 << 20));
    else if (is(task, "heap") || is(task, "calls_once") || is(task, "warms_up") ||
             (is(task, "cache") && number < EARLY))
        keep_in_worker();
    else
        free(keep(malloc(KEPT)));

    if (is(task, "uneven") && number % 2 == 0)
        keep_in_worker();
    if (is(task, "ticks"))
        keep_in_worker(), memslope_tick();
    if (is(task, "calls_once") && number == 1)
        REQUIRE(access("/", F_OK) == 0);
    if (is(task, "exits") && number == BAD_TASK)
        exit(3);
    if (number == BAD_TASK && (is(task, "crashes") || is(task, "is_killed")))
        raise(is(task, "crashes") ? SIGSEGV : SIGKILL);
}

/* It sees neither a thread, a descriptor nor a signal that it did not ask for. */
static void check_alone(void)
{
    char status[4096] = "";
    const int fd = open("/proc/self/status", O_RDONLY);

    REQUIRE(fd == 3 && read(fd, status, sizeof status - 1) > 0 && close(fd) == 0);
    REQUIRE(strstr(status, "Threads:\t1\n") && strstr(status, "SigCgt:\t0000000000000000\n"));
}

static _Noreturn void serve(void)
{
    char byte;

    closefrom(3);
    for (long number = 1;; number++) {
        REQUIRE(poll(&(struct pollfd){ASK, POLLIN, 0}, 1, -1) == 1);
        if (read(ASK, &byte, 1) != 1)
            break;
        do_task(number);
        if (is(task, "alone"))
            check_alone();
        REQUIRE(write(ANSWER, &byte, 1) == 1);
    }
    while (is(end, "left"))
        pause();
    while (hoard) { /* which must hide nothing */
        void *next = *(void **)hoard;
        free(hoard);
        hoard = next;
    }
    free(keep(malloc(1)));
    exit(is(end, "sulks"));
}

static _Noreturn void become_worker(void)
{
    if (is(start, "grandchild") || is(start, "daemon")) {
        const pid_t child = fork();
        if (child > 0) {
            closefrom(0);
            _exit(is(start, "grandchild") && waitpid(child, NULL, 0) != child);
        }
    }
    if (is(start, "exec"))
        execl(program, program, "serve", task, end, NULL);
    serve();
}

static struct worker hire(void)
{
    struct worker worker = {0};
    int ask[2], answer[2];
    char command[4096];

    REQUIRE(pipe2(ask, O_CLOEXEC) == 0 && pipe2(answer, O_CLOEXEC) == 0);
    if (is(start, "popen")) {
        snprintf(command, sizeof command, "exec '%s' serve %s %s </proc/%d/fd/%d", program, task,
                 end, getpid(), ask[0]);
        REQUIRE((worker.stream = popen(command, "re"))); /* NOLINT(cert-env33-c) */
        return (struct worker){0, worker.stream, ask[1], fileno(worker.stream)};
    }
    if ((worker.pid = fork()) == 0) {
        REQUIRE(dup2(ask[0], ASK) == ASK && dup2(answer[1], ANSWER) == ANSWER);
        become_worker();
    }
    REQUIRE(worker.pid > 0 && close(ask[0]) == 0 && close(answer[1]) == 0);
    return (struct worker){worker.pid, NULL, ask[1], answer[0]};
}

static void dismiss(const struct worker *worker)
{
    if (is(end, "term") || is(end, "kill"))
        REQUIRE(kill(worker->pid, is(end, "term") ? SIGTERM : SIGKILL) == 0);
    close(worker->ask);
    if (worker->stream)
        pclose(worker->stream);
    else if (is(end, "unreaped"))
        waitid(P_PID, (id_t)worker->pid, &(siginfo_t){0}, WEXITED | WNOWAIT);
    else if (!is(end, "left"))
        waitpid(worker->pid, NULL, 0);
    if (!worker->stream)
        close(worker->answer);
}

/* A worker that has died is passed over, as a careless parent would. */
static void give_task(const struct worker *worker)
{
    char byte = 0;

    if (write(worker->ask, &byte, 1) == 1)
        REQUIRE(read(worker->answer, &byte, 1) >= 0);
}

int main(int argc, char **argv)
{
    const long count = number_argument(argc, argv, 4, 1), life = number_argument(argc, argv, 5, 0);
    struct worker workers[MOST_WORKERS];

    REQUIRE(argc >= 4 && count <= MOST_WORKERS);
    program = argv[0], start = argv[1], task = argv[2], end = argv[3];
    if (is(start, "serve"))
        serve();
    signal(SIGPIPE, SIG_IGN);

    const long first = is(start, "early") ? EARLY : 0;
    for (long k = 0; first == 0 && k < count; k++)
        workers[k] = hire();
    for (long i = 1, iterations = memslope_begin(400); i <= iterations; i++) {
        for (long k = 0; i >= first && k < count; k++) {
            const bool is_worn = life && i % life == 0;
            if (is_worn)
                dismiss(&workers[k]);
            if (is_worn || i == first)
                workers[k] = hire();
            give_task(&workers[k]);
        }
        REQUIRE(access("/", F_OK) == 0); /* for --tick-on */
        if (getenv("PAUSE"))
            usleep(1000);
        memslope_tick();
    }
    for (long k = 0; k < count; k++)
        dismiss(&workers[k]);
    return 0;
}
