/* Finds CPython in the process, and adds its frames to the stacks if it knows the build. */
#include "model/python_layout.h"
#include "probes/python/evaluator.h"
#include "probes/python/frames.h"
#include "tracker/probe.h"
#include "tracker/redirect.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct probe *probe;
static struct interpreter interpreter;
static bool has_started; /* the program may have */

static struct {
    int minor;
    const void *type_of_types;
    void *(*main_interpreter)(void);
    void *(*first_thread)(void *interpreter);
} python;

static void describe(struct look_python *description)
{
    void *main_interpreter = python.main_interpreter();

    description->minor = (uint32_t)python.minor;
    description->type_of_types = (uintptr_t)python.type_of_types;
    description->first_thread =
        main_interpreter ? (uintptr_t)python.first_thread(main_interpreter) : 0;
}

static bool find_description(int minor)
{
    python.minor = minor;
    python.type_of_types = dlsym(RTLD_DEFAULT, "PyType_Type");
    python.main_interpreter = dlsym(RTLD_DEFAULT, "PyInterpreterState_Main");
    python.first_thread = dlsym(RTLD_DEFAULT, "PyInterpreterState_ThreadHead");
    interpreter.describe = describe;
    return python.type_of_types && python.main_interpreter && python.first_thread;
}

/* Its structs may change until the first release candidate. */
static int known_minor(const char *version)
{
    char *end;
    const long minor = strncmp(version, "3.", 2) == 0 ? strtol(version + 2, &end, 10) : 0;

    if (!python_layout_of((int)minor))
        return 0;
    end += strspn(end, ".0123456789");
    return *end == 'a' || *end == 'b' ? 0 : (int)minor;
}

/* NULL, or what follows the version in the reason why it cannot. */
static const char *add_frames(const char *version)
{
    const char *object_type = dlsym(RTLD_DEFAULT, "PyBaseObject_Type");
    const void *evaluator = dlsym(RTLD_DEFAULT, "_PyEval_EvalFrameDefault");
    const int minor = known_minor(version);

    if (dlsym(RTLD_DEFAULT, "_Py_MergeZeroLocalRefcount")) {
        unsetenv("PYTHONMALLOC"); /* it would refuse to start */
        return "is a free-threaded build. Its objects are not in the heap either, so only rss "
               "shows their growth";
    }
    if (!minor)
        return "is not a release that this memslope knows";
    if (sizeof(void *) != 8 || !object_type || !evaluator ||
        *(const size_t *)(object_type + TYPE_BASIC_SIZE) != OBJECT_HEADER_SIZE ||
        !find_description(minor) || !evaluator_locate(evaluator, &interpreter) ||
        !frames_start(minor, !has_started, &interpreter))
        return "is an unusual build";
    memslope_probe_add_interpreter(&interpreter);
    return NULL;
}

static void attach(void)
{
    static bool attached;
    /* A dlsym() that fails would allocate, and so move the program's heap. */
    const bool is_due = !attached && memslope_probe_symbol("Py_GetVersion");
    const char *(*get_version)(void) = is_due ? dlsym(RTLD_DEFAULT, "Py_GetVersion") : NULL;
    char reason[RECORD_NAME_SIZE];

    if (!get_version || __atomic_test_and_set(&attached, __ATOMIC_RELAXED)) {
        dlerror();
        return;
    }

    const char *version = get_version(), *problem = add_frames(version);
    snprintf(reason, sizeof reason, "Python %.*s %s", (int)strcspn(version, " "), version,
             problem ? problem : "");
    memslope_probe_set_state(probe, problem ? PROBE_OFF : PROBE_WATCHING, reason);
    dlerror();
}

/* A program may load Python later, as with a plugin. */
void memslope_probe_start(void)
{
    static const struct probe_polls polls = {.at_survey = attach};

    probe = memslope_probe_register("python", &polls);
    attach();
    has_started = true;
}
