#include "tracker/ticks/hooks.h"

#include "tracker/garbage/schedule.h"
#include "tracker/runtime/settings.h"
#include "tracker/runtime/spare_stack.h"
#include "tracker/ticks/marks.h"

static void ignore_tick(void)
{
}

static long begin_hook(long iterations)
{
    return WITH_STACK_ROOM(marks_begin, iterations);
}

static long count_hook(long iterations)
{
    return WITH_STACK_ROOM(marks_give_count, iterations);
}

static void phase_hook(const char *name)
{
    WITH_STACK_ROOM(marks_phase, name);
}

static void gauge_hook(const char *name, long long value)
{
    WITH_STACK_ROOM(marks_gauge, name, value);
}

static void skip_hook(const char *reason)
{
    WITH_STACK_ROOM(marks_skip, reason);
}

/* A collection runs the program's code, so it stays on the program's stack, outside the lock. */
static long begin_in_python(long iterations)
{
    marks_tidy_before_begin();
    return begin_hook(iterations);
}

static void tick_in_python(void)
{
    marks_tidy_before_tick();
    marks_tick();
}

const struct memslope_hooks *hooks_for_program(void)
{
    static const struct memslope_hooks with_ticks = {
        MEMSLOPE_HOOKS_SIGNATURE, begin_hook, marks_tick, phase_hook, gauge_hook, skip_hook};
    static const struct memslope_hooks in_python = {MEMSLOPE_HOOKS_SIGNATURE,
                                                    begin_in_python,
                                                    tick_in_python,
                                                    phase_hook,
                                                    gauge_hook,
                                                    skip_hook};
    static const struct memslope_hooks without_ticks = {
        MEMSLOPE_HOOKS_SIGNATURE, count_hook, ignore_tick, phase_hook, gauge_hook, skip_hook};

    if (*settings.tick_on || settings.tick_every || settings.repeat)
        return &without_ticks;
    return garbage_is_watched ? &in_python : &with_ticks;
}
