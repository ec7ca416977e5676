#include "sweep/worker.h"

#include "analysis/by_cause.h"
#include "baseline/suite.h"
#include "launch/executable.h"
#include "launch/process.h"
#include "model/result_files.h"
#include "report/escape.h"
#include "run/case.h"
#include "run/retry.h"
#include "support/files.h"
#include "support/map.h"
#include "support/units.h"
#include "sweep/command.h"
#include "sweep/environment.h"
#include "sweep/once.h"
#include "versions/cache/key.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

/* Seconds. */
static const double CTEST_TIMEOUT = 1500; /* its default */
static const double HANG_TIME = 30;       /* on top of what a pass should take */
static const double LEAST_PATIENCE = 120, PATIENCE_IN_BUDGETS = 60;

enum {
    FEWEST_PASSES = 16, /* of a launch that can be judged */
    SURE_PASSES = 128,  /* UCX and the like fill small caches over the first tens of passes */
    SLOWER_PASS = 8, /* times the single run: a pass is tracked, and two precede the first tick */
};

struct worker {
    const struct worker_setup *setup;
    const struct turn *turn;
    const struct test_files *files;
    struct test_command command;
    struct measure_options options;
    struct single_run once;
};

static struct sweep_test unmeasured(enum obstacle obstacle, const char *reason)
{
    const bool has_failed = obstacle == OBSTACLE_FAILS || obstacle == OBSTACLE_UNREPEATABLE;

    return (struct sweep_test){.verdict = has_failed ? VERDICT_FAILED : VERDICT_SKIPPED,
                               .obstacle = obstacle,
                               .reason = pool_printf("%s", reason)};
}

/* ---- How it is launched ---- */

/* -n is not for a serial test, whose copies would write over each other's files. */
static bool takes_given_launcher(const struct suite_test *test, const struct test_command *command,
                                 const struct measure_options *options)
{
    struct string_list libraries = {0};

    if (!options_use_launcher(options) || command->launcher.count > 0 ||
        command->program.count == 0 || suite_test_is_fixture(test))
        return false;
    if (options->launcher || launcher_family_of(*command->program.items))
        return true;
    executable_libraries(*command->program.items, &libraries);

    const bool is_script = libraries.count == 0;
    string_list_free(&libraries);
    return is_script && !test->folder; /* under CTest, a script starts its own ranks */
}

double worker_ranks(const struct suite_test *test, const struct measure_options *options)
{
    const struct test_command command = command_take_apart(test);

    return takes_given_launcher(test, &command, options) ? (double)options->ranks : command.ranks;
}

static const struct suite_test *own_test; /* a worker is a process of its own */

static const char *judge_output(const char *output)
{
    return once_judge_output(own_test, output);
}

static void choose_options(struct worker *worker)
{
    const struct test_command *command = &worker->command;
    struct measure_options *options = &worker->options;

    *options = worker->setup->options;
    options->command = command->program;
    options->announce = NULL;
    options->judge_output = judge_output;
    own_test = worker->turn->test;
    if (!takes_given_launcher(worker->turn->test, command, options)) {
        options->ranks = 0;
        options->launcher = command->launcher.count ? escape_shell_words(command->launcher) : NULL;
    }
}

/* ---- Running it once ---- */

/* The most that the shortest launch may take. */
static double patience(const struct worker *worker)
{
    return fmax(LEAST_PATIENCE, PATIENCE_IN_BUDGETS * worker->options.budget);
}

/* 0 if neither the test nor the user has set one. */
static double own_timeout(const struct worker *worker)
{
    const double timeout = worker->turn->test->timeout;

    return timeout > 0 ? timeout : worker->setup->options.timeout;
}

static void run_once(struct worker *worker)
{
    const struct measure_options *options = &worker->options;
    const bool must_end = worker->turn->is_awaited || suite_test_is_fixture(worker->turn->test);
    const double timeout = own_timeout(worker) > 0 ? own_timeout(worker) : CTEST_TIMEOUT;
    struct launcher launcher;

    if (launcher_choose(&launcher, options->launcher, options->ranks, *options->command.items) == 0)
        worker->once = once_run(worker->turn->test, &launcher, options->command,
                                must_end ? timeout : fmin(timeout, patience(worker)));
    else
        worker->once =
            (struct single_run){OBSTACLE_FAILS, .reason = pool_printf("%s", error_message())};
    launcher_free(&launcher);
}

/* Of a test that has passed. NULL if it is to be repeated. */
static const char *why_not_repeat(const struct worker *worker)
{
    const struct texts words = worker->command.program;
    const double needed = FEWEST_PASSES * worker->once.seconds;

    if (!worker->once.exited_with_0)
        return worker->turn->test->will_fail
                   ? "it is meant to fail (WILL_FAIL), and a pass must end with status 0"
                   : "it passes by its output alone, and a pass must end with status 0";
    if (strcmp(basename(words.items[0]), "cmake") == 0 && texts_contain(words, "-E"))
        return "it is one of CMake's own commands";
    if (needed > patience(worker))
        return pool_printf("one run takes %s, which is too slow to repeat without --budget %.0fs",
                           format_duration(worker->once.seconds).text,
                           ceil(2 * needed / PATIENCE_IN_BUDGETS));
    return NULL;
}

/* ---- Repeating it ---- */

struct look {
    struct result *result; /* NULL if there was no launch */
    struct sweep_test test;
};

/* With `count`, unless it is 0, in place of the budget. */
static struct look look_at(const struct worker *worker, double budget, int64_t count,
                           double *seconds)
{
    const struct sweep_baseline *baseline = worker->setup->baseline;
    struct measure_options options = worker->options;
    struct look look = {0};

    options.budget = budget;
    options.iterations = count ? count : options.iterations;
    options.timeout = SLOWER_PASS * worker->once.seconds +
                      (own_timeout(worker) > 0 ? fmin(own_timeout(worker), HANG_TIME) : HANG_TIME);
    if (run_measure(&options, &(struct baseline_request){0}, &look.result) == STATUS_USAGE)
        return (struct look){.test = unmeasured(OBSTACLE_UNREPEATABLE, error_message())};

    look.test = by_cause_test(worker->turn->test->name, worker->files->shown_result, look.result);
    *seconds += look.test.seconds;
    if (look.test.obstacle == OBSTACLE_FAILS)
        look.test.obstacle = OBSTACLE_UNREPEATABLE;
    if (look.test.obstacle == OBSTACLE_UNREPEATABLE && look.result->failed_pass == 1)
        look.test.reason =
            pool_printf("it passed once, but not when it was started again (%s)", look.test.reason);

    const struct known_suite *suite =
        baseline ? known_suite_for(baseline, look.test.libraries) : NULL;
    if (suite && sweep_test_is_measured(&look.test))
        known_suite_compare(suite, &baseline->tolerances, &look.test);
    return look;
}

static bool is_alarming(const struct sweep_test *test)
{
    return test->outcome ? test->outcome == OUTCOME_WORSE : test->verdict == VERDICT_GROWING;
}

/* The count for a second look at growth that may be a cache; 0 if its budget is ample for that. */
static int64_t sure_count(const struct worker *worker, const struct look *first)
{
    const double pass = first->test.pass_seconds;

    if (worker->options.iterations || !is_alarming(&first->test) ||
        first->test.iterations >= SURE_PASSES ||
        2 * SURE_PASSES * pass < LONGER_FACTOR * worker->options.budget)
        return 0;
    FOR_EACH (site, first->result->sites)
        if (site->lost.value > 0)
            return 0;
    return (int64_t)fmax(first->test.iterations, fmin(SURE_PASSES, patience(worker) / pass));
}

/*
 * Most tests pass, so the first look is short. Growth that it finds may be a cache that is filling,
 * so a longer one has the last word. As in `run`, one of two reruns must confirm a worse outcome.
 */
static struct look look_until_sure(const struct worker *worker, double *seconds)
{
    const double budget = worker->options.budget;
    struct look look = look_at(worker, budget, 0, seconds);
    const int reruns = look.test.outcome == OUTCOME_WORSE ? CONFIRMING_RUNS : 1;

    if (!is_alarming(&look.test) && look.test.verdict != VERDICT_INCONCLUSIVE)
        return look;
    if (worker->options.iterations && look.test.outcome != OUTCOME_WORSE)
        return look;

    const int64_t count = sure_count(worker, &look);
    for (int i = 0; i < reruns && !process_interrupt(); i++) {
        const struct look longer = look_at(worker, LONGER_FACTOR * budget, count, seconds);

        if (!sweep_test_is_measured(&longer.test) ||
            (longer.test.verdict == VERDICT_INCONCLUSIVE && is_alarming(&look.test)))
            break;
        look = longer;
        if (is_alarming(&look.test))
            break;
    }
    return look;
}

/* As --source would, so that a bundle has it. The debug information says where main() is. */
static void keep_source(struct result *result, const struct measure_options *options)
{
    struct test_case source = {.arguments = texts_from(options->command, 1)};

    /* A wrapper's arguments are not the program's. */
    if (strcmp(result->ranks.items->program, basename(*options->command.items)) != 0)
        return;
    FOR_EACH (site, result->sites) {
        FOR_EACH (frame, site->frames) {
            if (strcmp(frame->function, "main") == 0 && language_of(frame->file) &&
                case_open(&source, frame->file, options) == 0) {
                result->source = case_describe(&source);
                result_finish(result);
                return;
            }
        }
    }
}

static struct sweep_test repeat(const struct worker *worker)
{
    double seconds = 0;
    struct look look = look_until_sure(worker, &seconds);

    if (look.result && result_shows_growth(look.result))
        keep_source(look.result, &worker->options);
    if (look.result &&
        result_file_write(&(struct result_file){.run = look.result}, worker->files->result) != 0)
        look.test = unmeasured(OBSTACLE_UNREPEATABLE, error_message());
    look.test.seconds = seconds;
    return look.test;
}

static struct sweep_test try_test(struct worker *worker)
{
    const struct suite_test *test = worker->turn->test;

    if (test->disabled)
        return unmeasured(OBSTACLE_SKIPPED, "it is disabled");
    if (worker->command.program.count == 0)
        return unmeasured(
            OBSTACLE_FAILS,
            "CTest finds no program for it; build it, or name a configuration with -C");
    if (strcmp(basename(*worker->command.program.items), "memslope") == 0 &&
        !worker->turn->is_awaited)
        return unmeasured(OBSTACLE_SKIPPED, "it is a test of memslope's already");

    run_once(worker);
    if (worker->once.obstacle)
        return unmeasured(worker->once.obstacle, worker->once.reason);
    if (suite_test_is_fixture(test))
        return unmeasured(
            OBSTACLE_FIXTURE,
            pool_printf("it %s the fixture %s, so it ran once",
                        test->sets_up.count ? "sets up" : "cleans up",
                        *(test->sets_up.count ? test->sets_up : test->cleans_up).items));

    const char *reason = why_not_repeat(worker);
    return reason ? unmeasured(OBSTACLE_SKIPPED, reason) : repeat(worker);
}

/* ---- Its step ---- */

/* Not the files among its arguments, which the test itself may write. */
static const char *key_of(const struct worker *worker)
{
    const struct suite_test *test = worker->turn->test;
    const struct texts program = worker->command.program;
    const char *path = program.count ? pool_keep(path_find_program(*program.items)) : NULL;
    uint64_t key = map_mix_text(key_mix_environment(worker->setup->key), test->folder);
    struct string_list libraries = {0};

    key = map_mix(map_mix_text(key, texts_join(test->command, "\n")), test->disabled);
    FOR_EACH (word, program)
        if (access(*word, X_OK) == 0)
            key = key_mix_stamp(key, *word);
    if (path)
        executable_libraries(path, &libraries);
    for (size_t i = 0; i < libraries.count; i++)
        key = key_mix_stamp(key, libraries.items[i]);
    string_list_free(&libraries);
    return pool_printf("%016" PRIx64, path ? key_mix_stamp(key, path) : key);
}

static bool step_holds(const struct worker *worker, const char *key)
{
    struct sweep_step step;

    return !suite_test_is_fixture(worker->turn->test) &&
           sweep_step_read(worker->files->step, &step) == 0 && strcmp(step.key, key) == 0 &&
           (!*step.test.file || access(worker->files->result, R_OK) == 0);
}

static int redirect(int stream, const char *path, int flags)
{
    const int fd = open(path, flags | O_CLOEXEC, 0666);
    const int result = fd < 0 || dup2(fd, stream) < 0 ? error_set_errno("cannot open %s", path) : 0;

    if (fd >= 0)
        close(fd);
    return result;
}

static int print_to(const char *path)
{
    if (redirect(STDIN_FILENO, "/dev/null", O_RDONLY) != 0 ||
        redirect(STDOUT_FILENO, path, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND) != 0)
        return -1;
    return redirect(STDERR_FILENO, path, O_WRONLY | O_APPEND);
}

enum worker_status worker_run(const struct worker_setup *setup, const struct turn *turn,
                              const struct test_files *files)
{
    struct worker worker = {setup, turn, files, .command = command_take_apart(turn->test)};
    const bool has_entered = environment_enter(turn->test, worker.command.settings) == 0;
    struct sweep_step step = {.key = has_entered ? key_of(&worker) : "none"};

    if (has_entered)
        choose_options(&worker);
    if (has_entered && step_holds(&worker, step.key)) {
        /* What it left for later tests may have been cleaned up since. */
        if (turn->is_awaited && !turn->test->disabled && worker.command.program.count > 0 &&
            print_to("/dev/null") == 0)
            run_once(&worker);
        return WORKER_RESUMED;
    }

    unlink(files->step);
    unlink(files->result);
    step.test = has_entered && print_to(files->log) == 0
                    ? try_test(&worker)
                    : unmeasured(OBSTACLE_FAILS, error_message());
    step.test.name = turn->test->name;
    step.test.seconds += worker.once.seconds;
    step.test.log = worker.once.seconds > 0 ? files->shown_log : NULL;
    fflush(stdout);
    return !process_interrupt() && sweep_step_write(files->step, &step) == 0 ? WORKER_DONE
                                                                             : WORKER_CUT_SHORT;
}
