/* Leaks mappings and descriptors that have names, in the current folder. */
#include "scenario.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#define NO_INLINE __attribute__((noinline))

enum { ACCESS = PROT_READ | PROT_WRITE, UNIT = 65536 };

static NO_INLINE char *map(int fd, size_t size, int flags)
{
    REQUIRE(fd < 0 || ftruncate(fd, (off_t)size) == 0);
    char *start = mmap(NULL, size, ACCESS, fd < 0 ? flags | MAP_ANONYMOUS : flags, fd, 0);
    REQUIRE(start != MAP_FAILED && (fd < 0 || close(fd) == 0));
    return start;
}

static int deleted_file(const char *prefix)
{
    char name[64];

    snprintf(name, sizeof name, "%sXXXXXX", prefix);
    int fd = mkstemp(name);
    REQUIRE(fd >= 0 && unlink(name) == 0);
    return fd;
}

static NO_INLINE void *attach(size_t size)
{
    int segment = shmget(IPC_PRIVATE, size, 0600);
    void *start = shmat(segment, NULL, 0);

    REQUIRE(segment >= 0 && shmctl(segment, IPC_RMID, NULL) == 0 && start != (void *)-1);
    return start;
}

static void kinds(long iteration, long killed_at)
{
    if (iteration == 1)
        map(deleted_file("vader_segment.node7."), 9 * UNIT, MAP_SHARED);
    if (iteration == killed_at && killed_at > 1)
        raise(SIGKILL);
    map(deleted_file("ucx_shm_posix_"), 5 * UNIT, MAP_SHARED);
    map(deleted_file("halo-"), 4 * UNIT, MAP_SHARED);
    attach(3 * UNIT);
    map(memfd_create("ring", 0), 2 * UNIT, MAP_SHARED);
    map(-1, UNIT, MAP_SHARED);
    map(-1, 6 * UNIT, MAP_PRIVATE);
}

static NO_INLINE void keep_the_ends(void)
{
    REQUIRE(munmap(map(-1, 4 * UNIT, MAP_PRIVATE) + UNIT, 2 * UNIT) == 0);
}

static NO_INLINE void give_all_back(void)
{
    char *moved = mremap(map(-1, UNIT, MAP_PRIVATE), UNIT, 8 * UNIT, MREMAP_MAYMOVE);
    REQUIRE(moved != MAP_FAILED && munmap(moved, 8 * UNIT) == 0 && shmdt(attach(UNIT)) == 0);
}

static NO_INLINE void map_unseen(size_t size)
{
    REQUIRE(syscall(SYS_mmap, NULL, size, ACCESS, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != -1);
}

static void stacks(long iteration, long unseen_units)
{
    (void)iteration;
    keep_the_ends();
    give_all_back();
    if (unseen_units > 0)
        map_unseen((size_t)unseen_units * UNIT);
}

/* Each in a new place, so that no later mapping shows the earlier ones to be gone. */
static void unmapped_unseen(long iteration, long amount)
{
    char *place = (char *)(1L << 33) + iteration * UNIT;

    (void)amount;
    REQUIRE(mmap(place, UNIT, ACCESS, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == place);
    REQUIRE(syscall(SYS_munmap, place, UNIT) == 0);
}

static void descriptors(long iteration, long amount)
{
    char name[32];
    int ends[2];

    (void)amount;
    snprintf(name, sizeof name, "step%ld.h5", iteration);
    REQUIRE(open(name, O_CREAT | O_RDWR, 0600) >= 0);
    REQUIRE(open("mesh2.h5", O_CREAT | O_RDWR, 0600) >= 0);
    REQUIRE(pipe(ends) == 0 && socket(AF_UNIX, SOCK_STREAM, 0) >= 0 && eventfd(0, 0) >= 0);
}

/* More names than there are groups, no two of which fold together. */
static void many_names(long iteration, long amount)
{
    const char name[] = {(char)('a' + iteration % 26), (char)('a' + iteration / 26 % 26), '\0'};

    (void)amount;
    REQUIRE(open(name, O_CREAT | O_RDWR, 0600) >= 0);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"kinds", kinds},
        {"stacks", stacks},
        {"unmapped_unseen", unmapped_unseen},
        {"descriptors", descriptors},
        {"many_names", many_names},
        {0},
    };
    return run_scenario(scenarios, argc, argv);
}
