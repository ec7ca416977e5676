/* Frees a work item of 1,000 B and loses 500 B in each iteration, so the total falls. */
#include "../case.h"

int main(void)
{
    long n = memslope_begin(1000);
    void **work = use(malloc(n * sizeof *work));

    for (long i = 0; i < n; i++)
        work[i] = malloc(1000);
    for (long i = 0; i < n; i++) {
        free(work[i]);
        use(malloc(500));
        memslope_tick();
    }
    free(work);
    return 0;
}
