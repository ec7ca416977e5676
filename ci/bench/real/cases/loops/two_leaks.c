/* Usage: two_leaks KNOWN FRESH. Two functions lose that many bytes an iteration. */
#include "../case.h"

static void known(size_t size)
{
    if (size)
        use(malloc(size));
}

static void fresh(size_t size)
{
    if (size)
        use(malloc(size));
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 3);
    for (long i = 0, n = memslope_begin(1000); i < n; i++) {
        known(strtoul(argv[1], NULL, 10));
        fresh(strtoul(argv[2], NULL, 10));
        memslope_tick();
    }
    return 0;
}
