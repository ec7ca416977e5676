#include "measure/failure/diagnose.h"

#include "launch/executable.h"
#include "measure/failure/exhaustion.h"
#include "measure/failure/exits.h"
#include "measure/failure/old_glibc.h"
#include "measure/launch/ticks.h"
#include "support/files.h"
#include "support/memory.h"
#include "support/status.h"
#include "support/units.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

struct diagnosis {
    struct launch *launch;
    const struct measure_options *options;
    const struct launcher *launcher;
    const struct process_outcome *ending;
    const struct collection *collection;
    struct exits exits;
    int64_t *ticks; /* for each rank, the most of any of its processes */
};

#define FAIL(diagnosis, ...) launch_conclude((diagnosis)->launch, LAUNCH_FAILED, __VA_ARGS__)

static bool is_launched(const struct diagnosis *diagnosis)
{
    return diagnosis->launcher->words.count > 0;
}

static int64_t count_ranks(const struct diagnosis *diagnosis)
{
    const struct launch *launch = diagnosis->launch;
    int64_t size = diagnosis->options->ranks > 1 ? diagnosis->options->ranks : 1;

    if (diagnosis->collection->world_size > size)
        size = diagnosis->collection->world_size;
    for (size_t i = 0; i < diagnosis->exits.count; i++) {
        const struct exit_note *note = &diagnosis->exits.notes[i];
        size = note->world_size > size ? note->world_size : size;
        size = note->rank >= size ? note->rank + INT64_C(1) : size;
    }
    for (size_t i = 0; i < launch->rank_count; i++)
        size = launch->ranks[i].number >= size ? launch->ranks[i].number + INT64_C(1) : size;
    return size;
}

static void take_roll(struct diagnosis *diagnosis)
{
    struct launch *launch = diagnosis->launch;

    diagnosis->ticks = xcalloc((size_t)launch->world_size, sizeof *diagnosis->ticks);
    for (struct rank *rank = launch->ranks; rank < launch->ranks + launch->rank_count; rank++) {
        rank->is_descendant = !exits_find(&diagnosis->exits, rank->number, rank->pid);
        if (rank->iterations > diagnosis->ticks[rank->number])
            diagnosis->ticks[rank->number] = rank->iterations;
    }
}

static struct formatted subject(const struct diagnosis *diagnosis, int rank)
{
    struct formatted name = {"the program"};

    if (diagnosis->launch->world_size > 1)
        snprintf(name.text, sizeof name.text, "rank %d", rank);
    return name;
}

/* "after 12 iterations" */
static struct formatted after(const struct diagnosis *diagnosis, int64_t iterations)
{
    struct formatted when = {"before its first tick"};

    if (iterations > 0 && diagnosis->options->tick_every > 0)
        snprintf(when.text, sizeof when.text, "after %.26s",
                 format_duration((double)iterations * diagnosis->options->tick_every).text);
    else if (iterations > 0)
        snprintf(when.text, sizeof when.text, "after %.26s iteration%s",
                 format_number((double)iterations).text, iterations == 1 ? "" : "s");
    return when;
}

/* Where one rank hangs, the others get further before they wait for it. The caller frees it. */
static char *describe_progress(const struct diagnosis *diagnosis)
{
    const struct launch *launch = diagnosis->launch;
    int last = 0;

    for (int rank = 1; rank < launch->world_size; rank++)
        if (diagnosis->ticks[rank] < diagnosis->ticks[last])
            last = rank;
    if (diagnosis->ticks[last] == launch->iterations)
        return xstrdup(after(diagnosis, launch->iterations).text);
    return xasprintf("%s; rank %d was furthest behind, %s",
                     after(diagnosis, launch->iterations).text, last,
                     after(diagnosis, diagnosis->ticks[last]).text);
}

static void check_cut_short(const struct diagnosis *diagnosis)
{
    char *link = xasprintf("%s/" FILE_FAULT, diagnosis->launch->folder);
    char *progress = describe_progress(diagnosis), fault[RECORD_TEXT_SIZE] = "";

    if (process_interrupt())
        FAIL(diagnosis, "memslope was interrupted (%s), and stopped the program %s",
             process_signal_name(process_interrupt()), progress);
    if (diagnosis->ending->timed_out)
        FAIL(diagnosis, "the program timed out: --timeout %s stopped it %s",
             format_duration(diagnosis->options->timeout).text, progress);
    if (readlink(link, fault, sizeof fault - 1) > 0)
        FAIL(diagnosis, "%s", fault);
    if (diagnosis->collection->fault)
        FAIL(diagnosis, "%s", diagnosis->collection->fault);
    if (diagnosis->launch->workers.fault)
        FAIL(diagnosis, "%s", diagnosis->launch->workers.fault);
    free(progress);
    free(link);
}

/* The loader exits with status 1 if it lacks a version of a symbol. */
static void check_glibc(const struct diagnosis *diagnosis)
{
    const int status = diagnosis->ending->status;
    const char *loaded = pool_printf("%s/" FILE_LOADED, diagnosis->launch->folder), *reason = NULL;

    if (access(loaded, F_OK) == 0)
        return;
    if (diagnosis->exits.count > 0)
        reason = old_glibc_of_program(diagnosis->options->command.items[0]);
    else if (is_launched(diagnosis) && WIFEXITED(status) && WEXITSTATUS(status) == 1)
        reason = old_glibc_of_nodes(diagnosis->launcher);
    if (reason)
        FAIL(diagnosis, "%s", reason);
}

/* A rank that ended well but before its time, for which the launcher then ended the others. */
static const struct exit_note *early_leaver(const struct diagnosis *diagnosis)
{
    const struct exit_note *first = NULL;

    for (size_t i = 0; i < diagnosis->exits.count; i++) {
        const struct exit_note *note = &diagnosis->exits.notes[i];
        if (note->state == EXIT_ENDED && note->status == 0 &&
            diagnosis->ticks[note->rank] < diagnosis->launch->planned &&
            (!first || note->ended_at < first->ended_at))
            first = note;
    }
    return first && !first->signalled ? first : NULL;
}

static void fail_by_exit(const struct diagnosis *diagnosis, const struct exit_note *note)
{
    char *how = process_describe_status(note->status);
    /* A launcher may end the rank that aborts along with the others, which leaves no culprit. */
    const char *hint = note->signalled && diagnosis->launch->world_size > 1
                           ? "; it was told to end, as after MPI_Abort or at a job's time limit"
                           : "";

    FAIL(diagnosis, "%s %s %s%s", subject(diagnosis, note->rank).text, how,
         after(diagnosis, diagnosis->ticks[note->rank]).text, hint);
    free(how);
}

static void check_exits(const struct diagnosis *diagnosis)
{
    const struct exit_note *note = exits_first_failure(&diagnosis->exits), *leaver = NULL;
    const char *skip_reason = diagnosis->collection->skip_reason;

    if (note && note->state == EXIT_NOT_STARTED) {
        FAIL(diagnosis, "cannot run %s: %s", diagnosis->options->command.items[0],
             strerror(note->status));
        return;
    }
    /* Open MPI signals the other ranks, and MPICH kills them together with their supervisors. */
    if (note ? note->signalled : exits_unfinished(&diagnosis->exits) > 0)
        leaver = early_leaver(diagnosis);

    bool exited_77 = note && WIFEXITED(note->status) && WEXITSTATUS(note->status) == STATUS_SKIPPED;
    if (exited_77 || (skip_reason && (!note || note->signalled)))
        launch_conclude(diagnosis->launch, LAUNCH_SKIPPED, "%s",
                        skip_reason ? skip_reason : "the program exited with status 77");
    else if (leaver)
        FAIL(diagnosis,
             "%s exited with status 0 %s, and the other ranks were ended, as after MPI_Abort",
             subject(diagnosis, leaver->rank).text,
             after(diagnosis, diagnosis->ticks[leaver->rank]).text);
    else if (note)
        fail_by_exit(diagnosis, note);
}

/* Stopping a loop makes ranks fail, but not those that had failed well before. */
static void check_exits_before_stop(const struct diagnosis *diagnosis)
{
    const int64_t margin = 250000000; /* nanoseconds, for a supervisor to be scheduled */
    const struct launch *launch = diagnosis->launch;
    const struct exit_note *first = exits_first_failure(&diagnosis->exits);
    bool came_before = false;

    for (size_t i = 0; first && !first->signalled && i < launch->rank_count; i++) {
        const struct rank *rank = &launch->ranks[i];
        const struct exit_note *own = exits_find(&diagnosis->exits, rank->number, rank->pid);
        if (!rank_was_stopped(rank))
            continue;
        if (!own || (own->state == EXIT_ENDED && own->ended_at < first->ended_at + margin))
            return;
        came_before |= own->state == EXIT_ENDED;
    }
    if (came_before)
        fail_by_exit(diagnosis, first);
}

static void check_launcher(const struct diagnosis *diagnosis)
{
    const struct launch *launch = diagnosis->launch;
    const struct exits *exits = &diagnosis->exits;
    const char *name = is_launched(diagnosis) ? diagnosis->launcher->words.items[0] : "the program";
    const char *hint =
        is_launched(diagnosis) && exits->count > 0 && exits_unfinished(exits) == exits->count
            ? "; every rank was killed at once, as after MPI_Abort"
            : "";

    if (diagnosis->ending->status != 0) {
        char *how = process_describe_status(diagnosis->ending->status);
        FAIL(diagnosis, "%s%s %s %s%s", is_launched(diagnosis) ? "the launcher " : "", name, how,
             exits->count ? after(diagnosis, launch->iterations).text : "before any rank started",
             hint);
        free(how);
    }
    if (exits->count == 0)
        FAIL(diagnosis,
             "%s exited with status 0, but no rank started, or none can write to %s; --scratch "
             "names a folder that all nodes share",
             name, launch->folder);
    for (size_t i = 0; i < exits->count; i++)
        if (exits->notes[i].state == EXIT_RUNNING)
            FAIL(diagnosis, "%s never finished (it stopped %s), though %s exited with status 0%s",
                 subject(diagnosis, exits->notes[i].rank).text,
                 after(diagnosis, diagnosis->ticks[exits->notes[i].rank]).text, name, hint);
}

/* One of them could then stay silent, and pass on the ticks of another. */
static void check_ranks_differ(const struct diagnosis *diagnosis)
{
    const struct exits *exits = &diagnosis->exits;

    for (size_t i = 1; is_launched(diagnosis) && i < exits->count; i++)
        if (exits->notes[i].rank == exits->notes[i - 1].rank)
            FAIL(diagnosis,
                 "two of the processes that %s started claim to be rank %d; "
                 "set " SETTING_RANK_VARIABLE
                 " to the name of the variable in which it numbers them",
                 diagnosis->launcher->words.items[0], exits->notes[i].rank);
}

static void check_mpi_matches(const struct diagnosis *diagnosis)
{
    const struct launch *launch = diagnosis->launch;

    for (size_t i = 0; launch->world_size > 1 && i < launch->libraries.count; i++) {
        const struct result_library *library = &launch->libraries.items[i];
        if (!launcher_can_start(diagnosis->launcher, library->name, library->path))
            FAIL(diagnosis,
                 "the program loaded %s, but %s belongs to another MPI, so each rank ran alone; "
                 "name the right one with --launcher",
                 library->name, diagnosis->launcher->words.items[0]);
    }
}

static void explain_no_calls(const struct diagnosis *diagnosis)
{
    struct launch *launch = diagnosis->launch;
    char *reason = ticks_explain_none(launch->folder, diagnosis->options);

    launch->never_called = launch->by_calls && launch->outcome == LAUNCH_MEASURED;
    FAIL(diagnosis, "%s", reason);
    free(reason);
}

static void explain_no_ticks(const struct diagnosis *diagnosis)
{
    const char *program = diagnosis->options->command.items[0];
    char *loaded = xasprintf("%s/" FILE_LOADED, diagnosis->launch->folder);
    char *path = path_find_program(program);
    const char *obstacle = path ? executable_preload_obstacle(path) : NULL;

    if (options_lack_marks(diagnosis->options) && access(loaded, F_OK) == 0 && !obstacle)
        explain_no_calls(diagnosis);
    else if (diagnosis->options->repeat && access(loaded, F_OK) == 0 && !obstacle)
        FAIL(diagnosis, "nothing was repeated: --repeat needs a compiled, dynamically linked "
                        "program, and passes over interpreters and the system tools of a script");
    else if (diagnosis->collection->marked)
        FAIL(diagnosis, "the program never ticked: it made other marks, but did not call "
                        "memslope_tick()");
    else if (access(loaded, F_OK) == 0 && !obstacle)
        FAIL(diagnosis, "the program never ticked: call memslope_tick() after each iteration, or "
                        "use --tick-on, or for a whole application `memslope job` (a "
                        "statically linked child, or one started without LD_PRELOAD, is not seen)");
    else
        FAIL(diagnosis, "%s %s", program, obstacle ? obstacle : "never loaded the tracker");
    free(path);
    free(loaded);
}

static bool has_started(const struct diagnosis *diagnosis, int rank)
{
    for (size_t i = 0; i < diagnosis->exits.count; i++)
        if (diagnosis->exits.notes[i].rank == rank)
            return true;
    return false;
}

static void check_all_ranks_ticked(const struct diagnosis *diagnosis)
{
    const int size = diagnosis->launch->world_size;
    int rank = 0;

    while (rank < size && diagnosis->ticks[rank] > 0)
        rank++;
    if (rank < size)
        FAIL(diagnosis, "rank %d of %d %s", rank, size,
             has_started(diagnosis, rank)
                 ? "never ticked, or its record is missing"
                 : "left no record; --scratch names a folder that all nodes share");
}

/* Its parent may have gone on without it, or failed or hung because of it. The caller frees it. */
static char *describe_failed_worker(const struct diagnosis *diagnosis)
{
    const struct launch *launch = diagnosis->launch;

    for (const struct rank *rank = launch->ranks; rank < launch->ranks + launch->rank_count;
         rank++) {
        if (!rank->failure)
            continue;
        char *how = process_describe_status(rank->failure);
        char *text = xasprintf("%s (process %d, a worker of %s) %s %s", rank->program, rank->pid,
                               subject(diagnosis, rank->number).text, how,
                               after(diagnosis, rank->iterations).text);
        free(how);
        return text;
    }
    return NULL;
}

static void check_workers(const struct diagnosis *diagnosis)
{
    struct launch *launch = diagnosis->launch;
    char *failure = describe_failed_worker(diagnosis), *reason = launch->reason;

    if (failure && launch->outcome == LAUNCH_FAILED) {
        launch->reason = xasprintf("%s; %s", reason, failure);
        free(reason);
    } else if (failure) {
        FAIL(diagnosis, "%s", failure);
    }
    free(failure);
}

/* A wrapper script can exit 0 over the body of the process that was measured. */
static void check_measured_processes(const struct diagnosis *diagnosis)
{
    const struct launch *launch = diagnosis->launch;

    for (const struct rank *rank = launch->ranks; rank < launch->ranks + launch->rank_count;
         rank++) {
        const struct formatted who = subject(diagnosis, rank->number),
                               when = after(diagnosis, rank->iterations);
        if (rank->failure)
            continue;
        if (rank->state == RECORD_EXITED && rank->exit_status != 0)
            FAIL(diagnosis, "%s (process %d of %s) exited with status %d %s", rank->program,
                 rank->pid, who.text, rank->exit_status, when.text);
        else if (rank->state == RECORD_RUNNING && rank->is_descendant)
            FAIL(diagnosis,
                 "%s (process %d of %s) crashed, was killed, called exec or was left running %s",
                 rank->program, rank->pid, who.text, when.text);
        else if (rank->left_loop && !rank->is_descendant) /* that is how forked workers end */
            FAIL(diagnosis, "%s called _exit(0) %s, in the middle of its loop of %s", who.text,
                 when.text, format_number((double)launch->planned).text);
    }
    if (diagnosis->collection->failed_early)
        FAIL(diagnosis, "%s began its loop, but crashed or failed before its first tick",
             diagnosis->collection->failed_early);
}

/* A leak that has reached a limit is level from there on, like a cache that has filled. */
static void check_shortage(const struct diagnosis *diagnosis, const struct rank *rank)
{
    static const struct {
        enum builtin_metric first, last; /* growth in these needs no further explanation */
    } shortages[] = {
        [SHORTAGE_DESCRIPTORS] = {METRIC_FDS, METRIC_FDS},
        [SHORTAGE_THREADS] = {METRIC_THREADS, METRIC_THREADS},
        [SHORTAGE_MAPPINGS] = {METRIC_MAPPED, METRIC_SHARED},
        [SHORTAGE_ADDRESS_SPACE] = {METRIC_HEAP, METRIC_THREADS},
    };

    if (rank->shortage == SHORTAGE_NONE)
        return;
    for (size_t i = shortages[rank->shortage].first; i <= shortages[rank->shortage].last; i++)
        if (rank->metrics[i].judgement.verdict == VERDICT_GROWING)
            return;
    FAIL(diagnosis,
         "%s had run out of %s %s, which hides further growth; raise the limit, or lower "
         "--iterations",
         subject(diagnosis, rank->number).text, shortage_name(rank->shortage),
         after(diagnosis, rank->iterations).text);
}

static void add_likely_cause(struct launch *launch)
{
    char *cause = launch->outcome == LAUNCH_FAILED ? exhaustion_guess(launch) : NULL;
    char *reason = launch->reason;

    if (cause) {
        launch->reason = xasprintf("%s; %s", reason, cause);
        free(reason);
        free(cause);
    }
}

/* That may have been a mere helper, so the usual reason is given too. */
static void explain_silence(const struct diagnosis *diagnosis)
{
    struct launch *launch = diagnosis->launch;
    const bool is_explained = launch->outcome != LAUNCH_MEASURED || diagnosis->collection->marked;

    explain_no_ticks(diagnosis);
    if (launch->workers.unseen_program && !is_explained) {
        char *usual = launch->reason;
        launch->reason = xasprintf("%s (if that is not the program to measure, %s)",
                                   launch->workers.unseen_program, usual);
        launch->never_called = false;
        free(usual);
    }
}

/* A script's small first step must not pass for a program that the tracker never got into. */
static void check_unmeasured_work(const struct diagnosis *diagnosis)
{
    static const double LARGER_FACTOR = 1.5, LAUNCHER_BYTES = 16e6;
    const struct launch *launch = diagnosis->launch;
    const double largest = diagnosis->ending->most_resident;

    if (diagnosis->options->tick_every == 0 || launch->measured_seconds >= launch->seconds / 2 ||
        !verdict_passes(launch_verdict(launch)))
        return;
    if (launch->workers.unseen_program)
        FAIL(diagnosis, "most of the run was not measured: %s", launch->workers.unseen_program);
    if (!is_launched(diagnosis) && largest > LARGER_FACTOR * launch->most_resident + LAUNCHER_BYTES)
        FAIL(diagnosis,
             "most of the run was not measured, nor its largest process, which used %s; a program "
             "that is statically linked or set-user-ID cannot be",
             format_bytes(largest).text);
}

/* The first conclusion stands, so causes come before their effects. */
static void check_everything(const struct diagnosis *diagnosis)
{
    struct launch *launch = diagnosis->launch;
    /* The other ranks were ended wherever they were, and none could change the verdict. */
    const bool ran_away = launch->stop && launch_verdict(launch) == VERDICT_GROWING;

    check_cut_short(diagnosis);
    if (launch->outcome != LAUNCH_MEASURED)
        return;
    check_glibc(diagnosis);
    if (launch->stop) {
        check_exits_before_stop(diagnosis);
    } else {
        check_exits(diagnosis);
        check_launcher(diagnosis);
    }
    check_ranks_differ(diagnosis);
    if (diagnosis->collection->unreadable && !ran_away)
        FAIL(diagnosis, "%s", diagnosis->collection->unreadable);
    add_likely_cause(launch);
    if (launch->rank_count == 0)
        explain_silence(diagnosis);
    check_mpi_matches(diagnosis);
    if (!ran_away)
        check_all_ranks_ticked(diagnosis);
    if (!launch->stop)
        check_measured_processes(diagnosis);
    for (size_t i = 0; i < launch->rank_count; i++)
        check_shortage(diagnosis, &launch->ranks[i]);
    check_unmeasured_work(diagnosis);
}

void diagnose_launch(struct launch *launch, const struct measure_options *options,
                     const struct launcher *launcher, const struct process_outcome *ending,
                     const struct collection *collection)
{
    struct diagnosis diagnosis = {launch, options, launcher, ending, collection, {0}, NULL};

    diagnosis.exits = exits_read(launch->folder, is_launched(&diagnosis));
    const int64_t size = count_ranks(&diagnosis);
    if (size > MAX_RANKS) {
        FAIL(&diagnosis, "the launcher speaks of %s ranks, and memslope judges at most %s",
             format_number((double)size).text, format_number(MAX_RANKS).text);
    } else {
        launch->world_size = (int)size;
        take_roll(&diagnosis);
        check_everything(&diagnosis);
        check_workers(&diagnosis);
    }
    free(diagnosis.ticks);
    free(diagnosis.exits.notes);
}
