/*
 * spike SCENARIO: holds 4 MB, and once, between two ticks, much more. It learns from its record's
 * file that the clock has ticked, so a busy machine changes nothing.
 */
#include <glob.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MB = 1000000, THREADS = 4, NODE = 1000 };

static void *volatile kept, *volatile brief;
static pthread_barrier_t barrier;

/* The first tick makes the record, and the next few milliseconds finish that tick. */
static void await_ticks(size_t processes)
{
    char pattern[4096];
    glob_t found = {0};

    snprintf(pattern, sizeof pattern, "%s/*.record", getenv("MEMSLOPE_FOLDER"));
    do {
        globfree(&found);
        usleep(1000);
    } while (glob(pattern, 0, NULL, &found) != 0 || found.gl_pathc < processes);
    globfree(&found);
    usleep(200000);
}

static void one_block(void)
{
    brief = malloc(500 * MB);
    free(brief);
}

static void **make_list(size_t bytes)
{
    void **head = NULL;

    for (size_t i = 0; i < bytes / NODE; i++) {
        void **node = malloc(NODE);
        *node = head;
        head = node;
    }
    return head;
}

static void *small_blocks(void *unused)
{
    void **head = make_list(10 * MB);

    pthread_barrier_wait(&barrier);
    while (head) {
        void **next = *head;
        free(head);
        head = next;
    }
    return unused;
}

static void threads(void)
{
    pthread_t all[THREADS];

    pthread_barrier_init(&barrier, NULL, THREADS);
    for (int i = 0; i < THREADS; i++)
        pthread_create(&all[i], NULL, small_blocks, NULL);
    for (int i = 0; i < THREADS; i++)
        pthread_join(all[i], NULL);
}

static void resized(void)
{
    brief = malloc(100 * MB);
    brief = realloc(brief, 150 * MB);
    free(brief);
}

static void *map(size_t size)
{
    return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static void mapping(void)
{
    kept = map(400 * MB); /* and never touched */
    brief = memset(map(30 * MB), 1, 30 * MB);
    munmap(brief, 30 * MB);
}

static void killed(void)
{
    brief = malloc(500 * MB);
    raise(SIGKILL);
}

static void ask_too_much(void)
{
    setrlimit(RLIMIT_AS, &(struct rlimit){2000L * MB, 2000L * MB});
    brief = malloc(6400L * MB);
}

static void refused(void)
{
    ask_too_much();
    exit(brief ? 0 : 1);
}

/* Two workers share their parent's 100 MB, and hold 20 MB each until both have it. */
static void workers(void)
{
    int ready[2], done[2];
    char byte = 0;

    kept = malloc(100 * MB);
    usleep(50000);
    if (pipe(ready) != 0 || pipe(done) != 0)
        exit(2);
    for (int i = 0; i < 2; i++) {
        if (fork() != 0)
            continue;
        close(done[1]);
        await_ticks(3);
        brief = make_list(20 * MB);
        _exit(write(ready[1], &byte, 1) != 1 || read(done[0], &byte, 1) != 0);
    }
    if (read(ready[0], &byte, 1) + read(ready[0], &byte, 1) != 2)
        exit(2);
    usleep(100000);
    close(done[1]);
    while (wait(NULL) > 0)
        continue;
}

/* Writes half a line at a time, for as long as there is no file called "stop". */
static void chatter(void)
{
    for (int i = 0; access("stop", F_OK) != 0; i++) {
        dprintf(STDOUT_FILENO, "step ");
        usleep(50000);
        dprintf(STDOUT_FILENO, "%d\n", i);
    }
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {{"block", one_block}, {"threads", threads},       {"resized", resized},
                     {"mapping", mapping}, {"killed", killed},         {"refused", refused},
                     {"workers", workers}, {"survives", ask_too_much}, {"chatter", chatter}};

    kept = malloc(4 * MB);
    await_ticks(1);
    for (size_t i = 0; argc > 1 && i < sizeof scenarios / sizeof *scenarios; i++)
        if (strcmp(argv[1], scenarios[i].name) == 0)
            scenarios[i].run();
    usleep(200000);
    return 0;
}
