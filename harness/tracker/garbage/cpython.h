/* CPython's own functions, found in the process. No structure of its is read. */
#ifndef MEMSLOPE_GARBAGE_CPYTHON_H
#define MEMSLOPE_GARBAGE_CPYTHON_H

#include "tracker/tracker.h"

#include <sys/types.h>

typedef struct py_object py_object;

/* PyMethodDef */
struct py_method {
    const char *name;
    py_object *(*call)(py_object *self, py_object *arguments);
    int flags;
    const char *help;
};

enum { PY_METHOD_VARARGS = 1 };

struct cpython {
/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define FUNCTION(result, name, parameters) result(*name) parameters;
#include "tracker/garbage/cpython.def"
};

extern INTERNAL struct cpython py;

/* False unless the program is, or is linked to, a CPython that has them all. */
bool cpython_find(void);

bool cpython_thread_holds_gil(void);

/* Has whichever thread next runs Python code make the call. False before 3.12. Needs no GIL. */
bool cpython_call_in_any_thread(int (*call)(void *));

/* The rest need the GIL, and leave no exception set. */

/* A new reference, or NULL. */
py_object *cpython_builtin_module(const char *name);

/* Each takes over a new reference, which may be NULL after a failure. Numbers are then -1. */
void cpython_drop(py_object *object);
long cpython_number(py_object *number);
long cpython_number_at(py_object *tuple, ssize_t index);

#endif
