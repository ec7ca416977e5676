/* Keeps 64 B an iteration from a pool of 1 MiB chunks. */
#include "../case.h"

enum { CHUNK = 1 << 20, ITEM = 64 };

int main(void)
{
    char *chunk = NULL;
    size_t used = CHUNK;

    for (long i = 0, n = memslope_begin(1000); i < n; i++) {
        if (used == CHUNK) {
            chunk = use(malloc(CHUNK));
            used = 0;
        }
        memset(chunk + used, 1, ITEM);
        used += ITEM;
        memslope_tick();
    }
    return 0;
}
