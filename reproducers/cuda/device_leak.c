/*
 * A step takes a scratch buffer on the device and never frees it: `device` grows by 16,384 bytes
 * per iteration, at the cudaMalloc() in step(). This is the caller's fault, not a bug in CUDA. The
 * driver carves such blocks out of larger ones, so nvidia-smi shows only a rare jump, and a leak
 * checker of the host's heap shows nothing of its size.
 *
 *   control   the step frees its buffer: flat
 */
#include <cuda_runtime_api.h>
#include <memslope.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(call) check((call), #call)

enum { SCRATCH_SIZE = 16384 };

static void check(cudaError_t error, const char *call)
{
    if (error == cudaSuccess)
        return;
    fprintf(stderr, "failed: %s: %s\n", call, cudaGetErrorString(error));
    exit(1);
}

static void step(int control)
{
    void *scratch;

    CHECK(cudaMalloc(&scratch, SCRATCH_SIZE));
    CHECK(cudaMemset(scratch, 0, SCRATCH_SIZE));
    CHECK(cudaDeviceSynchronize());
    if (control)
        CHECK(cudaFree(scratch));
}

int main(int argc, char **argv)
{
    int control = argc == 2 && strcmp(argv[1], "control") == 0, devices = 0;
    if (argc != 1 + control) {
        fprintf(stderr, "usage: %s [control]\n", argv[0]);
        return 2;
    }
    if (cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0)
        memslope_skip("no usable GPU");
    step(1); /* starts the driver before the loop */

    long n = memslope_begin(1000);
    for (long i = 0; i < n; i++) {
        step(control);
        memslope_tick();
    }
    return 0;
}
