#include "model/options.h"

#include "support/units.h"

const struct option_spec measure_option_specs[] = {
#define ROW(member, name, type, heading, value_name, ...)                                          \
    name, value_name, OPTION_##type, offsetof(struct measure_options, member), __VA_ARGS__,        \
        .topic = TOPIC_##heading
#define OPTION(...)        {ROW(__VA_ARGS__)},
#define STORED_OPTION(...) {ROW(__VA_ARGS__), .stored = true},
#include "model/options.def"
    {0},
};

const struct option_spec *option_named(const char *name)
{
    return pool_find(measure_option_specs, COUNT_OF(measure_option_specs) - 1,
                     sizeof *measure_option_specs, name);
}

size_t option_member_size(const struct option_spec *spec)
{
    if (option_is_list(spec))
        return sizeof(struct texts);
    if (spec->type == OPTION_TEXT)
        return sizeof(const char *);
    return spec->type == OPTION_FLAG ? sizeof(bool) : sizeof(int64_t);
}

bool option_is_given(const struct option_spec *spec, const void *options)
{
    if (spec->type == OPTION_FLAG)
        return *(const bool *)option_member(spec, options);
    return option_values(spec, options).count > 0;
}

struct texts option_values(const struct option_spec *spec, const void *options)
{
    const void *member = option_member(spec, options);
    const char *const *text = member;
    const int64_t *whole = member;
    const double *seconds = member;
    struct texts values = {0};

    switch (spec->type) {
    case OPTION_FLAG:
        break;
    case OPTION_LIST:
    case OPTION_NAMES:
        return *(const struct texts *)member;
    case OPTION_TEXT:
        if (*text && **text)
            texts_add(&values, "%s", *text);
        break;
    case OPTION_COUNT:
    case OPTION_COUNT_OR_ZERO:
        if (*whole > 0)
            texts_add(&values, "%s", format_number((double)*whole).text);
        break;
    case OPTION_SIZE:
    case OPTION_OPTIONAL_SIZE:
        if (*whole > 0)
            texts_add(&values, "%s", format_bytes((double)*whole).text);
        break;
    case OPTION_DURATION:
        if (*seconds > 0)
            texts_add(&values, "%s", format_duration(*seconds).text);
        break;
    }
    return values;
}

bool option_is_same(const struct option_spec *spec, const void *a, const void *b)
{
    const void *first = option_member(spec, a), *second = option_member(spec, b);

    if (spec->type == OPTION_DURATION) /* a baseline keeps no more digits */
        return round_measured(*(const double *)first) == round_measured(*(const double *)second);
    if (spec->type != OPTION_TEXT && !option_is_list(spec))
        return memcmp(first, second, option_member_size(spec)) == 0;
    return strcmp(texts_join(option_values(spec, a), "\n"),
                  texts_join(option_values(spec, b), "\n")) == 0;
}

const char *option_clash(const struct option_spec *spec, const struct measure_options *first,
                         const struct measure_options *second)
{
    if (!spec->opposite)
        return NULL;

    const struct texts own = option_values(spec, first);
    const struct texts opposed = option_values(option_named(spec->opposite), second);
    FOR_EACH (item, own)
        if (texts_contain(opposed, *item))
            return *item;
    return NULL;
}

bool options_pass_count(const struct measure_options *options)
{
    for (size_t i = 1; !options->is_job && i < options->command.count; i++)
        if (strstr(options->command.items[i], COUNT_PLACEHOLDER))
            return true;
    return false;
}
