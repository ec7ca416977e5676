/*
 * Stands in for CUPTI. With REPLAY_CUPTI=refuse it has another client, with =fail it cannot reach
 * the driver, and with =mute it is deaf.
 */
#include "replay.h"

#include <stdlib.h>
#include <string.h>

static bool mode_is(const char *mode)
{
    const char *chosen = getenv("REPLAY_CUPTI");
    return chosen && strcmp(chosen, mode) == 0;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *subscriber, CUpti_CallbackFunc callback,
                           void *userdata)
{
    if (mode_is("fail"))
        return CUPTI_ERROR_NOT_INITIALIZED;
    if (mode_is("refuse") || replay_subscription.callback)
        return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
    replay_subscription.callback = callback;
    replay_subscription.data = userdata;
    *subscriber = (CUpti_SubscriberHandle)&replay_subscription;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle subscriber)
{
    memset(subscriber, 0, sizeof replay_subscription);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle subscriber,
                                CUpti_CallbackDomain domain, CUpti_CallbackId cbid)
{
    ((struct subscription *)subscriber)->enabled[domain][cbid] = enable && !mode_is("mute");
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult result, const char **str)
{
    *str = result == CUPTI_ERROR_NOT_INITIALIZED ? "CUPTI_ERROR_NOT_INITIALIZED"
                                                 : "CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED";
    return CUPTI_SUCCESS;
}
