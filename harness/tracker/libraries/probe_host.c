#include "tracker/libraries/probe_host.h"

#include "record/protocol.h"
#include "tracker/heap/heap.h"
#include "tracker/imports/imports.h"
#include "tracker/probe.h"
#include "tracker/runtime/own_memory.h"
#include "tracker/sampling/meters.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_METRICS = 64 };

struct probe_metric {
    size_t index;        /* of its level */
    struct meter *meter; /* NULL until it is first read */
    struct probe_metric *next;
    enum unit unit;
    bool is_serial;
    char name[RECORD_NAME_SIZE];
};

struct probe {
    const char *name;
    struct probe_polls polls;
    enum probe_state state;
    struct probe_metric *metrics;
    char reason[RECORD_NAME_SIZE];
};

bool probes_active;
static struct probe probes[RECORD_MAX_PROBES];
static struct probe_metric metrics[MAX_METRICS];
static size_t probe_count, metric_count;
static struct lock lock; /* for changes to the above; readers need none */

/* Side by side, so that a mark sees at a glance that nothing has changed. */
static int64_t levels[MAX_METRICS], levels_read[MAX_METRICS];
static bool must_read; /* even then */

static _Noreturn void give_up(const char *reason)
{
    record_fault("%s", reason);
    abort();
}

struct probe *memslope_probe_register(const char *name, const struct probe_polls *polls)
{
    lock_acquire(&lock);
    if (probe_count == RECORD_MAX_PROBES)
        give_up("there are too many probes");

    struct probe *probe = &probes[probe_count];
    probe->name = name;
    if (polls)
        probe->polls = *polls;
    STORE(probe_count, probe_count + 1);
    lock_release(&lock);
    return probe;
}

void memslope_probe_set_state(struct probe *probe, enum probe_state state, const char *reason)
{
    lock_acquire(&lock);
    if (probe->state != PROBE_OFF) {
        record_copy_text(probe->reason, sizeof probe->reason, reason);
        STORE(probe->state, state);
        STORE(must_read, true);
        STORE(probes_active, true);
    }
    lock_release(&lock);
}

struct probe_metric *memslope_probe_metric(struct probe *probe, const char *name, enum unit unit)
{
    struct probe_metric **end = &probe->metrics;

    lock_acquire(&lock);
    if (metric_count == MAX_METRICS)
        give_up("the probes have too many metrics");

    struct probe_metric *metric = &metrics[metric_count];
    *metric = (struct probe_metric){.index = metric_count, .unit = unit};
    record_copy_text(metric->name, sizeof metric->name, name);
    STORE(metric_count, metric_count + 1);
    while (*end)
        end = &(*end)->next;
    STORE(*end, metric);
    STORE(must_read, true);
    lock_release(&lock);
    return metric;
}

void memslope_probe_set(struct probe_metric *metric, int64_t level)
{
    STORE(levels[metric->index], level);
}

void memslope_probe_set_serial(struct probe_metric *metric, bool is_serial)
{
    metric->is_serial = is_serial;
}

static ALWAYS_INLINE void add(struct probe_metric *metric, int64_t amount)
{
    if (metric->is_serial)
        STORE(levels[metric->index], levels[metric->index] + amount);
    else
        __atomic_fetch_add(&levels[metric->index], amount, __ATOMIC_RELAXED);
}

void memslope_probe_add(struct probe_metric *metric, int64_t amount)
{
    add(metric, amount);
}

uint32_t memslope_probe_charge(struct probe_metric *metric, int64_t amount, const void *callee)
{
    add(metric, amount);
    return callee ? stacks_charge_call(metric->name, amount, callee)
                  : stacks_charge(metric->name, amount);
}

void memslope_probe_release(struct probe_metric *metric, uint32_t receipt, int64_t amount)
{
    add(metric, -amount);
    stacks_release(receipt, amount);
}

void *memslope_probe_allocate(size_t size)
{
    void *block = own_memory_allocate(size);

    if (!block)
        record_fault_of_memory();
    return block;
}

void memslope_probe_pause_heap(void)
{
    heap_pause();
}

void memslope_probe_resume_heap(void)
{
    heap_resume();
}

static void load(const char *path)
{
    void *module = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    void (*start)(void) = module ? (void (*)(void))dlsym(module, "memslope_probe_start") : NULL;

    if (start)
        start();
    else
        record_fault("cannot load a probe: %s", dlerror());
}

void probes_load(void)
{
    char path[PATH_MAX];

    for (const char *list = getenv(SETTING_PROBES); list && *list;) {
        const size_t length = strcspn(list, ":");
        snprintf(path, sizeof path, "%.*s", (int)length, list);
        load(path);
        list += length + (list[length] == ':');
    }
    imports_update();
}

void probes_survey(void)
{
    const int saved_errno = errno;

    heap_pause();
    imports_update();
    for (size_t i = 0; i < LOAD(probe_count); i++)
        if (probes[i].polls.at_survey && LOAD(probes[i].state) != PROBE_OFF)
            probes[i].polls.at_survey();
    heap_resume();
    errno = saved_errno;
}

static SLOW_PATH void record_state(size_t index, enum probe_state state)
{
    struct record_probe *recorded = &record->probes[index];

    record_copy_text(recorded->name, sizeof recorded->name, probes[index].name);
    memcpy(recorded->reason, probes[index].reason, sizeof recorded->reason);
    recorded->state = state;
}

static void update_meter(struct probe_metric *metric, size_t probe_index)
{
    if (UNLIKELY(!metric->meter)) {
        const int saved_errno = errno;
        metric->meter = meters_add(metric->name, metric->unit, levels_read[metric->index]);
        errno = saved_errno;
        if (!metric->meter)
            return;
        metric->meter->series->probe = (uint32_t)probe_index + 1;
    }
    meter_set_gauge(metric->meter, levels_read[metric->index]);
}

static NO_INLINE void read_all(void)
{
    const size_t count = LOAD(probe_count);

    if (LOAD(must_read))
        __atomic_store_n(&must_read, false, __ATOMIC_SEQ_CST);
    for (const struct probe *probe = probes; probe < probes + count; probe++)
        if (probe->polls.at_mark && LOAD(probe->state) == PROBE_WATCHING) {
            probe->polls.at_mark();
            STORE(must_read, true);
        }
    for (size_t i = 0; i < LOAD(metric_count); i++)
        levels_read[i] = LOAD(levels[i]);
    for (size_t i = 0; i < count; i++) {
        const enum probe_state state = LOAD(probes[i].state);
        if (UNLIKELY(state != record->probes[i].state))
            record_state(i, state);
        for (struct probe_metric *metric = LOAD(probes[i].metrics);
             metric && state == PROBE_WATCHING; metric = LOAD(metric->next))
            update_meter(metric, i);
    }
}

void probes_read(void)
{
    if (LOAD(must_read) || memcmp(levels, levels_read, LOAD(metric_count) * sizeof *levels) != 0)
        read_all();
}

void probes_reset(void)
{
    STORE(must_read, true);
    for (size_t i = 0; i < probe_count; i++)
        for (struct probe_metric *metric = probes[i].metrics; metric; metric = metric->next)
            metric->meter = NULL;
}

void probes_after_fork(void)
{
    lock_release(&lock);
}
