/*
 * The repeater: a preloaded library that runs a program's main() over and over in one process. Each
 * pass finds the program as a new process would, and its shared libraries as the last pass left
 * them. Only the main thread calls what is declared here, except where stated.
 */
#ifndef MEMSLOPE_REPEATER_H
#define MEMSLOPE_REPEATER_H

#include "host.h"

#include <dlfcn.h>
#include <link.h>

/* A function that takes the place of a library's. */
#define STAND_IN __attribute__((visibility("default")))

/* The definition that a stand-in hides. It is looked up once. */
#define HIDDEN(function)                                                                           \
    __extension__({                                                                                \
        static void *found;                                                                        \
        (__typeof__(&(function)))(found ? found : (found = dlsym(RTLD_NEXT, #function)));          \
    })

#define CALLER __builtin_return_address(0)

/* As HIDDEN(), for a library that only the caller may see. */
#define REAL(function)                                                                             \
    __extension__({                                                                                \
        static void *found;                                                                        \
        (__typeof__(&(function)))(found ? found : (found = passes_find(#function, CALLER)));       \
    })

/* ---- passes.c ---- */

/* Whether another pass follows this one. False in any other process. Any thread may ask. */
bool passes_remain(void);

/* An exit() from now on ends the process, and not only the pass. Any thread may call it. */
void passes_abandon(void);

_Noreturn void passes_refuse(const char *reason);

/* Zeroed, and never freed. */
void *passes_allocate(size_t size);

void *passes_find(const char *name, const void *caller);

/* ---- image.c: the executable ---- */

/* Before its constructors have run. */
void image_save(void);
void image_restore(void);

void image_construct(int argc, char **argv);
void image_destruct(void);

/* Whether image_restore() puts back what is at this address. Any thread may ask these two. */
bool image_restores(const void *address);
bool image_contains(const void *address);

/* ---- handlers.c: what the program has asked to be run at exit ---- */

void handlers_run(int status);

/* ---- surroundings.c: arguments, environment, working folder and signals ---- */

void surroundings_save(int argc, char **argv);
void surroundings_restore(void);

/* What a library has set for itself is to stay. */
void surroundings_keep_environment(void);

/* ---- streams.c: standard input and output, and Fortran's units ---- */

void streams_save(void);
void streams_end_pass(void);

/* ---- mpi.c ---- */

void mpi_end_pass(void);

#endif
