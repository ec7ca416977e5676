/* usage: ticks ITERATIONS. An empty loop, after which it prints its peak resident size. */
#include "workload.h"

#include <memslope.h>

int main(int argc, char **argv)
{
    char line[256];

    long n = memslope_begin(argument_or(argc, argv, 1, 1000));
    for (long i = 0; i < n; i++)
        memslope_tick();

    /* Not from getrusage(), which remembers the process that started this one. */
    FILE *status = fopen("/proc/self/status", "r");
    if (!status)
        return EXIT_FAILURE;
    while (fgets(line, sizeof line, status))
        if (strncmp(line, "VmHWM:", 6) == 0)
            fputs(line, stdout);
    fclose(status);
    return 0;
}
