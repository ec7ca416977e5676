/* Runtimes that keep their objects in a heap of their own, where no malloc() shows them. */
#ifndef MEMSLOPE_MODEL_RUNTIMES_H
#define MEMSLOPE_MODEL_RUNTIMES_H

struct runtime_spec {
    const char *title;
    const char *program, *module; /* patterns for a file's name */
    const char *advice;           /* how to see its objects */

    /* Bytes. Its compiler and young objects take the first; garbage may take the second. */
    double warm_up, slack;
};

/* The one that this program or module belongs to, or NULL. */
const struct runtime_spec *runtime_of_file(const char *path);

#endif
