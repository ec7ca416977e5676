#include "measure/launch/launch.h"

#include "launch/process.h"
#include "launch/scratch.h"
#include "measure/failure/diagnose.h"
#include "measure/failure/passes.h"
#include "measure/launch/collect.h"
#include "measure/launch/probes.h"
#include "measure/launch/stall.h"
#include "measure/search/count.h"
#include "record/protocol.h"
#include "support/files.h"
#include "support/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void launch_conclude(struct launch *launch, enum launch_outcome outcome, const char *format, ...)
{
    va_list arguments;

    if (launch->outcome != LAUNCH_MEASURED)
        return;
    launch->outcome = outcome;
    va_start(arguments, format);
    launch->reason = xvasprintf(format, arguments);
    va_end(arguments);
}

char *launch_make_folder(const struct measure_options *options)
{
    const char *parent = options->scratch;
    bool may_span_nodes = options->launcher || (options->ranks && getenv("SLURM_JOB_ID"));

    /* Each node has its own /tmp, but they share the folder that the job runs in. */
    if (!parent && may_span_nodes && access(".", W_OK) == 0)
        parent = ".";
    return scratch_make(parent);
}

/* Or else the program would run to its end unmeasured, and each rank would complain. */
static int check_room(const char *folder)
{
    const int error = folder_try_room(folder, record_size(BUILTIN_METRICS));

    return error ? error_set("cannot write the record in %s: %s; --scratch names another folder",
                             folder, strerror(error))
                 : 0;
}

static void add_setting(struct string_list *words, const char *variable, int64_t value)
{
    string_list_take(words, xasprintf("%s=%lld", variable, (long long)value));
}

/* In nanoseconds. */
static int64_t share_of_budget(const struct measure_options *options, double share)
{
    return (int64_t)fmin(ceil(share * options_budget(options) * 1e9), 1e18);
}

static char *python_setting(void)
{
    const char *folder = pool_keep(path_of_installed(INSTALLED_MARKS));

    return xasprintf(SETTING_PYTHON "=%s", folder ? folder : "");
}

/* As arguments, since launchers differ in what they pass on of the environment. All are set, even
 * to 0, so that none is inherited from an outer memslope. */
static void add_settings(struct string_list *words, const struct measure_options *options,
                         const struct launch_plan *plan, const char *folder)
{
    string_list_take(words, xasprintf(SETTING_FOLDER "=%s", folder));
    string_list_take(words, xasprintf(SETTING_WATCH "=%s", texts_join(options->watch, ",")));
    string_list_take(words, probes_setting(options));
    if (getenv(SETTING_RANK_VARIABLE))
        string_list_take(words,
                         xasprintf(SETTING_RANK_VARIABLE "=%s", getenv(SETTING_RANK_VARIABLE)));
    string_list_take(words, python_setting());
    add_setting(words, SETTING_MPI_QUEUES, options->mpi_queues);
    add_setting(words, SETTING_FREE_LISTS, !plan->without_free_lists);
    string_list_take(words,
                     xasprintf(SETTING_TICK_ON "=%s", options->tick_on ? options->tick_on : ""));
    add_setting(words, SETTING_TICK_EVERY, llround(options->tick_every * 1e9));
    add_setting(words, SETTING_REPEAT, options->repeat);
    add_setting(words, SETTING_SKIP_TICKS, options->skip_ticks);
    add_setting(words, SETTING_ITERATIONS, options->tick_every > 0 ? 0 : plan->iterations);
    add_setting(words, SETTING_QUARANTINE, options->quarantine);
    add_setting(words, SETTING_STACKS, !options->no_stacks);
    add_setting(words, SETTING_WHOLE_STACKS, options->suppress.count > 0);
    add_setting(words, SETTING_LOOK_TIME,
                options->no_holders || options->no_stacks ? 0 : share_of_budget(options, 0.5));
    add_setting(words, SETTING_LOOK_AFTER, plan->is_trial ? share_of_budget(options, 0.1) : 0);
    add_setting(words, SETTING_LOG_ALLOCS, options->log_allocs);
    add_setting(words, SETTING_MAX_GROWTH, plan->max_growth);
    add_setting(words, SETTING_MAX_WRITES, plan->max_writes);
    add_setting(words, SETTING_MAX_TIME, (int64_t)(plan->max_loop_seconds * 1e9));
    add_setting(words, SETTING_LIMITS_NEED_BEGIN,
                plan->limits_need_count && !options_pass_count(options));
}

static int add_helper(struct string_list *words, const char *name)
{
    char *path = path_of_helper(name);

    if (!path)
        return -1;
    string_list_take(words, path);
    if (strpbrk(path, ":;"))
        return error_set("the loader cannot preload from a path with ':' or ';' in it: %s", path);
    return 0;
}

static void add_program(struct string_list *words, const struct measure_options *options,
                        int64_t iterations)
{
    const struct texts *command = &options->command;
    char *count = options_pass_count(options) ? xasprintf("%lld", (long long)iterations)
                                              : xstrdup(COUNT_PLACEHOLDER);

    string_list_add(words, command->items[0]);
    for (size_t i = 1; i < command->count; i++)
        string_list_take(words, text_replace_all(command->items[i], COUNT_PLACEHOLDER, count));
    free(count);
}

/* So that every launch reads the same input, where that is a file. */
static void rewind_input(void)
{
    static off_t start = -1;

    if (start < 0)
        start = lseek(STDIN_FILENO, 0, SEEK_CUR);
    else
        lseek(STDIN_FILENO, start, SEEK_SET);
}

/* A job may write a checkpoint at SIGTERM. Slurm kills it, and memslope too, after 30 s. */
enum { JOB_GRACE_SECONDS = 25 };

struct running_launch {
    struct launch *launch;
    const struct launcher *launcher;
    struct onlooker *onlooker;
    struct stall stall;
};

static bool look_for_stall(void *context, double seconds)
{
    return stall_look(&((struct running_launch *)context)->stall, seconds);
}

static void show_to_onlooker(void *context, double seconds)
{
    const struct running_launch *running = context;

    running->onlooker->look(running->onlooker, running->launch, running->launcher, seconds);
}

static int run_and_collect(struct launch *launch, const struct measure_options *options,
                           const struct launcher *launcher, const struct launch_plan *plan,
                           struct string_list *words)
{
    string_list_add_all(words, &launcher->words);
    if (add_helper(words, SUPERVISOR_FILE) != 0 || add_helper(words, TRACKER_FILE) != 0)
        return -1;
    add_settings(words, options, plan, launch->folder);
    add_program(words, options, plan->iterations);

    struct onlooker *onlooker = options->onlooker;
    struct running_launch running = {launch, launcher, onlooker,
                                     stall_start(options, launch->folder)};
    const struct process_spec spec = {
        .argv = words->items,
        .environment = &launcher->environment,
        .timeout = stall_launch_timeout(options),
        .grace = options->is_job ? JOB_GRACE_SECONDS : 0,
        .look = look_for_stall,
        .pulse = onlooker ? show_to_onlooker : NULL,
        .context = &running,
        .orphaned = onlooker ? onlooker->tidy : NULL,
        .tidy = launcher->family == MPI_FAMILY_OPEN_MPI ? launcher_tidy : NULL};
    struct process_outcome ending;
    rewind_input();
    launch->started_at = (int64_t)(process_clock() * 1e9);
    const int status = process_run(&spec, &ending);
    if (onlooker)
        onlooker->leave(onlooker);
    if (status != 0)
        return -1;
    launch->seconds = ending.seconds;
    ending.timed_out |= running.stall.timed_out;

    struct collection collection = collect_records(launch, options, launcher);
    count_weigh(launch, options, &collection);
    diagnose_launch(launch, options, launcher, &ending, &collection);
    if (options->repeat)
        passes_explain(launch, options, &ending);
    collection_free(&collection);
    return 0;
}

struct launch *launch_run(const struct measure_options *options, const struct launcher *launcher,
                          const struct launch_plan *plan, struct attribution *attribution)
{
    struct launch *launch = xcalloc(1, sizeof *launch);
    struct string_list words = {0};

    launch->attribution = attribution;
    launch->planned = plan->iterations;
    launch->expected_ticks = plan->expected_ticks ? plan->expected_ticks : 1;
    launch->shorter_ticks = plan->shorter_ticks;
    launch->max_growth = plan->max_growth;
    launch->by_calls = options->tick_on != NULL;
    launch->skipped_ticks = options->skip_ticks;
    launch->folder = launch_make_folder(options);
    if (!launch->folder || check_room(launch->folder) != 0 ||
        run_and_collect(launch, options, launcher, plan, &words) != 0)
        launch_conclude(launch, LAUNCH_FAILED, "%s", error_message());
    string_list_free(&words);
    return launch;
}

int64_t launch_count_to_repeat(const struct launch *launch)
{
    if (!launch->stop || launch->count_use != COUNT_TAKEN)
        return launch->planned;
    if (!launch->by_calls)
        return launch->stopped_at;

    /* How many calls a stopped loop would have made is known only from the launch before it. */
    const double share = (double)launch->stopped_at / (double)launch->expected_ticks;
    return share < 1 ? (int64_t)ceil(share * (double)launch->planned) : launch->planned;
}

void launch_free(struct launch *launch)
{
    if (!launch)
        return;
    if (launch->folder)
        folder_remove(launch->folder);
    for (size_t i = 0; i < launch->rank_count; i++)
        rank_free(&launch->ranks[i]);
    free(launch->ranks);
    free(launch->metrics);
    free(launch->node);
    free(launch->folder);
    free(launch->reason);
    free(launch);
}

enum verdict launch_verdict(const struct launch *launch)
{
    enum verdict worst = VERDICT_FLAT;

    for (size_t i = 0; i < launch->rank_count; i++)
        if (rank_verdict(&launch->ranks[i]) > worst)
            worst = rank_verdict(&launch->ranks[i]);
    return worst;
}

enum verdict launch_conclusion(const struct launch *launch)
{
    if (launch->outcome == LAUNCH_MEASURED)
        return launch_verdict(launch);
    return launch->outcome == LAUNCH_SKIPPED ? VERDICT_SKIPPED : VERDICT_FAILED;
}

struct worst_metric *launch_metric(const struct launch *launch, const char *name)
{
    for (size_t i = 0; i < launch->metric_count; i++)
        if (strcmp(launch->metrics[i].metric->name, name) == 0)
            return &launch->metrics[i];
    return NULL;
}
