/*
 * memslope.h: marks that tell memslope where a program's loop is.
 *
 *     long n = memslope_begin(1000);
 *     for (long i = 0; i < n; i++) {
 *         read_one_file();
 *         memslope_tick();
 *     }
 *
 * Any C or C++, with nothing to link. Run without memslope, the marks do nothing, except that
 * memslope_skip() exits. Names are copied, so they need not outlive the call. A name may have 255
 * bytes, and a process 1,024 gauges and 256 phase names.
 */
#ifndef MEMSLOPE_H
#define MEMSLOPE_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* C89 and C++98 have long long only as an extension. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wlong-long"

#ifdef __cplusplus
extern "C" {
#define MEMSLOPE_AS_HOOKS(address) static_cast<const memslope_hooks *>(address)
#else
#define MEMSLOPE_AS_HOOKS(address) ((const struct memslope_hooks *)(address))
#endif

#if defined __cplusplus && __cplusplus >= 201103L
#define MEMSLOPE_NO_HOOKS nullptr
#else
#define MEMSLOPE_NO_HOOKS NULL
#endif

/*
 * Weak symbols never bind in a non-PIE program and dlsym() may need -ldl, so the marks ask getenv()
 * for this name, and the tracker answers with its table. The layout is ABI: a change needs a new
 * name.
 */
#define MEMSLOPE_HOOKS_NAME      "MEMSLOPE_HOOKS_V1"
#define MEMSLOPE_HOOKS_SIGNATURE "\177memslope hooks"

struct memslope_hooks {
    char signature[16]; /* tells the table from a variable that happens to have the name */
    long (*begin)(long iterations);
    void (*tick)(void);
    void (*phase)(const char *name);
    void (*gauge)(const char *name, long long value);
    void (*skip)(const char *reason);
};

/* The tracker's table, or NULL. Threads may race here: they all store the same answer. */
static __inline__ const struct memslope_hooks *memslope_find_hooks(void)
{
    static const char absent[] = "";
    static const void *cached;
    const void *found = __atomic_load_n(&cached, __ATOMIC_RELAXED);

    if (!found) {
        const char *answer = getenv(MEMSLOPE_HOOKS_NAME);
        found = answer && strcmp(answer, MEMSLOPE_HOOKS_SIGNATURE) == 0 ? answer : absent;
        __atomic_store_n(&cached, found, __ATOMIC_RELAXED);
    }
    return found == absent ? MEMSLOPE_NO_HOOKS : MEMSLOPE_AS_HOOKS(found);
}

/* The loop starts. Returns how many iterations to run: memslope's count, else the argument. */
static __inline__ long memslope_begin(long iterations)
{
    const struct memslope_hooks *hooks = memslope_find_hooks();
    return hooks ? hooks->begin(iterations) : iterations;
}

/* One iteration is complete. Any one thread may call it. */
static __inline__ void memslope_tick(void)
{
    const struct memslope_hooks *hooks = memslope_find_hooks();
    if (hooks)
        hooks->tick();
}

/* What follows is reported under this name. Phases of one name are summed. */
static __inline__ void memslope_phase(const char *name)
{
    const struct memslope_hooks *hooks = memslope_find_hooks();
    if (hooks)
        hooks->phase(name);
}

/* Sets a counter of the program's own. It is read at every tick, and judged like any metric. */
static __inline__ void memslope_gauge(const char *name, long long value)
{
    const struct memslope_hooks *hooks = memslope_find_hooks();
    if (hooks)
        hooks->gauge(name, value);
}

/* The test cannot run here: prints the reason and exits with status 77. */
__attribute__((noreturn)) static __inline__ void memslope_skip(const char *reason)
{
    const struct memslope_hooks *hooks = memslope_find_hooks();
    if (hooks)
        hooks->skip(reason);
    fprintf(stderr, "skipped: %s\n", reason ? reason : "no reason given");
    exit(77);
}

#ifdef __cplusplus
}
#endif

#undef MEMSLOPE_AS_HOOKS
#undef MEMSLOPE_NO_HOOKS
#pragma GCC diagnostic pop

#endif
