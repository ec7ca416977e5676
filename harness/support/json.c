#include "support/json.h"

#include "support/files.h"
#include "support/pool.h"
#include "support/text_file.h"

#include <string.h>

#define BLANKS " \t\n"

/* Jansson's words for these name the token that it wanted, and not what a person did. */
static const char *plain_cause(const char *text, const json_error_t *fault)
{
    const char *end = text + fault->position; /* of the token that was refused */
    const char *token = strstr(fault->text, "near '");

    switch (json_error_code(fault)) {
    case json_error_premature_end_of_input:
        return "the file is cut off";
    case json_error_stack_overflow:
        return "brackets are nested too deeply";
    case json_error_invalid_utf8:
        return strnlen(end, 4) < 4 && !strchr(end, '}') ? "the file is cut off"
                                                        : "save the file as UTF-8";
    case json_error_invalid_syntax:
        break;
    default:
        return NULL;
    }
    if (end == text)
        return NULL;
    if (!*end && !strchr("}] \t\n", end[-1]) && text[strspn(text, BLANKS)] == '{')
        return "the file is cut off";
    if (end[-1] == '/' || end[-1] == '#')
        return "JSON has no comments";
    if (end[-1] == '<' && text_starts_with(end, "<<<<<<"))
        return "a merge conflict is not resolved";
    if (token && text_lookalike(token + strlen("near '"), ' '))
        return "a no-break space stands for a space";
    if (end[-1] != '}' && end[-1] != ']')
        return NULL;
    for (end--; end > text && strchr(BLANKS, end[-1]);)
        end--;
    return end > text && end[-1] == ',' ? "no comma may come before a closing bracket" : NULL;
}

static json_t *parse_object(const char *path, const char *text)
{
    json_error_t fault;
    json_t *value = json_loads(text, JSON_REJECT_DUPLICATES, &fault);
    const char *cause = value ? NULL : plain_cause(text, &fault);

    if (json_is_object(value))
        return value;
    if (value)
        error_set("%s: expected a JSON object, in braces", path);
    else if (!text[strspn(text, BLANKS)])
        error_set("%s is empty", path);
    else
        error_set("%s:%d: %s%s%s", path, fault.line, cause ? cause : "", cause ? ": " : "",
                  fault.text);
    json_decref(value);
    return NULL;
}

json_t *json_read_object(const char *path, size_t max_size)
{
    char *text = text_file_read(path, max_size);
    json_t *object = text ? parse_object(path, text) : NULL;

    free(text);
    return object;
}

char *json_file_text(const json_t *value)
{
    char *text = memory_or_exit(json_dumps(value, JSON_LAYOUT));
    const size_t length = strlen(text);

    text = xreallocarray(text, length + sizeof "\n", 1);
    memcpy(text + length, "\n", sizeof "\n");
    return text;
}

int json_write(const json_t *value, const char *path)
{
    char *text = json_file_text(value);
    int result = 0;

    if (strcmp(path, "-") != 0)
        result = file_replace(path, text, strlen(text));
    else if (fputs(text, stdout) == EOF || fflush(stdout) != 0)
        result = error_set_errno("cannot write to standard output");
    free(text);
    return result;
}

static void release(void *value)
{
    json_decref(value);
}

json_t *json_keep(json_t *value)
{
    return pool_defer(value, release);
}
