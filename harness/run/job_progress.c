/*
 * Each result so far is made by a forked child. The memory for symbols then goes back at once, and
 * whatever befalls the child does not end a job of several days.
 */
#include "run/job_progress.h"

#include "measure/result/so_far.h"
#include "model/result_files.h"
#include "report/render/status_line.h"
#include "report/words/progress.h"
#include "support/files.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static const double FILE_SECONDS = 10, LINE_SECONDS = 2;

/* Times the CPU that the last result took: the wait for any result, and for one ahead of time. */
static const double LEAST_PATIENCE = 20, EARLY_PATIENCE = 100;

/* What the child tells. */
struct news {
    char status[160];
    char error[256];
};

struct progress {
    struct onlooker onlooker;
    const struct measure_options *options;
    const char *path;
    struct news *news; /* shared with the child */
    char status[sizeof((struct news *)0)->status];
    bool has_warned;

    pid_t child;
    double started_at, cost; /* of the latest */
};

static void work(const struct progress *progress, struct launch *launch,
                 const struct launcher *launcher, double seconds)
{
    const struct result *result = result_so_far(launch, progress->options, launcher, seconds);
    struct news *news = progress->news;

    snprintf(news->status, sizeof news->status, "%s", progress_status(result));
    if (progress->path &&
        result_file_write(&(struct result_file){"", .run = result}, progress->path) != 0)
        snprintf(news->error, sizeof news->error, "%s", error_message());
}

static void start_child(struct progress *progress, struct launch *launch,
                        const struct launcher *launcher, double seconds)
{
    const pid_t parent = getpid(), child = fork();

    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (getppid() == parent)
            work(progress, launch, launcher, seconds);
        _exit(0);
    }
    progress->child = child > 0 ? child : 0;
    progress->started_at = seconds;
}

static double seconds_of(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec * 1e-6;
}

static void take_news(struct progress *progress)
{
    const struct news *news = progress->news;
    struct rusage usage;
    int status;

    if (!progress->child || wait4(progress->child, &status, WNOHANG, &usage) <= 0)
        return;
    progress->child = 0;
    progress->cost = seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime);
    if (status != 0)
        return;
    snprintf(progress->status, sizeof progress->status, "%s", news->status);
    if (*news->error && !progress->has_warned) {
        progress->options->warn(pool_printf("%s; the job goes on", news->error));
        progress->has_warned = true;
    }
}

/* The first gaps are shorter, so that a job that is killed early leaves a result too. */
static bool is_due(const struct progress *progress, bool shows_line, double seconds)
{
    const double wanted = fmin(shows_line ? LINE_SECONDS : FILE_SECONDS, progress->started_at);
    const double gap = fmin(FILE_SECONDS, fmax(wanted, EARLY_PATIENCE * progress->cost));

    return round(seconds - progress->started_at) >=
           round(fmax(gap, LEAST_PATIENCE * progress->cost));
}

static void look(struct onlooker *onlooker, struct launch *launch, const struct launcher *launcher,
                 double seconds)
{
    struct progress *progress = (struct progress *)onlooker;
    const bool shows_line = status_line_can_show();

    take_news(progress);
    if (!progress->child && (progress->path || shows_line) && is_due(progress, shows_line, seconds))
        start_child(progress, launch, launcher, seconds);
    if (shows_line) {
        const size_t mark = pool_mark();
        status_line_show(
            pool_printf(" memslope %s  %s ", progress_clock(seconds), progress->status));
        pool_release(mark);
    }
}

/* A result so far must not come after the final one. */
static void leave(struct onlooker *onlooker)
{
    struct progress *progress = (struct progress *)onlooker;

    status_line_remove();
    if (!progress->child)
        return;
    kill(progress->child, SIGKILL);
    waitpid(progress->child, NULL, 0);
    progress->child = 0;
    if (progress->path)
        file_remove_drafts(progress->path);
}

struct onlooker *job_progress_new(const struct measure_options *options, const char *json_path)
{
    struct news *news =
        mmap(NULL, sizeof *news, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    const bool is_file = json_path && strcmp(json_path, "-") != 0 && !file_is_stream(json_path);

    if (news == MAP_FAILED)
        return NULL;
    status_line_prepare();
    return &POOL_NEW(struct progress, {look, leave, status_line_remove}, options,
                     is_file ? json_path : NULL, .news = news)
                ->onlooker;
}
