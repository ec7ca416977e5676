/* Every member that a report reads is here, so that no fault in one is passed over. */
#include "report/result_shape.h"

#include "measure/metric_json.h"
#include "report/shape.h"
#include "support/error.h"
#include "support/json.h"

#include <math.h>

/* Reports look at each metric for each of some other things, and likewise each finding. */
enum { MOST_METRICS = 8192, MOST_FINDINGS = 1024 };

/* clang-format off */
#define REQUIRED SHAPE_REQUIRED
#define NULLABLE SHAPE_NULLABLE

#define TEXT(name, ...)    {name, SHAPE_TEXT, .flags = __VA_ARGS__}
#define NUMBER(name, ...)  {name, SHAPE_NUMBER, .flags = __VA_ARGS__}
#define BOOLEAN(name, ...) {name, SHAPE_BOOLEAN, .flags = __VA_ARGS__}
#define OBJECT(name, ...)  {name, SHAPE_OBJECT, .flags = __VA_ARGS__}
#define ARRAY(name, ...)   {name, SHAPE_ARRAY, .flags = __VA_ARGS__}
#define MEMBERS(...)       .members = (const struct shape[]){__VA_ARGS__, {0}}
#define EACH(kind, ...)    MEMBERS(kind(SHAPE_EACH, __VA_ARGS__))
#define TEXTS(name)        ARRAY(name, 0, EACH(TEXT, 0))
#define LIST(name, table)  ARRAY(name, 0, EACH(OBJECT, 0, .members = (table)))
#define LIST_OF(name, ...) ARRAY(name, 0, EACH(OBJECT, 0, MEMBERS(__VA_ARGS__)))
#define FRAME(name)        OBJECT(name, NULLABLE, .members = frame)
#define METRICS            OBJECT("metrics", 0, .most = MOST_METRICS, \
                                  EACH(OBJECT, 0, .members = metric, .rule = check_growth))
/* clang-format on */

static int check_series(const json_t *series)
{
    if (json_array_size(json_object_get(series, "iterations")) !=
        json_array_size(json_object_get(series, "values")))
        return error_set(" has more or fewer values than iterations");
    return 0;
}

static int check_growth(const json_t *metric)
{
    if (json_text_is(metric, "verdict", "growing") &&
        !json_is_number(json_object_get(metric, "slope")))
        return error_set(".slope is missing, though it grows");
    return 0;
}

static const char *const verdicts[] = {"flat",   "bounded", "growing", "inconclusive",
                                       "failed", "skipped", NULL};
static const char *const changes[] = {"introduced", "fixed", NULL};
static const char *const searches[] = {"scan", "bisect", NULL};

/* clang-format off */
static const struct shape metric[] = {
    TEXT("verdict", REQUIRED, .words = verdicts),
    TEXT("unit", 0), TEXT("shape", 0), TEXT("reason", 0), TEXT("advice", NULLABLE),
    NUMBER("slope", NULLABLE), NUMBER("suppressed_slope", NULLABLE), NUMBER("floor", NULLABLE),
    NUMBER("retained", NULLABLE), NUMBER("peak", NULLABLE), NUMBER("settled_at", NULLABLE),
    NUMBER("rank", 0), NUMBER("growing_ranks", 0), NUMBER("growing_launches", 0),
    BOOLEAN("gated", 0), BOOLEAN("within_capacity", 0), BOOLEAN("sharpened", 0),
    ARRAY("interval", 0, EACH(NUMBER, NULLABLE)),
    OBJECT("series", 0, .rule = check_series, MEMBERS(
        NUMBER("start", 0),
        ARRAY("iterations", REQUIRED, EACH(NUMBER, 0)),
        ARRAY("values", REQUIRED, EACH(NUMBER, 0)))),
    LIST_OF("by_name",
        TEXT("name", 0), TEXT("verdict", 0),
        NUMBER("slope", NULLABLE), NUMBER("retained", 0), NUMBER("size", 0)),
    {0},
};

static const struct shape frame[] = {
    TEXT("function", NULLABLE), TEXT("module", NULLABLE), TEXT("offset", NULLABLE),
    TEXT("file", NULLABLE), NUMBER("line", NULLABLE),
    {0},
};

static const struct shape site[] = {
    TEXT("metric", REQUIRED), TEXT("library", NULLABLE), TEXT("entry", NULLABLE),
    NUMBER("slope", NULLABLE | REQUIRED), NUMBER("rank", 0), NUMBER("stack_count", 0),
    NUMBER("retained", NULLABLE), NUMBER("retained_at_exit", NULLABLE),
    BOOLEAN("released_by_exit", NULLABLE),
    FRAME("caller"), LIST("frames", frame), LIST("telling_frames", frame),
    LIST_OF("chain", TEXT("library", NULLABLE), TEXT("entry", NULLABLE)),
    LIST_OF("stacks",
        NUMBER("slope", NULLABLE | REQUIRED), ARRAY("frames", REQUIRED, EACH(TEXT, 0))),
    OBJECT("suppression", 0, MEMBERS(
        TEXT("name", NULLABLE), TEXT("file", NULLABLE), NUMBER("line", 0))),
    {0},
};

static const struct shape finding[] = {
    TEXT("probe", 0), TEXT("party", 0), TEXT("evidence", 0), TEXT("metric", 0),
    TEXT("library", NULLABLE), TEXT("entry", NULLABLE), TEXT("created_by", NULLABLE),
    NUMBER("slope", NULLABLE), NUMBER("rank", 0), NUMBER("unmatched", NULLABLE),
    FRAME("caller"), FRAME("created_at"),
    {0},
};

static const struct shape allocation_log[] = {
    NUMBER("least_size", 0), NUMBER("dropped", 0),
    LIST_OF("allocations",
        NUMBER("rank", 0), NUMBER("iteration", 0), NUMBER("size", 0), NUMBER("stack", NULLABLE),
        TEXT("kind", 0), TEXT("name", NULLABLE)),
    LIST_OF("stacks", LIST("frames", frame)),
    {0},
};

/* A group of ranks that are alike, or those of a node. */
static const struct shape rank_set[] = {
    TEXT("ranks", 0), TEXT("verdict", 0), TEXT("host", 0), NUMBER("count", 0),
    OBJECT("metrics", 0, EACH(OBJECT, 0, MEMBERS(
        TEXT("verdict", 0), NUMBER("slope", NULLABLE),
        ARRAY("slopes", 0, EACH(NUMBER, NULLABLE))))),
    {0},
};

static const struct shape library[] = {
    TEXT("name", REQUIRED), TEXT("version", NULLABLE), TEXT("path", NULLABLE),
    TEXT("origin", NULLABLE), TEXT("device", NULLABLE), TEXT("details_from", NULLABLE),
    TEXTS("details"),
    {0},
};

static const struct shape options[] = {
    NUMBER("quarantine", 0), NUMBER("capacity", 0), NUMBER("tick_every", 0),
    NUMBER("skip_ticks", 0), TEXT("tick_on", 0), BOOLEAN("no_stacks", 0),
    TEXTS("gate"), TEXTS("ignore"), TEXTS("suppress"),
    {0},
};

static const struct shape environment[] = {
    TEXT("memslope", 0), TEXT("os", NULLABLE), TEXT("kernel", NULLABLE), TEXT("glibc", NULLABLE),
    TEXT("machine", NULLABLE), TEXT("processor", NULLABLE), TEXT("network", NULLABLE),
    TEXT("compiler", NULLABLE), NUMBER("ranks", 0), BOOLEAN("pie", NULLABLE),
    TEXTS("launcher"), TEXTS("linked"),
    OBJECT("settings", 0, EACH(TEXT, 0)), OBJECT("private", 0, EACH(TEXT, 0)),
    {0},
};

static const struct shape baseline[] = {
    TEXT("outcome", REQUIRED), TEXT("file", 0), TEXT("for", 0), TEXT("match", 0),
    BOOLEAN("strict", 0), TEXTS("not_recorded"), TEXTS("not_measured"),
    OBJECT("metrics", 0, EACH(OBJECT, 0, MEMBERS(
        TEXT("verdict", REQUIRED), TEXT("outcome", 0), BOOLEAN("intermittent", 0),
        NUMBER("slope", NULLABLE), NUMBER("lowest_slope", NULLABLE)))),
    OBJECT("entry", 0, MEMBERS(
        TEXT("description", 0), TEXT("reason", NULLABLE), TEXT("link", NULLABLE))),
    OBJECT("tolerances", 0, MEMBERS(NUMBER("slope", 0), NUMBER("slope_elsewhere", 0))),
    LIST_OF("differences", TEXT("outcome", 0), TEXT("text", 0)),
    {0},
};

static const struct shape source[] = {
    TEXT("name", REQUIRED), TEXT("text", REQUIRED),
    OBJECT("headers", 0, EACH(TEXT, 0)), OBJECT("searched_headers", 0, EACH(TEXT, 0)),
    TEXTS("needs"), TEXTS("arguments"), TEXTS("cflags"), TEXTS("libs"),
    {0},
};

static const struct shape run[] = {
    TEXT("verdict", REQUIRED, .words = verdicts), TEXT("reason", 0),
    NUMBER("status", 0), NUMBER("iterations", 0), TEXTS("command"), TEXTS("notes"),
    OBJECT("x", 0, MEMBERS(TEXT("unit", REQUIRED), NUMBER("length", NULLABLE))),
    OBJECT("launches", 0, MEMBERS(NUMBER("total", 0), NUMBER("growing", 0))),
    OBJECT("search", 0, MEMBERS(
        TEXT("ended_by", 0), LIST_OF("launches", NUMBER("seconds", NULLABLE)))),
    OBJECT("options", 0, .members = options),
    OBJECT("environment", 0, .members = environment),
    OBJECT("baseline", NULLABLE, .members = baseline),
    OBJECT("source", NULLABLE, .members = source),
    OBJECT("allocation_log", 0, .members = allocation_log),
    METRICS,
    LIST("libraries", library), LIST("rank_groups", rank_set), LIST("nodes", rank_set),
    LIST("sites", site), LIST("suppressed", site), LIST("site_remainders", site),
    LIST_OF("ranks",
        NUMBER("rank", REQUIRED), TEXT("host", 0), TEXT("program", 0),
        METRICS, LIST("sites", site)),
    LIST_OF("phases",
        TEXT("name", REQUIRED), TEXT("metric", REQUIRED), NUMBER("change", REQUIRED),
        NUMBER("rank", 0), NUMBER("visits", 0), BOOLEAN("estimated", 0)),
    LIST_OF("one_time",
        TEXT("metric", 0), TEXT("library", NULLABLE), TEXT("entry", NULLABLE),
        NUMBER("rank", 0), NUMBER("retained", 0)),
    LIST_OF("probes", TEXT("name", 0), TEXT("state", 0), TEXT("reason", NULLABLE)),
    ARRAY("blame", 0, .most = MOST_FINDINGS, EACH(OBJECT, 0, .members = finding)),
    {"versions", SHAPE_NULL, .flags = 0}, /* a scan's run is no scan */
    {0},
};

static const struct shape scan[] = {
    TEXT("kind", 0, .words = searches), TEXT("package", NULLABLE), TEXT("metric", 0),
    TEXT("unit", 0), TEXT("result_version", 0),
    NUMBER("status", 0), NUMBER("slope_above", NULLABLE), TEXTS("notes"),
    LIST_OF("versions",
        TEXT("version", REQUIRED), TEXT("verdict", REQUIRED, .words = verdicts), TEXT("label", 0),
        TEXT("metric", 0), TEXT("unit", 0), TEXT("reason", 0),
        NUMBER("slope", NULLABLE), NUMBER("iterations", 0), BOOLEAN("confirmed", 0),
        LIST("libraries", library)),
    LIST_OF("boundaries",
        TEXT("kind", REQUIRED, .words = changes), TEXT("before", REQUIRED), TEXT("after", REQUIRED),
        TEXTS("between"), TEXTS("warnings")),
    OBJECT("result", 0, .members = run),
    {0},
};
/* clang-format on */

int result_shape_check(const json_t *result)
{
    const json_t *format = json_object_get(result, "format");
    const json_t *versions = json_object_get(result, "versions");
    const double number = json_number_value(format);

    if (!format)
        return error_set("this is not a memslope result: .format is missing");
    if (number < 1 || number != floor(number))
        return error_set(".format should be a whole number from 1");
    if (number > RESULT_FORMAT)
        return error_set("format %g is newer than format %d, which memslope %s reads; "
                         "use a newer memslope",
                         number, RESULT_FORMAT, MEMSLOPE_VERSION);
    if (!json_object_get(result, "verdict") && !versions)
        return error_set(json_object_get(result, "entries")
                             ? "this is a baseline, not a result; `run --json FILE` writes one"
                             : "this is not a memslope result: .verdict is missing");
    return shape_check(result, versions ? scan : run);
}
