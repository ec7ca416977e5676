/* memslope-sample [cuda]: the known leaks that `memslope doctor` measures. */
#include "doctor/sample.h"

#include <dlfcn.h>
#include <memslope.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

static void *volatile kept;

static int leak_on_host(void)
{
    kept = malloc(SAMPLE_HEAP_BYTES);
    return !kept || mmap(NULL, SAMPLE_MAPPED_BYTES, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1,
                         0) == MAP_FAILED;
}

/* The driver's ABI is stable, so this needs no toolkit. Its calls return 0 for success. */
static int (*allocate_on_device)(unsigned long long *pointer, size_t size);

static int leak_on_device(void)
{
    unsigned long long pointer;
    return allocate_on_device(&pointer, SAMPLE_DEVICE_BYTES);
}

static void start_driver(void)
{
    void *driver = dlopen("libcuda.so.1", RTLD_NOW), *context;
    char reason[64];

    if (!driver) {
        memslope_skip("there is no libcuda.so.1");
        return;
    }
    int (*init)(unsigned) = dlsym(driver, "cuInit");
    int (*retain)(void **, int) = dlsym(driver, "cuDevicePrimaryCtxRetain");
    int (*set_current)(void *) = dlsym(driver, "cuCtxSetCurrent");
    allocate_on_device = dlsym(driver, "cuMemAlloc_v2");

    int error = init(0);
    if (!error)
        error = retain(&context, 0);
    if (!error)
        error = set_current(context);
    snprintf(reason, sizeof reason, "the driver finds no usable GPU (error %d)", error);
    if (error)
        memslope_skip(reason);
}

int main(int argc, char **argv)
{
    (void)argv;
    if (argc > 1)
        start_driver();
    for (long left = memslope_begin(64); left > 0; left--) {
        if ((allocate_on_device ? leak_on_device() : leak_on_host()) != 0)
            return 1;
        memslope_tick();
    }
    return 0;
}
