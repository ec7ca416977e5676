/*
 * The heap and the gauges are read at every mark. A survey at every mark inside a loop would cost
 * without bound, so a phase is surveyed on its first visits and then ever more rarely. A visit in
 * between is charged the change that the last surveyed ones agreed on, if they did.
 */
#include "tracker/sampling/phases.h"

#include "tracker/sampling/meters.h"

#include <string.h>

enum { ALWAYS_SURVEYED_VISITS = 64, SURVEYS_PER_DOUBLING = 8, AGREEING_VISITS = 3 };

struct habit {
    int64_t change; /* in the last surveyed visit */
    int repeats;
};

struct phase {
    int64_t next_surveyed_visit;
    struct habit habits[BUILTIN_METRICS];
    bool awaits_tick;
    size_t follower; /* the phase that came next the last time, which is worth trying first */
};

static struct phase phases[RECORD_MAX_PHASES];

static struct {
    bool open, surveyed, ticked;
    size_t index;
    int64_t changes[BUILTIN_METRICS];
} visit;

static uint32_t awaiting_tick[RECORD_MAX_PHASES], awaiting_count;

void phases_reset(void)
{
    memset(&visit, 0, sizeof visit);
    awaiting_count = 0;
}

static int64_t charge(struct meter *meter)
{
    bool known = meter->level != LEVEL_UNKNOWN && meter->phase_entry != LEVEL_UNKNOWN;
    /* Unsigned, since a gauge may hold anything. */
    int64_t change = known ? (int64_t)((uint64_t)meter->level - (uint64_t)meter->phase_entry) : 0;

    meter->series->phase_changes[visit.index] += change;
    meter->phase_entry = meter->level;
    return change;
}

static void charge_visit(bool surveyed)
{
    FOR_EACH_EXACT_METER (meter)
        charge(meter);
    if (!surveyed)
        return;
    FOR_EACH_SURVEYED_METER (meter) {
        if (meter->level != LEVEL_UNKNOWN)
            meter->series->phases_to = meter->level;
        if (visit.surveyed)
            visit.changes[meter - meters] += charge(meter);
    }
}

static void close_visit(void)
{
    charge_visit(true);
    for (int metric = METRIC_MAPPED; visit.surveyed && metric < BUILTIN_METRICS; metric++) {
        struct habit *habit = &phases[visit.index].habits[metric];
        habit->repeats = habit->change == visit.changes[metric] ? habit->repeats + 1 : 1;
        habit->change = visit.changes[metric];
    }
}

static bool is_due_for_survey(size_t index)
{
    return record->phases[index].visits >= phases[index].next_surveyed_visit;
}

static void open_visit(size_t index)
{
    struct record_phase *recorded = &record->phases[index];
    struct phase *phase = &phases[index];

    memset(&visit, 0, sizeof visit);
    visit.open = true;
    visit.index = index;
    visit.surveyed = is_due_for_survey(index);
    recorded->visits++;
    for (size_t i = 0; i < record->series_count; i++)
        meters[i].phase_entry = meters[i].level;

    if (!visit.surveyed) {
        for (int metric = METRIC_MAPPED; metric < BUILTIN_METRICS; metric++)
            if (phase->habits[metric].repeats >= AGREEING_VISITS)
                record->series[metric].phase_changes[index] += phase->habits[metric].change;
    } else if (++recorded->surveyed_visits >= ALWAYS_SURVEYED_VISITS) {
        phase->next_surveyed_visit = recorded->visits + recorded->visits / SURVEYS_PER_DOUBLING;
    }
}

static bool find_or_add(const char *name, size_t *index)
{
    size_t count = record->phase_count, guess = phases[visit.index].follower;

    for (size_t i = 0; i < count; i++) {
        *index = (guess + i) % count;
        if (strcmp(record->phases[*index].name, name) == 0)
            return true;
    }
    if (count == RECORD_MAX_PHASES) {
        record_fault("the program has more than %d phase names", RECORD_MAX_PHASES);
        return false;
    }
    if (strlen(name) >= RECORD_NAME_SIZE) {
        record_fault("the name of phase '%.40s...' is over %d bytes", name, RECORD_NAME_SIZE - 1);
        return false;
    }
    record_copy_text(record->phases[count].name, RECORD_NAME_SIZE, name);
    phases[count] = (struct phase){0};
    *index = record->phase_count++;
    return true;
}

static void read_meters(bool surveyed)
{
    meters_read_heap();
    if (surveyed) {
        struct kernel_metrics kernel = kernel_metrics_read();
        meters_read_kernel(&kernel);
    }
}

void phases_enter(const char *name, bool loop_started)
{
    size_t index;

    if (!find_or_add(name, &index))
        return;
    read_meters(visit.surveyed || is_due_for_survey(index));
    if (visit.open)
        close_visit();
    else
        FOR_EACH_SURVEYED_METER (meter)
            meter->series->phases_from = meter->series->phases_to = meter->level;
    phases[visit.index].follower = index;
    open_visit(index);

    for (size_t i = 0; loop_started && i < record->series_count; i++)
        if (meters[i].started)
            sketch_note_peak(&meters[i].series->sketch, meters[i].level);
    /* Whether this is inside the loop or after it shows only when a tick follows. */
    if (loop_started && !record->phases[index].in_loop && !phases[index].awaits_tick) {
        phases[index].awaits_tick = true;
        awaiting_tick[awaiting_count++] = (uint32_t)index;
    }
}

void phases_note_tick(bool surveyed)
{
    if (!visit.open)
        return;
    charge_visit(surveyed);
    visit.ticked = true;
    record->phases[visit.index].in_loop = true;
    while (awaiting_count > 0)
        record->phases[awaiting_tick[--awaiting_count]].in_loop = true;
}

void phases_finish(void)
{
    if (visit.open && !visit.ticked) {
        read_meters(visit.surveyed);
        close_visit();
    }
    visit.open = false;
}
