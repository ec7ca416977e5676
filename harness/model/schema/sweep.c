/* The result of a sweep. See docs/reference/result.md. */
#include "model/schema/tables.h"
#include "support/json.h"

enum { LARGEST_STEP = 16 << 20 };

static const char *const obstacle_words[] = {
    "", "fails", "unrepeatable", "skipped", "fixture", "not_reached", NULL};

static const char *check_cause(const void *value, const json_t *stored)
{
    (void)stored;
    return ((const struct sweep_cause *)value)->tests.count ? NULL : " has no tests";
}

/* clang-format off */
#define OWNER struct sweep_cause
static const struct schema cause = {FIELDS(
    VALUE_AS("library", cause.library, 0), VALUE_AS("entry", cause.entry, 0),
    VALUE_AS("function", cause.function, 0), VALUE_AS("place", cause.place, OMITTED),
    VALUE(name, OMITTED), WORD(party, party_words, 0), VALUE(through, OMITTED),
    VALUE(behind_handles, OMITTED),
    VALUE_AS("metric", cause.metric, REQUIRED), VALUE(unit, 0), VALUE(step, 0),
    VALUE_AS("slope", cause.slope, MEASURED), VALUE(lowest_slope, MEASURED), VALUE(tests, 0),
    VALUE(file, OMITTED), WORD(outcome, outcome_words, OMITTED), VALUE(reason, OMITTED),
    VALUE(link, OMITTED), POINTER(site, site_schema, OMITTED)), .check = check_cause};
#undef OWNER

#define OWNER struct sweep_test
static const struct schema test = {FIELDS(
    VALUE(name, REQUIRED), WORD(verdict, verdict_words, REQUIRED),
    WORD(obstacle, obstacle_words, OMITTED), VALUE(reason, OMITTED), VALUE(iterations, OMITTED),
    VALUE(seconds, MEASURED), VALUE(file, OMITTED), VALUE(log, OMITTED),
    WORD(outcome, outcome_words, OMITTED), VALUE(differences, OMITTED),
    VALUE(needs_attention, OMITTED))};
#undef OWNER

#define OWNER struct sweep_comparison
static const struct schema comparison = {FIELDS(
    WORD(outcome, outcome_words, REQUIRED), VALUE(file, 0), VALUE(remarks, 0))};
#undef OWNER

#define OWNER struct sweep
const struct schema sweep_schema = {FIELDS(
    VALUE(format, 0), WORD(verdict, verdict_words, REQUIRED), VALUE(libraries, 0),
    LIST(causes, cause, 0), LIST(tests, test, 0), VALUE(notes, 0),
    POINTER(baseline, comparison, OMITTED), VALUE(status, OMITTED))};
#undef OWNER

#define OWNER struct sweep_step
static const struct schema step_schema = {FIELDS(
    VALUE(key, REQUIRED), STRUCT(test, test, REQUIRED), VALUE_AS("libraries", test.libraries, 0))};
#undef OWNER
/* clang-format on */

void sweep_finish(struct sweep *sweep)
{
    schema_copy_texts(&sweep_schema, sweep);
}

int sweep_step_read(const char *path, struct sweep_step *step)
{
    json_t *stored = json_keep(json_read_object(path, LARGEST_STEP));

    *step = (struct sweep_step){0};
    if (!stored || schema_read(&step_schema, stored, WRITTEN_BY_MEMSLOPE, step) != 0)
        return -1;
    schema_copy_texts(&step_schema, step);
    return 0;
}

int sweep_step_write(const char *path, const struct sweep_step *step)
{
    return json_write(json_keep(schema_write(&step_schema, step)), path);
}
