#include "store.h"

#include <stdlib.h>

struct store {
    char *buffer;
    size_t used, size;
};

int store_calls;

int store_count(void)
{
    return ++store_calls;
}

struct store *store_open(void)
{
    struct store *store = calloc(1, sizeof *store);

    if (store)
        store->buffer = malloc(200);
    return store;
}

void store_close(struct store *store)
{
    free(store->buffer);
    free(store);
}

void store_fill(void)
{
    static char *volatile cache[48];

    if (store_calls < 48)
        cache[store_calls] = malloc(96);
    (void)cache;
}

void store_leak(void)
{
    static char *volatile latest;

    latest = malloc(48);
    (void)latest;
}
