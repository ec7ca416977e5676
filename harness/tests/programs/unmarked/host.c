/* host MODULE [FUNCTION]: loads the module, and calls the function with 24, 500 times. */
#include <dlfcn.h>
#include <stddef.h>

/* No module defines this at start-up, and --tick-on must not make it seem that one does. */
extern void callee_step(long bytes) __attribute__((weak));

int main(int argc, char **argv)
{
    if (argc < 2 || callee_step || dlsym(RTLD_DEFAULT, "callee_step"))
        return 1;

    void *module = dlopen(argv[1], RTLD_LAZY | RTLD_LOCAL);
    void (*function)(long) = module && argc > 2 ? (void (*)(long))dlsym(module, argv[2]) : NULL;
    for (int i = 0; function && i < 500; i++)
        function(24);
    return module == NULL;
}
