#include "support/json.h"

#include "support/files.h"
#include "support/memory.h"

#include <math.h>
#include <string.h>

json_t *json_read_object(const char *path, size_t max_size)
{
    size_t size;
    char *content = file_read(path, max_size, &size);

    if (!content)
        return NULL;

    size_t mark = text_starts_with(content, "\xef\xbb\xbf") ? 3 : 0;
    json_error_t fault;
    json_t *value = json_loadb(content + mark, size - mark, JSON_REJECT_DUPLICATES, &fault);

    if (text_starts_with(content, "\xff\xfe") || text_starts_with(content, "\xfe\xff"))
        error_set("%s is saved as UTF-16; save it as UTF-8", path);
    else if (size == mark)
        error_set("%s is empty", path);
    else if (!value && json_error_code(&fault) == json_error_premature_end_of_input)
        error_set("%s:%d: the file is cut off: %s", path, fault.line, fault.text);
    else if (!value)
        error_set("%s:%d: %s", path, fault.line, fault.text);
    else if (!json_is_object(value))
        error_set("%s: expected a JSON object, in braces", path);
    free(content);
    if (json_is_object(value))
        return value;
    json_decref(value);
    return NULL;
}

int json_write(const json_t *value, const char *path)
{
    char *text = json_dumps(value, JSON_LAYOUT);
    if (!text)
        return error_set("cannot write %s: out of memory", path);

    size_t length = strlen(text);
    int result;
    text[length++] = '\n'; /* in place of the NUL */
    if (strcmp(path, "-") != 0)
        result = file_replace(path, text, length);
    else if (fwrite(text, 1, length, stdout) != length || fflush(stdout) != 0)
        result = error_set_errno("cannot write to standard output");
    else
        result = 0;
    free(text);
    return result;
}

json_t *json_text(const char *text)
{
    if (!text)
        return json_null();

    char *printable = text_printable(text);
    json_t *string = json_string(printable);
    free(printable);
    return string;
}

json_t *json_text_list(const struct string_list *list)
{
    json_t *array = json_array();

    for (size_t i = 0; i < list->count; i++)
        json_array_append_new(array, json_text(list->items[i]));
    return array;
}

json_t *json_measured(double number)
{
    char digits[32];

    if (!isfinite(number))
        return json_null();
    snprintf(digits, sizeof digits, fabs(number) < 1e7 ? "%.7g" : "%.0f", number);
    return json_real(fabs(number) < 1e30 ? strtod(digits, NULL) : number);
}

const char *json_text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

double json_number_at(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

bool json_true_at(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

bool json_text_is(const json_t *object, const char *key, const char *expected)
{
    return strcmp(json_text_at(object, key), expected) == 0;
}
