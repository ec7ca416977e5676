/* Turns the driver's calls, as CUPTI reports them, into changes of the holdings. */
#ifndef MEMSLOPE_CUDA_CALLBACKS_H
#define MEMSLOPE_CUDA_CALLBACKS_H

#include "tracker/probe.h"

#include <cupti.h>

void callbacks_start(struct probe *probe);

/* Whether this id of CUPTI_CB_DOMAIN_DRIVER_API is to be enabled. */
bool callbacks_wanted(CUpti_CallbackId id);

/* Whether CUPTI 12 lacks it. */
bool callbacks_is_recent(CUpti_CallbackId id);

/* On entry to such a call, and on exit from it. */
void callbacks_driver_call(CUpti_CallbackId id, const CUpti_CallbackData *call);

#endif
