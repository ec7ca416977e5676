/* The ways of placing the marks. Each scenario is a whole program, of size AMOUNT. */
#include "scenario.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

static void ticks_of_50_mb(long count, long amount)
{
    (void)count;
    for (long i = 0; i < amount; i++) {
        keep(malloc(50000000));
        memslope_tick();
    }
}

static void ticks_only(long count, long amount)
{
    (void)count;
    for (long i = 0; i < amount; i++) {
        keep(malloc(24));
        memslope_tick();
    }
}

static void ignores_count(long count, long amount)
{
    ticks_only(memslope_begin(count), amount);
}

static void off_by(long count, long amount)
{
    ticks_only(count, memslope_begin(count) + amount);
}

static void warms_up(long count, long amount)
{
    ticks_only(count, amount);
    off_by(count, 0);
}

static void loops(long count, long amount)
{
    for (long i = 0; i < amount; i++)
        off_by(count, 0);
}

static void never_ticks(long count, long amount)
{
    (void)amount;
    memslope_begin(count);
}

static void in_child(long count, long amount)
{
    memslope_phase("parent");
    if (fork() == 0) {
        ticks_only(count, amount);
        _exit(0);
    }
    REQUIRE(wait(NULL) > 0);
}

/* A buffer of AMOUNT bytes lives around a loop that loses 10 B and cycles a descriptor. */
static void phases(long count, long amount)
{
    memslope_phase("set-up");
    void *buffer = keep(malloc((size_t)amount));

    count = memslope_begin(count);
    for (long i = 0; i < count; i++) {
        memslope_phase("open");
        int fd = open("/dev/null", O_RDONLY);
        void *scratch = keep(malloc(5000));
        keep(malloc(10));
        memslope_phase("close");
        free(scratch);
        close(fd);
        memslope_tick();
    }
    memslope_phase("tear-down");
    free(buffer);
}

static void odd_names(long count, long amount)
{
    count = memslope_begin(count);
    for (long i = 0; i < count; i++) {
        memslope_phase("\033[31mred\n\xff");
        memslope_gauge("heap", amount * i);
        memslope_tick();
    }
}

static void many_gauges(long count, long amount)
{
    char name[32];

    count = memslope_begin(count);
    for (long i = 0; i < count; i++) {
        for (long j = 0; j < amount; j++) {
            snprintf(name, sizeof name, "gauge %ld", j);
            memslope_gauge(name, j == amount - 1 ? i : j);
        }
        memslope_tick();
    }
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"ticks_of_50_mb", ticks_of_50_mb},
        {"ticks_only", ticks_only},
        {"ignores_count", ignores_count},
        {"off_by", off_by},
        {"warms_up", warms_up},
        {"loops", loops},
        {"never_ticks", never_ticks},
        {"in_child", in_child},
        {"phases", phases},
        {"odd_names", odd_names},
        {"many_gauges", many_gauges},
        {0},
    };
    find_scenario(scenarios, argc, argv)->iterate(100, number_argument(argc, argv, 2, 1));
    return 0;
}
