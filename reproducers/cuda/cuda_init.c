/*
 * The first cudaMalloc() looks like a leak (NVIDIA forum, 2008): it initialises the driver, and
 * valgrind lists what that keeps as "still reachable". The expected answer is a one-time cost in
 * the first iteration, and no slope.
 *
 *   control   initialises before the loop, so the loop should retain next to nothing
 */
#include <cuda_runtime_api.h>
#include <memslope.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(call) check((call), #call)

static void check(cudaError_t error, const char *call)
{
    if (error == cudaSuccess)
        return;

    char text[256];
    snprintf(text, sizeof text, "no usable GPU: %s", cudaGetErrorString(error));
    /* With no driver every call fails, and such a loop is perfectly flat. It must not pass. */
    if (error == cudaErrorInsufficientDriver || error == cudaErrorNoDevice ||
        error == cudaErrorStubLibrary)
        memslope_skip(text);
    fprintf(stderr, "failed: %s: %s\n", call, cudaGetErrorString(error));
    exit(1);
}

static void use_device(void)
{
    const size_t size = 1000 * sizeof(float[4]);
    void *block;

    CHECK(cudaMalloc(&block, size));
    CHECK(cudaMemset(block, 0, size));
    CHECK(cudaFree(block));
}

int main(int argc, char **argv)
{
    int control = argc == 2 && strcmp(argv[1], "control") == 0;
    if (argc != 1 + control) {
        fprintf(stderr, "usage: %s [control]\n", argv[0]);
        return 2;
    }
    if (control) {
        memslope_phase("warm-up");
        use_device();
    }

    long n = memslope_begin(1000);
    for (long i = 0; i < n; i++) {
        memslope_phase(i == 0 ? "first call" : "later calls");
        use_device();
        memslope_tick();
    }
    return 0;
}
