/* Leaks 100 B per iteration, and goes wrong in iteration AMOUNT. */
#include "scenario.h"

#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

static void crash(long iteration, long amount)
{
    (void)iteration, (void)amount;
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    signal(SIGSEGV, SIG_DFL);
    raise(SIGSEGV);
}

static void be_killed(long iteration, long amount)
{
    (void)iteration, (void)amount;
    raise(SIGKILL);
}

static void exit_3(long iteration, long amount)
{
    (void)iteration, (void)amount;
    exit(3);
}

static void quit_3(long iteration, long amount)
{
    (void)iteration, (void)amount;
    _exit(3);
}

static void hang(long iteration, long amount)
{
    (void)iteration, (void)amount;
    printf("hanging %d\n", getpid());
    fflush(stdout);
    for (;;)
        pause();
}

/* Leaves a child in a session of its own that ignores SIGTERM. */
static void hang_with_daemon(long iteration, long amount)
{
    if (fork() == 0) {
        setsid();
        signal(SIGTERM, SIG_IGN);
    }
    hang(iteration, amount);
}

static void skip(long iteration, long amount)
{
    (void)iteration, (void)amount;
    memslope_skip("no flux capacitor here");
}

static void forget_surroundings(long iteration, long amount)
{
    (void)iteration, (void)amount;
    for (int fd = 0; fd < 1024; fd++)
        close(fd);
    REQUIRE(chdir("/") == 0 && clearenv() == 0);
    memslope_gauge("late", 1);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"crash", crash},
        {"be_killed", be_killed},
        {"exit_3", exit_3},
        {"quit_3", quit_3},
        {"hang", hang},
        {"hang_with_daemon", hang_with_daemon},
        {"skip", skip},
        {"forget_surroundings", forget_surroundings},
        {0},
    };
    const struct scenario *scenario = find_scenario(scenarios, argc, argv);
    long at = number_argument(argc, argv, 2, 1), count = memslope_begin(100);

    for (long i = 1; i <= count; i++) {
        if (i == at)
            scenario->iterate(i, at);
        keep(malloc(100));
        memslope_tick();
    }
    return 0;
}
