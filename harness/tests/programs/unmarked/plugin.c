/* A module that does its work as it is loaded, with no dlsym(). */
#include "callee.h"

__attribute__((constructor)) static void work(void)
{
    for (int i = 0; i < 300; i++)
        callee_step(40);
}
