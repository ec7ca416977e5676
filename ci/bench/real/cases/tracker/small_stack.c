/* Each iteration has a thread that allocates with 9 kB of its 16 kB stack in use. */
#include "../case.h"

#include <pthread.h>

static void *work(void *unused)
{
    volatile char frame[9000];

    frame[0] = 1;
    free(use(malloc(100)));
    frame[1] = frame[0];
    return unused;
}

int main(void)
{
    pthread_attr_t attributes;

    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 16384);
    for (long i = 0, n = memslope_begin(1000); i < n; i++) {
        pthread_t thread;

        REQUIRE(pthread_create(&thread, &attributes, work, NULL) == 0);
        pthread_join(thread, NULL);
        memslope_tick();
    }
    return 0;
}
