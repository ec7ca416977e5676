#include "probes/cuda/driver.h"

#include <cuda.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

static int find_driver(struct dl_phdr_info *module, size_t size, void *path)
{
    (void)size;
    if (strncmp(basename(module->dlpi_name), "libcuda.so", strlen("libcuda.so")) != 0)
        return 0;
    snprintf(path, PATH_MAX, "%s", module->dlpi_name);
    return 1;
}

/* 0 if there is no driver to ask. */
static int ask(int (*question)(void *driver))
{
    char path[PATH_MAX];
    void *driver =
        dl_iterate_phdr(find_driver, path) ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    const int answer = driver ? question(driver) : 0;

    if (driver)
        dlclose(driver);
    return answer;
}

static int number_from(CUresult (*get)(int *number))
{
    int number = 0;

    return get && get(&number) == CUDA_SUCCESS ? number : 0;
}

static int version_of(void *driver)
{
    return number_from(FUNCTION(driver, cuDriverGetVersion));
}

static int count_devices(void *driver)
{
    return number_from(FUNCTION(driver, cuDeviceGetCount));
}

static int has_context(void *driver)
{
    __typeof__(cuCtxGetCurrent) *get_current = FUNCTION(driver, cuCtxGetCurrent);
    __typeof__(cuDevicePrimaryCtxGetState) *get_state =
        FUNCTION(driver, cuDevicePrimaryCtxGetState);
    CUcontext context = NULL;
    unsigned flags;
    int active = 0;

    if (!get_current || !get_state || get_current(&context) != CUDA_SUCCESS)
        return false;
    for (CUdevice device = 0; !active && get_state(device, &flags, &active) == CUDA_SUCCESS;)
        device++;
    return context || active;
}

int driver_version(void)
{
    return ask(version_of);
}

bool driver_has_device(void)
{
    return ask(count_devices) > 0;
}

bool driver_has_context(void)
{
    return ask(has_context);
}
