#include "tracker/garbage/cpython.h"

#include "tracker/redirect.h"

#include <stdlib.h>

/* The minor versions in which the private function below is known to be what it is here. */
enum { FIRST_WITH_ANY_THREAD = 12, LAST_WITH_ANY_THREAD = 15 };

struct cpython py;
static void *(*running_thread)(void);
static int (*add_pending_call)(void *interpreter, int (*call)(void *), void *argument, int flags);

bool cpython_find(void)
{
#define FUNCTION(result, name, parameters)                                                         \
    if (!(py.name = (__typeof__(py.name))memslope_probe_symbol(#name)))                            \
        return false;
#include "tracker/garbage/cpython.def"

    void *function = memslope_probe_symbol("PyThreadState_GetUnchecked");
    running_thread =
        (__typeof__(running_thread))(function
                                         ? function
                                         : memslope_probe_symbol("_PyThreadState_UncheckedGet"));

    const char *version = py.Py_GetVersion();
    const long minor = text_starts_with(version, "3.") ? strtol(version + 2, NULL, 10) : 0;
    if (minor >= FIRST_WITH_ANY_THREAD && minor <= LAST_WITH_ANY_THREAD)
        add_pending_call =
            (__typeof__(add_pending_call))memslope_probe_symbol("_PyEval_AddPendingCall");
    return running_thread != NULL;
}

/* PyGILState_Check() says yes to every thread once there has been a second interpreter. */
bool cpython_thread_holds_gil(void)
{
    const void *running = py.Py_IsInitialized() ? running_thread() : NULL;

    return running && running == py.PyGILState_GetThisThreadState();
}

bool cpython_call_in_any_thread(int (*call)(void *))
{
    return add_pending_call && add_pending_call(py.PyInterpreterState_Main(), call, NULL, 0) == 0;
}

/* Not by an import: we may have interrupted one, and before 3.12 its locks cannot be entered twice.
 */
py_object *cpython_builtin_module(const char *name)
{
    py_object *modules = py.PySys_GetObject("modules");
    py_object *module = modules ? py.PyDict_GetItemString(modules, name) : NULL;
    py_object *importer = modules ? py.PyDict_GetItemString(modules, "_frozen_importlib") : NULL;

    if (module)
        return py.Py_BuildValue("O", module);
    module = importer ? py.PyObject_CallMethod(importer, "_builtin_from_name", "s", name) : NULL;
    py.PyErr_Clear();
    return module;
}

void cpython_drop(py_object *object)
{
    py.PyErr_Clear();
    py.Py_DecRef(object);
}

long cpython_number(py_object *number)
{
    const long value = number ? py.PyLong_AsLong(number) : -1;

    cpython_drop(number);
    return value;
}

long cpython_number_at(py_object *tuple, ssize_t index)
{
    py_object *item = tuple ? py.PyTuple_GetItem(tuple, index) : NULL;
    const long value = item ? py.PyLong_AsLong(item) : -1;

    cpython_drop(tuple);
    return value;
}
