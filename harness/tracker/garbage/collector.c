/*
 * A full collection takes 20 ms with SciPy loaded, and seconds over a large graph. So what exists
 * when the loop starts is set aside with gc.freeze(), after which one takes microseconds. The
 * program's own gc.collect(), and its exit, must still see every object: they thaw them first.
 */
#include "tracker/garbage/collector.h"

#include "support/text.h"
#include "tracker/garbage/cpython.h"
#include "tracker/heap/heap.h"

#include <stdio.h>

enum { OLDEST = 2, DEBUG_SAVEALL = 32 };
enum { CLASSES_COUNTED = 64, CLASSES_NAMED = 3, OBJECTS_COUNTED = 10000 };

static const struct collector_listener *listener;
static py_object *gc;

static struct {
    bool is_running, is_ours, has_thawed;
    int64_t bytes_before;
} collection;

static bool is_exiting;

static long call_gc(const char *function)
{
    return cpython_number(py.PyObject_CallMethod(gc, function, NULL));
}

static long gc_setting(const char *function, ssize_t generation)
{
    return cpython_number_at(py.PyObject_CallMethod(gc, function, NULL), generation);
}

/* Not the whole heap, which threads without the GIL may change meanwhile. */
static int64_t bytes_of_thread(void)
{
    return thread_counters ? (int64_t)(thread_counters->allocated - thread_counters->freed) : 0;
}

static bool is_programs_full_collection(py_object *details)
{
    py_object *generation = py.PyDict_GetItemString(details, "generation");

    return !collection.is_ours && generation && py.PyLong_AsLong(generation) == OLDEST &&
           gc_setting("get_count", OLDEST) <= gc_setting("get_threshold", OLDEST);
}

/* In gc.callbacks. */
static py_object *observe(py_object *self, py_object *arguments)
{
    const char *phase;
    py_object *details;

    (void)self;
    if (!py.PyArg_ParseTuple(arguments, "sO", &phase, &details))
        return NULL;
    collection.is_running = strcmp(phase, "start") == 0;
    if (collection.is_running) {
        collection.has_thawed = is_programs_full_collection(details);
        if (collection.has_thawed)
            call_gc("unfreeze");
        collection.bytes_before = bytes_of_thread();
    } else if (!is_exiting && py.Py_IsInitialized()) {
        listener->collected(collection.bytes_before - bytes_of_thread());
        if (collection.has_thawed)
            call_gc("freeze");
    }
    return py.Py_BuildValue("");
}

/* Through atexit. */
static py_object *leave(py_object *self, py_object *arguments)
{
    (void)self, (void)arguments;
    is_exiting = true;
    listener->exits();
    call_gc("unfreeze");
    return py.Py_BuildValue("");
}

static bool add_hooks(py_object *callbacks, py_object *atexit)
{
    static struct py_method observer = {"memslope", observe, PY_METHOD_VARARGS, NULL};
    static struct py_method leaver = {"memslope", leave, PY_METHOD_VARARGS, NULL};
    py_object *at_exit = py.PyCFunction_NewEx(&leaver, NULL, NULL);
    py_object *done = at_exit ? py.PyObject_CallMethod(atexit, "register", "N", at_exit) : NULL;
    py_object *callback = done ? py.PyCFunction_NewEx(&observer, NULL, NULL) : NULL;
    const bool added = callback && py.PyList_Append(callbacks, callback) == 0;

    cpython_drop(callback);
    cpython_drop(done);
    return added;
}

static void attach(void)
{
    heap_pause();
    py_object *atexit = cpython_builtin_module("atexit"), *module = cpython_builtin_module("gc");
    py_object *callbacks = module ? py.PyObject_GetAttrString(module, "callbacks") : NULL;

    gc = module;
    if (!atexit || !callbacks || !add_hooks(callbacks, atexit)) {
        cpython_drop(module);
        gc = NULL;
    }
    cpython_drop(callbacks);
    cpython_drop(atexit);
    heap_resume();
    if (gc)
        call_gc("freeze");
}

bool collector_is_ready(const struct collector_listener *new_listener)
{
    if (is_exiting || collection.is_running || collection.is_ours || !py.Py_IsInitialized() ||
        py.PyErr_Occurred() || py.PyInterpreterState_Get() != py.PyInterpreterState_Main())
        return false;
    listener = new_listener;
    if (!gc)
        attach();
    return gc != NULL;
}

bool collector_is_enabled(void)
{
    return call_gc("isenabled") == 1 && gc_setting("get_threshold", 0) > 0;
}

void collector_collect_recent(void)
{
    collection.is_ours = true;
    call_gc("collect");
    collection.is_ours = false;
}

void collector_collect_all(void)
{
    call_gc("unfreeze");
    collector_collect_recent();
    call_gc("freeze");
}

void collector_walk_frozen(void)
{
    call_gc("get_freeze_count");
}

void collector_clear_caches(void)
{
    py.PyType_ClearCache();
}

struct class_count {
    py_object *type; /* its objects keep it alive */
    int count;
};

static void count_classes(struct class_count *counts, py_object *objects, ssize_t first)
{
    const ssize_t end = py.PyList_Size(objects);

    for (ssize_t i = first; i < end && i < first + OBJECTS_COUNTED; i++) {
        py_object *type = py.PyObject_Type(py.PyList_GetItem(objects, i));
        struct class_count *place = counts;

        while (place < counts + CLASSES_COUNTED && place->type && place->type != type)
            place++;
        if (place < counts + CLASSES_COUNTED)
            *place = (struct class_count){type, place->count + 1};
        cpython_drop(type);
    }
}

/* Lists, functions and the like are in every cycle, and point to no one's code. */
static bool add_class(char *classes, size_t size, py_object *type)
{
    py_object *module = py.PyObject_GetAttrString(type, "__module__");
    py_object *name = module ? py.PyObject_GetAttrString(type, "__qualname__") : NULL;
    const char *home = name ? py.PyUnicode_AsUTF8(module) : NULL;
    const char *own = home ? py.PyUnicode_AsUTF8(name) : NULL;
    const size_t used = strlen(classes);
    const bool adds = own && strcmp(home, "builtins") != 0 && strcmp(home, "weakref") != 0 &&
                      used + strlen(home) + strlen(own) + sizeof " ." <= size;

    if (adds && strcmp(home, "__main__") == 0)
        snprintf(classes + used, size - used, "%s ", own);
    else if (adds)
        snprintf(classes + used, size - used, "%s.%s ", home, own);
    cpython_drop(name);
    cpython_drop(module);
    return adds;
}

static void name_classes(char *classes, size_t size, py_object *objects, ssize_t first)
{
    struct class_count counts[CLASSES_COUNTED] = {0};

    count_classes(counts, objects, first);
    for (int named = 0; named < CLASSES_NAMED;) {
        struct class_count *commonest = counts;

        for (struct class_count *other = counts; other < counts + CLASSES_COUNTED; other++)
            if (other->count > commonest->count)
                commonest = other;
        if (commonest->count == 0)
            return;
        commonest->count = 0;
        named += add_class(classes, size, commonest->type);
    }
}

/* Under DEBUG_SAVEALL, a collection puts the garbage in a list. The next one frees it. */
void collector_collect_and_name(char *classes, size_t size)
{
    py_object *saved = call_gc("get_debug") == 0 ? py.PyObject_GetAttrString(gc, "garbage") : NULL;
    const ssize_t first = saved ? py.PyList_Size(saved) : -1;

    if (first >= 0) {
        cpython_drop(py.PyObject_CallMethod(gc, "set_debug", "i", DEBUG_SAVEALL));
        collector_collect_recent();
        cpython_drop(py.PyObject_CallMethod(gc, "set_debug", "i", 0));
        heap_pause();
        name_classes(classes, size, saved, first);
        heap_resume();
        py.PyList_SetSlice(saved, first, py.PyList_Size(saved), NULL);
    }
    cpython_drop(saved);
    collector_collect_recent();
}
