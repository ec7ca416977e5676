/* What `memslope doctor` tries. Checks run in order, and each reports its lines as it ends. */
#ifndef MEMSLOPE_DOCTOR_CHECKS_H
#define MEMSLOPE_DOCTOR_CHECKS_H

#include "support/error.h"

#include <stdbool.h>

enum health {
    HEALTH_OK,
    HEALTH_LIMITED,
    HEALTH_MISSING, /* something optional */
    HEALTH_BROKEN,  /* the core */
};

struct doctor {
    void (*report)(const char *subject, enum health health, const char *text);
    bool broken;
};

void doctor_say(struct doctor *doctor, const char *subject, enum health health, const char *format,
                ...) PRINTF_LIKE(4, 5);

void doctor_check_core(struct doctor *doctor);
void doctor_check_libraries(struct doctor *doctor); /* these need the core */

#endif
