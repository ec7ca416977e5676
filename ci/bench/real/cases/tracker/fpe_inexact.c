/* Traps inexact results, as gfortran's -ffpe-trap=inexact does. */
#include "../case.h"

#include <fenv.h>

int main(void)
{
    feenableexcept(FE_INEXACT);
    for (long i = 0, n = memslope_begin(1000); i < n; i++)
        memslope_tick();
    return 0;
}
