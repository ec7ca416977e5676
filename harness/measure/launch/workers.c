#include "measure/launch/workers.h"

#include "record/reader.h"
#include "support/files.h"
#include "support/map.h"
#include "support/memory.h"
#include "support/pool.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

/* As shares of the loop. A worker may be idle towards the end for longer if it often is. */
static const double LATEST_START = 0.5, IDLE_END = 0.125, LONGEST_IDLE_END = 0.25;

static const double BRIEF_LIFE = 0.25; /* of its elder's, or of the job's */
static const double LONG_LIFE = 0.5;   /* of the job's */
static const double SURE_LIFE = 600e9; /* nanoseconds: enough, however long the job ran before */
static const double LIKE_LIFE = 1.5;   /* times that of the worker whose place it took */

/* A follower that is at work all along has its series start and end within these. */
enum { FIRST_TICKS = 4, LAST_TICKS = 2 };

enum { SMALL_RISE = 256 }; /* bytes a tick: in the first few ticks, that is a small cache */

static int by_rank_and_age(const void *left, const void *right)
{
    const struct relative *a = left, *b = right;

    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    return (a->lineage.born_at > b->lineage.born_at) - (a->lineage.born_at < b->lineage.born_at);
}

static bool is_filter(const struct record *header)
{
    return header->lineage.ancestors[0] != header->lineage.supervisor &&
           strstr(FILTER_PROGRAMS, pool_printf(" %.*s ", RECORD_NAME_SIZE, header->program));
}

static struct relative read_relative(const char *path, struct record *header)
{
    char name[2 * RECORD_NAME_SIZE];

    if (!record_read_header(path, header))
        return (struct relative){.path = path};
    family_file_name(name, sizeof name, header->host, header->lineage.supervisor);
    return (struct relative){.path = path,
                             .rank = header->rank,
                             .pid = header->pid,
                             .host = map_mix_text(0, header->host),
                             .family = map_mix_text(0, name),
                             .lineage = header->lineage,
                             .state = header->state,
                             .iterations = header->iterations,
                             .is_filter = is_filter(header)};
}

static void find_elders(const struct relatives *all)
{
    struct map ticking = {0};

    FOR_EACH (process, *all)
        if (process->iterations > 0 && !process->lineage.leader)
            map_put(&ticking, map_mix(process->host, (uint64_t)process->pid), process);
    FOR_EACH (process, *all) {
        const struct record_lineage *lineage = &process->lineage;
        if (lineage->leader)
            process->elder = map_get(&ticking, map_mix(process->host, (uint64_t)lineage->leader));
        for (size_t i = 0; !lineage->leader && !process->elder && i < RECORD_MAX_ANCESTORS; i++)
            if (lineage->ancestors[i])
                process->elder =
                    map_get(&ticking, map_mix(process->host, (uint64_t)lineage->ancestors[i]));
    }
    map_free(&ticking, NULL);
}

static void find_node_times(const struct relatives *all)
{
    struct map first = {0};

    FOR_EACH (process, *all) {
        struct relative *own = map_get(&first, process->host);
        if (!own) {
            map_put(&first, process->host, own = process);
            own->node_began = INFINITY;
        }
        if (process->iterations > 0) {
            own->node_began = fmin(own->node_began, (double)process->lineage.born_at);
            own->node_ended = fmax(own->node_ended, (double)process->lineage.seen_at);
        }
    }
    FOR_EACH (process, *all) {
        const struct relative *own = map_get(&first, process->host);
        process->node_began = own->node_began;
        process->node_ended = own->node_ended;
    }
    map_free(&first, NULL);
}

/* A child that came and went within the loop may be meant to crash, as in a test. */
static bool took_part(const struct relative *worker)
{
    return !worker->lineage.leader || worker->lineage.origin < FIRST_TICKS ||
           worker->iterations >= VERDICT_MIN_ITERATIONS;
}

static bool blame_crash(const struct relatives *all, uint64_t family, struct crash crash)
{
    FOR_EACH (process, *all) {
        const bool matches =
            crash.pid ? process->pid == crash.pid
                      : process->lineage.ancestors[0] == crash.parent && !process->was_dismissed;
        if (matches && process->family == family && process->state == RECORD_RUNNING &&
            !process->crash_signal && took_part(process)) {
            process->crash_signal = crash.signal;
            return true;
        }
    }
    return false;
}

static void read_endings(const struct relatives *all, const char *path, struct worker_tally *tally)
{
    const uint64_t key = map_mix_text(0, basename(path));
    struct family *family = family_read(path);

    if (!family)
        return;
    FOR_EACH (process, *all)
        if (process->family == key)
            process->was_dismissed = family_dismissed(family, process->pid, 0) ||
                                     (process->elder && family->group_signals);

    size_t crashes = (size_t)family->crash_count;
    for (int64_t i = 0; i < family->crash_count && i < FAMILY_MAX_CRASHES; i++)
        if (blame_crash(all, key, family->crashes[i]))
            crashes--;
        else if (!tally->crash_signal)
            tally->crash_signal = family->crashes[i].signal;
    tally->crashes += crashes;
    if (family->followers > FAMILY_MAX_FOLLOWERS)
        tally->unmeasured += (size_t)(family->followers - FAMILY_MAX_FOLLOWERS);
    tally->other_users += (size_t)family->other_users;
    if (*family->fault && !tally->fault)
        tally->fault = pool_printf("%s", family->fault);
    if (*family->unseen_program && !tally->unseen_program)
        tally->unseen_program = pool_printf("%s", family->unseen_program);
    free(family);
}

struct relatives relatives_read(const char *folder, const struct string_list *paths,
                                struct worker_tally *tally)
{
    struct relatives all = {xcalloc(paths->count, sizeof *all.items), paths->count, NULL};
    struct record *header = xmalloc(sizeof *header);
    struct string_list families = {0};

    for (size_t i = 0; i < all.count; i++)
        all.items[i] = read_relative(paths->items[i], header);
    free(header);
    qsort(all.items, all.count, sizeof *all.items, by_rank_and_age);
    find_elders(&all);
    find_node_times(&all);

    folder_list(folder, FILE_FAMILY_SUFFIX, &families);
    for (size_t i = 0; i < families.count; i++)
        read_endings(&all, families.items[i], tally);
    string_list_free(&families);
    return all;
}

static double life_of(const struct relative *process)
{
    return (double)process->lineage.seen_at - (double)process->lineage.born_at;
}

static double length_of_job(const struct relative *process)
{
    return process->node_ended - process->node_began;
}

static bool is_brief(const struct relative *process)
{
    return life_of(process) <
           BRIEF_LIFE * (process->elder ? life_of(process->elder) : length_of_job(process));
}

/* A job's script runs tools that answer with their status, call exec, or are left running. */
static bool is_minor_step(const struct relative *process, const struct record *record,
                          const struct measure_options *options)
{
    if (options->tick_every == 0 || process->lineage.ancestors[0] == process->lineage.supervisor)
        return false;
    return process->is_filter || is_brief(process) ||
           (options->is_job && record->state == RECORD_RUNNING);
}

/* Tools such as grep answer with their status, and a worker may take the end of its input ill. */
static bool status_is_failure(const struct relative *worker)
{
    const struct record_lineage *lineage = &worker->lineage;

    if (worker->was_dismissed)
        return false;
    if (!lineage->leader)
        return !worker->is_filter && !is_brief(worker);
    return lineage->origin < FIRST_TICKS && worker->iterations >= VERDICT_MIN_ITERATIONS &&
           lineage->left_at > 0 && lineage->left_at < worker->elder->iterations;
}

int worker_settle(const struct relative *process, struct record *record,
                  const struct measure_options *options)
{
    if (process->crash_signal)
        return process->elder ? W_EXITCODE(0, process->crash_signal) : 0;
    if (record->state > RECORD_EXITED ||
        !(process->elder || process->was_dismissed || is_minor_step(process, record, options)))
        return 0;
    if (record->state == RECORD_EXITED && record->exit_status != 0 && process->elder &&
        status_is_failure(process))
        return W_EXITCODE(record->exit_status & 0xff, 0);

    const bool was_stopped = process->lineage.leader && process->elder &&
                             process->elder->state >= RECORD_STOPPED_BY_GROWTH;
    record->state = was_stopped ? process->elder->state : RECORD_EXITED;
    record->exit_status = 0;
    return 0;
}

static bool lives_through_loop(const struct relative *follower)
{
    const double loop = (double)follower->elder->iterations;
    const double first = (double)follower->lineage.origin;
    const double idle = fmax(IDLE_END * loop, fmin(2 * (double)follower->lineage.longest_pause,
                                                   LONGEST_IDLE_END * loop));
    const double last = first + (double)follower->lineage.previous_look;

    return first <= LATEST_START * loop && last + LAST_TICKS + idle >= loop;
}

static bool are_of_one_pool(const struct relative *a, const struct relative *b)
{
    return a != b && a->host == b->host && a->elder == b->elder &&
           a->lineage.command == b->lineage.command;
}

/* Did it take another's place, and last no longer than that one had? */
static bool is_successor(const struct relatives *all, const struct relative *worker)
{
    FOR_EACH (other, *all)
        if (are_of_one_pool(worker, other) && other->lineage.seen_at < worker->lineage.born_at &&
            life_of(worker) < LIKE_LIFE * life_of(other))
            return true;
    return false;
}

static bool was_replaced(const struct relatives *all, const struct relative *worker)
{
    FOR_EACH (other, *all)
        if (are_of_one_pool(worker, other) && other->lineage.born_at > worker->lineage.seen_at)
            return true;
    return false;
}

/* One that ticks by marks or calls has a loop of its own, however short. */
static bool lasts(const struct relatives *all, const struct relative *worker,
                  const struct measure_options *options)
{
    if (worker->lineage.leader)
        return worker->elder && lives_through_loop(worker) && !is_successor(all, worker);
    if (options->tick_every == 0)
        return true;

    const double job = length_of_job(worker);
    const bool ends_job = worker->node_ended - (double)worker->lineage.seen_at <= IDLE_END * job;
    return life_of(worker) >= (ends_job ? fmin(BRIEF_LIFE * job, SURE_LIFE) : LONG_LIFE * job) &&
           !was_replaced(all, worker) && !is_successor(all, worker);
}

/* What a process holds goes with it. */
static void bound_growth(const struct relative *worker, struct rank *rank,
                         struct worker_tally *tally)
{
    const double loop = (double)(worker->elder ? worker->elder : worker)->iterations;

    tally->ended_growing += rank_verdict(rank) == VERDICT_GROWING;
    for (struct metric *metric = rank->metrics; metric < rank->metrics + rank->metric_count;
         metric++) {
        const struct judgement was = metric->judgement;
        const double floor = fmax(1, (double)was.peak) / loop;

        if (verdict_passes(was.verdict))
            continue;
        if (metric->gated && metric->unit == UNIT_BYTES)
            tally->steepest = fmax(tally->steepest, was.slope);
        metric->judgement = (struct judgement){
            .verdict = VERDICT_BOUNDED,
            .retained = was.retained,
            .peak = was.peak,
            .slope_high = floor,
            .floor = floor,
            .settled_at = worker->lineage.origin + rank->stacks_end,
            .course = was.to ? COURSE_ENDED : COURSE_UNSTATED,
        };
    }
}

static bool has_short_loop(const struct relative *follower)
{
    return follower->elder->iterations < 2 * (int64_t)VERDICT_MIN_ITERATIONS;
}

/* Does its floor rise faster than this from each third of its samples to the next? */
static bool keeps_rising(const struct sketch *series, double rate)
{
    const size_t third = series->count / 3;
    double floors[3] = {INFINITY, INFINITY, INFINITY};

    if (third < 2)
        return false;
    for (size_t i = 0; i < 3 * third; i++)
        floors[i / third] =
            fmin(floors[i / third], (double)series->points[series->count - 3 * third + i].value);
    return fmin(floors[1] - floors[0], floors[2] - floors[1]) > rate * (double)third;
}

/*
 * A longer launch would not make a follower that is mostly idle take more samples. But where it is
 * the loop that is short, a rise must not pass.
 */
static void excuse_short_series(const struct relative *follower, const struct record *record,
                                struct rank *rank)
{
    for (struct metric *metric = rank->metrics; metric < rank->metrics + rank->metric_count;
         metric++) {
        const double rate = metric->unit == UNIT_BYTES ? SMALL_RISE : 0;

        if (metric->judgement.verdict == VERDICT_INCONCLUSIVE &&
            metric->judgement.doubt == DOUBT_TOO_SHORT &&
            !(has_short_loop(follower) &&
              keeps_rising(&record->series[metric->series].sketch, rate)))
            metric->gated = false;
    }
}

bool worker_counts(const struct relatives *all, const struct relative *worker, struct rank *rank,
                   const struct record *record, const struct measure_options *options,
                   struct worker_tally *tally)
{
    const bool grows = rank_verdict(rank) == VERDICT_GROWING;

    if (!worker->elder) {
        if (!verdict_passes(rank_verdict(rank)) && rank->state == RECORD_EXITED &&
            rank->exit_status == 0 && !lasts(all, worker, options))
            bound_growth(worker, rank, tally);
        return true;
    }
    if (worker->lineage.leader)
        excuse_short_series(worker, record, rank);
    if (rank->failure || (rank_was_stopped(rank) && !worker->lineage.leader))
        return true;
    if (lasts(all, worker, options))
        return grows || !worker->lineage.leader || rank->iterations >= VERDICT_MIN_ITERATIONS ||
               (has_short_loop(worker) && !verdict_passes(rank_verdict(rank)));
    if (grows)
        bound_growth(worker, rank, tally);
    return grows;
}
