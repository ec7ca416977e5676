/* What the stand-in for CUPTI tells the stand-in for the driver. */
#ifndef MEMSLOPE_REPLAY_H
#define MEMSLOPE_REPLAY_H

#include <cupti.h>
#include <stdbool.h>

struct subscription {
    CUpti_CallbackFunc callback;
    void *data;
    bool enabled[CUPTI_CB_DOMAIN_SIZE][CUPTI_DRIVER_TRACE_CBID_SIZE];
};

extern struct subscription replay_subscription;

#endif
