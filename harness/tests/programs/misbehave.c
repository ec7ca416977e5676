/*
 * misbehave SCENARIO [AT [BYTES]] leaks BYTES (100) per iteration, and goes wrong in
 * iteration AT. Built WITH_MPI, every rank leaks, and the last goes wrong while the others wait.
 */
#include "scenario.h"

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/resource.h>
#include <unistd.h>

#ifdef WITH_MPI
#include <mpi.h>
#endif

static size_t bytes_per_iteration;

static __attribute__((noinline)) void lose_block(void)
{
    if (bytes_per_iteration > 0)
        keep(malloc(bytes_per_iteration));
    getppid(); /* for --tick-on */
}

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

static void quit_0(long iteration, long amount)
{
    (void)iteration, (void)amount;
    _exit(0);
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

static void run_away(long iteration, long amount)
{
    (void)iteration, (void)amount;
    bytes_per_iteration = 10000000;
}

/* The kernel would do the same, but only once it had the whole machine's memory. */
static void run_out_of_memory(long iteration, long amount)
{
    run_away(iteration, amount);
    for (int i = 0; i < 80; i++) {
        lose_block();
        memslope_tick();
    }
    be_killed(iteration, amount);
}

/* Does nothing for a while, and then runs away at a pace that a clock can follow. */
static void run_away_later(long iteration, long amount)
{
    usleep(600000);
    for (run_away(iteration, amount); usleep(1000) == 0;)
        lose_block();
}

static void *fill_stack_and_wait(void *unused)
{
    volatile char pages[100000];

    for (size_t i = 0; i < sizeof pages; i += 1000)
        pages[i] = 1;
    pause();
    return unused;
}

static void run_away_in_threads(long iteration, long amount)
{
    (void)iteration, (void)amount;
    for (int i = 0; i < 2000; i++) {
        pthread_t thread;
        REQUIRE(pthread_create(&thread, NULL, fill_stack_and_wait, NULL) == 0);
        memslope_tick();
    }
    exit(3);
}

static void run_out_of_descriptors(long iteration, long amount)
{
    (void)iteration, (void)amount;
    while (dup(STDERR_FILENO) >= 0)
        memslope_tick();
    exit(3);
}

static void aborts(long iteration, long amount)
{
    (void)iteration, (void)amount;
#ifdef WITH_MPI
    MPI_Abort(MPI_COMM_WORLD, 5);
#endif
    abort();
}

static bool is_last_rank(void)
{
    int rank = 0, size = 1;

#ifdef WITH_MPI
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
#endif
    return rank == size - 1;
}

static void wait_for_all_ranks(void)
{
#ifdef WITH_MPI
    MPI_Barrier(MPI_COMM_WORLD);
#endif
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"crash", crash},
        {"be_killed", be_killed},
        {"exit_3", exit_3},
        {"quit_3", quit_3},
        {"quit_0", quit_0},
        {"hang", hang},
        {"hang_with_daemon", hang_with_daemon},
        {"skip", skip},
        {"forget_surroundings", forget_surroundings},
        {"run_away", run_away},
        {"run_away_later", run_away_later},
        {"run_out_of_memory", run_out_of_memory},
        {"run_away_in_threads", run_away_in_threads},
        {"run_out_of_descriptors", run_out_of_descriptors},
        {"aborts", aborts},
        {0},
    };
    const struct scenario *scenario = find_scenario(scenarios, argc, argv);

#ifdef WITH_MPI
    MPI_Init(NULL, NULL);
#endif
    const bool goes_wrong = is_last_rank();
    const long at = number_argument(argc, argv, 2, 1), count = memslope_begin(100);

    bytes_per_iteration = (size_t)number_argument(argc, argv, 3, 100);
    for (long i = 1; i <= count; i++) {
        if (i == at)
            wait_for_all_ranks();
        if (i == at && goes_wrong)
            scenario->iterate(i, at);
        lose_block();
        memslope_tick();
    }
#ifdef WITH_MPI
    MPI_Finalize();
#endif
    return 0;
}
