/* Finds MPI at run time, if at all: PROGRAM [LIBRARY dlsym|hidden]. It leaks two infos a step. */
#include "../scenario.h"

#include <dlfcn.h>
#include <string.h>

extern int MPI_Info_create(void *info) __attribute__((weak));

int main(int argc, char **argv)
{
    int (*create)(void *info) = NULL;
    void *info;

    REQUIRE(!MPI_Info_create && !dlsym(RTLD_DEFAULT, "MPI_Init") && dlerror());
    /* From here the next malloc() is the tracker's. From within the tracker it would be libc's. */
    REQUIRE(dlsym(RTLD_NEXT, "malloc") == dlsym(RTLD_DEFAULT, "malloc"));
    if (argc > 2) {
        void *library = dlopen(argv[1], RTLD_LAZY | RTLD_LOCAL);
        void *(*look_up)(void *, const char *) =
            strcmp(argv[2], "hidden") == 0 ? dlsym(RTLD_DEFAULT, "dlsym") : (void *)dlsym;
        REQUIRE(library);
        ((int (*)(void *, void *))look_up(library, "MPI_Init"))(NULL, NULL);
        create = look_up(library, "MPI_Info_create");
    }
    for (long n = memslope_begin(100); n > 0; n--) {
        for (int i = 0; create && i < 2; i++)
            create(&info);
        memslope_tick();
    }
    return 0;
}
