/* A library that starts the driver in its constructor, which runs before the tracker's. */
#include <cuda.h>

__attribute__((constructor)) static void start_driver(void)
{
    cuInit(0);
}
