/*
 * timed SCENARIO: works for 0.8 s, and keeps 1 MB a second unless the scenario is "clean" or
 * "closing". Its time is that of stepped_clock.c.
 */
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { BLOCK = 1000, BLOCKS = 800 };

static void *blocks[BLOCKS];

static void work(bool keep)
{
    for (long i = 0; i < BLOCKS; i++) {
        blocks[i] = keep ? malloc(BLOCK) : NULL;
        usleep(1000);
    }
}

static void free_slowly(void)
{
    for (size_t i = 0; i < BLOCKS; i++) {
        free(blocks[i]);
        if (i % 40 == 0)
            usleep(5000);
    }
    usleep(100000);
}

/* A signal that the program blocks must stay pending: another thread would take it, and die. */
static void take_own_signal(void)
{
    sigset_t signals;
    int number;

    sigemptyset(&signals);
    sigaddset(&signals, SIGUSR1);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    kill(getpid(), SIGUSR1);
    sigwait(&signals, &number);
}

int main(int argc, char **argv)
{
    const char *scenario = argc > 1 ? argv[1] : "";
    void *input = malloc(50 << 20);

    usleep(30000);
    free(input);
    take_own_signal();
    if (strcmp(scenario, "fork") == 0 && fork() != 0)
        return wait(NULL) < 0;

    work(strcmp(scenario, "clean") != 0 && strcmp(scenario, "closing") != 0);
    if (strcmp(scenario, "teardown") == 0)
        free_slowly();
    if (strcmp(scenario, "closing") == 0) {
        blocks[0] = malloc(8 << 20);
        usleep(15000);
    }
    if (strcmp(scenario, "thread-exit") == 0)
        pthread_exit(NULL);
    return 0;
}
