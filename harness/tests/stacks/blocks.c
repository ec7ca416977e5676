/* Scenarios of what happens to blocks, and to the record. */
#include "scenario.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MIB = 1 << 20 };

void *__libc_malloc(size_t size);

ALLOCATOR(leak)
ALLOCATOR(set_up)
ALLOCATOR(cache)
ALLOCATOR(churn)

static void *cached[ITERATIONS], *grown;
static size_t cached_count;

__attribute__((destructor)) static void release_cache(void)
{
    while (cached_count > 0)
        free(cached[--cached_count]);
}

static OWN_FRAME void grow(void)
{
    REQUIRE((grown = realloc(grown, 16 * cached_count)));
}

static OWN_FRAME void leak_otherwise(void)
{
    void *block;

    KEEP(calloc(3, 5));
    KEEP(aligned_alloc(64, 64));
    REQUIRE(posix_memalign(&block, 4096, 21) == 0);
    KEEP(block);
}

static OWN_FRAME void mixed_step(void)
{
    /* Around the sizes at which a shadow cell spills, and one with a mapping of its own. */
    static const size_t sizes[] = {0, 1, 2045, 2046, 2047, 2048, 65533, 65534, 65535, 40 * MIB};

    leak(100);
    leak_otherwise();
    cached[cached_count++] = cache(3000);
    grow();
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
        free(churn(sizes[i]));
}

static void mixed(void)
{
    set_up(5000);
    loop(mixed_step);
}

static void leak_100(void)
{
    leak(100);
}

static void ticks_only(void)
{
    for (int i = 0; i < ITERATIONS; i++) {
        leak_100();
        memslope_tick();
    }
}

static void killed(void)
{
    loop(leak_100);
    raise(SIGKILL);
}

static void failed_realloc_step(void)
{
    static volatile size_t too_much = SIZE_MAX / 4;

    REQUIRE(!realloc(leak(100), too_much));
    void *block = churn(5000);
    REQUIRE(!realloc(block, too_much));
    free(block);
}

static void failed_realloc(void)
{
    loop(failed_realloc_step);
}

static OWN_FRAME void adopt(void)
{
    KEEP(realloc(__libc_malloc(24), 100));
}

static void foreign_step(void)
{
    free(__libc_malloc(100));
    adopt();
}

static void foreign(void)
{
    loop(foreign_step);
}

/* For a while there is no descriptor to write the record with. */
static void no_descriptors(void)
{
    struct rlimit usual;

    REQUIRE(getrlimit(RLIMIT_NOFILE, &usual) == 0);
    memslope_begin(ITERATIONS);
    REQUIRE(setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, usual.rlim_max}) == 0);
    ticks_only();
    REQUIRE(setrlimit(RLIMIT_NOFILE, &usual) == 0);
}

/* Stands in for a full disk. */
static void file_limit(void)
{
    memslope_begin(ITERATIONS);
    REQUIRE(setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, 1000}) == 0);
    ticks_only();
}

static OWN_FRAME void map_all_kinds(void)
{
    const int access = PROT_READ | PROT_WRITE, anonymous = MAP_PRIVATE | MAP_ANONYMOUS;
    const int file = memfd_create("segment", 0), segment = shmget(IPC_PRIVATE, 5 * MIB, 0600);

    KEEP(malloc(MIB));
    KEEP(malloc(MIB - 1));
    KEEP(malloc(MIB - 1)); /* the kernel merges these into one mapping that is large enough */
    KEEP(mmap(NULL, 3 * MIB, access, anonymous, -1, 0));
    KEEP(mmap(NULL, 4 * MIB, access, MAP_SHARED, file, 0));
    KEEP(shmat(segment, NULL, 0));
    shmctl(segment, IPC_RMID, NULL);
    KEEP(mmap(NULL, 64 * MIB, PROT_NONE, anonymous, -1, 0));
    KEEP(syscall(SYS_mmap, NULL, 6 * MIB, access, anonymous, -1, 0));
    KEEP(syscall(SYS_mmap, NULL, 7 * MIB, access, MAP_SHARED, file, 0));
}

static void large(void)
{
    set_up(2 * MIB);
    memslope_begin(ITERATIONS);
    for (int i = 1; i <= 20; i++) {
        if (i == 7)
            map_all_kinds();
        memslope_tick();
    }
    leak(8 * MIB);
    raise(SIGKILL);
}

static void full_log(void)
{
    for (int i = 0; i < 70000; i++)
        free(churn(50000));
    memslope_tick();
}

/* A library that patches mmap() must find libc's, as it would without the tracker. */
static void mmap_lookup(void)
{
    Dl_info found;

    memslope_tick();
    REQUIRE(dladdr(dlsym(RTLD_DEFAULT, "mmap"), &found) && strstr(found.dli_fname, "libc.so"));
}

/* Two pools that grow in steps of different periods, under garbage that comes and goes. */
static void pools_step(void)
{
    static uint64_t state = RANDOM_SEED;
    static void *garbage;
    static long iteration;

    if (++iteration % 64 == 0)
        leak(64 * 800);
    if (iteration % 300 == 0)
        set_up(300 * 200);
    free(garbage);
    garbage = churn(next_random(&state) % 30000);
}

static void pools(void)
{
    loop(pools_step);
}

static OWN_FRAME void hold_handles(void)
{
    uint32_t (*charge)(const char *, int64_t) = dlsym(RTLD_DEFAULT, "probe_charge");
    void (*release)(uint32_t, int64_t) = dlsym(RTLD_DEFAULT, "probe_release");

    release(charge("handles", 3), 1);
    charge("device", 256);
    NO_TAIL_CALL();
}

static void other_metrics(void)
{
    loop(hold_handles);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"mixed", mixed},
        {"ticks_only", ticks_only},
        {"killed", killed},
        {"failed_realloc", failed_realloc},
        {"foreign", foreign},
        {"no_descriptors", no_descriptors},
        {"file_limit", file_limit},
        {"large", large},
        {"full_log", full_log},
        {"mmap_lookup", mmap_lookup},
        {"pools", pools},
        {"other_metrics", other_metrics},
        {0},
    };
    return run_scenario(scenarios, argc, argv);
}
