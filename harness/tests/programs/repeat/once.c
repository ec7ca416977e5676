/* A test that does one thing once. Usage: once WHAT [PASS] */
#include "store.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define EXPECT(condition)                                                                          \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            printf("not as in a new process: %s\n", #condition);                                   \
            exit(9);                                                                               \
        }                                                                                          \
    } while (0)

int y0 = 7; /* also the name of a function, which is no reason to leave it alone */
static int zeroed, constructed;
static _Thread_local int of_thread = 3;
static char large[8 << 20];
static char *until_exit, *until_destructor, *volatile kept;
static struct store *volatile kept_store;

__attribute__((constructor)) static void construct(void)
{
    constructed++;
    until_destructor = malloc(1000);
}

__attribute__((destructor)) static void destruct(void)
{
    free(until_destructor);
}

static void tidy(void)
{
    free(until_exit);
}

static void change_variables(void)
{
    EXPECT(y0++ == 7 && zeroed++ == 0 && of_thread++ == 3 && constructed == 1);
    EXPECT(large[0]++ == 0 && large[sizeof large / 2]++ == 0 && large[sizeof large - 1]++ == 0);
    until_exit = malloc(500);
    atexit(tidy);
}

/* The arguments are "state -v a,b". */
static void change_surroundings(int argc, char **argv)
{
    sigset_t signals, before;

    EXPECT(strcmp(argv[1], "state") == 0 && getopt(argc, argv, "v") == 'v');
    EXPECT(strcmp(strtok(argv[3], ","), "a") == 0 && strtok(NULL, ","));
    EXPECT(getopt(argc, argv, "v") == -1);
    EXPECT(!getenv("ONCE") && setenv("ONCE", "set", 1) == 0);
    EXPECT(chdir("tmp") == 0 && umask(0123) != 0123);
    EXPECT(random() == 1804289383);
    sigemptyset(&signals);
    sigaddset(&signals, SIGUSR2);
    EXPECT(sigprocmask(SIG_BLOCK, &signals, &before) == 0 && !sigismember(&before, SIGUSR2));
    EXPECT(fclose(stdout) == 0);
}

static void *exit_here(void *unused)
{
    (void)unused;
    exit(0);
}

static int misbehave(const char *how)
{
    pthread_t thread;

    if (strcmp(how, "crash") == 0)
        raise(SIGKILL);
    if (strcmp(how, "hang") == 0)
        pause();
    if (strcmp(how, "_exit") == 0)
        _exit(0);
    if (strcmp(how, "thread") == 0 && pthread_create(&thread, NULL, exit_here, NULL) == 0)
        pthread_join(thread, NULL);
    return strcmp(how, "skip") == 0 ? 77 : 3;
}

int main(int argc, char **argv)
{
    const char *what = argv[1];
    const int pass = store_count();

    EXPECT(store_calls == pass);
    printf("this is pass %d\n", pass);
    fflush(stdout);
    change_variables();
    if (argc == 3 && pass == strtol(argv[2], NULL, 10))
        return misbehave(what);
    if (strcmp(what, "state") == 0)
        change_surroundings(argc, argv);
    else if (strcmp(what, "input") == 0)
        EXPECT(getchar() == 'x' && getc(stdin) == EOF);
    else if (strcmp(what, "child") == 0)
        EXPECT(system("\"$ONCE_ITSELF\" fail 2") == 0); /* NOLINT(cert-env33-c) */
    else if (strcmp(what, "hang") == 0)
        usleep(30000);
    else if (strcmp(what, "fill") == 0 && usleep(10000) == 0)
        store_fill();
    else if (strcmp(what, "keep") == 0)
        kept = malloc(100);
    else if (strcmp(what, "leak") == 0 ||
             (strcmp(what, "unclosed") == 0 && (kept_store = store_open())))
        store_leak();
    exit(0);
}
