#include "probes/cuda/callbacks.h"

#include "probes/cuda/array_size.h"
#include "probes/cuda/holdings.h"

enum { MAX_DEVICES = 256 };

static struct probe_metric *device, *pinned;
static CUcontext primary_contexts[MAX_DEVICES];

void callbacks_start(struct probe *probe)
{
    device = memslope_probe_metric(probe, "device", UNIT_BYTES);
    pinned = memslope_probe_metric(probe, "cuda.pinned", UNIT_BYTES);
}

static struct name pointer(CUdeviceptr address)
{
    return (struct name){NAME_POINTER, address};
}

static struct name named(enum name_space space, const void *value)
{
    return (struct name){space, (uintptr_t)value};
}

/* Managed memory counts as the device's, wherever it prefers to lie. */
static struct probe_metric *metric_at(CUmemLocation location, CUmemAllocationType type)
{
    enum { HOST = 2, HOST_NUMA_CURRENT = 4 }; /* not in CUDA 12.0; later kinds are on a device */
    const bool is_on_host = (int)location.type >= HOST && (int)location.type <= HOST_NUMA_CURRENT;

    return is_on_host && type == CU_MEM_ALLOCATION_TYPE_PINNED ? pinned : device;
}

static void note_pool(CUmemoryPool pool, CUmemLocation location, CUmemAllocationType type)
{
    holdings_add(named(NAME_POOL, pool), metric_at(location, type), 0, NULL);
}

/* What follows a call that has succeeded. `in` is the call's own struct of parameters. */

static void after_alloc(const void *in, CUcontext context)
{
    const cuMemAlloc_v2_params *call = in;
    holdings_add(pointer(*call->dptr), device, (int64_t)call->bytesize, context);
}

static void after_alloc_pitch(const void *in, CUcontext context)
{
    const cuMemAllocPitch_v2_params *call = in;
    holdings_add(pointer(*call->dptr), device, (int64_t)(*call->pPitch * call->Height), context);
}

static void after_alloc_managed(const void *in, CUcontext context)
{
    const cuMemAllocManaged_params *call = in;
    holdings_add(pointer(*call->dptr), device, (int64_t)call->bytesize, context);
}

static void after_alloc_host(const void *in, CUcontext context)
{
    const cuMemAllocHost_v2_params *call = in;
    holdings_add(named(NAME_POINTER, *call->pp), pinned, (int64_t)call->bytesize, context);
}

static void after_host_alloc(const void *in, CUcontext context)
{
    const cuMemHostAlloc_params *call = in;
    holdings_add(named(NAME_POINTER, *call->pp), pinned, (int64_t)call->bytesize, context);
}

static void after_host_register(const void *in, CUcontext context)
{
    const cuMemHostRegister_v2_params *call = in;
    holdings_add(named(NAME_REGISTERED, call->p), pinned, (int64_t)call->bytesize, context);
}

static void after_array_create(const void *in, CUcontext context)
{
    const cuArrayCreate_v2_params *call = in;
    const CUDA_ARRAY_DESCRIPTOR *flat = call->pAllocateArray;
    const CUDA_ARRAY3D_DESCRIPTOR array = {flat->Width,  flat->Height,      0,
                                           flat->Format, flat->NumChannels, 0};
    holdings_add(named(NAME_ARRAY, *call->pHandle), device, array_size(&array, 1), context);
}

static void after_array_3d_create(const void *in, CUcontext context)
{
    const cuArray3DCreate_v2_params *call = in;
    holdings_add(named(NAME_ARRAY, *call->pHandle), device, array_size(call->pAllocateArray, 1),
                 context);
}

static void after_mipmap_create(const void *in, CUcontext context)
{
    const cuMipmappedArrayCreate_params *call = in;
    holdings_add(named(NAME_ARRAY, *call->pHandle), device,
                 array_size(call->pMipmappedArrayDesc, call->numMipmapLevels), context);
}

/* Stream-ordered and virtual memory outlive their context, as cuCtxDestroy() documents. */

static void after_alloc_async(const void *in, CUcontext context)
{
    const cuMemAllocAsync_params *call = in;

    (void)context;
    holdings_add(pointer(*call->dptr), device, (int64_t)call->bytesize, NULL);
}

static void after_pool_create(const void *in, CUcontext context)
{
    const cuMemPoolCreate_params *call = in;

    (void)context;
    note_pool(*call->pool, call->poolProps->location, call->poolProps->allocType);
}

#if CUDA_VERSION >= 13000
static void after_get_default_pool(const void *in, CUcontext context)
{
    const cuMemGetDefaultMemPool_params *call = in;

    (void)context;
    note_pool(*call->pool_out, *call->location, call->type);
}

static void after_get_pool(const void *in, CUcontext context)
{
    const cuMemGetMemPool_params *call = in;

    (void)context;
    note_pool(*call->pool, *call->location, call->type);
}
#endif

static void after_alloc_from_pool(const void *in, CUcontext context)
{
    const cuMemAllocFromPoolAsync_params *call = in;
    struct probe_metric *metric = holdings_metric(named(NAME_POOL, call->pool));

    (void)context;
    holdings_add(pointer(*call->dptr), metric ? metric : device, (int64_t)call->bytesize, NULL);
}

static void after_create(const void *in, CUcontext context)
{
    const cuMemCreate_params *call = in;

    (void)context;
    holdings_add((struct name){NAME_HANDLE, *call->handle},
                 metric_at(call->prop->location, call->prop->type), (int64_t)call->size, NULL);
}

static void after_map(const void *in, CUcontext context)
{
    const cuMemMap_params *call = in;

    (void)context;
    holdings_map(call->handle, call->ptr, call->size);
}

static void after_retain_handle(const void *in, CUcontext context)
{
    const cuMemRetainAllocationHandle_params *call = in;

    (void)context;
    holdings_retain(*call->handle, (uintptr_t)call->addr);
}

static void after_primary_retain(const void *in, CUcontext context)
{
    const cuDevicePrimaryCtxRetain_params *call = in;

    (void)context;
    if ((unsigned)call->dev < MAX_DEVICES)
        __atomic_store_n(&primary_contexts[call->dev], *call->pctx, __ATOMIC_RELAXED);
}

/* A reset frees the memory, whether or not CUPTI reports the context as destroyed. */
static void after_primary_reset(const void *in, CUcontext context)
{
    const cuDevicePrimaryCtxReset_params *call = in;

    (void)context;
    if ((unsigned)call->dev < MAX_DEVICES)
        holdings_end_context(__atomic_load_n(&primary_contexts[call->dev], __ATOMIC_RELAXED));
}

/* What a call is about to release. */

static struct holder *before_free(const void *in)
{
    return holdings_detach(pointer(((const cuMemFree_v2_params *)in)->dptr));
}

static struct holder *before_free_async(const void *in)
{
    return holdings_detach(pointer(((const cuMemFreeAsync_params *)in)->dptr));
}

static struct holder *before_free_host(const void *in)
{
    return holdings_detach(named(NAME_POINTER, ((const cuMemFreeHost_params *)in)->p));
}

static struct holder *before_host_unregister(const void *in)
{
    return holdings_detach(named(NAME_REGISTERED, ((const cuMemHostUnregister_params *)in)->p));
}

static struct holder *before_array_destroy(const void *in)
{
    return holdings_detach(named(NAME_ARRAY, ((const cuArrayDestroy_params *)in)->hArray));
}

static struct holder *before_mipmap_destroy(const void *in)
{
    const cuMipmappedArrayDestroy_params *call = in;
    return holdings_detach(named(NAME_ARRAY, call->hMipmappedArray));
}

static struct holder *before_pool_destroy(const void *in)
{
    return holdings_detach(named(NAME_POOL, ((const cuMemPoolDestroy_params *)in)->pool));
}

static struct holder *before_release(const void *in)
{
    return holdings_detach((struct name){NAME_HANDLE, ((const cuMemRelease_params *)in)->handle});
}

static struct holder *before_unmap(const void *in)
{
    const cuMemUnmap_params *call = in;
    return holdings_detach_mappings(call->ptr, call->size);
}

#define ID(function) [CUPTI_DRIVER_TRACE_CBID_##function]

/* A _ptsz form, for per-thread default streams, has its plain form's parameters. */
static const struct handler {
    void (*after)(const void *in, CUcontext context);
    struct holder *(*before)(const void *in);
    bool is_recent;
} handlers[CUPTI_DRIVER_TRACE_CBID_SIZE] = {
    ID(cuMemAlloc_v2) = {.after = after_alloc},
    ID(cuMemAllocPitch_v2) = {.after = after_alloc_pitch},
    ID(cuMemAllocManaged) = {.after = after_alloc_managed},
    ID(cuMemFree_v2) = {.before = before_free},

    ID(cuMemAllocHost_v2) = {.after = after_alloc_host},
    ID(cuMemHostAlloc) = {.after = after_host_alloc},
    ID(cuMemFreeHost) = {.before = before_free_host},
    ID(cuMemHostRegister) = {.after = after_host_register},
    ID(cuMemHostRegister_v2) = {.after = after_host_register},
    ID(cuMemHostUnregister) = {.before = before_host_unregister},

    ID(cuArrayCreate_v2) = {.after = after_array_create},
    ID(cuArray3DCreate_v2) = {.after = after_array_3d_create},
    ID(cuArrayDestroy) = {.before = before_array_destroy},
    ID(cuMipmappedArrayCreate) = {.after = after_mipmap_create},
    ID(cuMipmappedArrayDestroy) = {.before = before_mipmap_destroy},

    ID(cuMemAllocAsync) = {.after = after_alloc_async},
    ID(cuMemAllocAsync_ptsz) = {.after = after_alloc_async},
    ID(cuMemAllocFromPoolAsync) = {.after = after_alloc_from_pool},
    ID(cuMemAllocFromPoolAsync_ptsz) = {.after = after_alloc_from_pool},
    ID(cuMemFreeAsync) = {.before = before_free_async},
    ID(cuMemFreeAsync_ptsz) = {.before = before_free_async},
    ID(cuMemPoolCreate) = {.after = after_pool_create},
    ID(cuMemPoolDestroy) = {.before = before_pool_destroy},
#if CUDA_VERSION >= 13000
    ID(cuMemGetDefaultMemPool) = {.after = after_get_default_pool, .is_recent = true},
    ID(cuMemGetMemPool) = {.after = after_get_pool, .is_recent = true},
#endif

    ID(cuMemCreate) = {.after = after_create},
    ID(cuMemRetainAllocationHandle) = {.after = after_retain_handle},
    ID(cuMemRelease) = {.before = before_release},
    ID(cuMemMap) = {.after = after_map},
    ID(cuMemUnmap) = {.before = before_unmap},

    ID(cuDevicePrimaryCtxRetain) = {.after = after_primary_retain},
    ID(cuDevicePrimaryCtxReset) = {.after = after_primary_reset},
    ID(cuDevicePrimaryCtxReset_v2) = {.after = after_primary_reset},
};

bool callbacks_wanted(CUpti_CallbackId id)
{
    return id < CUPTI_DRIVER_TRACE_CBID_SIZE && (handlers[id].after || handlers[id].before);
}

bool callbacks_is_recent(CUpti_CallbackId id)
{
    return handlers[id].is_recent;
}

void callbacks_driver_call(CUpti_CallbackId id, const CUpti_CallbackData *call)
{
    if (!callbacks_wanted(id))
        return;

    const struct handler *handler = &handlers[id];
    if (call->callbackSite == CUPTI_API_ENTER) {
        if (handler->before)
            *call->correlationData = (uintptr_t)handler->before(call->functionParams);
        return;
    }

    const bool succeeded = *(const CUresult *)call->functionReturnValue == CUDA_SUCCESS;
    if (handler->before)
        holdings_settle((struct holder *)(uintptr_t)*call->correlationData, succeeded);
    else if (succeeded)
        handler->after(call->functionParams, call->context);
}
