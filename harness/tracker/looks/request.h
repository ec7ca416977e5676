/* Has the supervisor look at this process, and records its answer. */
#ifndef MEMSLOPE_TRACKER_LOOKS_REQUEST_H
#define MEMSLOPE_TRACKER_LOOKS_REQUEST_H

#include "record/look_format.h"

/* The holder of the marks' lock calls it. It sets errno. */
enum look_outcome request_look(int64_t iteration);

#endif
