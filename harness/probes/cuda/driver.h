/* Questions to the driver that the process has loaded. None loads it, or starts it. */
#ifndef MEMSLOPE_CUDA_DRIVER_H
#define MEMSLOPE_CUDA_DRIVER_H

#include <dlfcn.h>
#include <stdbool.h>

/* A function of a loaded library, with the type that its header declares. */
#define FUNCTION(library, name) ((__typeof__(name) *)dlsym(library, #name))

/* The newest CUDA that it serves, as CUDA_VERSION counts; 0 if that is not known. */
int driver_version(void);

/* Both are false until the driver has started. */
bool driver_has_device(void);
bool driver_has_context(void);

#endif
