/* Loses 100 B per iteration, under a phase and with a rising gauge that are named by an argument.
 */
#include <memslope.h>

static void *volatile lost;

int main(int argc, char **argv)
{
    const char *name = argc > 1 ? argv[1] : "unnamed";
    const long count = memslope_begin(100);

    for (long i = 0; i < count; i++) {
        memslope_phase(name);
        memslope_gauge(name, i);
        lost = malloc(100);
        memslope_tick();
    }
    return 0;
}
