/* usage: ticks ITERATIONS. An empty loop. */
#include "workload.h"

#include <memslope.h>

int main(int argc, char **argv)
{
    long n = memslope_begin(argument_or(argc, argv, 1, 1000));
    for (long i = 0; i < n; i++)
        memslope_tick();
    return 0;
}
