/* CTest's listing of its tests, which ctest(1) describes under "Show as JSON Object Model". */
#include "model/suite.h"
#include "model/schema/tables.h"
#include "support/json.h"

/* clang-format off */
#define OWNER struct suite_test
static const struct schema test = {FIELDS(
    VALUE(name, REQUIRED), VALUE(command, 0), VALUE_AS("WORKING_DIRECTORY", folder, 0),
    VALUE_AS("ENVIRONMENT", environment, 0),
    VALUE_AS("ENVIRONMENT_MODIFICATION", environment_changes, 0),
    VALUE_AS("REQUIRED_FILES", required_files, 0), VALUE_AS("TIMEOUT", timeout, 0),
    VALUE_AS("DISABLED", disabled, 0), VALUE_AS("WILL_FAIL", will_fail, 0),
    VALUE_AS("SKIP_RETURN_CODE", skip_status, 0),
    VALUE_AS("PASS_REGULAR_EXPRESSION", pass_patterns, 0),
    VALUE_AS("FAIL_REGULAR_EXPRESSION", fail_patterns, 0),
    VALUE_AS("SKIP_REGULAR_EXPRESSION", skip_patterns, 0),
    VALUE_AS("PROCESSORS", processors, 0), VALUE_AS("RUN_SERIAL", runs_alone, 0),
    VALUE_AS("RESOURCE_LOCK", locks, 0), VALUE_AS("DEPENDS", after, 0),
    VALUE_AS("FIXTURES_REQUIRED", needs, 0), VALUE_AS("FIXTURES_SETUP", sets_up, 0),
    VALUE_AS("FIXTURES_CLEANUP", cleans_up, 0))};
#undef OWNER

struct listing {
    struct suite tests;
};

#define OWNER struct listing
static const struct schema listing = {FIELDS(LIST(tests, test, REQUIRED))};
#undef OWNER
/* clang-format on */

/* They come as a list of names and values, and a schema reads members. */
static void lift_properties(json_t *stored_test)
{
    json_t *properties = json_keep(json_incref(json_object_get(stored_test, "properties")));
    json_t *property;
    size_t index;

    json_array_foreach (properties, index, property) {
        const char *name = json_string_value(json_object_get(property, "name"));
        if (name && !json_object_get(stored_test, name))
            json_object_set(stored_test, name, json_object_get(property, "value"));
    }
}

int suite_read_listing(const char *text, struct suite *suite)
{
    json_error_t fault;
    json_t *stored = json_keep(json_loads(text, JSON_DISABLE_EOF_CHECK, &fault)), *stored_test;
    struct listing read = {0};
    size_t index;

    if (!stored)
        return error_set("line %d: %s", fault.line, fault.text);
    json_array_foreach (json_object_get(stored, "tests"), index, stored_test)
        lift_properties(stored_test);
    if (schema_read(&listing, stored, WRITTEN_BY_MEMSLOPE, &read) != 0)
        return -1;
    *suite = read.tests;
    return 0;
}
