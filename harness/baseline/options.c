#include "baseline/options.h"

static int check_option(const struct option_spec *spec, const struct measure_options *given,
                        const struct measure_options *recorded)
{
    const char *clash = option_clash(spec, recorded, given);

    if (clash)
        return error_set("--%s %s contradicts the baseline, which was recorded with --%s %s",
                         spec->opposite, clash, spec->name, clash);
    if (spec->type == OPTION_FLAG || option_is_list(spec) || !option_is_given(spec, given) ||
        option_is_same(spec, given, recorded))
        return 0;
    if (!option_is_given(spec, recorded))
        return error_set("--%s contradicts the baseline, which was recorded without it",
                         spec->name);

    const bool is_size = spec->type == OPTION_SIZE || spec->type == OPTION_OPTIONAL_SIZE;
    return error_set("--%s contradicts the baseline, which was recorded with %s", spec->name,
                     is_size ? option_values(spec, recorded).items[0] : "another value");
}

int baseline_options_check(const struct measure_options *given, const struct entry *entry)
{
    if (given->iterations && given->iterations != entry->iterations)
        return error_set("--iterations %lld contradicts the baseline, which was recorded with %lld",
                         (long long)given->iterations, (long long)entry->iterations);
    FOR_EACH_STORED_OPTION (spec)
        if (check_option(spec, given, &entry->options) != 0)
            return -1;
    return 0;
}

static struct texts merge_list(const struct option_spec *spec, const struct measure_options *given,
                               const struct measure_options *recorded)
{
    const struct texts typed = option_values(spec, given), stored = option_values(spec, recorded);
    const struct texts opposed =
        spec->opposite ? option_values(option_named(spec->opposite), given) : (struct texts){0};
    struct texts merged = {0};

    FOR_EACH (item, stored)
        if (!texts_contain(opposed, *item))
            *LIST_PUSH(merged) = *item;
    FOR_EACH (item, typed)
        if (!texts_contain(merged, *item))
            *LIST_PUSH(merged) = *item;
    return merged;
}

struct measure_options baseline_options_merge(const struct measure_options *given,
                                              const struct entry *entry)
{
    const struct measure_options none = {0}, *recorded = entry ? &entry->options : &none;
    struct measure_options merged = *given;

    if (entry && !merged.iterations)
        merged.iterations = entry->iterations;
    FOR_EACH_STORED_OPTION (spec) {
        if (option_is_list(spec))
            *(struct texts *)option_member(spec, &merged) = merge_list(spec, given, recorded);
        else if (!option_is_given(spec, given))
            memcpy(option_member(spec, &merged), option_member(spec, recorded),
                   option_member_size(spec));
    }
    if (options_lack_marks(given) || given->repeat) { /* each way of ticking replaces the others */
        merged.repeat = given->repeat;
        merged.tick_on = given->tick_on;
        merged.tick_every = given->tick_every;
    }
    merged.suppress = texts_from(given->suppress, 0);
    return merged;
}

bool baseline_options_agree(const struct measure_options *a, const struct measure_options *b)
{
    FOR_EACH_STORED_OPTION (spec)
        if (!option_is_same(spec, a, b))
            return false;
    return a->iterations == b->iterations && a->launches == b->launches;
}
