#include "tracker/ticks/calls.h"

#include "support/text.h"
#include "tracker/heap/heap.h"
#include "tracker/output/record_writer.h"
#include "tracker/redirect.h"
#include "tracker/runtime/loader.h"
#include "tracker/ticks/callable_names.h"
#include "tracker/ticks/marks.h"
#include "tracker/ticks/tallies.h"

#include <errno.h>
#include <string.h>

static bool counting;
static int64_t call_count; /* up to the first that is not skipped */

/* A call that the tracker, its libunwind or a probe causes is not the program's. */
void stubs_before_call(void)
{
    if (!LOAD(counting) || heap_pause_depth || loader_is_entered())
        return;
    if (LOAD(call_count) <= settings.skip_ticks &&
        __atomic_fetch_add(&call_count, 1, __ATOMIC_RELAXED) < settings.skip_ticks)
        return;

    const int saved_errno = errno;
    marks_tick();
    errno = saved_errno;
}

/* "MPI_Bcast" for that or "PMPI_Bcast"; NULL for a function of another library. */
static const char *mpi_name(const char *name)
{
    name += *name == 'P';
    return text_starts_with(name, "MPI_") ? name : NULL;
}

/* Bindings make an MPI call under its profiling name, or as the form for large counts. */
bool calls_are_ticks(const char *name)
{
    const char *wanted = mpi_name(settings.tick_on);

    if (!wanted)
        return *settings.tick_on && strcmp(name, settings.tick_on) == 0;
    name = mpi_name(name);
    if (!name || !text_starts_with(name, wanted))
        return false;
    name += strlen(wanted);
    return !*name || strcmp(name, "_c") == 0;
}

static bool defines(const struct image *image, const char *name)
{
    return image_symbol(image, name, image_hash(name)) != NULL;
}

/* A profiling tool passes on a call that has been counted. */
static bool is_inside_mpi(const struct image *image, const char *name)
{
    const char *file = basename(image->module->dlpi_name);

    return mpi_name(name) && *file &&
           (defines(image, mpi_name(name)) || is_open_mpi_component(file));
}

static int find_code(struct dl_phdr_info *module, size_t size, void *address)
{
    (void)size;
    return image_holds_code(module, address);
}

/* An import does not always say whether it is a function or a variable. */
static bool is_code(void *address)
{
    return dl_iterate_phdr(find_code, address) != 0;
}

static struct stub take_stub(const void *key, void *target)
{
    const struct stub stub = stubs_take(key, target);

    if (!stub.code)
        record_fault("--tick-on cannot follow %s: it is imported at too many places",
                     settings.tick_on);
    return stub;
}

void *calls_stand_in(void *function)
{
    void *code = is_code(function) ? take_stub(function, function).code : NULL;
    return code ? code : function;
}

/*
 * Only the loader knows which definition, of which version, a lazy import will get. So the stub
 * goes on to the loader at the first call, and the loader is told to store its answer in the stub.
 */
static bool redirect_unbound(const struct image *image, struct import import, struct stub stub)
{
    return stub.code && image_divert(image, import, stub.target) &&
           image_write(image, import.slot, stub.code);
}

static bool is_to_be_redirected(const struct image *image, struct import import,
                                const struct dl_phdr_info *program)
{
    const void *target = *import.slot;

    if (is_inside_mpi(image, import.name) || !target || stubs_hold(target) ||
        stubs_hold(import.slot))
        return false;
    /* A function whose address a non-PIE program takes is reached through that program's import. */
    if (import.kind != IMPORT_CALL && image_holds(program, target)) {
        const struct image program_image = image_read(program);
        return defines(&program_image, import.name);
    }
    return true;
}

static bool is_unbound(const struct image *image, struct import import)
{
    return import.kind == IMPORT_CALL && image_holds(image->module, *import.slot);
}

void calls_redirect(const struct image *image, struct import import,
                    const struct dl_phdr_info *program)
{
    if (!calls_are_ticks(import.name) || !is_to_be_redirected(image, import, program))
        return;
    if (is_unbound(image, import)
            ? !redirect_unbound(image, import, take_stub(import.slot, *import.slot))
            : !image_write(image, import.slot, calls_stand_in(*import.slot)))
        record_fault("--tick-on cannot redirect a call of %s, as its import cannot be written; "
                     "LD_BIND_NOW=1 may help",
                     import.name);
}

void calls_tally(const struct image *image, struct import import,
                 const struct dl_phdr_info *program)
{
    const int function = tallies_find(mpi_name(import.name) ? mpi_name(import.name) : import.name);

    if (function < 0 || import.kind == IMPORT_VARIABLE || defines(image, import.name) ||
        !is_to_be_redirected(image, import, program))
        return;

    void *target = *import.slot;
    if (is_unbound(image, import)) {
        redirect_unbound(image, import, tallies_take(function, import.slot, target));
    } else if (is_code(target)) {
        void *code = tallies_take(function, target, target).code;
        if (code)
            image_write(image, import.slot, code);
    }
}

void calls_start(void)
{
    STORE(counting, *settings.tick_on != '\0');
}

void calls_stop(void)
{
    if (!__atomic_exchange_n(&counting, false, __ATOMIC_ACQ_REL))
        return;
    if (settings.rank == 0 && call_count <= settings.skip_ticks)
        callable_names_write(call_count);
}

void calls_after_fork(void)
{
    call_count = 0;
}
