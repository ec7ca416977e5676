#include "sweep/workers.h"

#include "analysis/by_cause.h"
#include "launch/process.h"
#include "model/result_files.h"
#include "support/units.h"
#include "versions/progress.h"

#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* An interrupt ends the wait too, unless it comes just before. */
static const struct timespec LONGEST_WAIT = {.tv_nsec = 200 * 1000 * 1000};

struct crew {
    const struct worker_setup *setup;
    const struct schedule *schedule;
    const struct sweep_folder *folder;
    struct sweep_tests tests;
    pid_t *workers; /* like the tests, one for each turn */
    size_t running, finished;
    sigset_t old_mask;
    bool is_stopping;
};

static size_t index_of(const struct crew *crew, const struct turn *turn)
{
    return (size_t)(turn - crew->schedule->items);
}

static void finish(struct crew *crew, struct turn *turn, struct sweep_test test, bool was_resumed)
{
    const struct formatted time =
        was_resumed ? (struct formatted){"resumed"} : format_duration(test.seconds);

    test.name = turn->test->name;
    crew->tests.items[index_of(crew, turn)] = test;
    turn->state = test.obstacle == OBSTACLE_FAILS ? TURN_FAILED : TURN_PASSED;
    if (test.obstacle != OBSTACLE_NOT_REACHED)
        progress_say("[%zu/%zu] %s: %s (%s)%s%s", ++crew->finished, crew->tests.count, test.name,
                     verdict_words[test.verdict], time.text, *test.reason ? ": " : "", test.reason);
}

static struct sweep_test failed(enum obstacle obstacle, const char *reason)
{
    return (struct sweep_test){.verdict = VERDICT_FAILED, obstacle, pool_printf("%s", reason)};
}

static struct sweep_test not_reached(void)
{
    return (struct sweep_test){
        .verdict = VERDICT_SKIPPED, OBSTACLE_NOT_REACHED, "the sweep stopped before it was done"};
}

/* A step lacks the causes, which come from the test's own result. */
static struct sweep_test read_step(const struct test_files *files)
{
    struct sweep_step step;
    struct result_file file = {0};

    if (sweep_step_read(files->step, &step) != 0 ||
        (step.test.verdict == VERDICT_GROWING && result_file_read(files->result, &file) != 0))
        return failed(OBSTACLE_UNREPEATABLE, error_message());
    if (file.run) {
        const struct sweep_test whole = by_cause_test("", files->shown_result, file.run);
        step.test.causes = whole.causes;
        step.test.pass_seconds = whole.pass_seconds;
        step.test.has_source = whole.has_source;
    }
    step.test.outcome = OUTCOME_UNSTATED; /* the whole suite decides which record applies */
    step.test.differences = (struct texts){0};
    return step.test;
}

static void collect(struct crew *crew, struct turn *turn, int status)
{
    const struct test_files files = sweep_folder_files(crew->folder, turn->test->name);
    const int code = WIFEXITED(status) ? WEXITSTATUS(status) : -1;

    crew->running--;
    if (code == WORKER_DONE || code == WORKER_RESUMED)
        finish(crew, turn, read_step(&files), code == WORKER_RESUMED);
    else if (crew->is_stopping || process_interrupt())
        finish(crew, turn, not_reached(), false);
    else
        finish(crew, turn,
               failed(OBSTACLE_UNREPEATABLE,
                      code == WORKER_CUT_SHORT
                          ? pool_printf("it was interrupted, or %s cannot be written", files.step)
                          : pool_printf("the process that measured it %s",
                                        (char *)pool_keep(process_describe_status(status)))),
               false);
}

static void start(struct crew *crew, struct turn *turn)
{
    const struct test_files files = sweep_folder_files(crew->folder, turn->test->name);
    const pid_t sweep = getpid();
    sigset_t all, usual;

    /* Or the worker could forget an interrupt that was meant for it. */
    sigfillset(&all);
    fflush(NULL);
    sigprocmask(SIG_BLOCK, &all, &usual);

    const pid_t pid = fork();
    if (pid == 0) {
        sweep_folder_close(crew->folder);
        process_forget_interrupt();
        sigprocmask(SIG_SETMASK, &crew->old_mask, NULL);
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        _exit(getppid() == sweep ? (int)worker_run(crew->setup, turn, &files) : WORKER_CUT_SHORT);
    }
    sigprocmask(SIG_SETMASK, &usual, NULL);
    if (pid < 0) {
        error_set_errno("cannot start a process for it");
        finish(crew, turn, failed(OBSTACLE_UNREPEATABLE, error_message()), false);
        return;
    }
    crew->workers[index_of(crew, turn)] = pid;
    crew->running++;
    turn->state = TURN_RUNNING;
    turn->has_run = true;
}

static void take_turn(struct crew *crew, struct turn *turn)
{
    const struct turn *setup = turn->test->disabled ? NULL : schedule_failed_setup(turn);

    if (crew->is_stopping && !schedule_owes_cleanup(crew->schedule, turn))
        finish(crew, turn, not_reached(), false);
    else if (setup)
        finish(crew, turn,
               failed(OBSTACLE_FAILS,
                      pool_printf("%s, which sets up its fixture, failed", setup->test->name)),
               false);
    else
        start(crew, turn);
}

static void stop(struct crew *crew)
{
    crew->is_stopping = true;
    FOR_EACH (turn, *crew->schedule)
        if (turn->state == TURN_RUNNING && turn->test->cleans_up.count == 0)
            kill(crew->workers[index_of(crew, turn)],
                 process_interrupt() ? process_interrupt() : SIGTERM);
}

static void await_workers(struct crew *crew, const sigset_t *child_ended)
{
    int status;

    sigtimedwait(child_ended, NULL, &LONGEST_WAIT);
    FOR_EACH (turn, *crew->schedule)
        if (turn->state == TURN_RUNNING &&
            waitpid(crew->workers[index_of(crew, turn)], &status, WNOHANG) > 0)
            collect(crew, turn, status);
}

struct sweep_tests workers_run(const struct worker_setup *setup, const struct schedule *schedule,
                               const struct sweep_folder *folder, double stop_after)
{
    const size_t count = schedule->count;
    struct crew crew = {setup, schedule, folder,
                        .tests = {pool_alloc(count * sizeof(struct sweep_test)), count},
                        .workers = pool_alloc(count * sizeof(pid_t))};
    const double deadline = stop_after > 0 ? process_clock() + stop_after : INFINITY;
    sigset_t child_ended;

    signal(SIGCHLD, SIG_DFL);
    sigemptyset(&child_ended);
    sigaddset(&child_ended, SIGCHLD);
    sigprocmask(SIG_BLOCK, &child_ended, &crew.old_mask);
    for (;;) {
        if (!crew.is_stopping && (process_interrupt() || process_clock() > deadline))
            stop(&crew);

        struct turn *turn = schedule_next(schedule);
        if (turn)
            take_turn(&crew, turn);
        else if (crew.running > 0)
            await_workers(&crew, &child_ended);
        else
            break;
    }
    sigprocmask(SIG_SETMASK, &crew.old_mask, NULL);
    return crew.tests;
}
