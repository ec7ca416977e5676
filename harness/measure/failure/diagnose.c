#include "measure/failure/diagnose.h"

#include "launch/executable.h"
#include "measure/failure/exhaustion.h"
#include "measure/failure/exits.h"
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

struct evidence {
    struct launch *launch;
    const struct measure_options *options;
    const struct launcher *launcher;
    const struct process_outcome *ending;
    const struct collection *collection;
    struct exits exits;
    int64_t *ticks; /* for each rank, the most of any of its processes */
};

#define FAIL(evidence, ...) launch_conclude((evidence)->launch, LAUNCH_FAILED, __VA_ARGS__)

static bool is_launched(const struct evidence *evidence)
{
    return evidence->launcher->words.count > 0;
}

static int64_t count_ranks(const struct evidence *evidence)
{
    const struct launch *launch = evidence->launch;
    int64_t size = evidence->options->ranks > 1 ? evidence->options->ranks : 1;

    if (evidence->collection->world_size > size)
        size = evidence->collection->world_size;
    for (size_t i = 0; i < evidence->exits.count; i++) {
        const struct exit_note *note = &evidence->exits.notes[i];
        size = note->world_size > size ? note->world_size : size;
        size = note->rank >= size ? note->rank + INT64_C(1) : size;
    }
    for (size_t i = 0; i < launch->rank_count; i++)
        size = launch->ranks[i].number >= size ? launch->ranks[i].number + INT64_C(1) : size;
    return size;
}

static void take_roll(struct evidence *evidence)
{
    struct launch *launch = evidence->launch;

    evidence->ticks = xcalloc((size_t)launch->world_size, sizeof *evidence->ticks);
    for (struct rank *rank = launch->ranks; rank < launch->ranks + launch->rank_count; rank++) {
        rank->is_descendant = !exits_find(&evidence->exits, rank->number, rank->pid);
        if (rank->iterations > evidence->ticks[rank->number])
            evidence->ticks[rank->number] = rank->iterations;
    }
}

static struct formatted subject(const struct evidence *evidence, int rank)
{
    struct formatted name = {"the program"};

    if (evidence->launch->world_size > 1)
        snprintf(name.text, sizeof name.text, "rank %d", rank);
    return name;
}

/* "after 12 iterations" */
static struct formatted after(int64_t iterations)
{
    struct formatted when = {"before its first tick"};

    if (iterations > 0)
        snprintf(when.text, sizeof when.text, "after %.26s iteration%s",
                 format_number((double)iterations).text, iterations == 1 ? "" : "s");
    return when;
}

/* Where one rank hangs, the others get further before they wait for it. The caller frees it. */
static char *describe_progress(const struct evidence *evidence)
{
    const struct launch *launch = evidence->launch;
    int last = 0;

    for (int rank = 1; rank < launch->world_size; rank++)
        if (evidence->ticks[rank] < evidence->ticks[last])
            last = rank;
    if (evidence->ticks[last] == launch->iterations)
        return xstrdup(after(launch->iterations).text);
    return xasprintf("%s; rank %d was furthest behind, %s", after(launch->iterations).text, last,
                     after(evidence->ticks[last]).text);
}

static void check_cut_short(const struct evidence *evidence)
{
    char *link = xasprintf("%s/" FILE_FAULT, evidence->launch->folder);
    char *progress = describe_progress(evidence), fault[RECORD_TEXT_SIZE] = "";

    if (process_interrupt())
        FAIL(evidence, "memslope was interrupted (%s), and stopped the program %s",
             process_signal_name(process_interrupt()), progress);
    if (evidence->ending->timed_out)
        FAIL(evidence, "the program timed out: --timeout %s stopped it %s",
             format_duration(evidence->options->timeout).text, progress);
    if (readlink(link, fault, sizeof fault - 1) > 0)
        FAIL(evidence, "%s", fault);
    if (evidence->collection->fault)
        FAIL(evidence, "%s", evidence->collection->fault);
    free(progress);
    free(link);
}

/* A rank that ended well but before its time, for which the launcher then ended the others. */
static const struct exit_note *early_leaver(const struct evidence *evidence)
{
    const struct exit_note *first = NULL;

    for (size_t i = 0; i < evidence->exits.count; i++) {
        const struct exit_note *note = &evidence->exits.notes[i];
        if (note->state == EXIT_ENDED && note->status == 0 &&
            evidence->ticks[note->rank] < evidence->launch->planned &&
            (!first || note->ended_at < first->ended_at))
            first = note;
    }
    return first && !first->signalled ? first : NULL;
}

static void fail_by_exit(const struct evidence *evidence, const struct exit_note *note)
{
    char *how = process_describe_status(note->status);
    /* A launcher may end the rank that aborts along with the others, which leaves no culprit. */
    const char *hint = note->signalled && evidence->launch->world_size > 1
                           ? "; it was told to end, as after MPI_Abort or at a job's time limit"
                           : "";

    FAIL(evidence, "%s %s %s%s", subject(evidence, note->rank).text, how,
         after(evidence->ticks[note->rank]).text, hint);
    free(how);
}

static void check_exits(const struct evidence *evidence)
{
    const struct exit_note *note = exits_first_failure(&evidence->exits), *leaver = NULL;
    const char *skip_reason = evidence->collection->skip_reason;

    if (note && note->state == EXIT_NOT_STARTED) {
        FAIL(evidence, "cannot run %s: %s", evidence->options->command.items[0],
             strerror(note->status));
        return;
    }
    /* Open MPI signals the other ranks, and MPICH kills them together with their supervisors. */
    if (note ? note->signalled : exits_unfinished(&evidence->exits) > 0)
        leaver = early_leaver(evidence);

    bool exited_77 = note && WIFEXITED(note->status) && WEXITSTATUS(note->status) == STATUS_SKIPPED;
    if (exited_77 || (skip_reason && (!note || note->signalled)))
        launch_conclude(evidence->launch, LAUNCH_SKIPPED, "%s",
                        skip_reason ? skip_reason : "the program exited with status 77");
    else if (leaver)
        FAIL(evidence,
             "%s exited with status 0 %s, and the other ranks were ended, as after MPI_Abort",
             subject(evidence, leaver->rank).text, after(evidence->ticks[leaver->rank]).text);
    else if (note)
        fail_by_exit(evidence, note);
}

/* Stopping a loop makes ranks fail, but not those that had failed well before. */
static void check_exits_before_stop(const struct evidence *evidence)
{
    const int64_t margin = 250000000; /* nanoseconds, for a supervisor to be scheduled */
    const struct launch *launch = evidence->launch;
    const struct exit_note *first = exits_first_failure(&evidence->exits);
    bool came_before = false;

    for (size_t i = 0; first && !first->signalled && i < launch->rank_count; i++) {
        const struct rank *rank = &launch->ranks[i];
        const struct exit_note *own = exits_find(&evidence->exits, rank->number, rank->pid);
        if (!rank_was_stopped(rank))
            continue;
        if (!own || (own->state == EXIT_ENDED && own->ended_at < first->ended_at + margin))
            return;
        came_before |= own->state == EXIT_ENDED;
    }
    if (came_before)
        fail_by_exit(evidence, first);
}

static void check_launcher(const struct evidence *evidence)
{
    const struct launch *launch = evidence->launch;
    const struct exits *exits = &evidence->exits;
    const char *name = is_launched(evidence) ? evidence->launcher->words.items[0] : "the program";
    const char *hint =
        is_launched(evidence) && exits->count > 0 && exits_unfinished(exits) == exits->count
            ? "; every rank was killed at once, as after MPI_Abort"
            : "";

    if (evidence->ending->status != 0) {
        char *how = process_describe_status(evidence->ending->status);
        FAIL(evidence, "%s%s %s %s%s", is_launched(evidence) ? "the launcher " : "", name, how,
             exits->count ? after(launch->iterations).text : "before any rank started", hint);
        free(how);
    }
    if (exits->count == 0)
        FAIL(evidence,
             "%s exited with status 0, but no rank started, or none can write to %s; --scratch "
             "names a folder that all nodes share",
             name, launch->folder);
    for (size_t i = 0; i < exits->count; i++)
        if (exits->notes[i].state == EXIT_RUNNING)
            FAIL(evidence, "%s never finished (it stopped %s), though %s exited with status 0%s",
                 subject(evidence, exits->notes[i].rank).text,
                 after(evidence->ticks[exits->notes[i].rank]).text, name, hint);
}

static void check_mpi_matches(const struct evidence *evidence)
{
    const struct launch *launch = evidence->launch;

    for (size_t i = 0; launch->world_size > 1 && i < launch->library_count; i++) {
        const struct library *library = &launch->libraries[i];
        if (!launcher_can_start(evidence->launcher, library->name, library->path))
            FAIL(evidence,
                 "the program loaded %s, but %s belongs to another MPI, so each rank ran alone; "
                 "name the right one with --launcher",
                 library->name, evidence->launcher->words.items[0]);
    }
}

static void explain_no_calls(const struct evidence *evidence)
{
    struct launch *launch = evidence->launch;
    char *reason = ticks_explain_none(launch->folder, evidence->options);

    launch->never_called = launch->by_calls && launch->outcome == LAUNCH_MEASURED;
    FAIL(evidence, "%s", reason);
    free(reason);
}

static void explain_no_ticks(const struct evidence *evidence)
{
    const char *program = evidence->options->command.items[0];
    char *loaded = xasprintf("%s/" FILE_LOADED, evidence->launch->folder);
    char *path = path_find_program(program);
    const char *obstacle = path ? executable_preload_obstacle(path) : NULL;

    if (options_lack_marks(evidence->options) && access(loaded, F_OK) == 0 && !obstacle)
        explain_no_calls(evidence);
    else if (evidence->collection->marked)
        FAIL(evidence, "the program never ticked: it made other marks, but did not call "
                       "memslope_tick()");
    else if (access(loaded, F_OK) == 0 && !obstacle)
        FAIL(evidence, "the program never ticked: call memslope_tick() after each iteration, or "
                       "use --tick-on or --tick-every (a "
                       "statically linked child, or one started without LD_PRELOAD, is not seen)");
    else
        FAIL(evidence, "%s %s", program, obstacle ? obstacle : "never loaded the tracker");
    free(path);
    free(loaded);
}

static bool has_started(const struct evidence *evidence, int rank)
{
    for (size_t i = 0; i < evidence->exits.count; i++)
        if (evidence->exits.notes[i].rank == rank)
            return true;
    return false;
}

static void check_all_ranks_ticked(const struct evidence *evidence)
{
    const int size = evidence->launch->world_size;
    int rank = 0;

    while (rank < size && evidence->ticks[rank] > 0)
        rank++;
    if (rank < size)
        FAIL(evidence, "rank %d of %d %s", rank, size,
             has_started(evidence, rank)
                 ? "never ticked, or its record is missing"
                 : "left no record; --scratch names a folder that all nodes share");
}

/* A wrapper script can exit 0 over the body of the process that was measured. */
static void check_measured_processes(const struct evidence *evidence)
{
    const struct launch *launch = evidence->launch;

    for (const struct rank *rank = launch->ranks; rank < launch->ranks + launch->rank_count;
         rank++) {
        const struct formatted who = subject(evidence, rank->number),
                               when = after(rank->iterations);
        if (rank->state == RECORD_EXITED && rank->exit_status != 0)
            FAIL(evidence, "%s (process %d of %s) exited with status %d %s", rank->program,
                 rank->pid, who.text, rank->exit_status, when.text);
        else if (rank->state == RECORD_RUNNING && rank->is_descendant)
            FAIL(evidence,
                 "%s (process %d of %s) crashed, was killed, called exec or was left running %s",
                 rank->program, rank->pid, who.text, when.text);
        else if (rank->left_loop && !rank->is_descendant) /* that is how forked workers end */
            FAIL(evidence, "%s called _exit(0) %s, in the middle of its loop of %s", who.text,
                 when.text, format_number((double)launch->planned).text);
    }
    if (evidence->collection->failed_early)
        FAIL(evidence, "%s began its loop, but crashed or failed before its first tick",
             evidence->collection->failed_early);
}

/* A leak that has reached a limit is level from there on, like a cache that has filled. */
static void check_shortage(const struct evidence *evidence, const struct rank *rank)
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
    FAIL(evidence,
         "%s had run out of %s %s, which hides further growth; raise the limit, or lower "
         "--iterations",
         subject(evidence, rank->number).text, shortage_name(rank->shortage),
         after(rank->iterations).text);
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

/* The first conclusion stands, so causes come before their effects. */
static void check_everything(const struct evidence *evidence)
{
    struct launch *launch = evidence->launch;
    /* The other ranks were ended wherever they were, and none could change the verdict. */
    const bool ran_away = launch->stop && launch_verdict(launch) == VERDICT_GROWING;

    check_cut_short(evidence);
    if (launch->outcome != LAUNCH_MEASURED)
        return;
    if (launch->stop) {
        check_exits_before_stop(evidence);
    } else {
        check_exits(evidence);
        check_launcher(evidence);
    }
    if (evidence->collection->unreadable && !ran_away)
        FAIL(evidence, "%s", evidence->collection->unreadable);
    add_likely_cause(launch);
    if (launch->rank_count == 0)
        explain_no_ticks(evidence);
    check_mpi_matches(evidence);
    if (!ran_away)
        check_all_ranks_ticked(evidence);
    if (!launch->stop)
        check_measured_processes(evidence);
    for (size_t i = 0; i < launch->rank_count; i++)
        check_shortage(evidence, &launch->ranks[i]);
}

void diagnose_launch(struct launch *launch, const struct measure_options *options,
                     const struct launcher *launcher, const struct process_outcome *ending,
                     const struct collection *collection)
{
    struct evidence evidence = {launch, options, launcher, ending, collection, {0}, NULL};

    evidence.exits = exits_read(launch->folder, is_launched(&evidence));
    const int64_t size = count_ranks(&evidence);
    if (size > MAX_RANKS) {
        FAIL(&evidence, "the launcher speaks of %s ranks, and memslope judges at most %s",
             format_number((double)size).text, format_number(MAX_RANKS).text);
    } else {
        launch->world_size = (int)size;
        take_roll(&evidence);
        check_everything(&evidence);
    }
    free(evidence.ticks);
    free(evidence.exits.notes);
}
