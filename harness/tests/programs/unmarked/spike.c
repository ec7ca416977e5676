/* spike SCENARIO: holds 4 MB, and once, between two ticks of stepped_clock.c, much more. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MB = 1000000, THREADS = 4, NODE = 1000 };

static void *volatile kept, *volatile brief;
static pthread_barrier_t barrier;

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

/* Sends a byte, and waits for one. */
static void call(int line)
{
    char byte = 0;

    if (write(line, &byte, 1) != 1 || read(line, &byte, 1) != 1)
        _exit(0);
}

/* Two workers share their parent's 100 MB, and hold 20 MB each until both have it. */
static void workers(void)
{
    int lines[2], ends[2];
    char byte;

    kept = malloc(100 * MB);
    usleep(50000);
    for (int i = 0; i < 2; i++) {
        if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
            exit(2);
        if (fork() == 0) {
            close(ends[0]);
            call(ends[1]);
            brief = make_list(20 * MB);
            call(ends[1]);
        }
        lines[i] = ends[0];
        if (read(lines[i], &byte, 1) != 1)
            exit(2);
    }
    usleep(200000);
    call(lines[0]);
    call(lines[1]);
    usleep(100000);
    close(lines[0]);
    close(lines[1]);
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
    usleep(200000);
    for (size_t i = 0; argc > 1 && i < sizeof scenarios / sizeof *scenarios; i++)
        if (strcmp(argv[1], scenarios[i].name) == 0)
            scenarios[i].run();
    usleep(200000);
    return 0;
}
