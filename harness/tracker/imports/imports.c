/* All changes are made within dl_iterate_phdr(), whose lock also keeps modules from unloading. */
#include "tracker/imports/imports.h"

#include "record/protocol.h"
#include "tracker/heap/heap.h"
#include "tracker/imports/deep_binding.h"
#include "tracker/imports/image.h"
#include "tracker/redirect.h"
#include "tracker/runtime/loader.h"
#include "tracker/ticks/calls.h"
#include "tracker/ticks/stubs.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

struct awaited_library {
    const struct watched_library *library;
    const void *marker; /* NULL until the library is loaded */
    bool adopted, abandoned;
};

static struct awaited_library watches[RECORD_MAX_PROBES], *watches_end = watches;
static struct dl_phdr_info program;
static unsigned long long loads_seen, unloads_seen;
static size_t startup_count; /* these modules come first, and their symbols are global */

/* Each visit gets the module's place in the load order. */
struct tour {
    void (*visit)(const struct image *image, size_t place, void *context);
    void *context;
    size_t first, place;
};

static int tour_step(struct dl_phdr_info *module, size_t size, void *argument)
{
    struct tour *tour = argument;

    (void)size;
    if (tour->place >= tour->first) {
        const struct image image = image_read(module);
        tour->visit(&image, tour->place, tour->context);
    }
    tour->place++;
    return 0;
}

/* Returns the number of modules. */
static size_t visit_modules(size_t first, void (*visit)(const struct image *, size_t, void *),
                            void *context)
{
    struct tour tour = {visit, context, first, 0};

    dl_iterate_phdr(tour_step, &tour);
    return tour.place;
}

static const char *file_name(const struct image *image)
{
    const char *path = image->module->dlpi_name;
    return *path ? basename(path) : "the program";
}

__attribute__((format(printf, 2, 3))) static void abandon(struct awaited_library *watch,
                                                          const char *format, ...)
{
    char reason[RECORD_NAME_SIZE];
    va_list arguments;

    va_start(arguments, format);
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): it has just been started */
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    if (watch->library->probe)
        memslope_probe_set_state(watch->library->probe, PROBE_OFF, reason);
    STORE(watch->abandoned, true);
}

static bool is_active(const struct awaited_library *watch)
{
    return LOAD(watch->adopted) && !LOAD(watch->abandoned);
}

void memslope_probe_watch(const struct watched_library *library)
{
    if (watches_end < watches + RECORD_MAX_PROBES)
        *watches_end++ = (struct awaited_library){.library = library};
}

struct symbol_search {
    const char *name;
    const void *within; /* look only in the module that holds this, unless it is NULL */
    void *address;
};

static void find_symbol(const struct image *image, size_t place, void *context)
{
    struct symbol_search *search = context;

    (void)place;
    if (!search->address && (!search->within || image_holds(image->module, search->within)))
        search->address = image_symbol(image, search->name, image_hash(search->name));
}

static void *symbol_within(const void *within, const char *name)
{
    struct symbol_search search = {name, within, NULL};

    visit_modules(0, find_symbol, &search);
    return search.address;
}

void *memslope_probe_symbol(const char *name)
{
    return symbol_within(NULL, name);
}

static void find_functions(const struct image *image, size_t place, void *context)
{
    struct awaited_library *watch = context;
    const struct watched_library *library = watch->library;
    const bool is_library = image_holds(image->module, watch->marker);

    for (size_t i = 0; i < library->redirect_count; i++) {
        struct redirect *redirect = &library->redirects[i];
        if (place == 0)
            redirect->hash = image_hash(redirect->name);

        void *address = redirect->own ? NULL : image_symbol(image, redirect->name, redirect->hash);
        if (is_library)
            redirect->own = address;
        if (!address || redirect->next)
            continue;
        redirect->next = address;
        /* Nothing says whose scope such a module is in. */
        if (!is_library && place >= startup_count)
            abandon(watch, "%s also defines %s", file_name(image), redirect->name);
    }
}

static void adopt(struct awaited_library *watch, const struct image *image, size_t place)
{
    const char *title = watch->library->title, *problem;

    if (place == 0)
        abandon(watch, "%s is linked into the program statically", title);
    else if (!image_imports_known)
        abandon(watch, "they need x86-64 or AArch64");
    else if (watch->library->adopt && (problem = watch->library->adopt(file_name(image))))
        abandon(watch, "%s", problem);
    else
        visit_modules(0, find_functions, watch);
    STORE(watch->adopted, true);
}

static void look_for_libraries(const struct image *image, size_t place, void *adopted_any)
{
    deep_binding_inspect(image);
    for (struct awaited_library *watch = watches; watch < watches_end; watch++) {
        const char *name = watch->library->marker;
        const void *marker = watch->abandoned ? NULL : image_symbol(image, name, image_hash(name));

        if (!marker || marker == watch->marker)
            continue;
        if (watch->marker) {
            abandon(watch, "a second %s library was loaded: %s", watch->library->title,
                    file_name(image));
            continue;
        }
        watch->marker = marker;
        adopt(watch, image, place);
        *(bool *)adopted_any = true;
    }
}

static const struct redirect *find_redirect(const struct awaited_library *watch, const char *name)
{
    const struct watched_library *library = watch->library;

    if (!strstr(name, library->stem))
        return NULL;

    const uint32_t hash = image_hash(name);
    for (size_t i = 0; i < library->redirect_count; i++) {
        const struct redirect *redirect = &library->redirects[i];
        if (redirect->hash == hash && redirect->own && strcmp(redirect->name, name) == 0)
            return redirect;
    }
    return NULL;
}

/* False if calls through it will not reach the wrapper. */
static bool point_at(const struct image *image, struct import import, void *next, void *wrapper)
{
    const void *target = *import.slot;

    if (image_import_may_reach(image, import, next))
        return image_write(image, import.slot, wrapper);
    /* A function whose address a non-PIE program takes is known by that program's stub. */
    return !target || target == wrapper || stubs_hold(target) || import.kind == IMPORT_VARIABLE ||
           image_holds(&program, target);
}

static void redirect_import(const struct image *image, struct import import)
{
    /* If our own dlsym() is the program's stub, redirecting that would make a loop. */
    if (strcmp(import.name, "dlsym") == 0 && !image_holds(&program, (void *)dlsym))
        point_at(image, import, (void *)dlsym, (void *)imports_dlsym);

    for (struct awaited_library *watch = watches; watch < watches_end; watch++) {
        const struct redirect *redirect =
            is_active(watch) ? find_redirect(watch, import.name) : NULL;
        if (!redirect || (watch->library->owns && watch->library->owns(file_name(image))))
            continue;
        if (!point_at(image, import, redirect->next, redirect->wrapper))
            abandon(watch, "%s calls %s past them", file_name(image), import.name);
    }
    if (*settings.tick_on)
        calls_redirect(image, import, &program);
    else if (settings.tick_every)
        calls_tally(image, import, &program);
}

static void redirect_module(const struct image *image, size_t place, void *unused)
{
    (void)unused;
    if (place == 0)
        program = *image->module;
    if (image_holds(image->module, watches) || strstr(file_name(image), PROBE_FILE_PREFIX))
        return;
    if (place >= startup_count)
        deep_binding_redirect(image);
    image_visit_imports(image, redirect_import);
}

enum { UPDATED = 1, OVERTAKEN };

/* OVERTAKEN if more was loaded since `ready_loads` were known to be ready. */
static int update(struct dl_phdr_info *module, size_t size, void *ready_loads)
{
    const size_t count = visit_modules(SIZE_MAX, NULL, NULL);
    const unsigned long long added = module->dlpi_adds - loads_seen;
    const size_t first_new = added < count ? count - added : 0;
    bool adopted_any = false;

    (void)size;
    if (module->dlpi_adds != *(unsigned long long *)ready_loads)
        return OVERTAKEN;
    if (startup_count == 0)
        startup_count = count;
    for (struct awaited_library *watch = watches; watch < watches_end; watch++)
        if (module->dlpi_subs != unloads_seen && is_active(watch) &&
            symbol_within(watch->marker, watch->library->marker) != watch->marker)
            abandon(watch, "the %s library was unloaded", watch->library->title);

    visit_modules(first_new, look_for_libraries, &adopted_any);
    visit_modules(adopted_any ? 0 : first_new, redirect_module, NULL);
    unloads_seen = module->dlpi_subs;
    STORE(loads_seen, module->dlpi_adds);
    return UPDATED;
}

void imports_update(void)
{
    const int saved_errno = errno;
    struct loader_counts counts;

    while (loader_count(&counts) && counts.loads != LOAD(loads_seen)) {
        /* A module is listed before it is relocated. This waits for another thread's dlopen(). */
        dladdr(watches, &(Dl_info){0});
        if (loader_visit(update, &counts.loads) != OVERTAKEN)
            break;
    }
    errno = saved_errno;
}

/*
 * Each module's _init() calls this, if anything defines it, between its relocation and its
 * constructors. That shows a plug-in that registers itself, and is never asked for with dlsym().
 */
EXPORTED void __gmon_start__(void);
EXPORTED void __gmon_start__(void)
{
    if (startup_count > 0) /* else the probes are still being loaded */
        imports_update();
}

/* A tool that defines a function looks up the one behind it, and has our wrapper in front. */
static bool is_tool(struct awaited_library *watch, const void *caller,
                    const struct redirect *redirect)
{
    if (!symbol_within(caller, redirect->name))
        return false;
    if (image_holds(&program, caller))
        abandon(watch, "the program has its own %s", redirect->name);
    return true;
}

static void *find_wrapper(void *handle, const char *name, const void *caller)
{
    for (struct awaited_library *watch = watches; watch < watches_end; watch++) {
        const struct redirect *redirect = is_active(watch) ? find_redirect(watch, name) : NULL;
        if (!redirect || is_tool(watch, caller, redirect))
            continue;

        /* A null handle gives what is global. The caller may also see what is local to it. */
        const bool by_scope = handle == RTLD_DEFAULT || handle == RTLD_NEXT;
        const void *found = dlsym(by_scope ? RTLD_DEFAULT : handle, name);
        if (found == redirect->next && (handle != RTLD_NEXT || found == redirect->own))
            return redirect->wrapper;
        if (found ? !image_holds(&program, found) : by_scope && !image_holds(&program, caller))
            abandon(watch, "%s was looked up in a way that passes them", name);
    }
    return NULL;
}

NO_INLINE void *imports_answer_lookup(void *handle, const char *name, const void *caller)
{
    imports_update();

    void *wrapper = find_wrapper(handle, name, caller);
    if (!wrapper)
        wrapper = deep_binding_answer_lookup(handle, name);
    if (!calls_are_ticks(name) || symbol_within(caller, name))
        return wrapper;

    void *found = wrapper || handle == RTLD_NEXT ? wrapper : dlsym(handle, name);
    return found && !image_holds(&program, found) ? calls_stand_in(found) : wrapper;
}
