#include "tracker/sampling/meters.h"

#include "tracker/heap/counters.h"

#include <string.h>

enum { INDEX_SLOTS = 4 * RECORD_MAX_GAUGES };

struct meter meters[RECORD_MAX_SERIES];
bool gauges_moved;

/* Open addressing. 0 is empty, as the heap is no gauge. */
static uint16_t index_by_name[INDEX_SLOTS];

void meters_reset(void)
{
    memset(index_by_name, 0, sizeof index_by_name);
    for (size_t i = 0; i < BUILTIN_METRICS; i++)
        meters[i] = (struct meter){
            .series = &record->series[i], .level = LEVEL_UNKNOWN, .phase_entry = LEVEL_UNKNOWN};
}

static uint16_t *find_slot(const char *name)
{
    size_t hash = 0;

    for (const char *at = name; *at; at++)
        hash = hash * 131 + (unsigned char)*at;
    for (;; hash++) {
        uint16_t *slot = &index_by_name[hash % INDEX_SLOTS];
        if (!*slot || strcmp(meters[*slot].series->name, name) == 0)
            return slot;
    }
}

struct meter *meters_add(const char *name, enum unit unit, int64_t first_level)
{
    if (strlen(name) >= RECORD_NAME_SIZE) {
        record_fault("the name of gauge '%.40s...' is over %d bytes", name, RECORD_NAME_SIZE - 1);
        return NULL;
    }

    struct record_series *series = record_add_series(name, unit);
    if (!series)
        return NULL;

    struct meter *meter = &meters[series - record->series];
    *meter = (struct meter){series, .level = first_level, .phase_entry = first_level};
    gauges_moved = true;
    return meter;
}

struct meter *meters_gauge(const char *name, int64_t first_level)
{
    uint16_t *slot = find_slot(name);

    if (*slot)
        return &meters[*slot];

    struct meter *meter = meters_add(name, UNIT_COUNT, first_level);
    if (meter)
        *slot = (uint16_t)(meter - meters);
    return meter;
}

static void catch_up(struct meter *meter, int64_t iteration)
{
    struct sketch *sketch = &meter->series->sketch;

    if (sketch->count > 0 && sketch->last.iteration < iteration)
        sketch_add(sketch, iteration, sketch->last.value);
}

void meters_catch_up(int64_t iteration)
{
    for (size_t i = BUILTIN_METRICS; i < record->series_count; i++)
        catch_up(&meters[i], iteration);
}

void meters_sample_gauges(int64_t iteration)
{
    for (size_t i = BUILTIN_METRICS; i < record->series_count; i++) {
        catch_up(&meters[i], iteration - 1);
        meter_sample(&meters[i], iteration);
    }
    gauges_moved = false;
}

void meters_read_heap(void)
{
    meters[METRIC_HEAP].level = counters_live_bytes();
}

void meters_read_kernel(const struct kernel_metrics *kernel)
{
    FOR_EACH_SURVEYED_METER (meter)
        meter->level = kernel->levels[meter - meters];
}
