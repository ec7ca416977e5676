/* A mark for programs in other languages. */
#include <memslope.h>

void tick(void)
{
    memslope_tick();
}
