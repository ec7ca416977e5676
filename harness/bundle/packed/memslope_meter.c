/*
 * A small stand-in for memslope, which run.sh links into the reproducer. It answers the marks of
 * memslope.h, follows the process's memory from tick to tick, and writes what it saw at exit.
 * Linux with glibc. run.sh sets:
 *
 *   METER_ITERATIONS  the count that memslope_begin() returns
 *   METER_METRICS     a line for each metric: the least growth per iteration that counts, its name
 *   METER_QUARANTINE  bytes of freed blocks to hold back, so that their addresses are not reused
 *   METER_OUTPUT      the folder in which each process writes its findings
 */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "memslope.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <stdint.h>
#include <sys/stat.h>
#include <unistd.h>

/* ---- The heap: live bytes, as they were requested ---- */

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *address, size_t size);
void *__libc_memalign(size_t alignment, size_t size);
void __libc_free(void *address);

enum { BUCKETS = 1048573, LARGE_BLOCK = 4096 };

struct block {
    void *address;
    size_t size;
    struct block *next;
};

static pthread_mutex_t heap_lock = PTHREAD_MUTEX_INITIALIZER;
static struct block *live[BUCKETS];
static long long heap_bytes, quarantine_limit;

/* Large blocks queue apart, or a few of them would flush out all the small ones. */
static struct {
    struct block *oldest, *newest;
    long long bytes;
} held[2];

static void lock_heap(void)
{
    pthread_mutex_lock(&heap_lock);
}

static void unlock_heap(void)
{
    pthread_mutex_unlock(&heap_lock);
}

static void *note(void *address, size_t size)
{
    struct block *block = address ? __libc_malloc(sizeof *block) : NULL;
    struct block **bucket = &live[(uintptr_t)address % BUCKETS];

    if (block) {
        lock_heap();
        *block = (struct block){address, size, *bucket};
        *bucket = block;
        heap_bytes += (long long)size;
        unlock_heap();
    }
    return address;
}

static struct block *forget(void *address)
{
    struct block **link = &live[(uintptr_t)address % BUCKETS], *block;

    lock_heap();
    while ((block = *link) && block->address != address)
        link = &block->next;
    if (block) {
        *link = block->next;
        heap_bytes -= (long long)block->size;
    }
    unlock_heap();
    return block;
}

static void hold(struct block *block)
{
    const int queue = block->size > LARGE_BLOCK;

    block->next = NULL;
    lock_heap();
    *(held[queue].oldest ? &held[queue].newest->next : &held[queue].oldest) = block;
    held[queue].newest = block;
    held[queue].bytes += (long long)malloc_usable_size(block->address);
    while (held[queue].bytes > quarantine_limit && (block = held[queue].oldest)) {
        held[queue].oldest = block->next;
        held[queue].bytes -= (long long)malloc_usable_size(block->address);
        __libc_free(block->address);
        __libc_free(block);
    }
    unlock_heap();
}

void free(void *address)
{
    struct block *block = address ? forget(address) : NULL;

    if (block && quarantine_limit > 0) {
        hold(block);
    } else {
        __libc_free(block);
        __libc_free(address);
    }
}

void *malloc(size_t size)
{
    return note(__libc_malloc(size), size);
}

void *calloc(size_t count, size_t size)
{
    return note(__libc_calloc(count, size), count * size);
}

void *realloc(void *address, size_t size)
{
    if (address && size > 0 && quarantine_limit > 0 && size > malloc_usable_size(address)) {
        void *moved = malloc(size);
        if (moved) {
            memcpy(moved, address, malloc_usable_size(address));
            free(address);
        }
        return moved;
    }

    struct block *block = address ? forget(address) : NULL;
    void *resized = __libc_realloc(address, size);
    if (!resized && size > 0 && block)
        note(address, block->size);
    __libc_free(block);
    return note(resized, size);
}

void *memalign(size_t alignment, size_t size)
{
    return note(__libc_memalign(alignment, size), size);
}

void *aligned_alloc(size_t alignment, size_t size)
{
    return memalign(alignment, size);
}

void *valloc(size_t size)
{
    return memalign((size_t)getpagesize(), size);
}

void *pvalloc(size_t size)
{
    const size_t page = (size_t)getpagesize();
    return valloc((size + page - 1) / page * page);
}

int posix_memalign(void **result, size_t alignment, size_t size)
{
    if (alignment < sizeof(void *) || (alignment & (alignment - 1)))
        return EINVAL;

    void *address = memalign(alignment, size);
    if (address)
        *result = address;
    return address ? 0 : ENOMEM;
}

/* ---- The other metrics, from the kernel ---- */

static long long read_heap(void)
{
    lock_heap();
    const long long bytes = heap_bytes;
    unlock_heap();
    return bytes;
}

/* `sharing` is 'p' or 's'. Space that is only reserved does not count. 0 stands for any inode. */
static long long mapping_bytes(char sharing, unsigned long long inode)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    long long bytes = 0;
    char *line = NULL, *rest;

    for (size_t size = 0; maps && getline(&line, &size, maps) > 0;) {
        const unsigned long long start = strtoull(line, &rest, 16);
        const unsigned long long end = strtoull(rest + 1, &rest, 16);
        if (strncmp(rest, " ---", 4) != 0 && rest[4] == sharing &&
            (!inode || strtoull(strchr(strchr(rest, ':'), ' '), NULL, 10) == inode))
            bytes += (long long)(end - start);
    }
    free(line);
    if (maps)
        fclose(maps);
    return bytes;
}

static long long read_mapped(void)
{
    const long long bytes = mapping_bytes('p', 0);
#if __GLIBC_PREREQ(2, 33)
    const struct mallinfo2 own = mallinfo2();
    return bytes - (long long)own.arena - (long long)own.hblkhd;
#else
    const struct mallinfo own = mallinfo();
    return bytes - (unsigned)own.arena - (unsigned)own.hblkhd;
#endif
}

/* A memfd, or an unlinked file on tmpfs. Only files in memory have seals. */
static int is_memory_file(int fd, struct stat *file)
{
    return fcntl(fd, F_GET_SEALS) >= 0 && fstat(fd, file) == 0 && file->st_nlink == 0;
}

/* With what each open file in memory holds beyond its mappings, unless it is a standard stream. */
static long long read_shared(void)
{
    enum { MOST_FILES = 4096 };
    static struct stat files[MOST_FILES];
    DIR *folder = opendir("/proc/self/fd");
    long long bytes = mapping_bytes('s', 0);
    int count = 0;

    for (const struct dirent *entry; folder && count < MOST_FILES && (entry = readdir(folder));) {
        const int fd = (int)strtol(entry->d_name, NULL, 10);
        const struct stat *file = &files[count], *same = files;

        if (!is_memory_file(fd, &files[count]))
            continue;
        while (same->st_ino != file->st_ino || same->st_dev != file->st_dev)
            same++;
        count += same == file;
        if (same == file && fd > STDERR_FILENO) {
            const long long rest = file->st_blocks * 512 - mapping_bytes('s', file->st_ino);
            bytes += rest > 0 ? rest : 0;
        }
    }
    if (folder)
        closedir(folder);
    return bytes;
}

static long long count_entries(const char *path)
{
    DIR *folder = opendir(path);
    long long count = 0;

    while (folder && readdir(folder))
        count++;
    if (folder)
        closedir(folder);
    return count;
}

static long long read_fds(void)
{
    return count_entries("/proc/self/fd");
}

static long long read_threads(void)
{
    return count_entries("/proc/self/task");
}

static long long read_rss(void)
{
    FILE *file = fopen("/proc/self/statm", "r");
    char line[128];
    const char *resident = file && fgets(line, sizeof line, file) ? strchr(line, ' ') : NULL;

    if (file)
        fclose(file);
    return resident ? strtoll(resident, NULL, 10) * getpagesize() : 0;
}

/* ---- The series: the lowest value in each of up to SPANS equal spans of iterations ---- */

enum { SPANS = 256, MOST_METRICS = 32, FEWEST_SPANS = 12 };

static struct metric {
    const char *name, *unit;
    long long (*read)(void); /* NULL for a gauge */
    double least_slope;
    int seen;
    long long value, start, lowest[SPANS], last[SPANS];
} metrics[MOST_METRICS];

static int metric_count, spans;
static long span_length = 1, ticks;
static pid_t looping_process;

static void add_metric(double least_slope, const char *name)
{
    static const struct {
        const char *name, *unit;
        long long (*read)(void);
    } known[] = {
        {"heap", " B", read_heap}, {"mapped", " B", read_mapped}, {"shared", " B", read_shared},
        {"rss", " B", read_rss},   {"fds", "", read_fds},         {"threads", "", read_threads},
    };
    struct metric *metric = &metrics[metric_count++];

    metric->name = name;
    metric->unit = "";
    metric->least_slope = least_slope;
    for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
        if (strcmp(name, known[i].name) == 0) {
            metric->unit = known[i].unit;
            metric->read = known[i].read;
            metric->seen = 1;
        }
    }
}

static const char *setting(const char *name)
{
    const char *value = getenv(name);
    return value ? value : "";
}

static long begin(long iterations)
{
    const long chosen = strtol(setting("METER_ITERATIONS"), NULL, 10);

    for (int i = 0; i < metric_count && !looping_process; i++)
        metrics[i].start = metrics[i].read ? metrics[i].read() : metrics[i].value;
    looping_process = getpid();
    return chosen > 0 ? chosen : iterations;
}

static long long lower(long long a, long long b)
{
    return a < b ? a : b;
}

static void merge_spans(void)
{
    spans /= 2;
    span_length *= 2;
    for (struct metric *metric = metrics; metric < metrics + metric_count; metric++) {
        for (int i = 0; i < spans; i++) {
            metric->lowest[i] = lower(metric->lowest[2 * i], metric->lowest[2 * i + 1]);
            metric->last[i] = metric->last[2 * i + 1];
        }
    }
}

/* Asking the kernel is slow, so that is done only at each end of a span. */
static void tick(void)
{
    if (!looping_process)
        begin(0);
    if (spans == SPANS)
        merge_spans();

    const int opens = ticks % span_length == 0, closes = ++ticks % span_length == 0;
    for (struct metric *metric = metrics; metric < metrics + metric_count; metric++) {
        if (metric->read && (opens || closes || metric->read == read_heap))
            metric->value = metric->read();
        metric->lowest[spans] = opens ? metric->value : lower(metric->lowest[spans], metric->value);
        metric->last[spans] = metric->value;
    }
    spans += closes;
}

/* A result spells each byte that cannot be printed as \xNN. */
static int spells(const char *printed, const char *name)
{
    for (char code[8]; *name; name++) {
        snprintf(code, sizeof code, "\\x%02x", (unsigned char)*name);
        if (strncmp(printed, code, 4) == 0)
            printed += 4;
        else if (*printed++ != *name)
            return 0;
    }
    return !*printed;
}

static void gauge(const char *name, long long value)
{
    for (struct metric *metric = metrics; metric < metrics + metric_count; metric++) {
        if (!metric->read && name && spells(metric->name, name)) {
            metric->start = metric->seen ? metric->start : value;
            metric->value = value;
            metric->seen = 1;
        }
    }
}

static void ignore(const char *text)
{
    (void)text;
}

/* ---- The verdict ---- */

/* A leak is never given back, so what counts is the level that the rest of the run stays above. */
static long long floor_from(const struct metric *metric, int span)
{
    long long floor = metric->lowest[span];

    while (++span < spans)
        floor = lower(floor, metric->lowest[span]);
    return floor;
}

static double slope_between(const struct metric *metric, int from, int to)
{
    return (double)(floor_from(metric, to) - floor_from(metric, from)) /
           ((double)(to - from) * (double)span_length);
}

/*
 * The slope without one-time costs, such as a pool that MPI enlarges when one rank runs ahead.
 * What recurs happens at least three times, so a rise that dwarfs the third largest is left out.
 */
static double recurring_slope(const struct metric *metric, int from, int to)
{
    enum { RECURRING = 3, DWARFS = 4 };
    long long largest[RECURRING] = {0}, total = 0;
    int counted = to - from;

    for (int span = from; span < to; span++) {
        long long rise = floor_from(metric, span + 1) - floor_from(metric, span);

        total += rise;
        for (int i = 0; i < RECURRING; i++) {
            const long long smaller = lower(largest[i], rise);
            largest[i] += rise - smaller;
            rise = smaller;
        }
    }

    const long long usual = largest[RECURRING - 1];
    for (int i = 0; usual > 0 && largest[i] > DWARFS * usual; i++) {
        total -= largest[i];
        counted--;
    }
    return (double)total / ((double)counted * (double)span_length);
}

/*
 * Growth raises the floor each time the run doubles in length, whether it comes evenly or in a
 * pool's steps. A one-time cost raises it once. Where in doubt, run.sh runs longer, and then takes
 * "stepping" as growth and "settling" as none.
 */
static const char *judge(const struct metric *metric, int end)
{
    const int early = slope_between(metric, end / 8, end / 4) > metric->least_slope;
    const int middle = slope_between(metric, end / 4, end / 2) > metric->least_slope;
    const int late = slope_between(metric, end / 2, end) > metric->least_slope;

    if (early && middle && late)
        return slope_between(metric, end * 3 / 4, end) > 0 ? "growing" : "stepping";
    return middle || late ? "settling" : "flat";
}

static const char *rank_name(void)
{
    static const char *const names[] = {"PMI_RANK",    "OMPI_COMM_WORLD_RANK", "PMIX_RANK",
                                        "PALS_RANKID", "ALPS_APP_PE",          "FLUX_TASK_RANK",
                                        "SLURM_PROCID"};

    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (*setting(names[i]))
            return setting(names[i]);
    return "0";
}

static void write_metric(FILE *file, const struct metric *metric)
{
    static const int eighths[] = {1, 2, 4, 6, 8};
    const int end = spans - 1 - spans / 32;

    if (!metric->seen || spans < FEWEST_SPANS) {
        fprintf(file, "=> unknown: %s %s\n", metric->name,
                metric->seen ? "needs more iterations" : "cannot be read here without memslope");
        return;
    }
    fprintf(file, "  iterations   %s on rank %s, since the loop began\n", metric->name,
            rank_name());
    for (size_t i = 0; i < sizeof eighths / sizeof *eighths; i++) {
        const int span = spans * eighths[i] / 8;
        fprintf(file, "%12ld %+14lld%s\n", span * span_length,
                metric->last[span - 1] - metric->start, metric->unit);
    }
    fprintf(file, "=> %s: %s changes by %.6g%s per iteration\n", judge(metric, end), metric->name,
            recurring_slope(metric, end / 8, end), metric->unit);
}

static void write_findings(void)
{
    char path[4096];

    if (looping_process != getpid())
        return;
    snprintf(path, sizeof path, "%s/%s.%ld", setting("METER_OUTPUT"), rank_name(), (long)getpid());

    FILE *file = *setting("METER_OUTPUT") ? fopen(path, "w") : NULL;
    for (int i = 0; i < metric_count; i++)
        write_metric(file ? file : stdout, &metrics[i]);
    if (file && (fflush(file) != 0 || ferror(file)))
        unlink(path); /* or the part that was written could pass for the whole */
    if (file)
        fclose(file);
}

/* ---- The marks ---- */

__attribute__((constructor)) static void start_meter(void)
{
    static char list[16384];
    char *line, *rest, *name;

    snprintf(list, sizeof list, "%s", setting("METER_METRICS"));
    for (line = strtok_r(list, "\n", &rest); line && metric_count < MOST_METRICS;
         line = strtok_r(NULL, "\n", &rest)) {
        const double least_slope = strtod(line, &name);
        add_metric(least_slope, name + (*name == ' '));
    }
    quarantine_limit = strtoll(setting("METER_QUARANTINE"), NULL, 10);
    pthread_atfork(lock_heap, unlock_heap, unlock_heap);
    atexit(write_findings);
}

#ifdef FOR_PYTHON /* which finds these by name */
long meter_begin(long iterations)
{
    return begin(iterations);
}

void meter_tick(void)
{
    tick();
}

void meter_gauge(const char *name, long long value)
{
    gauge(name, value);
}
#endif

char *__real_getenv(const char *name);
char *__wrap_getenv(const char *name);

/* The marks ask getenv() for their hooks, and the linker's --wrap=getenv sends them here. */
char *__wrap_getenv(const char *name)
{
    static struct memslope_hooks hooks = {
        MEMSLOPE_HOOKS_SIGNATURE, begin, tick, ignore, gauge, ignore};

    return strcmp(name, MEMSLOPE_HOOKS_NAME) == 0 ? hooks.signature : __real_getenv(name);
}
