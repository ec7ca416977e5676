/*
 * How a probe sees the calls that other modules make into a library.
 *
 * The tracker points their imports, and what they get from dlsym(), at the probe's wrappers. Unlike
 * preloading, that defines no name that a program could find, leaves out the library's calls to
 * itself, and works however the library was loaded. Whenever some calls would be missed, the
 * tracker turns the probe off.
 */
#ifndef MEMSLOPE_REDIRECT_H
#define MEMSLOPE_REDIRECT_H

#include "support/text.h"
#include "tracker/probe.h"

struct redirect {
    const char *name;
    void *wrapper;

    /* Set by the tracker, if the library has the function. */
    void *own;  /* the library's */
    void *next; /* what the wrapper must call: that, or a tool that stands before it */
    uint32_t hash;
};

struct watched_library {
    struct probe *probe; /* NULL if missed calls do no harm to its counts */
    const char *title;   /* for messages */
    const char *marker;  /* a function that the library defines, and no tool does */
    const char *stem;    /* what the names of all the redirects contain */
    struct redirect *redirects;
    size_t redirect_count;

    /*
     * Called once the library has been loaded, before any wrapper is. Returns NULL, or why the
     * probe must be off. The loader is locked: use memslope_probe_symbol(), not dlsym(). May
     * be NULL.
     */
    const char *(*adopt)(const char *file_name);

    /* Is this module one of the library's own components? May be NULL. */
    bool (*owns)(const char *file_name);
};

/* Open MPI's plug-ins, ROMIO among them, call the public functions. */
static inline bool is_open_mpi_component(const char *file_name)
{
    return text_starts_with(file_name, "mca_") || text_starts_with(file_name, "libmca_");
}

#pragma GCC visibility push(default)

/* Only from memslope_probe_start(). */
void memslope_probe_watch(const struct watched_library *library);

/* The first definition in any loaded module, or NULL. */
void *memslope_probe_symbol(const char *name);

#pragma GCC visibility pop

#endif
