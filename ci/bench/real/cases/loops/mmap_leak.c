/* Maps and touches one page an iteration, and never unmaps it. */
#include "../case.h"

#include <sys/mman.h>

int main(void)
{
    for (long i = 0, n = memslope_begin(1000); i < n; i++) {
        char *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

        REQUIRE(page != MAP_FAILED);
        *page = 1;
        memslope_tick();
    }
    return 0;
}
