#include "fit/climbs.h"

#include <math.h>
#include <stdbool.h>

enum { FEWEST_ROWS = 8 }; /* fewer could not show growth by themselves */

/* A climb at least doubles, rises on most rows, and then loses at least half in one. */
static bool has_climbed(const struct climbs *climbs)
{
    return climbs->rows >= FEWEST_ROWS && 2 * climbs->rises > climbs->rows &&
           climbs->last > 2 * climbs->start;
}

void climbs_add(struct climbs *climbs, double value)
{
    if (climbs->rows > 0 && value < climbs->last / 2) {
        if (has_climbed(climbs)) {
            climbs->ended++;
            climbs->highest = fmax(climbs->highest, climbs->last);
        }
        climbs->rows = climbs->rises = 0;
    }
    if (climbs->rows++ == 0)
        climbs->start = climbs->last = value;
    climbs->rises += value > climbs->last;
    climbs->last = value;
    if (has_climbed(climbs))
        climbs->count = climbs->ended;
}
