#include "report/data/data.h"
#include "report/page/pages.h"
#include "model/result_files.h"
#include "report/result_shape.h"
#include "report/text_report.h"
#include "support/buffer.h"
#include "support/files.h"
#include "support/memory.h"
#include "unit.h"

#include <stdlib.h>
#include <string.h>

static const char *const kinds[] = {"result", "bisect", "scan", "fit", "killed", "ranks"};

struct trial {
    json_t *result;
    char *drawn;   /* before any damage */
    json_t *tried; /* each kind of place is tried once */
    size_t refused;
};

static char *draw(json_t *result)
{
    json_t *results = json_pack("{s:O}", "result", result);
    struct buffer all;
    FILE *stream = buffer_open(&all);

    text_report_write(stream, results);
    html_write(stream, results);
    csv_write(stream, results);
    folded_write(stream, results);
    json_decref(results);
    return buffer_close(&all);
}

static void expect_refused_or_unread(struct trial *trial, const char *place)
{
    if (result_shape_check(trial->result) != 0) {
        trial->refused++;
        return;
    }

    char *drawn = draw(trial->result);
    ck_assert_msg(strcmp(drawn, trial->drawn) == 0, "%s is read, but not checked", place);
    free(drawn);
}

static void visit(struct trial *trial, json_t *parent, const char *path);

/* Of an object if there is a key, else of an array. */
static void damage(struct trial *trial, json_t *parent, const char *key, size_t index,
                   const char *path)
{
    const bool is_named = key && !text_ends_with(path, ".metrics");
    json_t *value = json_incref(key ? json_object_get(parent, key) : json_array_get(parent, index));
    char *place = xasprintf("%s.%s", path, is_named ? key : "*");

    if (!json_object_get(trial->tried, place)) {
        json_t *wrong = json_is_array(value) ? json_string("x") : json_array();
        json_object_set_new(trial->tried, place, json_true());
        key ? json_object_set_new(parent, key, wrong) : json_array_set_new(parent, index, wrong);
        expect_refused_or_unread(trial, place);
        key ? json_object_set(parent, key, value) : json_array_set(parent, index, value);
    }
    visit(trial, value, place);
    json_decref(value);
    free(place);
}

static void visit(struct trial *trial, json_t *parent, const char *path)
{
    const char *key;
    json_t *member;
    size_t index;

    json_object_foreach (parent, key, member)
        damage(trial, parent, key, 0, path);
    json_array_foreach (parent, index, member)
        damage(trial, parent, NULL, index, path);
}

START_TEST(a_wrong_type_is_refused_wherever_a_report_would_read_it)
{
    char *folder = path_parent(__FILE__);
    char *path = xasprintf("%s/../fixtures/%s-format-1.json", folder, kinds[_i]);
    struct trial trial = {.result = result_read(path), .tried = json_object()};

    ck_assert_msg(trial.result, "%s", error_message());
    trial.drawn = draw(trial.result);
    visit(&trial, trial.result, "");
    ck_assert_uint_gt(trial.refused, 20);
    json_decref(trial.tried);
    json_decref(trial.result);
    free(trial.drawn);
    free(path);
    free(folder);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_wrong_type_is_refused_wherever_a_report_would_read_it, 0,
                        (int)COUNT_OF(kinds));
}
