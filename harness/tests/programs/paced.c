/* Loops whose cost is time or disk, for the search for N. */
#include "scenario.h"

#include <fcntl.h>
#include <unistd.h>

static void sleeps(long iteration, long microseconds)
{
    (void)iteration;
    usleep((useconds_t)microseconds);
}

static void writes(long iteration, long amount)
{
    static char block[1 << 20];
    static int fd;

    if (iteration == 1)
        fd = open("written", O_WRONLY | O_CREAT | O_TRUNC, 0600);
    REQUIRE(write(fd, block, (size_t)amount) == amount);
}

/* Nothing in a short launch foretells it. */
static void runs_away(long iteration, long amount)
{
    if (iteration > 600)
        keep(malloc((size_t)amount));
}

static void turns_slow(long iteration, long amount)
{
    keep(malloc(1));
    if (iteration > amount)
        usleep(20000);
}

static void fails_late(long iteration, long amount)
{
    if (iteration == amount)
        exit(3);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"sleeps", sleeps},         {"writes", writes},         {"runs_away", runs_away},
        {"turns_slow", turns_slow}, {"fails_late", fails_late}, {0},
    };
    return run_scenario(scenarios, argc, argv);
}
