/*
 * How the probe meets CUPTI. The driver loads the module that CUDA_INJECTION64_PATH names during
 * cuInit(), and calls its InitializeInjection(), however the runtime was linked.
 */
#include "probes/cuda/callbacks.h"
#include "probes/cuda/driver.h"
#include "probes/cuda/holdings.h"
#include "record/protocol.h"
#include "tracker/redirect.h"

#include <limits.h>
#include <stdio.h>

enum { OLDEST_MAJOR = 12, NEWEST_MAJOR = CUDA_VERSION / 1000 + 2 };
enum { SUBSCRIBE, SUBSCRIBE_V2 };

__attribute__((visibility("default"))) int InitializeInjection(void);

static struct probe *probe;
static bool injected, called_back;

static void *cupti;
static CUpti_SubscriberHandle subscriber; /* NULL while the probe has none */

/* Without a GPU nothing attaches, and nothing is missed. Only cuInit()'s end tells which it is. */
static char failure[RECORD_NAME_SIZE];
static bool has_failed;

static void turn_off(const char *reason)
{
    memslope_probe_set_state(probe, PROBE_OFF, reason);
}

static void on_exhaustion(void)
{
    turn_off("there is no address space for their table");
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
        turn_off("CUPTI stopped after a fatal error");
    else if (id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING)
        holdings_end_context(((const CUpti_ResourceData *)data)->context);
}

static CUptiResult enable_callbacks(CUpti_SubscriberHandle handle)
{
    static const CUpti_CallbackId context_events[] = {CUPTI_CBID_RESOURCE_CONTEXT_CREATED,
                                                      CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING};
    __typeof__(cuptiEnableCallback) *enable = FUNCTION(cupti, cuptiEnableCallback);
    CUptiResult result = CUPTI_SUCCESS;

    for (size_t i = 0; !result && i < sizeof context_events / sizeof *context_events; i++)
        result = enable(1, handle, CUPTI_CB_DOMAIN_RESOURCE, context_events[i]);
    for (CUpti_CallbackId id = 0; !result && id < CUPTI_DRIVER_TRACE_CBID_SIZE; id++) {
        if (callbacks_wanted(id))
            result = enable(1, handle, CUPTI_CB_DOMAIN_DRIVER_API, id);
        if (callbacks_is_recent(id))
            result = CUPTI_SUCCESS;
    }
#if CUDA_VERSION >= 12040
    if (!result) /* an older CUPTI refuses this, and works without it */
        enable(1, handle, CUPTI_CB_DOMAIN_STATE, CUPTI_CBID_STATE_FATAL_ERROR);
#endif
    return result;
}

static CUptiResult subscribe(void)
{
    CUpti_SubscriberHandle handle;
    CUptiResult result = FUNCTION(cupti, cuptiSubscribe)(&handle, on_callback, NULL);

    if (result != CUPTI_SUCCESS)
        return result;
    result = enable_callbacks(handle);
    if (result == CUPTI_SUCCESS)
        __atomic_store_n(&subscriber, handle, __ATOMIC_RELEASE);
    else
        FUNCTION(cupti, cuptiUnsubscribe)(handle);
    return result;
}

static void *open_cupti(const char *folder, int major, int flags)
{
    char path[PATH_MAX];

    snprintf(path, sizeof path, "%slibcupti.so.%d", folder, major);
    return major >= OLDEST_MAJOR ? dlopen(path, RTLD_NOW | flags) : NULL;
}

/* The program's own comes first, since two would compete; then one that suits the driver. */
static void *load_cupti(int driver)
{
    void *library = NULL;

    for (int major = OLDEST_MAJOR; !library && major <= NEWEST_MAJOR; major++)
        library = open_cupti("", major, RTLD_NOLOAD);
    if (!library)
        library = open_cupti("", driver / 1000, 0);
    if (!library)
        library = open_cupti("", CUDA_VERSION / 1000, 0);
    return library ? library : open_cupti(CUPTI_FOLDER "/", CUDA_VERSION / 1000, 0);
}

static void explain_refusal(CUptiResult result, int driver)
{
    const char *name = "an unknown error";
    char hint[128] = "";

    FUNCTION(cupti, cuptiGetResultString)(result, &name);
    if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED)
        snprintf(hint, sizeof hint, "; a profiler has it");
    else if (driver > 0 && driver < CUDA_VERSION)
        snprintf(hint, sizeof hint,
                 "; the driver is for CUDA %d.%d, so put a CUPTI that is no newer on "
                 "LD_LIBRARY_PATH",
                 driver / 1000, driver % 1000 / 10);
    snprintf(failure, sizeof failure, "CUPTI cannot attach: %.80s%s", name, hint);
}

static void attach(void)
{
    const int driver = driver_version();

    cupti = load_cupti(driver);
    if (!cupti) {
        snprintf(failure, sizeof failure, "CUPTI cannot be loaded; put it on LD_LIBRARY_PATH: %s",
                 dlerror());
    } else if (holdings_start(on_exhaustion)) {
        callbacks_start(probe);

        const CUptiResult result = subscribe();
        if (result != CUPTI_SUCCESS)
            explain_refusal(result, driver);
    }
    dlerror(); /* a failed look-up is not the program's to see */
    __atomic_store_n(&has_failed, *failure != '\0', __ATOMIC_RELEASE);
}

/* A library's constructor can start the driver before the tracker has started the probes. */
int InitializeInjection(void)
{
    if (!__atomic_exchange_n(&injected, true, __ATOMIC_RELAXED)) {
        memslope_probe_pause_heap();
        memslope_probe_start();
        attach();
        memslope_probe_resume_heap();
    }
    return 1;
}

static void check_for_unseen_use(void)
{
    if (__atomic_load_n(&has_failed, __ATOMIC_ACQUIRE)) {
        if (driver_has_device())
            turn_off(failure);
    } else if (!__atomic_load_n(&called_back, __ATOMIC_RELAXED) && driver_has_context() &&
               !__atomic_load_n(&called_back, __ATOMIC_RELAXED)) {
        turn_off(__atomic_load_n(&injected, __ATOMIC_RELAXED)
                     ? "CUPTI reports no calls, though the program has a context"
                     : "the driver started without them; " CUDA_INJECTION_VARIABLE
                       " may name another tool");
    }
}

/* ---- CUPTI takes one subscriber, and the program's own comes first ---- */

static struct redirect subscriptions[2];

static void give_way(void)
{
    CUpti_SubscriberHandle handle = __atomic_exchange_n(&subscriber, NULL, __ATOMIC_ACQ_REL);

    if (handle) {
        turn_off("the program has its own profiler, and CUPTI takes only one");
        FUNCTION(cupti, cuptiUnsubscribe)(handle);
    }
}

static CUptiResult subscribe_program(CUpti_SubscriberHandle *handle, CUpti_CallbackFunc callback,
                                     void *data)
{
    give_way();
    return ((__typeof__(subscribe_program) *)subscriptions[SUBSCRIBE].next)(handle, callback, data);
}

static CUptiResult subscribe_program_v2(CUpti_SubscriberHandle *handle, CUpti_CallbackFunc callback,
                                        void *data, void *parameters)
{
    give_way();
    return ((__typeof__(subscribe_program_v2) *)subscriptions[SUBSCRIBE_V2].next)(handle, callback,
                                                                                  data, parameters);
}

static struct redirect subscriptions[] = {
    [SUBSCRIBE] = {"cuptiSubscribe", .wrapper = subscribe_program},
    [SUBSCRIBE_V2] = {"cuptiSubscribe_v2", .wrapper = subscribe_program_v2},
};

void memslope_probe_start(void)
{
    static const struct probe_polls polls = {.at_survey = check_for_unseen_use};
    static const struct watched_library profilers = {
        .title = "CUPTI",
        .marker = "cuptiSubscribe",
        .stem = "cuptiSubscribe",
        .redirects = subscriptions,
        .redirect_count = sizeof subscriptions / sizeof *subscriptions,
    };

    if (probe)
        return;
    probe = memslope_probe_register("cuda", &polls);
    memslope_probe_watch(&profilers);
}
