/* Live bytes are level, while small blocks pin the holes that aligned ones leave. */
#include "../case.h"

enum { MOST_ITERATIONS = 200000, BUFFER = 16384 };

int main(void)
{
    static void *old[2 * MOST_ITERATIONS];

    for (int k = 0; k < 2 * MOST_ITERATIONS; k++) {
        old[k] = malloc(32);
        use(malloc(8)); /* keeps the neighbours from merging */
    }
    for (long i = 0, n = memslope_begin(1000); i < n && i < MOST_ITERATIONS; i++) {
        void *buffer;

        REQUIRE(posix_memalign(&buffer, 64, BUFFER) == 0);
        memset(use(buffer), 1, BUFFER);
        use(malloc(64));
        free(old[2 * i]);
        free(old[2 * i + 1]);
        free(buffer);
        memslope_tick();
    }
    return 0;
}
