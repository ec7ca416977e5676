/* A library that keeps 100 kB once and 200 bytes a call, from a function that it does not export.
 */
#include <stdlib.h>

static void *volatile kept;

/* Exported, and just before the leak, so that the nearest symbol is the wrong one. */
int inner_bystander(void)
{
    return kept != NULL;
}

static __attribute__((noinline)) int remember(void)
{
    kept = malloc(200); /* @remember */
    return kept == NULL;
}

int inner_step(void)
{
    static void *volatile table;

    if (!table)
        table = malloc(100000);
    return -remember();
}
