/* The tracker's side of tracker/redirect.h. */
#ifndef MEMSLOPE_IMPORTS_H
#define MEMSLOPE_IMPORTS_H

/* Redirects the imports of the modules that were loaded since the last call. */
void imports_update(void);

/* The wrapper to hand out when code at `caller` asks dlsym() for this, or NULL for none. */
void *imports_answer_lookup(void *handle, const char *name, const void *caller);

/* What modules call instead of dlsym(). */
void *imports_dlsym(void *handle, const char *name);

#endif
