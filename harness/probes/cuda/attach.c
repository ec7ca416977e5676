/*
 * How the probe meets CUPTI. The driver loads the module that CUDA_INJECTION64_PATH names during
 * cuInit(), and calls its InitializeInjection(), however the runtime was linked.
 */
#include "probes/cuda/callbacks.h"
#include "probes/cuda/holdings.h"
#include "record/protocol.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

/* A function of a loaded library, with the type that its header declares. */
#define FUNCTION(library, name) ((__typeof__(name) *)dlsym(library, #name))

__attribute__((visibility("default"))) int InitializeInjection(void);

static struct probe *probe;
static bool injected, called_back;

static void turn_off(const char *reason, const char *detail)
{
    char text[RECORD_NAME_SIZE];

    snprintf(text, sizeof text, "%s%s%s", reason, detail ? ": " : "", detail ? detail : "");
    memslope_probe_set_state(probe, PROBE_OFF, text);
}

static void on_exhaustion(void)
{
    turn_off("there is no address space for their table", NULL);
}

static void on_callback(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                        const void *data)
{
    (void)unused;
    /* Only a callback proves that they come: until one has, there is no `device` to call flat. */
    if (!__atomic_exchange_n(&called_back, true, __ATOMIC_RELAXED))
        memslope_probe_set_state(probe, PROBE_WATCHING, NULL);

    if (domain == CUPTI_CB_DOMAIN_DRIVER_API)
        callbacks_driver_call(id, data);
    else if (domain != CUPTI_CB_DOMAIN_RESOURCE)
        turn_off("CUPTI stopped after a fatal error", NULL);
    else if (id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING)
        holdings_end_context(((const CUpti_ResourceData *)data)->context);
}

static CUptiResult subscribe(void *cupti)
{
    static const CUpti_CallbackId context_events[] = {CUPTI_CBID_RESOURCE_CONTEXT_CREATED,
                                                      CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING};
    __typeof__(cuptiEnableCallback) *enable = FUNCTION(cupti, cuptiEnableCallback);
    CUpti_SubscriberHandle subscriber;
    CUptiResult result = FUNCTION(cupti, cuptiSubscribe)(&subscriber, on_callback, NULL);

    for (size_t i = 0; !result && i < sizeof context_events / sizeof *context_events; i++)
        result = enable(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE, context_events[i]);
    for (CUpti_CallbackId id = 0; !result && id < CUPTI_DRIVER_TRACE_CBID_SIZE; id++)
        if (callbacks_wanted(id))
            result = enable(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id);
#if CUDA_VERSION >= 12040
    if (!result) /* an older CUPTI refuses this, and works without it */
        enable(1, subscriber, CUPTI_CB_DOMAIN_STATE, CUPTI_CBID_STATE_FATAL_ERROR);
#endif
    return result;
}

static void attach(void)
{
    void *cupti = dlopen(CUPTI_SONAME, RTLD_NOW);
    const char *why = NULL;

    if (!cupti)
        cupti = dlopen(CUPTI_FOLDER "/" CUPTI_SONAME, RTLD_NOW);
    if (!cupti) {
        turn_off("CUPTI cannot be loaded; put it on LD_LIBRARY_PATH", dlerror());
        return;
    }
    if (!holdings_start(on_exhaustion))
        return;
    callbacks_start(probe);

    const CUptiResult result = subscribe(cupti);
    if (result != CUPTI_SUCCESS) {
        FUNCTION(cupti, cuptiGetResultString)(result, &why);
        turn_off("CUPTI cannot attach", why);
    }
}

int InitializeInjection(void)
{
    if (probe && !__atomic_exchange_n(&injected, true, __ATOMIC_RELAXED)) {
        memslope_probe_pause_heap();
        attach();
        memslope_probe_resume_heap();
    }
    return 1;
}

static int find_driver(struct dl_phdr_info *module, size_t size, void *path)
{
    (void)size;
    if (strncmp(basename(module->dlpi_name), "libcuda.so", strlen("libcuda.so")) != 0)
        return 0;
    snprintf(path, PATH_MAX, "%s", module->dlpi_name);
    return 1;
}

/* None of these calls starts the driver. */
static bool has_context(void *driver)
{
    __typeof__(cuCtxGetCurrent) *get_current = FUNCTION(driver, cuCtxGetCurrent);
    __typeof__(cuDevicePrimaryCtxGetState) *get_state =
        FUNCTION(driver, cuDevicePrimaryCtxGetState);
    CUcontext context = NULL;
    unsigned flags;
    int active = 0;

    if (!get_current || !get_state || get_current(&context) != CUDA_SUCCESS)
        return false;
    for (CUdevice device = 0; !active && get_state(device, &flags, &active) == CUDA_SUCCESS;)
        device++;
    return context || active;
}

/* A process that has a context, of which no callback has told, uses the GPU unseen. */
static void check_for_unseen_use(void)
{
    char path[PATH_MAX];

    if (__atomic_load_n(&called_back, __ATOMIC_RELAXED) || !dl_iterate_phdr(find_driver, path))
        return;

    void *driver = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    if (!driver)
        return;
    if (has_context(driver) && !__atomic_load_n(&called_back, __ATOMIC_RELAXED))
        turn_off(__atomic_load_n(&injected, __ATOMIC_RELAXED)
                     ? "CUPTI reports no calls; it may be older than the driver or the GPU"
                     : "the driver started without them; " CUDA_INJECTION_VARIABLE
                       " may name another tool",
                 NULL);
    dlclose(driver);
}

void memslope_probe_start(void)
{
    static const struct probe_polls polls = {.at_survey = check_for_unseen_use};

    probe = memslope_probe_register("cuda", &polls);
}
