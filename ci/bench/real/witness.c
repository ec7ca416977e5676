/*
 * Preloaded by `benchmark.py --truth` in place of memslope, of which it has only the marks' table.
 * It appends lines of "PROCESS WHEN HEAP RESIDENT DESCRIPTORS" to the file WITNESS_LOG.
 *
 *   WITNESS_LENGTH   the count that memslope_begin() returns; its last tenth is sampled
 *   WITNESS_CLOCK    if set, every process is sampled by the clock instead
 */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <memslope.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { END_SAMPLES = 16, PERIOD_US = 10000 };

static char log_path[4096];
static bool by_clock;
static long length, ticks;

static long bytes_after(const char *status, const char *label)
{
    const char *line = strstr(status, label);

    return line ? strtol(line + strlen(label), NULL, 10) * 1024 : 0;
}

/* Without the pages of files, which come and go with the machine's load. */
static long resident_bytes(void)
{
    char status[4096] = "";
    int fd = open("/proc/self/status", O_RDONLY | O_CLOEXEC);

    if (fd < 0 || read(fd, status, sizeof status - 1) < 0)
        abort();
    close(fd);
    return bytes_after(status, "RssAnon:") + bytes_after(status, "RssShmem:");
}

/* Adds the size of each memfd to `resident`: its pages are in no mapping. */
static long count_descriptors(long *resident)
{
    DIR *folder = opendir("/proc/self/fd");
    long count = 0;

    if (!folder)
        abort();
    for (const struct dirent *entry; (entry = readdir(folder)); count++) {
        char target[16] = "";
        struct stat status;

        if (readlinkat(dirfd(folder), entry->d_name, target, sizeof target - 1) > 0 &&
            strstr(target, "/memfd:") && fstatat(dirfd(folder), entry->d_name, &status, 0) == 0)
            *resident += status.st_blocks * 512;
    }
    closedir(folder);
    return count;
}

static void sample(long when)
{
    struct mallinfo2 heap = mallinfo2();
    long resident = resident_bytes(), descriptors = count_descriptors(&resident);
    int fd = open(log_path, O_WRONLY | O_APPEND | O_CLOEXEC);

    dprintf(fd, "%d %ld %zu %ld %ld\n", getpid(), when, heap.uordblks + heap.hblkhd, resident,
            descriptors);
    close(fd);
}

static void *sample_by_clock(void *unused)
{
    struct timespec now;

    /* A program's setuid() interrupts the sleep, though every signal is blocked. */
    while ((usleep(PERIOD_US) == 0 || errno == EINTR) && clock_gettime(CLOCK_MONOTONIC, &now) == 0)
        sample(now.tv_sec * 1000 + now.tv_nsec / 1000000);
    return unused;
}

static void start_clock(void)
{
    sigset_t all, usual;
    pthread_t thread;

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &usual);
    pthread_create(&thread, NULL, sample_by_clock, NULL);
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
}

static long begin(long iterations)
{
    return length ? length : iterations;
}

static void tick(void)
{
    long left = length - ++ticks, stride = length / 10 / END_SAMPLES + 1;

    if (!by_clock && left <= length / 10 && left % stride == 0)
        sample(ticks);
}

static const struct memslope_hooks hooks = {
    .signature = MEMSLOPE_HOOKS_SIGNATURE, .begin = begin, .tick = tick};

char *getenv(const char *name)
{
    size_t size = strlen(name);

    if (strcmp(name, MEMSLOPE_HOOKS_NAME) == 0)
        return (char *)&hooks;
    for (char **entry = environ; entry && *entry; entry++)
        if (strncmp(*entry, name, size) == 0 && (*entry)[size] == '=')
            return *entry + size + 1;
    return NULL;
}

__attribute__((constructor)) static void start(void)
{
    const char *path = getenv("WITNESS_LOG"), *count = getenv("WITNESS_LENGTH");

    if (!path || !count)
        return;
    snprintf(log_path, sizeof log_path, "%s", path);
    length = strtol(count, NULL, 10);
    by_clock = getenv("WITNESS_CLOCK");
    if (by_clock) {
        start_clock();
        pthread_atfork(NULL, NULL, start_clock);
    }
}
