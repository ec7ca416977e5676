/* profiled before|after: subscribes to CUPTI itself, on that side of cuInit(), as profilers do. */
#include "../scenario.h"

#include <cupti.h>

static long allocations;

static void count_call(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                       const void *call)
{
    (void)unused, (void)domain, (void)id;
    allocations += ((const CUpti_CallbackData *)call)->callbackSite == CUPTI_API_EXIT;
}

static void start_profiler(void)
{
    CUpti_SubscriberHandle subscriber;

    REQUIRE(cuptiSubscribe(&subscriber, count_call, NULL) == CUPTI_SUCCESS);
    REQUIRE(cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API,
                                CUPTI_DRIVER_TRACE_CBID_cuMemAlloc_v2) == CUPTI_SUCCESS);
}

int main(int argc, char **argv)
{
    const int comes_first = argc > 1 && strcmp(argv[1], "before") == 0;
    CUcontext context;
    CUdeviceptr block;

    if (comes_first)
        start_profiler();
    REQUIRE(cuInit(0) == CUDA_SUCCESS && cuDevicePrimaryCtxRetain(&context, 0) == CUDA_SUCCESS &&
            cuCtxSetCurrent(context) == CUDA_SUCCESS);
    if (!comes_first)
        start_profiler();

    const long count = memslope_begin(64);
    for (long i = 0; i < count; i++) {
        REQUIRE(cuMemAlloc(&block, 1000) == CUDA_SUCCESS && cuMemFree(block) == CUDA_SUCCESS);
        memslope_tick();
    }
    REQUIRE(allocations == count);
    return 0;
}
