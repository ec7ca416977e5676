/* Leaks 100 B per iteration, and meets a trouble of size AMOUNT in iteration WHEN. */
#include "../scenario.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static __attribute__((noinline)) void lose(void)
{
    keep(malloc(100));
}

static void nothing(long iteration, long amount)
{
    (void)iteration, (void)amount;
}

/* Most of this loop's time goes to the tracker, so that is where the signal lands. */
static void kill_after_microseconds(long iteration, long amount)
{
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL};
    timer_t timer;

    (void)iteration;
    REQUIRE(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    REQUIRE(timer_settime(timer, 0, &(struct itimerspec){.it_value = {0, amount * 1000}}, 0) == 0);
    for (;;) {
        lose();
        memslope_tick();
    }
}

static void quit(long iteration, long amount)
{
    (void)iteration;
    _exit((int)amount);
}

static void replace_program(long iteration, long amount)
{
    (void)iteration, (void)amount;
    REQUIRE(execlp("true", "true", (char *)NULL) == 0);
}

/* Its children allocate and end, in each of the three ways. */
static void have_children(long iteration, long amount)
{
    for (int way = 0, status; way < 3; way++) {
        if (fork() == 0) {
            keep(malloc((size_t)amount));
            if (way == 0)
                exit(0);
            (way == 1 ? quit : replace_program)(iteration, 0);
        }
        REQUIRE(wait(&status) > 0 && status == 0);
    }
}

/* Every low number, the standard streams' too, comes to mean the file "own". */
static void reuse_descriptors(long iteration, long amount)
{
    const int own = open("own", O_WRONLY | O_CREAT, 0600);

    (void)iteration;
    for (int fd = 0; fd < amount; fd++)
        REQUIRE(dup2(own, fd) == fd);
    REQUIRE(chdir("/") == 0);
}

static void use_up_descriptors(long iteration, long amount)
{
    (void)iteration;
    REQUIRE(setrlimit(RLIMIT_NOFILE, &(struct rlimit){(rlim_t)amount, (rlim_t)amount}) == 0);
    while (dup(0) >= 0)
        continue;
}

/* Takes all that ulimit -v allows, to the last small block, and dies of it. */
static void use_up_memory(long iteration, long amount)
{
    (void)iteration;
    for (size_t size = (size_t)amount; size > 16; size /= 2)
        while (malloc(size))
            continue;
    _exit(12);
}

static void forbid_writes(long iteration, long amount)
{
    (void)iteration;
    REQUIRE(setrlimit(RLIMIT_FSIZE, &(struct rlimit){(rlim_t)amount, (rlim_t)amount}) == 0);
}

/* The test gives it a small file system of its own. */
static void fill_disk(long iteration, long amount)
{
    static const char page[4096];
    const int fd = open("disk/ballast", O_WRONLY | O_CREAT, 0600);

    (void)iteration, (void)amount;
    REQUIRE(fd >= 0);
    while (write(fd, page, sizeof page) > 0)
        continue;
    close(fd);
}

static void fill_disk_then_add_gauge(long iteration, long amount)
{
    fill_disk(iteration, amount);
    memslope_gauge("late", 1);
}

/* The test gives it a mount namespace of its own. */
static void hide_proc(long iteration, long amount)
{
    (void)iteration, (void)amount;
    REQUIRE(mount("none", "/proc", "tmpfs", 0, NULL) == 0);
}

static void become_user(long iteration, long amount)
{
    (void)iteration;
    REQUIRE(setuid((uid_t)amount) == 0);
}

static void become_user_then_add_gauge(long iteration, long amount)
{
    become_user(iteration, amount);
    memslope_gauge("late", 1);
}

/* The child allocates until its parent has ended. Each tick waits for it. */
static void have_child_of_user(long iteration, long amount)
{
    int ends[2];
    char byte = 0;

    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    if (fork() == 0) {
        close(ends[0]);
        become_user(iteration, amount);
        while (read(ends[1], &byte, 1) == 1 && write(ends[1], &byte, 1) == 1)
            lose();
        _exit(0);
    }
    for (long i = 0, count = memslope_begin(100); i < count; i++) {
        REQUIRE(write(ends[0], &byte, 1) == 1 && read(ends[0], &byte, 1) == 1);
        memslope_tick();
    }
    exit(0);
}

static const struct scenario *trouble;
static long amount_of_trouble, when;

static void *loop(void *unused)
{
    if (when == 0)
        trouble->iterate(0, amount_of_trouble);
    for (long i = 1, count = memslope_begin(100); i <= count; i++) {
        if (i == when)
            trouble->iterate(i, amount_of_trouble);
        lose();
        memslope_tick();
    }
    return unused;
}

static void loop_on_smallest_stack(long iteration, long amount)
{
    static const struct scenario none = {"", nothing};
    pthread_attr_t attributes;
    pthread_t thread;

    (void)iteration, (void)amount;
    trouble = &none;
    pthread_attr_init(&attributes);
    REQUIRE(pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN) == 0);
    REQUIRE(pthread_create(&thread, &attributes, loop, NULL) == 0);
    REQUIRE(pthread_join(thread, NULL) == 0);
    exit(0);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"nothing", nothing},
        {"kill_after_microseconds", kill_after_microseconds},
        {"quit", quit},
        {"replace_program", replace_program},
        {"have_children", have_children},
        {"reuse_descriptors", reuse_descriptors},
        {"use_up_descriptors", use_up_descriptors},
        {"use_up_memory", use_up_memory},
        {"forbid_writes", forbid_writes},
        {"fill_disk", fill_disk},
        {"fill_disk_then_add_gauge", fill_disk_then_add_gauge},
        {"hide_proc", hide_proc},
        {"become_user", become_user},
        {"become_user_then_add_gauge", become_user_then_add_gauge},
        {"have_child_of_user", have_child_of_user},
        {"loop_on_smallest_stack", loop_on_smallest_stack},
        {0},
    };

    trouble = find_scenario(scenarios, argc, argv);
    amount_of_trouble = number_argument(argc, argv, 2, 1);
    when = number_argument(argc, argv, 3, 501);
    loop(NULL);
    return 0;
}
