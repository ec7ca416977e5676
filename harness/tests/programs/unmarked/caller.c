/*
 * caller COUNT BYTES [SCENARIO]: a loop that calls every function of callee.h, and exits 1 at a
 * wrong answer. It has marks only if it is compiled with -DMARKED.
 */
#include "callee.h"

#include <errno.h>
#include <math.h>
#include <memslope.h>
#include <pthread.h>
#include <stdbool.h>
#include <unistd.h>

__asm__(".symver callee_version, callee_version@CALLEE_1");

static long count, bytes;

static void expect(bool holds)
{
    if (!holds)
        exit(1);
}

WITH_VECTORS static void call_with_vectors(void)
{
    const four_numbers sum = callee_vector((four_numbers){1, 2, 3, 4}, (four_numbers){5, 6, 7, 8});
    expect(sum[0] == 11 && sum[1] == 14 && sum[2] == 17 && sum[3] == 20);
}

static void iterate(void)
{
    callee_step(bytes);
    expect(callee_floats(1, 2, 3, 4, 5, 6, 7, 8, 9, 10) == 385);
    expect(callee_integers(1, 2, 3, 4, 5, 6, 7) == 140);
    expect(callee_variadic(3, 1.0, 2.0, 3.0) == 14);
    expect(callee_struct((struct large){{5, [8] = 6}}).values[8] == 11);
    if (HAS_VECTORS)
        call_with_vectors();
    errno = EDOM;
    expect(callee_errno() == EDOM);
    expect(callee_version() == 1 && callee_variable == 7);
    expect(cos(0) == 1 && write(STDOUT_FILENO, "", 0) == 0);
    free(calloc(1, 8));
#ifdef MARKED
    memslope_tick();
#endif
}

static void *loop(void *unused)
{
    for (long i = 0; i < count; i++)
        iterate();
    return unused;
}

static void loop_in_threads(void)
{
    pthread_t threads[4];

    for (size_t i = 0; i < 4; i++)
        expect(pthread_create(&threads[i], NULL, loop, NULL) == 0);
    for (size_t i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
}

/* It keeps everything until the loop is over, and makes a last call after freeing it. */
static void loop_then_free(void)
{
    void **list = NULL;

    for (long i = 0; i < count; i++) {
        void **block = malloc((size_t)bytes);
        *block = list;
        list = block;
        callee_step(0);
    }
    for (void **next; list; list = next) {
        next = *list;
        free(list);
    }
    callee_step(0);
}

int main(int argc, char **argv)
{
    void (*volatile pointer)(long) = callee_step;
    const char *scenario = argc > 3 ? argv[3] : "";

    expect(argc > 2);
    count = strtol(argv[1], NULL, 10);
    bytes = strtol(argv[2], NULL, 10);
    if (strcmp(scenario, "threads") == 0)
        loop_in_threads();
    else if (strcmp(scenario, "teardown") == 0)
        loop_then_free();
    else if (strcmp(scenario, "pointer") == 0)
        for (long i = 0; i < count; i++)
            pointer(bytes);
    else if (strcmp(scenario, "twice") == 0)
        for (long i = 0; i < 2 * count + 1; i++)
            callee_step(bytes);
    else if (strcmp(scenario, "seldom") == 0)
        for (long i = 0; i < count / 100; i++)
            callee_step(bytes);
    else
        loop(NULL);
    return 0;
}
