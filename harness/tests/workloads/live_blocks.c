/* usage: live_blocks COUNT. Holds that many blocks of 16 to 128 bytes, then frees them all. */
#include "workload.h"

#include <memslope.h>

int main(int argc, char **argv)
{
    uint64_t state = RANDOM_SEED;
    void **head = NULL;

    long n = memslope_begin(argument_or(argc, argv, 1, 5000000));
    for (long i = 0; i < n; i++) {
        void **block = malloc(16 + next_random(&state) % 113);
        if (!block)
            abort();
        *block = head;
        head = block;
        memslope_tick();
    }
    while (head) {
        void **rest = *head;
        free(head);
        head = rest;
    }
    return 0;
}
