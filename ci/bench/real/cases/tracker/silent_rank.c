/* Under three_ranks.sh, the last rank exits without a tick. */
#include "../case.h"

int main(void)
{
    const char *rank = getenv("FLUX_TASK_RANK");

    puts("started");
    if (rank && strcmp(rank, "2") == 0)
        return 0;
    for (long i = 0, n = memslope_begin(1000); i < n; i++)
        memslope_tick();
    return 0;
}
