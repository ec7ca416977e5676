#include "report/many.h"

#include "analysis/by_cause.h"

enum { FEWEST_GROUPED = 5 };

static void take_comparison(struct sweep_test *test, const struct comparison *baseline)
{
    test->outcome = baseline->outcome;
    FOR_EACH (difference, baseline->differences)
        if (difference->outcome != OUTCOME_SAME)
            texts_add(&test->differences, "%s: %s", outcome_words[difference->outcome],
                      difference->text);
    FOR_EACH (cause, test->causes) {
        cause->reason = baseline->entry ? baseline->entry->reason : NULL;
        cause->link = baseline->entry ? baseline->entry->link : NULL;
    }
}

const struct sweep *many_as_sweep(struct result_files files)
{
    struct sweep_tests tests = {0};

    FOR_EACH (file, files) {
        if (!file_is_one_run(file))
            continue;

        struct sweep_test *test = LIST_PUSH(tests);
        const bool can_be_bundled = file->path && file->run->ranks.count > 0; /* not a log's */
        *test = by_cause_test(file->name, can_be_bundled ? file->path : "", file->run);
        test->needs_attention = result_needs_attention(file->run);
        if (file->run->baseline)
            take_comparison(test, file->run->baseline);
    }

    struct sweep *sweep = by_cause_group(tests);
    sweep->libraries = (struct named_texts){0}; /* their versions may differ */
    return sweep;
}

bool many_are_grouped(struct result_files files)
{
    size_t runs = 0;

    FOR_EACH (file, files)
        runs += file_is_one_run(file);
    return runs >= FEWEST_GROUPED && !files.each_in_full;
}
