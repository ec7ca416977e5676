/*
 * Each way to take memory from the driver: driver_calls SCENARIO 1 keeps it, and 0 gives it back.
 * The same program runs on the stand-in driver and on a GPU.
 */
#include "../scenario.h"

#include <cuda.h>
#include <pthread.h>

#define CHECK(call) REQUIRE((call) == CUDA_SUCCESS)

enum { PAGE = 4096, GRANULE = 2 << 20, THREADS = 4 };

static const CUmemLocation first_device = {.type = CU_MEM_LOCATION_TYPE_DEVICE};
static CUcontext context;

static void retain_context(void)
{
    CHECK(cuDevicePrimaryCtxRetain(&context, 0));
    CHECK(cuCtxSetCurrent(context));
}

static void linear(long iteration, long leak)
{
    CUdeviceptr blocks[3], refused;
    size_t pitch;

    (void)iteration;
    CHECK(cuMemAlloc(&blocks[0], 1000));
    CHECK(cuMemAllocManaged(&blocks[1], 20000, CU_MEM_ATTACH_GLOBAL));
    CHECK(cuMemAllocPitch(&blocks[2], &pitch, 500, 3, 4));
    REQUIRE(pitch == 512 && cuMemAlloc(&refused, (size_t)1 << 60) != CUDA_SUCCESS);
    for (int i = 0; !leak && i < 3; i++)
        CHECK(cuMemFree(blocks[i]));
}

static void pinned(long iteration, long leak)
{
    void *blocks[2], *page = aligned_alloc(PAGE, PAGE);

    (void)iteration;
    CHECK(cuMemAllocHost(&blocks[0], 100));
    CHECK(cuMemHostAlloc(&blocks[1], 2000, CU_MEMHOSTALLOC_PORTABLE));
    CHECK(cuMemHostRegister(keep(page), PAGE, 0));
    if (leak)
        return;
    CHECK(cuMemFreeHost(blocks[0]));
    CHECK(cuMemFreeHost(blocks[1]));
    CHECK(cuMemHostUnregister(page));
    free(page);
}

static void arrays(long iteration, long leak)
{
    const CUDA_ARRAY_DESCRIPTOR line = {100, 0, CU_AD_FORMAT_FLOAT, 2};
    const CUDA_ARRAY3D_DESCRIPTOR cube = {8, 4, 2, CU_AD_FORMAT_HALF, 4, 0};
    const CUDA_ARRAY3D_DESCRIPTOR layers = {
        4, 4, 3, CU_AD_FORMAT_UNSIGNED_INT8, 1, CUDA_ARRAY3D_LAYERED};
    CUarray plain[2];
    CUmipmappedArray mipmap;

    (void)iteration;
    CHECK(cuArrayCreate(&plain[0], &line));
    CHECK(cuArray3DCreate(&plain[1], &cube));
    CHECK(cuMipmappedArrayCreate(&mipmap, &layers, 3));
    if (leak)
        return;
    CHECK(cuArrayDestroy(plain[0]));
    CHECK(cuArrayDestroy(plain[1]));
    CHECK(cuMipmappedArrayDestroy(mipmap));
}

static void pools(long iteration, long leak)
{
    const CUmemPoolProps on_device = {.allocType = CU_MEM_ALLOCATION_TYPE_PINNED,
                                      .location = first_device};
    static CUmemoryPool pool;
    CUdeviceptr blocks[2];

    if (iteration == 1)
        CHECK(cuMemPoolCreate(&pool, &on_device));
    CHECK(cuMemAllocAsync(&blocks[0], 300, NULL));
    CHECK(cuMemAllocFromPoolAsync(&blocks[1], 5000, pool, NULL));
    if (leak)
        return;
    CHECK(cuMemFree(blocks[0]));
    CHECK(cuMemFreeAsync(blocks[1], NULL));
}

/* The driver's own pools for the host's memory, which it has from CUDA 13 on. */
static void host_pools(long iteration, long leak)
{
#if CUDA_VERSION >= 13000
    CUmemLocation host = {.type = CU_MEM_LOCATION_TYPE_HOST};
    CUmemoryPool found[2];
    CUdeviceptr block;

    CHECK(cuMemGetDefaultMemPool(&found[0], &host, CU_MEM_ALLOCATION_TYPE_PINNED));
    CHECK(cuMemGetMemPool(&found[1], &host, CU_MEM_ALLOCATION_TYPE_PINNED));
    for (int i = 0; i < 2; i++) {
        CHECK(cuMemAllocFromPoolAsync(&block, 700, found[i], NULL));
        if (!leak)
            CHECK(cuMemFreeAsync(block, NULL));
    }
#else
    memslope_skip("the toolkit is older than CUDA 13");
#endif
    (void)iteration, (void)leak;
}

/* Maps two granules side by side, and releases their handles: only the mappings hold them. */
static CUdeviceptr map_two_granules(void)
{
    const CUmemAllocationProp on_device = {.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                           .location = first_device};
    CUmemGenericAllocationHandle handle;
    CUdeviceptr start;

    CHECK(cuMemAddressReserve(&start, 2 * (size_t)GRANULE, 0, 0, 0));
    for (size_t i = 0; i < 2; i++) {
        CHECK(cuMemCreate(&handle, GRANULE, &on_device, 0));
        CHECK(cuMemMap(start + i * GRANULE, GRANULE, 0, handle, 0));
        CHECK(cuMemRelease(handle));
    }
    return start;
}

static void mapped(long iteration, long leak)
{
    const CUdeviceptr start = map_two_granules();

    (void)iteration;
    REQUIRE(cuMemUnmap(start, 1) != CUDA_SUCCESS);
    if (!leak)
        CHECK(cuMemUnmap(start, 2 * (size_t)GRANULE));
}

static void retained(long iteration, long leak)
{
    const CUdeviceptr start = map_two_granules();
    CUmemGenericAllocationHandle handle;

    (void)iteration;
    CHECK(cuMemRetainAllocationHandle(&handle, (void *)(uintptr_t)(start + GRANULE + PAGE)));
    CHECK(cuMemUnmap(start, 2 * (size_t)GRANULE));
    if (!leak)
        CHECK(cuMemRelease(handle));
}

/* What is stream-ordered outlives the context. */
static void fill_context(long iteration, long leak)
{
    CUdeviceptr block;

    linear(iteration, 1);
    arrays(iteration, 1);
    if (leak)
        CHECK(cuMemAllocAsync(&block, 300, NULL));
}

static void reset(long iteration, long leak)
{
    fill_context(iteration, leak);
    CHECK(cuDevicePrimaryCtxReset(0));
    retain_context();
}

static void destroyed(long iteration, long leak)
{
    fill_context(iteration, leak);
    CHECK(cuDevicePrimaryCtxRelease(0));
    retain_context();
}

static void *churn(void *leak)
{
    CUdeviceptr block;

    CHECK(cuCtxSetCurrent(context));
    for (size_t size = 1; size <= 200; size++) {
        CHECK(cuMemAlloc(&block, size));
        if (!*(long *)leak || size % 100 != 0)
            CHECK(cuMemFree(block));
    }
    return NULL;
}

static void threads(long iteration, long leak)
{
    pthread_t workers[THREADS];

    (void)iteration;
    for (int i = 0; i < THREADS; i++)
        REQUIRE(pthread_create(&workers[i], NULL, churn, &leak) == 0);
    for (int i = 0; i < THREADS; i++)
        REQUIRE(pthread_join(workers[i], NULL) == 0);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"linear", linear},
        {"pinned", pinned},
        {"arrays", arrays},
        {"pools", pools},
        {"mapped", mapped},
        {"retained", retained},
        {"reset", reset},
        {"destroyed", destroyed},
        {"threads", threads},
        {"host_pools", host_pools},
        {0},
    };

    CHECK(cuInit(0));
    retain_context();
    return run_scenario(scenarios, argc, argv);
}
