/* Resident memory that rises while the heap's live bytes need not. */
#include "../scenario.h"

#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { PAGE = 4096, MOST_ITERATIONS = 4096 };

static void *touched(size_t size)
{
    return memset(keep(malloc(size)), 1, size);
}

/* ---- Fragmentation ---- */

enum { PATCHES = 4, TAG = 32 };

static size_t patch_size(long iteration)
{
    return 20000 + 64 * (size_t)iteration;
}

/* As many bytes are freed as the tags take, so the live bytes are level. */
static void make_room_for_tags(long iteration)
{
    static void *reserve;

    REQUIRE(iteration < MOST_ITERATIONS);
    reserve = keep(realloc(reserve, (size_t)(MOST_ITERATIONS - iteration) * PATCHES * TAG));
}

static void **tags;

static void free_tags(void)
{
    for (void **next; tags; tags = next) {
        next = *tags;
        free(tags);
    }
}

static void hold_tag(void **tag)
{
    if (!tags)
        atexit(free_tags);
    *tag = tags;
    tags = tag;
}

/* Only a tag is kept of each patch, and the hole after it is just too small for the next. */
static void holes(long iteration, long leak)
{
    void *patches[PATCHES];

    make_room_for_tags(iteration);
    for (int i = 0; i < PATCHES; i++)
        patches[i] = touched(patch_size(iteration));
    for (int i = 0; i < PATCHES; i++)
        hold_tag(keep(realloc(patches[i], TAG)));
    if (leak > 1)
        touched((size_t)leak);
}

static void holes_trimmed(long iteration, long leak)
{
    holes(iteration, leak);
    if (iteration % 16 == 0)
        malloc_trim(0);
}

static void holes_reused(long iteration, long unused)
{
    static char *patch;

    (void)unused;
    make_room_for_tags(iteration);
    patch = patch ? patch : touched(patch_size(MOST_ITERATIONS));
    for (int i = 0; i < PATCHES; i++)
        hold_tag(memcpy(touched(TAG), memset(patch, 2, patch_size(iteration)), TAG));
}

/* Prints where in the heap the next blocks come to lie. */
static void layout(long iteration, long unused)
{
    static char *first;
    char *block = keep(malloc(24 + 16 * (size_t)iteration));

    (void)unused;
    first = first ? first : block - (uintptr_t)block % PAGE;
    if (iteration <= 32)
        printf("block at %td\n", block - first);
}

/* ---- Arenas ---- */

struct worker {
    pthread_t thread;
    sem_t start, done;
    void (*task)(long iteration, long amount);
    long iteration, amount;
};

static void *work(void *argument)
{
    for (struct worker *worker = argument; sem_wait(&worker->start) == 0; sem_post(&worker->done))
        worker->task(worker->iteration, worker->amount);
    return NULL;
}

/* One thread at a time is at work. */
static void hand_over(long index, void (*task)(long, long), long iteration, long amount)
{
    enum { WORKERS = 8 };
    static struct worker workers[WORKERS];
    struct worker *worker = &workers[index % WORKERS];

    for (struct worker *at = workers; iteration == 1 && at < workers + WORKERS; at++)
        REQUIRE(sem_init(&at->start, 0, 0) == 0 && sem_init(&at->done, 0, 0) == 0 &&
                pthread_create(&at->thread, NULL, work, at) == 0);
    worker->task = task;
    worker->iteration = iteration;
    worker->amount = amount;
    REQUIRE(sem_post(&worker->start) == 0 && sem_wait(&worker->done) == 0);
}

/* The thread's first result lies above its scratch space, which its arena then keeps. */
static void use_scratch(long iteration, long bytes)
{
    enum { PART = 40000 };
    static _Thread_local void *result;
    void **list = NULL;

    (void)iteration;
    for (long taken = 0; taken < bytes; taken += PART) {
        void **part = touched(PART);
        *part = list;
        list = part;
    }
    result = result ? result : touched(PART);
    for (void **next; list; list = next) {
        next = *list;
        free(list);
    }
}

static void arenas(long iteration, long bytes)
{
    hand_over(iteration, use_scratch, iteration, bytes);
}

static void holes_in_one_thread(long iteration, long leak)
{
    hand_over(0, holes, iteration, leak);
}

/* ---- First touches ---- */

static char *history(long iteration, long row)
{
    static char *rows;

    rows = rows ? rows : keep(malloc((size_t)row * MOST_ITERATIONS));
    return rows + iteration * row;
}

static void first_touches(long iteration, long row)
{
    memset(history(iteration, row), 1, (size_t)row);
}

static void touched_beforehand(long iteration, long row)
{
    if (iteration == 1)
        memset(history(0, row), 1, (size_t)row * MOST_ITERATIONS);
    first_touches(iteration, row);
}

/* ---- The heap and mappings themselves ---- */

static void small_blocks(long iteration, long size)
{
    (void)iteration;
    for (int i = 0; i < 256; i++)
        touched((size_t)size);
}

static void keep_mapping(void *start, long size)
{
    REQUIRE(start != MAP_FAILED);
    memset(start, 1, (size_t)size);
}

static void mappings(long iteration, long size)
{
    (void)iteration;
    keep_mapping(mmap(NULL, (size_t)size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), size);
}

static void raw_mappings(long iteration, long size)
{
    (void)iteration;
    keep_mapping(
        (void *)syscall(SYS_mmap, NULL, size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0L),
        size);
}

static void blocks_and_mappings(long iteration, long size)
{
    keep(malloc((size_t)size));
    mappings(iteration, PAGE);
}

/* ---- Files in memory ---- */

enum { IN_MEMFD, DUPLICATED, MAPPED, MAPPED_PRIVATELY, HIGH, UNLINKED, LINKED, SPARSE, OUTPUT };

static char linked_name[64];

static void remove_linked(void)
{
    shm_unlink(linked_name);
}

static int open_file(long how)
{
    if (how != UNLINKED && how != LINKED)
        return memfd_create("log", 0);
    snprintf(linked_name, sizeof linked_name, "/memslope-test.%d", getpid());

    const int fd = shm_open(linked_name, O_RDWR | O_CREAT | O_EXCL, 0600);
    if (how == UNLINKED)
        remove_linked();
    else
        atexit(remove_linked);
    return fd;
}

static void memory_file(long iteration, long how)
{
    static const char page[PAGE];
    static int fd;

    if (iteration == 1) {
        REQUIRE((fd = open_file(how)) >= 0);
        if (how == DUPLICATED || how == OUTPUT)
            REQUIRE(dup(fd) >= 0 && dup2(fd, how == OUTPUT ? STDOUT_FILENO : 100) >= 0);
        if (how == HIGH)
            REQUIRE(dup2(fd, 900) >= 0 && close(fd) == 0 && (fd = 900));
    }
    REQUIRE(how == SPARSE ? ftruncate(fd, iteration * PAGE) == 0 : write(fd, page, PAGE) == PAGE);
    if (how == MAPPED || how == MAPPED_PRIVATELY)
        REQUIRE(mmap(NULL, PAGE, PROT_READ, how == MAPPED ? MAP_SHARED : MAP_PRIVATE, fd,
                     (iteration - 1) * PAGE) != MAP_FAILED);
}

/* A new file in each iteration, of which one in `period` is left open. */
static void memory_files(long iteration, long period)
{
    const int fd = memfd_create("part", 0);

    REQUIRE(fd >= 0 && posix_fallocate(fd, 0, PAGE) == 0);
    if (period == 0 || iteration % period != 0)
        close(fd);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"holes", holes},
        {"holes_trimmed", holes_trimmed},
        {"holes_reused", holes_reused},
        {"holes_in_one_thread", holes_in_one_thread},
        {"layout", layout},
        {"arenas", arenas},
        {"first_touches", first_touches},
        {"touched_beforehand", touched_beforehand},
        {"small_blocks", small_blocks},
        {"mappings", mappings},
        {"raw_mappings", raw_mappings},
        {"blocks_and_mappings", blocks_and_mappings},
        {"memory_file", memory_file},
        {"memory_files", memory_files},
        {0},
    };

    return run_scenario(scenarios, argc, argv);
}
