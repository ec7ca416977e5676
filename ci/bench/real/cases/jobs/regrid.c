/* Usage: regrid STEPS. Live bytes are level, while the patches' headers fragment the heap. */
#include "../case.h"

#include <unistd.h>

enum { GRID_BYTES = 2000000, MOST_PATCHES = 100, HEADER = 32 };

int main(int argc, char **argv)
{
    REQUIRE(argc == 2);
    long steps = strtol(argv[1], NULL, 10);
    size_t reserved = (steps * MOST_PATCHES + 1) * HEADER;
    void *reserve = use(malloc(reserved)); /* shrinks by as much as the headers take */

    for (long step = 0; step < steps; step++) {
        size_t size = 20000 + 64 * step, count = GRID_BYTES / size;
        void *patches[MOST_PATCHES];

        for (size_t k = 0; k < count; k++)
            patches[k] = memset(use(malloc(size)), 1, size);
        for (size_t k = 0; k < count; k++)
            use(realloc(patches[k], HEADER));
        reserved -= count * HEADER;
        reserve = use(realloc(reserve, reserved));
        usleep(15000);
    }
    free(reserve);
    return 0;
}
