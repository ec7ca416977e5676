/* The result JSON. See docs/reference/result.md. */
#include "model/result_job.h"
#include "model/schema/tables.h"

#include <jansson.h>

/* Reports look at each metric for each of some other things, and likewise each finding. */
enum { MOST_METRICS = 8192, MOST_FINDINGS = 1024, MOST_BANDS = 64 };

/* clang-format off */
const char *const scan_kind_words[] = {"scan", "bisect", NULL};
const char *const boundary_kind_words[] = {"introduced", "fixed", NULL};
static const char *const probe_state_words[] = {"", "watching", "off", NULL};
static const char *const handle_trend_words[] = {"", "flat", "inconclusive", "growing", NULL};
const char *const party_words[] = {"", "caller", "intermediary", "library", "unknown", NULL};
static const char *const evidence_words[] = {
    "", "handles", "handles_flat", "handles_inconclusive", "counters_off", "returned_memory",
    "stored_for_caller", "unreceived_messages", "unmatched_receives", "messages_uncounted",
    "kept_objects", "lost_objects", "listed_objects", NULL};
static const char *const free_list_words[] = {"", "off", "on", NULL};
static const char *const holder_kind_words[] = {
    "", "variable", "local", "thread_local", "thread", "mapping", "shared", "many", "collector",
    NULL};
static const char *const limit_origin_words[] = {
    "", "option", "control_group", "batch_job", "node", NULL};
static const char *const limit_words[] = {
    "verdict", "iterations", "program", "budget", "timeout", "max-growth", "writes", "memory",
    "disk", "descriptors", "threads", "mappings", "failure", "lost", NULL};

#define NO_VERDICT_YET .initial = &(const OWNER){.verdict = VERDICT_UNSTATED}

/* When a field is written. `it` is its owner. */
#define CONDITION(name, test)                                                                      \
    static bool name(const void *owner) { const OWNER *it = owner; return test; }
/* clang-format on */

static const char *check_series(const void *value, const json_t *stored)
{
    const struct result_series *series = value;

    (void)stored;
    return series->iterations.count != series->values.count
               ? " has more or fewer values than iterations"
               : NULL;
}

static const char *check_timeline(const void *value, const json_t *stored)
{
    const struct result_timeline *timeline = value;
    bool is_even = timeline->total.count == timeline->seconds.count;

    (void)stored;
    FOR_EACH (band, timeline->bands)
        is_even &= band->values.count == timeline->seconds.count;
    return is_even ? NULL : " has more or fewer values than seconds";
}

static const char *check_growth(const void *value, const json_t *stored)
{
    const struct result_metric *metric = value;

    return metric->verdict == VERDICT_GROWING && !json_is_number(json_object_get(stored, "slope"))
               ? ".slope is missing, though it grows"
               : NULL;
}

static const char *check_is_no_scan(const void *value, const json_t *stored)
{
    (void)value;
    return json_is_array(json_object_get(stored, "versions"))
               ? ".versions is an array, and should be null"
               : NULL;
}

/* clang-format off */
#define OWNER struct result_axis
static const struct schema axis = {FIELDS(
    VALUE(column, NULLABLE), VALUE(unit, REQUIRED), VALUE(length, MEASURED | OMITTED))};
#undef OWNER

#define OWNER struct result_series
static const struct schema series = {FIELDS(
    VALUE(start, 0), VALUE(iterations, REQUIRED), VALUE(values, REQUIRED)), .check = check_series};
#undef OWNER

#define OWNER struct result_name_group
static const struct schema name_group = {FIELDS(
    VALUE(name, 0), WORD(verdict, verdict_words, 0), VALUE(slope, MEASURED), VALUE(size, 0),
    VALUE(retained, 0), VALUE(count, 0)), NO_VERDICT_YET};
#undef OWNER

#define OWNER struct result_metric
CONDITION(has_series, it->series.iterations.items)
static const struct schema metric = {FIELDS(
    WORD(verdict, verdict_words, REQUIRED), VALUE(slope, MEASURED), VALUE(interval, MEASURED),
    VALUE(retained, NULLABLE), VALUE(peak, NULLABLE), WORD(shape, shape_words, OMITTED),
    VALUE(reason, OMITTED), VALUE(within_capacity, OMITTED), VALUE(within_caches, OMITTED),
    VALUE(settled_at, NULLABLE | OMITTED),
    WORD(course, course_words, OMITTED), VALUE(rose, MEASURED | OMITTED), VALUE(of_node, OMITTED),
    VALUE(floor, MEASURED | OMITTED), VALUE(rank, OMITTED), VALUE(unit, OMITTED),
    VALUE(gated, OMITTED), VALUE(growing_ranks, OMITTED), VALUE(growing_launches, OMITTED),
    VALUE(worker, OMITTED),
    VALUE(advice, NULLABLE | OMITTED), STRUCT(series, series, 0, .when = has_series),
    LIST(by_name, name_group, OMITTED), VALUE(falling, OMITTED), VALUE(sharpened, OMITTED),
    WORD(cause, rss_cause_words, OMITTED),
    VALUE(suppressed_slope, MEASURED | OMITTED), VALUE(offset_slope, MEASURED | OMITTED)),
    .check = check_growth};
#undef OWNER

#define OWNER struct result_frame
static const struct schema frame = {FIELDS(
    VALUE(function, NULLABLE), VALUE(module, NULLABLE), VALUE(file, NULLABLE),
    VALUE(line, NULLABLE), VALUE(offset, NULLABLE), VALUE(inlined, OMITTED),
    VALUE(tail_call, OMITTED), VALUE(language, OMITTED), VALUE(package, OMITTED))};
#undef OWNER

#define OWNER struct result_link
static const struct schema link = {FIELDS(VALUE(library, NULLABLE), VALUE(entry, NULLABLE))};
#undef OWNER

#define OWNER struct result_stack
static const struct schema stack = {FIELDS(
    VALUE(slope, MEASURED | REQUIRED), VALUE(frames, REQUIRED))};
#undef OWNER

#define OWNER struct result_suppression
static const struct schema suppression = {FIELDS(
    VALUE(name, NULLABLE), VALUE(file, NULLABLE), VALUE(line, 0))};
#undef OWNER

#define OWNER struct result_holder
static const struct schema holder = {FIELDS(
    WORD(kind, holder_kind_words, 0), VALUE(symbol, NULLABLE), VALUE(module, NULLABLE),
    VALUE(offset, NULLABLE), VALUE(function, NULLABLE), VALUE(share, MEASURED),
    VALUE(put_back, OMITTED), LIST(path, frame, 0), VALUE(language, OMITTED), VALUE(file, OMITTED),
    VALUE(in_script, OMITTED), VALUE(package, OMITTED), VALUE(container, OMITTED))};
#undef OWNER

#define OWNER struct result_site
const struct schema site_schema = {FIELDS(
    VALUE(metric, REQUIRED), VALUE(rank, 0), VALUE(slope, MEASURED | REQUIRED),
    VALUE(library, NULLABLE), VALUE(entry, NULLABLE), POINTER(caller, frame, NULLABLE),
    LIST(chain, link, 0), VALUE(branch, OMITTED), WORD(free_lists, free_list_words, OMITTED),
    VALUE(retained, NULLABLE), VALUE(retained_at_exit, NULLABLE),
    VALUE(released_by_exit, NULLABLE), POINTER(suppression, suppression, OMITTED),
    VALUE(bytes, OMITTED),
    VALUE(lost, MEASURED | NULLABLE), LIST(holders, holder, 0),
    LIST(telling_frames, frame, 0), LIST(frames, frame, 0), VALUE(stack_count, 0),
    LIST(stacks, stack, 0))};
#undef OWNER

#define OWNER struct result_cache
static const struct schema cache = {FIELDS(
    VALUE(name, REQUIRED), VALUE(library, 0), VALUE(each_for, NULLABLE), VALUE(setting, 0),
    VALUE(rank, 0), VALUE(count, 0), VALUE(retained, 0), VALUE(used, 0), VALUE(limit, 0),
    VALUE(full, 0), VALUE(exceeded, 0))};
#undef OWNER

#define OWNER struct result_remainder
static const struct schema site_remainder = {FIELDS(
    VALUE(metric, REQUIRED), VALUE(rank, 0), VALUE(slope, MEASURED | REQUIRED))};
#undef OWNER

#define OWNER struct result_one_time_cost
static const struct schema one_time_cost = {FIELDS(
    VALUE(metric, 0), VALUE(rank, 0), VALUE(library, NULLABLE), VALUE(before_loop, 0),
    VALUE(retained, 0), VALUE(entry, NULLABLE))};
#undef OWNER

#define OWNER struct result_allocation
static const struct schema allocation = {FIELDS(
    VALUE(rank, 0), VALUE(iteration, 0), VALUE(size, 0), VALUE(kind, 0), VALUE(name, NULLABLE),
    VALUE(stack, NULLABLE))};
#undef OWNER

#define OWNER struct result_logged_stack
static const struct schema logged_stack = {FIELDS(
    VALUE(library, NULLABLE), VALUE(entry, NULLABLE), LIST(frames, frame, 0))};
#undef OWNER

#define OWNER struct result_allocation_log
static const struct schema allocation_log = {FIELDS(
    VALUE(least_size, 0), VALUE(dropped, 0), LIST(allocations, allocation, 0),
    LIST(stacks, logged_stack, 0))};
#undef OWNER

#define OWNER struct result_probe
static const struct schema probe = {FIELDS(
    VALUE(name, 0), WORD(state, probe_state_words, 0), VALUE(reason, NULLABLE | OMITTED),
    WORD(verdict, handle_trend_words, OMITTED))};
#undef OWNER

#define OWNER struct result_finding
CONDITION(is_of_handles, it->evidence == EVIDENCE_HANDLES)
CONDITION(is_of_call, it->evidence == EVIDENCE_HANDLES || (it->created_by && *it->created_by))
CONDITION(is_of_messages, it->unmatched.known || (it->evidence >= EVIDENCE_UNRECEIVED_MESSAGES &&
                                                  it->evidence <= EVIDENCE_MESSAGES_UNCOUNTED))
CONDITION(is_of_library, it->evidence != EVIDENCE_HANDLES || it->party == PARTY_INTERMEDIARY)
CONDITION(is_of_intermediary, it->party == PARTY_INTERMEDIARY)
static const struct schema finding = {FIELDS(
    VALUE(probe, 0), WORD(party, party_words, 0), WORD(evidence, evidence_words, 0),
    VALUE(metric, 0, .when = is_of_handles), VALUE(slope, MEASURED, .when = is_of_handles),
    VALUE(rank, 0, .when = is_of_handles), VALUE(created_by, NULLABLE, .when = is_of_call),
    POINTER(created_at, frame, NULLABLE, .when = is_of_call),
    VALUE(unmatched, NULLABLE, .when = is_of_messages),
    VALUE(library, NULLABLE, .when = is_of_library),
    VALUE(entry, NULLABLE, .when = is_of_intermediary),
    POINTER(caller, frame, NULLABLE, .when = is_of_intermediary), VALUE(held_by, OMITTED))};
#undef OWNER

#define OWNER struct result_rank
static const struct schema rank = {FIELDS(
    VALUE(rank, REQUIRED), WORD(verdict, verdict_words, 0), VALUE(iterations, 0), VALUE(host, 0),
    VALUE(program, 0), VALUE(pid, 0), VALUE(worker_of, OMITTED),
    BY_NAME(metrics, metric, 0, .most = MOST_METRICS),
    LIST(sites, site_schema, OMITTED))};
#undef OWNER

#define OWNER struct result_group_metric
static const struct schema group_metric = {FIELDS(
    WORD(verdict, verdict_words, 0), VALUE(slopes, MEASURED))};
#undef OWNER

#define OWNER struct result_rank_group
static const struct schema rank_group = {FIELDS(
    VALUE(ranks, 0), VALUE(count, 0), WORD(verdict, verdict_words, 0),
    BY_NAME(metrics, group_metric, 0)), NO_VERDICT_YET};
#undef OWNER

#define OWNER struct result_node_metric
static const struct schema node_metric = {FIELDS(VALUE(slope, MEASURED), VALUE(retained, 0))};
#undef OWNER

#define OWNER struct result_node
static const struct schema node = {FIELDS(
    VALUE(ranks, 0), VALUE(count, 0), VALUE(host, 0), BY_NAME(metrics, node_metric, 0))};
#undef OWNER

#define OWNER struct result_phase
static const struct schema phase = {FIELDS(
    VALUE(name, REQUIRED), VALUE(rank, 0), VALUE(metric, REQUIRED), VALUE(change, REQUIRED),
    VALUE(visits, OMITTED), VALUE(in_loop, 0), VALUE(estimated, OMITTED))};
#undef OWNER

#define OWNER struct result_job
static const struct schema job = {FIELDS(
    VALUE(host, 0), VALUE(processes, 0), STRUCT(memory, series, REQUIRED),
    VALUE(at_most, MEASURED | NULLABLE), VALUE(tick_on, NULLABLE))};
#undef OWNER

#define OWNER struct result_forecast
static const struct schema forecast = {FIELDS(
    VALUE(limit, NULLABLE), WORD(limit_from, limit_origin_words, OMITTED), VALUE(used, 0),
    VALUE(at, MEASURED), VALUE(slope, MEASURED), VALUE(seconds, MEASURED | NULLABLE),
    VALUE(wall_time, MEASURED | NULLABLE))};
#undef OWNER

#define OWNER struct result_stage
static const struct schema stage = {FIELDS(
    VALUE(from, MEASURED | REQUIRED), VALUE(to, MEASURED | REQUIRED),
    WORD(verdict, verdict_words, REQUIRED), VALUE(metric, 0), VALUE(slope, MEASURED),
    VALUE(level, 0), POINTER(site, site_schema, NULLABLE))};
#undef OWNER

#define OWNER struct result_refusal
static const struct schema refusal = {FIELDS(
    VALUE(bytes, REQUIRED), VALUE(seconds, MEASURED), VALUE(held, 0), VALUE(count, 0),
    VALUE(rank, 0), VALUE(fatal, 0), POINTER(site, site_schema, NULLABLE))};
#undef OWNER

#define OWNER struct result_peak
static const struct schema peak = {FIELDS(
    VALUE(bytes, REQUIRED), VALUE(seconds, MEASURED), VALUE(resident, NULLABLE), VALUE(host, 0),
    VALUE(processes, 0), LIST(sites, site_schema, 0), POINTER(refused, refusal, NULLABLE))};
#undef OWNER

#define OWNER struct result_band
static const struct schema band = {FIELDS(
    STRUCT(site, site_schema, REQUIRED), VALUE(values, REQUIRED))};
#undef OWNER

#define OWNER struct result_timeline
static const struct schema timeline = {FIELDS(
    VALUE(seconds, MEASURED | REQUIRED), VALUE(total, REQUIRED),
    LIST(bands, band, 0, .most = MOST_BANDS)), .check = check_timeline};
#undef OWNER

#define OWNER struct result_stripped
static const struct schema stripped = {FIELDS(
    VALUE(module, REQUIRED), VALUE(path, 0), VALUE(package, NULLABLE))};
#undef OWNER

#define OWNER struct result_library
static const struct schema library = {FIELDS(
    VALUE(name, REQUIRED), VALUE(version, NULLABLE), VALUE(path, NULLABLE), VALUE(build, NULLABLE),
    VALUE(origin, NULLABLE | OMITTED), VALUE(device, NULLABLE | OMITTED),
    VALUE(details_from, NULLABLE | OMITTED), VALUE(details, OMITTED))};
#undef OWNER

/* Flags, lists and sizes are always there. */
#define OWNER struct measure_options
#define OPTION(...)
#define STORED_OPTION(member, name, type, ...)                                                     \
    VALUE(member, FIELD_REAL | (OPTION_##type == OPTION_TEXT || OPTION_##type == OPTION_COUNT ||   \
        OPTION_##type == OPTION_COUNT_OR_ZERO || OPTION_##type == OPTION_DURATION ? OMITTED : 0)),
static const struct field option_fields[] = {
#include "model/options.def"
    {0},
};
static const struct schema options = {sizeof(OWNER), .fields = option_fields};
#undef OWNER

#define OWNER struct result_environment
static const struct schema environment = {FIELDS(
    VALUE(memslope, 0), VALUE(ranks, 0), VALUE(launcher, 0), VALUE(kernel, NULLABLE),
    VALUE(machine, NULLABLE), VALUE(glibc, NULLABLE), VALUE(os, NULLABLE),
    VALUE(processor, NULLABLE), VALUE(network, NULLABLE | OMITTED), VALUE(pie, NULLABLE | OMITTED),
    VALUE(linked, OMITTED), VALUE(compiler, NULLABLE | OMITTED), VALUE(settings, 0),
    VALUE(private, 0))};
#undef OWNER

#define OWNER struct result_launch
static const struct schema launch = {FIELDS(
    VALUE(iterations, 0), WORD(verdict, verdict_words, 0), VALUE(seconds, MEASURED))};
#undef OWNER

#define OWNER struct result_search
static const struct schema search = {FIELDS(
    WORD(ended_by, limit_words, 0), LIST(launches, launch, 0))};
#undef OWNER

#define OWNER struct result_launch_counts
static const struct schema launch_counts = {FIELDS(VALUE(total, 0), VALUE(growing, 0))};
#undef OWNER

#define OWNER struct result_time
static const struct schema times = {FIELDS(
    VALUE(launch, MEASURED), VALUE(per_iteration, MEASURED), VALUE(rising, 0),
    VALUE(early, MEASURED | OMITTED), VALUE(late, MEASURED | OMITTED))};
#undef OWNER

#define OWNER struct result_garbage
static const struct schema garbage = {FIELDS(
    VALUE(slope, MEASURED), VALUE(peak, 0), VALUE(classes, 0))};
#undef OWNER

#define OWNER struct result_source
static const struct schema source = {FIELDS(
    VALUE(name, REQUIRED), VALUE(text, REQUIRED | FIELD_VERBATIM), VALUE(headers, FIELD_VERBATIM),
    VALUE(needs, 0), VALUE(arguments, 0), VALUE(compiler, NULLABLE), VALUE(cflags, 0),
    VALUE(libs, 0), VALUE(compiled_with, OMITTED),
    VALUE(searched_headers, FIELD_VERBATIM | OMITTED))};
#undef OWNER

/* A logged series has few of these, and a run that came to no launch has few others. */
#define OWNER struct result
CONDITION(has_axis, *it->x.unit)
CONDITION(is_job, it->job || it->running)
CONDITION(is_run, it->status.known)
CONDITION(was_launched, it->search.launches.count > 0)
CONDITION(was_measured, was_launched(it) || !is_run(it))
#define RUN      0, .when = is_run
#define LAUNCHED 0, .when = was_launched
const struct schema result_schema = {FIELDS(
    VALUE(format, 0), WORD(verdict, verdict_words, REQUIRED), VALUE(reason, OMITTED),
    VALUE(iterations, 0), STRUCT(x, axis, 0, .when = has_axis), VALUE(command, LAUNCHED),
    VALUE(notes, 0, .when = was_measured), STRUCT(launches, launch_counts, RUN),
    LIST(libraries, library, RUN), STRUCT(options, options, LAUNCHED),
    STRUCT(environment, environment, LAUNCHED), STRUCT(search, search, LAUNCHED),
    STRUCT(time, times, LAUNCHED), BY_NAME(metrics, metric, 0, .most = MOST_METRICS),
    LIST(ranks, rank, RUN), LIST(phases, phase, RUN), LIST(rank_groups, rank_group, LAUNCHED),
    LIST(nodes, node, LAUNCHED), LIST(sites, site_schema, RUN),
    LIST(site_remainders, site_remainder, LAUNCHED), LIST(suppressed, site_schema, LAUNCHED),
    LIST(one_time, one_time_cost, LAUNCHED), POINTER(allocation_log, allocation_log, OMITTED),
    LIST(caches, cache, LAUNCHED), POINTER(garbage, garbage, OMITTED),
    LIST(probes, probe, LAUNCHED), LIST(blame, finding, LAUNCHED, .most = MOST_FINDINGS),
    LIST(causes, run_cause_schema, OMITTED),
    POINTER(job, job, OMITTED), POINTER(forecast, forecast, OMITTED), LIST(stages, stage, OMITTED),
    POINTER(peak, peak, OMITTED), POINTER(timeline, timeline, OMITTED),
    LIST(stripped, stripped, OMITTED), VALUE(running, 0, .when = is_job), VALUE(written, OMITTED),
    VALUE(count, OMITTED), VALUE(failed_pass, OMITTED), VALUE(status, OMITTED),
    POINTER(baseline, comparison_schema, NULLABLE | OMITTED),
    POINTER(source, source, NULLABLE | OMITTED)), .check = check_is_no_scan};
#undef OWNER

#define OWNER struct scan_version
CONDITION(was_tried, it->cached != ANSWER_UNKNOWN)
static const struct schema version = {FIELDS(
    VALUE(version, REQUIRED), VALUE(label, 0), WORD(verdict, verdict_words, REQUIRED),
    VALUE(slope, MEASURED), VALUE(metric, OMITTED), VALUE(unit, OMITTED), VALUE(reason, OMITTED),
    VALUE(iterations, 0, .when = was_tried), LIST(libraries, library, 0, .when = was_tried),
    VALUE(cached, OMITTED), VALUE(brief, OMITTED), VALUE(confirmed, OMITTED))};
#undef OWNER

#define OWNER struct scan_boundary
static const struct schema boundary = {FIELDS(
    WORD(kind, boundary_kind_words, REQUIRED), VALUE(before, REQUIRED), VALUE(after, REQUIRED),
    VALUE(between, 0), VALUE(warnings, 0))};
#undef OWNER

#define OWNER struct scan
const struct schema scan_schema = {FIELDS(
    VALUE(format, 0), WORD(kind, scan_kind_words, 0), VALUE(origin, 0), VALUE(package, NULLABLE),
    VALUE(metric, 0), VALUE(unit, 0), VALUE(slope_above, MEASURED | OMITTED),
    LIST(versions, version, 0), LIST(boundaries, boundary, 0), VALUE(notes, 0),
    VALUE(result_version, OMITTED), POINTER(result, result_schema, OMITTED),
    VALUE(status, OMITTED))};
#undef OWNER
/* clang-format on */

void result_finish(struct result *result)
{
    schema_copy_texts(&result_schema, result);
}

void scan_finish(struct scan *scan)
{
    schema_copy_texts(&scan_schema, scan);
}
