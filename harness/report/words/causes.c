#include "report/words/causes.h"

#include "model/libraries.h"
#include "report/escape.h"
#include "report/lookup.h"
#include "report/words/sites.h"
#include "report/words/verdict.h"

enum { MOST_NAMES = 8 };

struct leaks leaks_of(const struct sweep *sweep)
{
    struct map *indexes = lookup_new();
    struct leaks leaks = {0};

    FOR_EACH (own, sweep->causes) {
        const struct cause *cause = &own->cause;
        uint64_t tests = 0; /* a sum, since the smallest may differ */

        FOR_EACH (name, own->tests)
            tests += map_mix_text(0, *name);

        const char *key = pool_printf("%d\n%s\n%s\n%s\n%llx", own->party, cause->library,
                                      cause->entry, cause->function, (unsigned long long)tests);
        const size_t *index = lookup_get(indexes, key);
        if (!index)
            lookup_add(indexes, key, POOL_NEW(size_t, leaks.count));

        struct leak *leak = index && leaks.items ? &leaks.items[*index] : LIST_PUSH(leaks);
        *LIST_PUSH(*leak) = own;
    }
    return leaks;
}

static const char *amount_of(const struct sweep_cause *own)
{
    const struct metric_spec *spec = metric_spec_named(own->cause.metric);
    const char *low = sentence_amount(own->unit, own->lowest_slope);
    const char *high = sentence_amount(own->unit, own->cause.slope);
    const char *range = strcmp(low, high) == 0 ? high : pool_printf("%s to %s", low, high);

    if (spec && spec->handle)
        return pool_printf("%s %s%s", range, spec->handle,
                           spec->plural && strcmp(high, "1") != 0 ? spec->plural : "");
    if (strcmp(own->cause.metric, "heap") == 0)
        return range;
    return pool_printf("%s of %s%s", range, own->cause.metric,
                       *own->name ? pool_printf(" (%s)", own->name) : "");
}

const char *leak_sentence(struct leak leak)
{
    const struct sweep_cause *first = leak.items[0];
    const struct cause *cause = &first->cause;
    const char *where = *cause->entry      ? cause->entry
                        : *cause->function ? cause->function
                                           : cause->library;
    struct texts amounts = {0};

    FOR_EACH (own, leak)
        *LIST_PUSH(amounts) = amount_of(*own);

    const char *what = pool_printf("%s per %s%s%s", texts_join(amounts, " and "), first->step,
                                   *where ? " in " : "", where);
    if (first->tests.count == 1)
        return pool_printf("1 test grows: %s; test: %s", what, *first->tests.items);
    return pool_printf("%s tests grow through one leak: %s; smallest test: %s",
                       sentence_number((double)first->tests.count), what, *first->tests.items);
}

const char *names_in_brief(struct texts names)
{
    if (names.count <= MOST_NAMES + 1)
        return texts_join(names, ", ");
    return pool_printf("%s and %s more", texts_join((struct texts){names.items, MOST_NAMES}, ", "),
                       sentence_number((double)(names.count - MOST_NAMES)));
}

static const char *whose(const struct sweep_cause *own)
{
    const struct cause *cause = &own->cause;
    const char *library = library_title(cause->library);
    const char *from = *cause->place ? pool_printf(", called from %s", cause->place) : "";

    if (!*cause->library && own->party == PARTY_CALLER)
        return pool_printf("allocated by the program%s%s", *cause->place ? " at " : "",
                           cause->place);
    if (!*cause->library)
        return "no stack says where";
    if (own->party == PARTY_INTERMEDIARY)
        return pool_printf("%s leaves it in %s%s", library_title(own->through), library, from);
    if (own->party == PARTY_CALLER)
        return pool_printf("the program leaves it in %s%s", library, from);
    return pool_printf(own->party == PARTY_LIBRARY ? "%s's own%s" : "in %s%s", library, from);
}

struct texts leak_details(struct leak leak)
{
    const struct sweep_cause *first = leak.items[0];
    struct texts lines = TEXTS_OF(whose(first));

    if (first->site)
        texts_add_all(&lines, site_details(first->site));
    if (first->tests.count > 1)
        texts_add(&lines, "also in %s", names_in_brief(texts_from(first->tests, 1)));
    if (*first->reason || *first->link)
        texts_add(&lines, "known: %s%s%s", first->reason, *first->reason && *first->link ? " " : "",
                  first->link);
    return lines;
}

const char *leak_bundle_command(struct leak leak)
{
    const char *file = leak.items[0]->file, *name = basename(file);
    const size_t stem = strlen(name) - (text_ends_with(name, ".json") ? strlen(".json") : 0);

    if (!*file)
        return NULL;
    return escape_shell_words(
        TEXTS_OF("memslope", "bundle", file, "-o", pool_printf("%.*s.tar.gz", (int)stem, name)));
}

/* ---- The tests ---- */

struct counts {
    size_t passing, growing, inconclusive, worse, lost;
    size_t by_obstacle[OBSTACLE_NOT_REACHED + 1];
};

static struct counts count_tests(const struct sweep *sweep)
{
    struct counts counts = {0};

    FOR_EACH (test, sweep->tests) {
        counts.passing += verdict_passes(test->verdict);
        counts.growing += test->verdict == VERDICT_GROWING;
        counts.inconclusive += test->verdict == VERDICT_INCONCLUSIVE;
        counts.worse += test->outcome == OUTCOME_WORSE;
        counts.lost += test->needs_attention && !sweep_test_is_measured(test);
        counts.by_obstacle[test->obstacle]++;
    }
    return counts;
}

static const char *counted(size_t count, const char *one, const char *several)
{
    return pool_printf("%s %s", sentence_number((double)count), count == 1 ? one : several);
}

const char *sweep_sentence(const struct sweep *sweep)
{
    const struct counts counts = count_tests(sweep);
    const size_t measured = counts.passing + counts.growing + counts.inconclusive;
    const char *of_all = counted(measured, "measured test", "measured tests");

    if (counts.worse > 0)
        return pool_printf("%zu of %s %s worse than the baseline", counts.worse, of_all,
                           counts.worse == 1 ? "is" : "are");
    if (counts.lost > 0)
        return pool_printf("%s in the baseline can no longer be measured",
                           counted(counts.lost, "test", "tests"));
    if (measured == 0)
        return "no test could be measured";
    if (counts.growing == 0)
        return pool_printf("no growth was found in %s", of_all);

    const struct leaks leaks = leaks_of(sweep);
    size_t leak_count = 0;
    FOR_EACH (leak, leaks)
        leak_count += !leak->items[0]->behind_handles;

    const enum outcome outcome = sweep->baseline ? sweep->baseline->outcome : OUTCOME_UNSTATED;
    return pool_printf("%zu of %s grow%s, through %s%s", counts.growing, of_all,
                       counts.growing == 1 ? "s" : "", counted(leak_count, "leak", "leaks"),
                       outcome && outcome < OUTCOME_WORSE ? " that the baseline knows of" : "");
}

static void add_count(struct texts *parts, size_t count, const char *one, const char *several)
{
    if (count > 0)
        *LIST_PUSH(*parts) = counted(count, one, several);
}

const char *sweep_tally(const struct sweep *sweep)
{
    const struct counts counts = count_tests(sweep);
    const size_t *unmeasured = counts.by_obstacle;
    struct texts parts = {0};

    add_count(&parts, counts.passing, "passes", "pass");
    add_count(&parts, counts.growing, "grows", "grow");
    add_count(&parts, counts.inconclusive, "is inconclusive", "are inconclusive");
    add_count(&parts, unmeasured[OBSTACLE_FAILS], "fails", "fail");
    add_count(&parts, unmeasured[OBSTACLE_UNREPEATABLE], "cannot be repeated",
              "cannot be repeated");
    add_count(&parts, unmeasured[OBSTACLE_SKIPPED], "is skipped", "are skipped");
    add_count(&parts, unmeasured[OBSTACLE_FIXTURE], "is a fixture", "are fixtures");
    add_count(&parts, unmeasured[OBSTACLE_NOT_REACHED], "was not reached", "were not reached");
    return pool_printf("Of %s, %s.", counted(sweep->tests.count, "test", "tests"),
                       parts.count ? texts_join(parts, ", ") : "none ran");
}
