#include "measure/diagnose.h"

#include "launch/executable.h"
#include "measure/ticks.h"
#include "record/reader.h"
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
    struct exit_note *notes;
    size_t note_count;
};

#define FAIL(evidence, ...) launch_conclude((evidence)->launch, LAUNCH_FAILED, __VA_ARGS__)

static bool is_launched(const struct evidence *evidence)
{
    return evidence->launcher->words.count > 0;
}

static void read_notes(struct evidence *evidence)
{
    struct string_list paths = {0};
    struct exit_note note;

    folder_list(evidence->launch->folder, FILE_EXIT_SUFFIX, &paths);
    for (size_t i = 0; i < paths.count; i++) {
        if (exit_note_read(paths.items[i], &note) != 0 || note.rank < 0)
            continue;
        if (!is_launched(evidence))
            note.rank = note.world_size = 0;
        *ARRAY_PUSH(evidence->notes, evidence->note_count) = note;
    }
    string_list_free(&paths);
}

static int count_ranks(const struct evidence *evidence)
{
    const struct launch *launch = evidence->launch;
    int64_t size = evidence->options->ranks > 1 ? evidence->options->ranks : 1;

    if (evidence->collection->world_size > size)
        size = evidence->collection->world_size;
    for (const struct exit_note *note = evidence->notes;
         note < evidence->notes + evidence->note_count; note++) {
        size = note->world_size > size ? note->world_size : size;
        size = note->rank >= size ? note->rank + INT64_C(1) : size;
    }
    for (size_t i = 0; i < launch->rank_count; i++)
        size = launch->ranks[i].number >= size ? launch->ranks[i].number + INT64_C(1) : size;
    return size < MAX_RANKS ? (int)size : MAX_RANKS;
}

static struct formatted subject(const struct evidence *evidence, int rank)
{
    struct formatted name = {"the program"};

    if (evidence->launch->world_size > 1)
        snprintf(name.text, sizeof name.text, "rank %d", rank);
    return name;
}

/* Of one rank, or of the furthest for a rank of -1. */
static int64_t ticks_of(const struct launch *launch, int rank)
{
    int64_t iterations = 0;

    for (size_t i = 0; i < launch->rank_count; i++)
        if ((rank < 0 || launch->ranks[i].number == rank) &&
            launch->ranks[i].iterations > iterations)
            iterations = launch->ranks[i].iterations;
    return iterations;
}

/* "after 12 iterations" */
static struct formatted progress(const struct launch *launch, int rank)
{
    struct formatted when = {"before its first tick"};
    int64_t iterations = ticks_of(launch, rank);

    if (iterations > 0)
        snprintf(when.text, sizeof when.text, "after %.26s iteration%s",
                 format_number((double)iterations).text, iterations == 1 ? "" : "s");
    return when;
}

static void check_cut_short(const struct evidence *evidence)
{
    const struct launch *launch = evidence->launch;
    char *link = xasprintf("%s/" FILE_FAULT, launch->folder), fault[RECORD_TEXT_SIZE] = "";

    if (process_interrupt())
        FAIL(evidence, "memslope was interrupted (%s), and stopped the program %s",
             strsignal(process_interrupt()), progress(launch, -1).text);
    if (evidence->ending->timed_out)
        FAIL(evidence, "the program timed out: --timeout %s stopped it %s",
             format_duration(evidence->options->timeout).text, progress(launch, -1).text);
    if (readlink(link, fault, sizeof fault - 1) > 0)
        FAIL(evidence, "%s", fault);
    free(link);
}

/* When one rank fails the launcher ends the others. The first to fail of its own accord is the
 * cause. */
static const struct exit_note *first_failure(const struct evidence *evidence)
{
    const struct exit_note *first = NULL;

    for (const struct exit_note *note = evidence->notes;
         note < evidence->notes + evidence->note_count; note++) {
        if (note->state == EXIT_RUNNING || note->status == 0)
            continue;
        if (!first || note->signalled < first->signalled ||
            (note->signalled == first->signalled && note->ended_at < first->ended_at))
            first = note;
    }
    return first;
}

/* A rank that ended well but before its time, for which the launcher then ended the others. */
static const struct exit_note *early_leaver(const struct evidence *evidence)
{
    const struct exit_note *first = NULL;

    for (const struct exit_note *note = evidence->notes;
         note < evidence->notes + evidence->note_count; note++)
        if (note->state == EXIT_ENDED && note->status == 0 &&
            ticks_of(evidence->launch, note->rank) < evidence->launch->planned &&
            (!first || note->ended_at < first->ended_at))
            first = note;
    return first && !first->signalled ? first : NULL;
}

static void check_exits(const struct evidence *evidence)
{
    const struct exit_note *note = first_failure(evidence);
    const char *skip_reason = evidence->collection->skip_reason;

    if (note && note->state == EXIT_NOT_STARTED) {
        FAIL(evidence, "cannot run %s: %s", evidence->options->command.items[0],
             strerror(note->status));
        return;
    }

    bool exited_77 = note && WIFEXITED(note->status) && WEXITSTATUS(note->status) == STATUS_SKIPPED;
    if (exited_77 || (skip_reason && (!note || note->signalled))) {
        launch_conclude(evidence->launch, LAUNCH_SKIPPED, "%s",
                        skip_reason ? skip_reason : "the program exited with status 77");
    } else if (note && note->signalled && early_leaver(evidence)) {
        int rank = early_leaver(evidence)->rank;
        FAIL(evidence,
             "%s exited with status 0 %s, and the other ranks were ended, as after MPI_Abort",
             subject(evidence, rank).text, progress(evidence->launch, rank).text);
    } else if (note) {
        char *how = process_describe_status(note->status);
        FAIL(evidence, "%s %s %s", subject(evidence, note->rank).text, how,
             progress(evidence->launch, note->rank).text);
        free(how);
    }
}

static void check_launcher(const struct evidence *evidence)
{
    const struct launch *launch = evidence->launch;
    const char *name = is_launched(evidence) ? evidence->launcher->words.items[0] : "the program";
    size_t unfinished = 0;

    for (size_t i = 0; i < evidence->note_count; i++)
        unfinished += evidence->notes[i].state == EXIT_RUNNING;
    const char *hint = is_launched(evidence) && unfinished > 0 && unfinished == evidence->note_count
                           ? "; every rank was killed at once, as after MPI_Abort"
                           : "";

    if (evidence->ending->status != 0) {
        char *how = process_describe_status(evidence->ending->status);
        FAIL(evidence, "%s%s %s %s%s", is_launched(evidence) ? "the launcher " : "", name, how,
             evidence->note_count ? progress(launch, -1).text : "before any rank started", hint);
        free(how);
    }
    if (evidence->note_count == 0)
        FAIL(evidence,
             "%s exited with status 0, but no rank started, or none can write to %s; --scratch "
             "names a folder that all nodes share",
             name, launch->folder);
    for (size_t i = 0; i < evidence->note_count; i++)
        if (evidence->notes[i].state == EXIT_RUNNING)
            FAIL(evidence, "%s never finished (it stopped %s), though %s exited with status 0%s",
                 subject(evidence, evidence->notes[i].rank).text,
                 progress(launch, evidence->notes[i].rank).text, name, hint);
}

/* Under the other MPI's mpiexec each rank starts a job of its own, and nothing complains. */
static void check_mpi_matches(const struct evidence *evidence)
{
    const struct launch *launch = evidence->launch;
    enum mpi_family family = evidence->launcher->family;
    const char *other = family == MPI_FAMILY_MPICH ? "openmpi" : "mpich";

    for (size_t i = 0; family != MPI_FAMILY_UNKNOWN && i < launch->library_count; i++)
        if (launch->world_size > 1 && strcmp(launch->libraries[i].name, other) == 0)
            FAIL(evidence,
                 "the program loaded %s, but %s belongs to another MPI; name the right "
                 "one with --launcher",
                 other, evidence->launcher->words.items[0]);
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

static void check_all_ranks_ticked(const struct evidence *evidence)
{
    const struct launch *launch = evidence->launch;
    bool *ticked = xcalloc(MAX_RANKS, sizeof *ticked),
         *started = xcalloc(MAX_RANKS, sizeof *started);

    for (size_t i = 0; i < launch->rank_count; i++)
        ticked[launch->ranks[i].number % MAX_RANKS] = true;
    for (size_t i = 0; i < evidence->note_count; i++)
        started[evidence->notes[i].rank % MAX_RANKS] = true;
    for (int rank = 0; rank < launch->world_size; rank++)
        if (!ticked[rank])
            FAIL(evidence, "rank %d of %d %s", rank, launch->world_size,
                 started[rank] ? "never ticked, or its record is missing"
                               : "left no record; --scratch names a folder that all nodes share");
    free(started);
    free(ticked);
}

static bool supervisor_saw_exit(const struct evidence *evidence, const struct rank *rank)
{
    for (size_t i = 0; i < evidence->note_count; i++)
        if (evidence->notes[i].pid == rank->pid && evidence->notes[i].rank == rank->number)
            return true;
    return false;
}

/* A wrapper script can exit 0 over the body of the process that was measured. */
static void check_measured_processes(const struct evidence *evidence)
{
    const struct launch *launch = evidence->launch;

    for (const struct rank *rank = launch->ranks; rank < launch->ranks + launch->rank_count;
         rank++) {
        if (rank->state == RECORD_EXITED && rank->exit_status != 0)
            FAIL(evidence, "%s (process %d of %s) exited with status %d %s", rank->program,
                 rank->pid, subject(evidence, rank->number).text, rank->exit_status,
                 progress(launch, rank->number).text);
        else if (rank->state == RECORD_RUNNING && rank->is_descendant)
            FAIL(evidence, "%s (process %d of %s) crashed, was killed or was left running %s",
                 rank->program, rank->pid, subject(evidence, rank->number).text,
                 progress(launch, rank->number).text);
    }
}

/* A leak that has reached a limit is level from there on, like a cache that has filled. */
static void check_shortage(const struct evidence *evidence, const struct rank *rank)
{
    static const struct {
        const char *what;
        enum builtin_metric first, last; /* growth in these needs no further explanation */
    } shortages[] = {
        [SHORTAGE_DESCRIPTORS] = {"descriptors (ulimit -n)", METRIC_FDS, METRIC_FDS},
        [SHORTAGE_THREADS] = {"threads", METRIC_THREADS, METRIC_THREADS},
        [SHORTAGE_MAPPINGS] = {"mappings (vm.max_map_count)", METRIC_MAPPED, METRIC_SHARED},
        [SHORTAGE_ADDRESS_SPACE] = {"memory (ulimit -v)", METRIC_HEAP, METRIC_THREADS},
    };

    if (rank->shortage == SHORTAGE_NONE)
        return;
    for (size_t i = shortages[rank->shortage].first; i <= shortages[rank->shortage].last; i++)
        if (rank->metrics[i].judgement.verdict == VERDICT_GROWING)
            return;
    FAIL(evidence,
         "%s had run out of %s %s, which hides further growth; raise the limit, or lower "
         "--iterations",
         subject(evidence, rank->number).text, shortages[rank->shortage].what,
         progress(evidence->launch, rank->number).text);
}

void diagnose_launch(struct launch *launch, const struct measure_options *options,
                     const struct launcher *launcher, const struct process_outcome *ending,
                     const struct collection *collection)
{
    struct evidence evidence = {launch, options, launcher, ending, collection, NULL, 0};

    read_notes(&evidence);
    launch->world_size = count_ranks(&evidence);
    for (size_t i = 0; i < launch->rank_count; i++)
        launch->ranks[i].is_descendant = !supervisor_saw_exit(&evidence, &launch->ranks[i]);

    /* The first conclusion stands, so causes come before their effects. */
    check_cut_short(&evidence);
    if (!launch->stop) {
        check_exits(&evidence);
        check_launcher(&evidence);
    }
    if (collection->unreadable)
        FAIL(&evidence, "%s", collection->unreadable);
    if (launch->rank_count == 0)
        explain_no_ticks(&evidence);
    check_mpi_matches(&evidence);
    check_all_ranks_ticked(&evidence);
    if (!launch->stop)
        check_measured_processes(&evidence);
    for (size_t i = 0; i < launch->rank_count; i++)
        check_shortage(&evidence, &launch->ranks[i]);
    free(evidence.notes);
}
