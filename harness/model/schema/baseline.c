/* A baseline file, and a result's "baseline". See docs/reference/baselines.md. */
#include "model/schema/tables.h"

enum { MAX_OPTION_ITEMS = 2048, MAX_CAUSES = 8192 };

static const char *const recorded_verdict_words[] = {"flat", "bounded", "", "growing", NULL};
static const char *const match_words[] = {"", "exact", "other build", "other version", NULL};

static const char *check_growth(const void *value, const struct json_t *stored)
{
    const struct recorded_metric *metric = value;

    (void)stored;
    return metric->verdict == VERDICT_GROWING && metric->slope <= 0
               ? " is growing, so it needs a \"slope\" above 0"
               : NULL;
}

static const char *check_bounds(const void *options, const struct json_t *stored)
{
    (void)stored;
    FOR_EACH_STORED_OPTION (spec)
        if ((spec->type == OPTION_COUNT || spec->type == OPTION_COUNT_OR_ZERO) && spec->bound &&
            *(const int64_t *)option_member(spec, options) > spec->bound)
            return pool_printf(".%s is over the limit of %lld", spec->name, (long long)spec->bound);
    return NULL;
}

static const char *check_cause(const void *value, const struct json_t *stored)
{
    const struct cause *cause = value;

    (void)stored;
    if (*cause->library ? *cause->function : *cause->entry)
        return " takes a \"library\" with its \"entry\", or else a \"function\"";
    return cause->slope > 0 ? NULL : " needs a \"slope\" above 0";
}

static const char *check_known_cause(const void *value, const struct json_t *stored)
{
    const struct known_cause *known = value;

    FOR_EACH (test, known->tests) {
        struct cause cause = known->cause;

        cause.slope = test->slope;
        if (check_cause(&cause, stored))
            return check_cause(&cause, stored);
    }
    return known->tests.count ? NULL : " needs a slope for at least one of its \"tests\"";
}

static bool has_entry(const void *comparison)
{
    return ((const struct comparison *)comparison)->entry;
}

/* clang-format off */
#define OWNER struct recorded_metric
#define FIGURES                                                                                    \
    VALUE(slope, MEASURED), VALUE(lowest_slope, MEASURED | OMITTED),                               \
    VALUE(growing_ranks, OMITTED, .form = FORM_AMOUNT), VALUE(intermittent, OMITTED),              \
    VALUE(growing_launches, OMITTED, .form = FORM_AMOUNT),                                         \
    VALUE(retained, OMITTED), VALUE(peak, OMITTED)
static const struct schema metric = {
    FIELDS(WORD(verdict, recorded_verdict_words, REQUIRED), FIGURES), .check = check_growth};
static const struct schema compared_metric = {
    FIELDS(WORD(verdict, verdict_words, REQUIRED), FIGURES, WORD(outcome, outcome_words, OMITTED))};
#undef OWNER

#define OWNER struct cause
#define WHERE                                                                                      \
    VALUE(metric, REQUIRED, .form = FORM_NAME), VALUE(library, OMITTED, .form = FORM_NAME),        \
    VALUE(entry, OMITTED), VALUE(function, OMITTED), VALUE(slope, MEASURED | REQUIRED)
static const struct schema cause = {FIELDS(WHERE, VALUE(pool, OMITTED)),
    .initial = &(const OWNER){"", "", "", "", .place = ""}, .check = check_cause};
static const struct schema new_cause = {FIELDS(WHERE, VALUE(place, OMITTED))};
const struct schema run_cause_schema = {FIELDS(WHERE, VALUE(place, OMITTED), VALUE(pool, OMITTED),
    VALUE_AS("certain", is_certain, 0), VALUE(least_slope, MEASURED))};
#undef OWNER

#define OWNER struct platform
static const struct schema other_platform = {FIELDS(
    VALUE_AS("libraries", versions, REQUIRED | FIELD_LOWER_CASE, .form = FORM_NAME),
    VALUE(builds, OMITTED | FIELD_LOWER_CASE, .form = FORM_NAME))};
#undef OWNER

#define OWNER struct recorded_phase
static const struct schema phase = {
    FIELDS({"", offsetof(OWNER, changes), HELD_BY_NAME, .type = FIELD_DOUBLE})};
#undef OWNER

#define OWNER struct measure_options
#define FLAG_FORM          .form = FORM_ANY
#define TEXT_FORM          .form = FORM_NAME
#define LIST_FORM          .form = FORM_NAME, .most = MAX_OPTION_ITEMS
#define NAMES_FORM         LIST_FORM
#define COUNT_FORM         .form = FORM_COUNT
#define COUNT_OR_ZERO_FORM .form = FORM_WHOLE
#define SIZE_FORM          .form = FORM_SIZE
#define OPTIONAL_SIZE_FORM SIZE_FORM
#define DURATION_FORM      .form = FORM_DURATION
#define OPTION(...)
#define STORED_OPTION(member, name, type, ...)                                                     \
    VALUE_AS(name, member, OMITTED | FIELD_REAL, type##_FORM),
static const struct field option_fields[] = {
#include "model/options.def"
    {0},
};
static const struct schema options = {sizeof(OWNER), option_fields, .check = check_bounds};
#undef OWNER

#define OWNER struct tolerances
static const struct schema tolerances = {FIELDS(
    VALUE(slope, FIELD_REAL, .form = FORM_SHARE),
    VALUE(slope_elsewhere, FIELD_REAL, .form = FORM_SHARE),
    VALUE(retained, FIELD_REAL, .form = FORM_SHARE),
    VALUE(retained_bytes, 0, .form = FORM_SIZE))};
#undef OWNER

/* The keys that are written by hand come first, where a reviewer looks. */
#define OWNER struct entry
const struct schema entry_schema = {FIELDS(
    VALUE(reason, OMITTED | FIELD_VERBATIM), VALUE(link, OMITTED | FIELD_VERBATIM),
    VALUE_AS("libraries", platform.versions, FIELD_LOWER_CASE, .form = FORM_NAME),
    VALUE_AS("builds", platform.builds, FIELD_LOWER_CASE, .form = FORM_NAME),
    LIST(also, other_platform, OMITTED),
    VALUE_AS("ranks", platform.ranks, 0, .form = FORM_COUNT, .most = MAX_RANKS),
    VALUE(iterations, REQUIRED, .form = FORM_COUNT),
    VALUE(launches, OMITTED, .form = FORM_COUNT, .most = MAX_LAUNCHES),
    STRUCT(options, options, 0), STRUCT(tolerances, tolerances, 0),
    BY_NAME(metrics, metric, 0), VALUE(flat, OMITTED, .form = FORM_NAME),
    LIST(causes, cause, OMITTED, .most = MAX_CAUSES), BY_NAME(phases, phase, OMITTED)),
    .initial = &(const OWNER){.platform.ranks = 1, .tolerances = DEFAULT_TOLERANCES}};
#undef OWNER

#define OWNER struct baseline_document
const struct schema baseline_schema = {FIELDS(
    VALUE(format, REQUIRED, .form = FORM_COUNT), LIST(entries, entry_schema, REQUIRED))};
#undef OWNER

#define OWNER struct known_cause
static const struct schema known_cause = {FIELDS(
    VALUE_AS("metric", cause.metric, REQUIRED, .form = FORM_NAME),
    VALUE_AS("library", cause.library, OMITTED, .form = FORM_NAME),
    VALUE_AS("entry", cause.entry, OMITTED), VALUE_AS("function", cause.function, OMITTED),
    VALUE_AS("file", cause.place, OMITTED), WORD(party, party_words, OMITTED),
    VALUE_AS("pool", cause.pool, OMITTED),
    {"tests", offsetof(OWNER, tests), HELD_BY_NAME, FIELD_DOUBLE, .flags = REQUIRED | FIELD_REAL,
     .form = FORM_AMOUNT},
    VALUE(reason, OMITTED | FIELD_VERBATIM), VALUE(link, OMITTED | FIELD_VERBATIM)),
    .initial = &(const OWNER){.cause = {"", "", "", "", .place = ""}}, .check = check_known_cause};
#undef OWNER

#define OWNER struct known_suite
static const struct schema known_suite_schema = {FIELDS(
    VALUE(libraries, OMITTED | FIELD_LOWER_CASE, .form = FORM_NAME),
    LIST(causes, known_cause, 0, .most = MAX_CAUSES), VALUE(tests, 0, .form = FORM_NAME))};
#undef OWNER

#define OWNER struct sweep_baseline
const struct schema sweep_baseline_schema = {FIELDS(
    VALUE(format, REQUIRED, .form = FORM_COUNT), STRUCT(options, options, 0),
    STRUCT(tolerances, tolerances, 0), LIST(sweeps, known_suite_schema, REQUIRED))};
#undef OWNER

#define OWNER struct entry_summary
static const struct schema entry_summary = {FIELDS(
    VALUE(description, 0), VALUE(libraries, 0), VALUE(ranks, 0), VALUE(iterations, 0),
    VALUE(reason, NULLABLE | OMITTED), VALUE(link, NULLABLE | OMITTED))};
#undef OWNER

#define OWNER struct difference
static const struct schema difference = {FIELDS(
    VALUE(metric, 0), WORD(outcome, outcome_words, 0), VALUE(text, 0))};
#undef OWNER

#define OWNER struct comparison
#define COMPARED 0, .when = has_entry
const struct schema comparison_schema = {FIELDS(
    WORD(outcome, outcome_words, REQUIRED), VALUE_AS("for", platform, OMITTED),
    WORD(match, match_words, COMPARED), POINTER(entry, entry_summary, COMPARED),
    STRUCT(tolerances, tolerances, COMPARED), LIST(differences, difference, COMPARED),
    LIST(new_causes, new_cause, COMPARED),
    BY_NAME(metrics, compared_metric, COMPARED), VALUE(not_recorded, COMPARED),
    VALUE(not_measured, COMPARED), VALUE(strict, COMPARED), VALUE(file, 0))};
#undef OWNER
/* clang-format on */
