#include "measure/launch/ticks.h"

#include "analysis/series/teardown.h"
#include "measure/launch/clocked.h"
#include "record/reader.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

/* The share of a run that may be a pause after its tear-down. Few calls follow a loop. */
static const double CALL_TEARDOWN = 1.0 / 16;

/* The clock also sees what a program allocates on its way out, as for its output. */
enum { CLOSING_DIVISOR = 16 };

static const double SHORTEST_PERIOD = 1e-4, LONGEST_WAIT = 1e9; /* seconds */

static int check_function(const char *name)
{
#if !defined __x86_64__ && !defined __aarch64__
    return error_set("--tick-on %s needs x86-64 and AArch64; marks and --tick-every work here",
                     name);
#else
    if (!*name || strlen(name) >= RECORD_TEXT_SIZE || strpbrk(name, " \t\n(),:@"))
        return error_set("--tick-on takes one function's name as the linker spells it, such as "
                         "H5Dwrite or a mangled C++ name, not '%.80s'",
                         name);
    return 0;
#endif
}

static int check_clock(const struct measure_options *options)
{
    if (options->tick_every < SHORTEST_PERIOD)
        return error_set("--tick-every must be at least 100us");
    if (options->tick_every * ((double)options->skip_ticks + 1) > LONGEST_WAIT)
        return error_set("--tick-every would never tick: its first tick is decades away");
    if (options->mpi_queues)
        return error_set("--mpi-queues cannot be used with --tick-every, whose thread may not call "
                         "MPI; use --tick-on");
    if (!options->iterations && options_pass_count(options))
        return error_set("--tick-every cannot choose " COUNT_PLACEHOLDER
                         "; give it with --iterations");
    return 0;
}

int ticks_check_options(const struct measure_options *options)
{
    if (options->repeat && options_lack_marks(options))
        return error_set("--repeat cannot be used with --tick-on or --tick-every");
    if (options->repeat && options->mpi_queues)
        return error_set("--repeat cannot be used with --mpi-queues");
    if (options->tick_on && options->tick_every > 0)
        return error_set("--tick-on and --tick-every cannot both be used");
    if (options->tick_on)
        return check_function(options->tick_on);
    if (options->tick_every > 0)
        return check_clock(options);
    return options->skip_ticks ? error_set("--skip-ticks needs --tick-on or --tick-every") : 0;
}

static bool rises_late(const struct sketch *series)
{
    return series->count > 0 && series->last.value > series->points[series->count / 2].value;
}

/* A worker that is told to finish may free all that it holds before it next looks for a tick. */
static int64_t cut_last_look(struct record *record)
{
    for (size_t i = 0; i < record->series_count; i++)
        teardown_cut(&record->series[i].sketch, record->lineage.previous_look);
    return record->lineage.previous_look;
}

/* Where it stopped rising, if it did. */
static int64_t end_by_clock(const struct record *record, size_t index, double period)
{
    const struct sketch *series = &record->series[index].sketch;
    const struct course_scale scale = clocked_scale(record, index, period);
    const struct judgement course = course_judge(series, &scale);
    const bool ended_well = record->state == RECORD_EXITED && record->exit_status == 0;
    const int64_t last = series->last.iteration;
    const int64_t end =
        ended_well && last > VERDICT_MIN_ITERATIONS ? last - last / CLOSING_DIVISOR : last;

    return ended_well && !verdict_passes(course.verdict) && course.to > 0 && course.to < end
               ? course.to
               : end;
}

/* Each series on its own: files are closed at one time, and memory is freed at another. */
int64_t ticks_cut_teardown(struct record *record, const struct measure_options *options)
{
    const bool by_clock = options->tick_every > 0;
    int64_t stacks_end = record->iterations;

    if (record->lineage.leader)
        return cut_last_look(record);
    for (size_t i = 0; options_lack_marks(options) && i < record->series_count; i++) {
        struct sketch *series = &record->series[i].sketch;
        const int64_t end = by_clock ? end_by_clock(record, i, options->tick_every)
                                     : teardown_start(series, CALL_TEARDOWN);
        const bool falls = end < series->last.iteration;

        teardown_cut(series, end);
        if (falls && end < stacks_end &&
            (i == METRIC_HEAP || (!series_is_advisory(i) && rises_late(series))))
            stacks_end = end;
    }
    return stacks_end;
}

/* The names start with the rank, and are sorted. */
static bool same_rank(const char *path, const char *other)
{
    return strtol(basename(path), NULL, 10) == strtol(basename(other), NULL, 10);
}

/* Adds the paths of one rank's processes that count. A rank's only process always does. */
static void keep_busy(char **paths, size_t count, struct string_list *kept)
{
    int64_t *ticks = xcalloc(count, sizeof *ticks), most = 0;

    for (size_t i = 0; count > 1 && i < count; i++) {
        struct record *record = record_read(paths[i]);
        /* What else a record has to say must be heard. */
        const bool ticked = record && record->state != RECORD_SKIPPED && !record->lineage.leader;
        ticks[i] = ticked ? record->iterations : -1;
        most = ticks[i] > most ? ticks[i] : most;
        free(record);
    }
    for (size_t i = 0; i < count; i++)
        if (ticks[i] <= 0 || ticks[i] >= VERDICT_MIN_ITERATIONS || ticks[i] == most)
            string_list_add(kept, paths[i]);
    free(ticks);
}

size_t ticks_drop_bystanders(struct string_list *paths, const struct measure_options *options)
{
    struct string_list kept = {0};

    if (!options_lack_marks(options))
        return 0;
    for (size_t first = 0, end = 0; first < paths->count; first = end) {
        while (end < paths->count && same_rank(paths->items[first], paths->items[end]))
            end++;
        keep_busy(paths->items + first, end - first, &kept);
    }

    const size_t dropped = paths->count - kept.count;
    string_list_free(paths);
    *paths = kept;
    return dropped;
}
