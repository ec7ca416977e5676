/* Appends 4 kB an iteration to a memfd, which is memory that no mapping shows. */
#include "../case.h"

#include <sys/mman.h>
#include <unistd.h>

int main(void)
{
    static const char page[4096];
    int log = memfd_create("log", 0);

    for (long i = 0, n = memslope_begin(1000); i < n; i++) {
        REQUIRE(write(log, page, sizeof page) == sizeof page);
        memslope_tick();
    }
    return 0;
}
