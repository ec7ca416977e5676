/* Built twice, with the same code at the same addresses, and frames of different sizes. */
#include "scenario.h"

void plugin_work(void);

void plugin_work(void)
{
    char frame[16 * LEAK];

    KEEP(frame);
    KEEP(malloc(LEAK));
}
