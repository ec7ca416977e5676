/*
 * Stands in for the driver. It holds no memory: each call only plays the callbacks that CUPTI
 * documents for it, with the real structs of parameters.
 */
#include "replay.h"

#include <dlfcn.h>
#include <stdlib.h>

enum { PITCH = 512, GRANULE = 2 << 20 };

struct subscription replay_subscription;
static _Thread_local CUcontext current;
static CUmemGenericAllocationHandle last_mapped;

/* Like the driver, it reuses the last address that was freed, in whichever thread asks next. */
static uint64_t freed_address;

static uint64_t new_name(void)
{
    static uint64_t last;
    return __atomic_add_fetch(&last, UINT64_C(1) << 32, __ATOMIC_RELAXED);
}

static uint64_t new_address(void)
{
    const uint64_t reused = __atomic_exchange_n(&freed_address, 0, __ATOMIC_SEQ_CST);
    return reused ? reused : new_name();
}

static void *new_handle(void)
{
    return (void *)(uintptr_t)new_name();
}

static CUresult free_address(uint64_t address)
{
    __atomic_store_n(&freed_address, address, __ATOMIC_SEQ_CST);
    return CUDA_SUCCESS;
}

static void notify(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data)
{
    if (replay_subscription.enabled[domain][id])
        replay_subscription.callback(replay_subscription.data, domain, id, data);
}

/* Defines a function of the driver. `work` sets its outputs, and may set `result`. */
#define DRIVER_CALL(function, parameters, work, ...)                                               \
    CUresult function parameters                                                                   \
    {                                                                                              \
        const function##_params in = {__VA_ARGS__};                                                \
        CUresult result = CUDA_SUCCESS;                                                            \
        uint64_t correlation = UINT64_MAX;                                                         \
        CUpti_CallbackData call = {.callbackSite = CUPTI_API_ENTER,                                \
                                   .functionName = #function,                                      \
                                   .functionParams = &in,                                          \
                                   .context = current,                                             \
                                   .correlationData = &correlation};                               \
        notify(CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_##function, &call);             \
        work;                                                                                      \
        call.callbackSite = CUPTI_API_EXIT;                                                        \
        call.functionReturnValue = &result;                                                        \
        notify(CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_##function, &call);             \
        return result;                                                                             \
    }

static CUcontext context_event(CUpti_CallbackId event, CUcontext context)
{
    notify(CUPTI_CB_DOMAIN_RESOURCE, event, &(CUpti_ResourceData){.context = context});
    return context;
}

static CUcontext primary_context(void)
{
    static CUcontext primary;

    if (!primary)
        primary = context_event(CUPTI_CBID_RESOURCE_CONTEXT_CREATED, new_handle());
    return primary;
}

CUresult cuInit(unsigned Flags)
{
    const char *path = getenv("CUDA_INJECTION64_PATH");
    void *module = path ? dlopen(path, RTLD_NOW) : NULL;
    int (*initialize)(void) = module ? (int (*)(void))dlsym(module, "InitializeInjection") : NULL;

    if (initialize)
        initialize();
    return Flags ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

static int setting(const char *variable, int otherwise)
{
    const char *text = getenv(variable);

    return text ? (int)strtol(text, NULL, 10) : otherwise;
}

CUresult cuDriverGetVersion(int *driverVersion)
{
    *driverVersion = setting("REPLAY_VERSION", CUDA_VERSION);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count)
{
    *count = setting("REPLAY_DEVICES", 1);
    return CUDA_SUCCESS;
}

/* clang-format off */
DRIVER_CALL(cuCtxGetCurrent, (CUcontext *pctx), *pctx = current, pctx)
DRIVER_CALL(cuCtxSetCurrent, (CUcontext ctx), current = ctx, ctx)
DRIVER_CALL(cuDevicePrimaryCtxGetState, (CUdevice dev, unsigned *flags, int *active),
            (*flags = 0, *active = 0, result = dev ? CUDA_ERROR_INVALID_DEVICE : CUDA_SUCCESS),
            dev, flags, active)
DRIVER_CALL(cuDevicePrimaryCtxRetain, (CUcontext *pctx, CUdevice dev), *pctx = primary_context(),
            pctx, dev)
DRIVER_CALL(cuDevicePrimaryCtxReset_v2, (CUdevice dev), , dev)
DRIVER_CALL(cuDevicePrimaryCtxRelease_v2, (CUdevice dev),
            context_event(CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING, primary_context()), dev)

DRIVER_CALL(cuMemAlloc_v2, (CUdeviceptr *dptr, size_t bytesize),
            (*dptr = new_address(), result = bytesize >> 50 ? CUDA_ERROR_OUT_OF_MEMORY : result),
            dptr, bytesize)
DRIVER_CALL(cuMemAllocPitch_v2,
            (CUdeviceptr *dptr, size_t *pPitch, size_t WidthInBytes, size_t Height,
             unsigned ElementSizeBytes),
            (*dptr = new_address(), *pPitch = (WidthInBytes + PITCH - 1) / PITCH * PITCH),
            dptr, pPitch, WidthInBytes, Height, ElementSizeBytes)
DRIVER_CALL(cuMemAllocManaged, (CUdeviceptr *dptr, size_t bytesize, unsigned flags),
            *dptr = new_address(), dptr, bytesize, flags)
DRIVER_CALL(cuMemFree_v2, (CUdeviceptr dptr), result = free_address(dptr), dptr)

DRIVER_CALL(cuMemAllocHost_v2, (void **pp, size_t bytesize), *pp = new_handle(), pp, bytesize)
DRIVER_CALL(cuMemHostAlloc, (void **pp, size_t bytesize, unsigned Flags), *pp = new_handle(),
            pp, bytesize, Flags)
DRIVER_CALL(cuMemFreeHost, (void *p), , p)
DRIVER_CALL(cuMemHostRegister_v2, (void *p, size_t bytesize, unsigned Flags), , p, bytesize, Flags)
DRIVER_CALL(cuMemHostUnregister, (void *p), , p)

DRIVER_CALL(cuArrayCreate_v2, (CUarray *pHandle, const CUDA_ARRAY_DESCRIPTOR *pAllocateArray),
            *pHandle = new_handle(), pHandle, pAllocateArray)
DRIVER_CALL(cuArray3DCreate_v2, (CUarray *pHandle, const CUDA_ARRAY3D_DESCRIPTOR *pAllocateArray),
            *pHandle = new_handle(), pHandle, pAllocateArray)
DRIVER_CALL(cuArrayDestroy, (CUarray hArray), , hArray)
DRIVER_CALL(cuMipmappedArrayCreate,
            (CUmipmappedArray *pHandle, const CUDA_ARRAY3D_DESCRIPTOR *pMipmappedArrayDesc,
             unsigned numMipmapLevels),
            *pHandle = new_handle(), pHandle, pMipmappedArrayDesc, numMipmapLevels)
DRIVER_CALL(cuMipmappedArrayDestroy, (CUmipmappedArray hMipmappedArray), , hMipmappedArray)

DRIVER_CALL(cuMemAllocAsync, (CUdeviceptr *dptr, size_t bytesize, CUstream hStream),
            *dptr = new_address(), dptr, bytesize, hStream)
DRIVER_CALL(cuMemAllocFromPoolAsync,
            (CUdeviceptr *dptr, size_t bytesize, CUmemoryPool pool, CUstream hStream),
            *dptr = new_address(), dptr, bytesize, pool, hStream)
DRIVER_CALL(cuMemFreeAsync, (CUdeviceptr dptr, CUstream hStream), result = free_address(dptr),
            dptr, hStream)
DRIVER_CALL(cuMemPoolCreate, (CUmemoryPool *pool, const CUmemPoolProps *poolProps),
            *pool = new_handle(), pool, poolProps)
#if CUDA_VERSION >= 13000
DRIVER_CALL(cuMemGetDefaultMemPool,
            (CUmemoryPool *pool_out, CUmemLocation *location, CUmemAllocationType type),
            *pool_out = new_handle(), pool_out, location, type)
DRIVER_CALL(cuMemGetMemPool, (CUmemoryPool *pool, CUmemLocation *location, CUmemAllocationType type),
            *pool = new_handle(), pool, location, type)
#endif

DRIVER_CALL(cuMemAddressReserve,
            (CUdeviceptr *ptr, size_t size, size_t alignment, CUdeviceptr addr,
             unsigned long long flags),
            *ptr = new_name(), ptr, size, alignment, addr, flags)
DRIVER_CALL(cuMemCreate,
            (CUmemGenericAllocationHandle *handle, size_t size, const CUmemAllocationProp *prop,
             unsigned long long flags),
            *handle = new_name(), handle, size, prop, flags)
DRIVER_CALL(cuMemRelease, (CUmemGenericAllocationHandle handle), , handle)
DRIVER_CALL(cuMemMap,
            (CUdeviceptr ptr, size_t size, size_t offset, CUmemGenericAllocationHandle handle,
             unsigned long long flags),
            last_mapped = handle, ptr, size, offset, handle, flags)
DRIVER_CALL(cuMemUnmap, (CUdeviceptr ptr, size_t size),
            result = size % GRANULE ? CUDA_ERROR_INVALID_VALUE : result, ptr, size)
DRIVER_CALL(cuMemRetainAllocationHandle, (CUmemGenericAllocationHandle *handle, void *addr),
            *handle = last_mapped, handle, addr)
/* clang-format on */
