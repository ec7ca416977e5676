/* Loses 64 B an iteration from the 20,000th on. With `rare`, 1 MB at every 10,000th instead. */
#include "../case.h"

int main(int argc, char **argv)
{
    bool rare = asked(argc, argv, "rare");

    for (long i = 0, n = memslope_begin(1000); i < n; i++) {
        if (!rare && i >= 20000)
            use(malloc(64));
        if (rare && i % 10000 == 9999)
            use(malloc(1000000));
        memslope_tick();
    }
    return 0;
}
