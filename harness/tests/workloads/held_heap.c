/* usage: held_heap MEGABYTES BLOCK_BYTES list|scattered. Holds such a heap, and loses a little. */
#include "workload.h"

#include <memslope.h>
#include <string.h>

void **newest;
void *volatile dropped;

int main(int argc, char **argv)
{
    const size_t size = (size_t)argument_or(argc, argv, 2, 64);
    const size_t count = (size_t)argument_or(argc, argv, 1, 1000) * 1000000 / size;
    const int scattered = argc > 3 && strcmp(argv[3], "scattered") == 0;
    void ***blocks = calloc(count, sizeof *blocks);
    uint64_t state = RANDOM_SEED;

    for (size_t i = 0; i < count; i++) {
        const size_t place = scattered ? next_random(&state) % (i + 1) : i;
        if (!blocks)
            abort();
        blocks[i] = blocks[place];
        blocks[place] = malloc(size);
        if (!blocks[place])
            abort();
        memset(blocks[place], 1, size);
    }
    for (size_t i = 0; i < count; i++) {
        *blocks[i] = newest;
        newest = blocks[i];
    }
    free(blocks);

    long n = memslope_begin(1000);
    for (long i = 0; i < n; i++) {
        dropped = malloc(64);
        memslope_tick();
    }
    return 0;
}
