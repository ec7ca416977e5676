#include "unit.h"

#include "model/result_files.h"
#include "model/schema/formats.h"
#include "support/json.h"

static const char *const kinds[] = {"result", "bisect", "scan", "fit", "killed", "ranks"};

static struct result_file read_fixture(const char *kind)
{
    struct result_file file;

    ck_assert_msg(
        result_file_read(pool_printf("%s/%s-format-1.json", UNIT_FIXTURES, kind), &file) == 0, "%s",
        error_message());
    return file;
}

/* A later release may write more. */
static void assert_kept(json_t *stored, json_t *written, const char *path)
{
    const char *key;
    json_t *member;
    size_t index;

    ck_assert_msg(written, "%s is lost", path);
    ck_assert_msg(json_array_size(stored) == json_array_size(written), "%s has another length",
                  path);
    json_object_foreach (stored, key, member)
        assert_kept(member, json_object_get(written, key), pool_printf("%s.%s", path, key));
    json_array_foreach (stored, index, member)
        assert_kept(member, json_array_get(written, index), pool_printf("%s[%zu]", path, index));
    if (!json_is_object(stored) && !json_is_array(stored))
        ck_assert_msg(json_equal(stored, written), "%s has changed", path);
}

START_TEST(a_stored_result_is_written_again_whole)
{
    const struct result_file file = read_fixture(kinds[_i]);

    assert_kept(file.stored,
                json_keep(file.scan ? schema_write(&scan_schema, file.scan)
                                    : schema_write(&result_schema, file.run)),
                "");
}
END_TEST

static void damage_each(json_t *whole, json_t *parent, const char *path, json_t *tried);

/* A member if there is a key, else an element. Each kind of place is tried once. */
static void damage(json_t *whole, json_t *parent, const char *key, size_t index, const char *path,
                   json_t *tried)
{
    const bool is_named = key && !text_ends_with(path, ".metrics");
    json_t *value = json_incref(key ? json_object_get(parent, key) : json_array_get(parent, index));
    const char *place = pool_printf("%s.%s", path, is_named ? key : "*");
    struct result_file file;

    if (!json_object_get(tried, place)) {
        json_t *wrong = json_is_array(value) ? json_string("x") : json_array();
        json_object_set_new(tried, place, json_true());
        key ? json_object_set_new(parent, key, wrong) : json_array_set_new(parent, index, wrong);
        ck_assert_msg(result_file_from_json(whole, &file) != 0, "%s is not checked", place);
        ck_assert_msg(!key || strstr(error_message(), key), "%s: %s", place, error_message());
        key ? json_object_set(parent, key, value) : json_array_set(parent, index, value);
    }
    damage_each(whole, value, place, tried);
    json_decref(value);
}

static void damage_each(json_t *whole, json_t *parent, const char *path, json_t *tried)
{
    const char *key;
    json_t *member;
    size_t index;

    json_object_foreach (parent, key, member)
        damage(whole, parent, key, 0, path, tried);
    json_array_foreach (parent, index, member)
        damage(whole, parent, NULL, index, path, tried);
}

START_TEST(a_wrong_type_is_refused_anywhere_by_its_key)
{
    const struct result_file file = read_fixture(kinds[_i]);
    json_t *tried = json_keep(json_object());

    damage_each(file.stored, file.stored, "", tried);
    ck_assert_uint_gt(json_object_size(tried), 20);
}
END_TEST

START_TEST(every_stored_option_is_in_results_and_baselines)
{
    struct result *result = result_new(VERDICT_FLAT);
    struct entry entry = {0};

    FOR_EACH_STORED_OPTION (spec) {
        void *member = option_member(spec, &entry.options);
        if (option_is_list(spec))
            texts_add(member, "item");
        else if (spec->type == OPTION_TEXT)
            *(const char **)member = "text";
        else if (spec->type == OPTION_FLAG)
            *(bool *)member = true;
        else if (spec->type == OPTION_DURATION)
            *(double *)member = 0.25;
        else
            *(int64_t *)member = 3 << 20;
    }
    entry.platform.ranks = entry.iterations = entry.launches = 1;
    result->options = entry.options;
    result->status = known(STATUS_PASS);
    LIST_PUSH(result->search.launches)->iterations = 1;
    result_finish(result);

    struct entry recorded = {0};
    struct result_file file;
    ck_assert_int_eq(result_file_from_json(json_keep(schema_write(&result_schema, result)), &file),
                     0);
    ck_assert_int_eq(schema_read(&entry_schema, json_keep(schema_write(&entry_schema, &entry)),
                                 EDITED_BY_HAND, &recorded),
                     0);
    FOR_EACH_STORED_OPTION (spec) {
        ck_assert_msg(option_is_same(spec, &entry.options, &file.run->options), "%s", spec->name);
        ck_assert_msg(option_is_same(spec, &entry.options, &recorded.options), "%s", spec->name);
    }
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_stored_result_is_written_again_whole, 0, (int)COUNT_OF(kinds));
    tcase_add_loop_test(tests, a_wrong_type_is_refused_anywhere_by_its_key, 0,
                        (int)COUNT_OF(kinds));
    tcase_add_test(tests, every_stored_option_is_in_results_and_baselines);
}
