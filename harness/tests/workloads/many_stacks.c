/*
 * usage: many_stacks COUNT [KEEP]. Takes a block from each of that many distinct stacks, up to
 * 2^20, and keeps it unless KEEP is 0.
 */
#include "workload.h"

#include <memslope.h>

enum { DEPTH = 20 };

static void **head;
static volatile int left_turns; /* keeps the two calls below from being merged */

static OWN_FRAME void descend(long path, int depth)
{
    if (depth == 0) {
        void **block = malloc(24);
        if (!block)
            abort();
        *block = head;
        head = block;
    } else if (path & 1) {
        left_turns++;
        descend(path >> 1, depth - 1);
        left_turns--;
    } else {
        descend(path >> 1, depth - 1);
        NO_TAIL_CALL();
    }
}

int main(int argc, char **argv)
{
    const long keep = argument_or(argc, argv, 2, 1);

    long n = memslope_begin(argument_or(argc, argv, 1, 10000));
    for (long i = 0; i < n; i++) {
        descend(i, DEPTH);
        if (!keep) {
            free(head);
            head = NULL;
        }
        memslope_tick();
    }
    return 0;
}
