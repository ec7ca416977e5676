/*
 * job SCENARIO [STEPS]: an application without marks, of 200 steps unless told otherwise. Each
 * takes 5 ms of stepped_clock.c.
 */
#include "scenario.h"

#include <string.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

enum { STEP_NANOSECONDS = 5000000, BLOCK = 50000, MOST_STEPS = 4000 };

static void *blocks[MOST_STEPS];

static void *touched(size_t size)
{
    return memset(keep(malloc(size)), 1, size);
}

static void free_blocks(void)
{
    for (size_t i = 0; i < MOST_STEPS; i++) {
        free(blocks[i]);
        blocks[i] = NULL;
    }
}

static void work(long step, long steps)
{
    free(touched(BLOCK + (size_t)(step % steps)));
}

/* 10 MB a second. */
static void leak(long step, long steps)
{
    (void)steps;
    blocks[step] = touched(BLOCK);
}

static void leak_little(long step, long steps)
{
    (void)steps;
    blocks[step] = touched(40);
}

/* 400 kB in a second, beside 10 MB. */
static void leak_beside_much(long step, long steps)
{
    (void)steps;
    blocks[step] = touched(step == 0 ? 200 * BLOCK : 2000);
}

static void leak_late(long step, long steps)
{
    blocks[step] = step < steps - steps / 8 ? NULL : touched((size_t)8 * BLOCK);
}

static void leak_descriptors(long step, long steps)
{
    REQUIRE(step >= steps || dup(STDIN_FILENO) >= 0);
}

static void collect(long step, long steps)
{
    if (step % (steps / 4) == 0)
        free_blocks();
    leak(step, steps);
}

static void load(void)
{
    touched((size_t)8 * BLOCK);
}

static void solve(long step)
{
    blocks[step] = touched(BLOCK);
}

static void stages(long step, long steps)
{
    if (step < steps / 10)
        load();
    else if (step < 3 * steps / 5)
        solve(step);
    else if (step == 3 * steps / 5)
        free_blocks();
}

static void fill(long step, long steps)
{
    static char *buffer;

    if (!buffer)
        buffer = keep(malloc((size_t)steps * 2 * BLOCK));
    memset(buffer + step * 2 * BLOCK, 1, (size_t)2 * BLOCK);
}

/* It is rising already when the buffer is allocated. */
static void read_then_fill(long step, long steps)
{
    if (step < 4)
        touched((size_t)2 * BLOCK);
    else
        fill(step, steps);
}

/* Only the headers are kept, and each step's blocks are too large for the holes of the last. */
static void fragment(long step, long steps)
{
    enum { PATCHES = 8 };
    void *patches[PATCHES];

    for (size_t i = 0; i < PATCHES; i++)
        patches[i] = touched(BLOCK / 2 + 64 * (size_t)(step % steps));
    for (size_t i = 0; i < PATCHES; i++)
        keep(realloc(patches[i], 32));
}

/* Every step allocates from a deeper stack than any before, as a chain of imports does. */
static void descend(long depth, void **block) /* NOLINT(misc-no-recursion) */
{
    if (depth > 0)
        descend(depth - 1, block);
    else
        *block = touched((size_t)2 * BLOCK);
    keep(blocks);
}

/* Its end frees the heap while `rss` still rises. */
static void start_up(long step, long steps)
{
    static char scratch[MOST_STEPS * 8192];
    static void *last;

    descend(step, step == steps - 5 ? &last : &blocks[step]);
    if (step == steps - 5)
        free_blocks();
    memset(scratch + step * 8192, 1, 8192);
}

/* Each child is level, and lives until the parent ends. */
static void pile_up(long step, long steps)
{
    static int ends[2];
    char ready;

    if (step == 0) {
        REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
        touched((size_t)160 * BLOCK); /* which they all share */
    }
    if (step % (steps / 12) != 0)
        return;
    if (fork() == 0) {
        close(ends[1]);
        touched((size_t)40 * BLOCK);
        _exit(write(ends[0], "", 1) != 1 || read(ends[0], &ready, 1) != 0);
    }
    REQUIRE(read(ends[1], &ready, 1) == 1);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"level", work},         {"leak", leak},
        {"little", leak_little}, {"beside", leak_beside_much},
        {"late", leak_late},     {"fds", leak_descriptors},
        {"garbage", collect},    {"stages", stages},
        {"fill", fill},          {"read-fill", read_then_fill},
        {"fragment", fragment},  {"start-up", start_up},
        {"pile", pile_up},       {0},
    };
    const struct scenario *scenario = find_scenario(scenarios, argc, argv);
    const long steps = number_argument(argc, argv, 2, 200);

    REQUIRE(steps <= MOST_STEPS);
    for (long step = 0; step < steps; step++) {
        scenario->iterate(step, steps);
        clock_nanosleep(CLOCK_MONOTONIC, 0, &(struct timespec){0, STEP_NANOSECONDS}, NULL);
    }
    free_blocks();
    return 0;
}
