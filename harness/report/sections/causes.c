/* Many tests: what grows in them, by cause, and those that gave no answer. */
#include "report/words/causes.h"
#include "report/lookup.h"
#include "report/sections/sections.h"
#include "report/words/sites.h"

/* A heading that a terminal shows too. */
static void add_title(struct document *document, const char *title)
{
    document_gap(document);
    if (document->medium == MEDIUM_TERMINAL)
        document_line(document, 0, TONE_STRONG, "%s:", title);
    else
        document_heading(document, "%s", title);
}

static void add_stack(struct document *document, const struct result_site *site)
{
    struct texts frames = {0};

    FOR_EACH (frame, site->frames)
        *LIST_PUSH(frames) = site_frame_text(frame);
    document_code(document_fold(document, "Stack"), "", frames);
}

static void add_leak(struct document *document, struct leak leak)
{
    const char *command = leak_bundle_command(leak);
    struct texts details = leak_details(leak);
    bool is_worse = false;

    FOR_EACH (cause, leak)
        is_worse |= (*cause)->outcome == OUTCOME_WORSE;
    document_line(document, 1, is_worse ? TONE_BAD : TONE_STRONG, "%s%s", is_worse ? "worse: " : "",
                  leak_sentence(leak));
    if (command && document->medium == MEDIUM_TERMINAL)
        *LIST_PUSH(details) = command;
    document_list(document, details);
    if (command)
        document_code(document, "sh", TEXTS_OF(command));
    if (document->medium == MEDIUM_HTML && leak.items[0]->site)
        add_stack(document, leak.items[0]->site);
}

static const char *title_for(const struct sweep_cause *cause)
{
    if (cause->behind_handles)
        return "Probably kept by the handles that those tests leave open";
    if (cause->party == PARTY_LIBRARY || cause->party == PARTY_INTERMEDIARY)
        return "The libraries' leaks";
    return cause->party == PARTY_CALLER
               ? "The tests' own leaks"
               : "Leaks of a library, unless the test has failed to release something";
}

static void add_leaks(struct document *document, const struct sweep *sweep)
{
    const struct leaks leaks = leaks_of(sweep);
    const char *title = "";
    struct texts calls = {0};

    FOR_EACH (leak, leaks) {
        const struct sweep_cause *first = leak->items[0];

        if (strcmp(title, title_for(first)) != 0)
            add_title(document, title = title_for(first));
        if (first->behind_handles && first->outcome != OUTCOME_WORSE)
            *LIST_PUSH(calls) = first->cause.entry;
        else
            add_leak(document, *leak);
    }
    if (calls.count > 0)
        document_line(document, 1, TONE_PLAIN, "Memory from %s. Close them, and sweep again.",
                      names_in_brief(calls));
}

/* Tests that are alike share a line. */
static void add_unanswered(struct document *document, const struct sweep *sweep,
                           enum obstacle obstacle, const char *title)
{
    struct alike {
        const struct sweep_test *first;
        struct texts names;
    };
    struct {
        LIST_OF(struct alike *);
    } groups = {0};
    struct map *by_reason = lookup_new();

    FOR_EACH (test, sweep->tests) {
        if (test->obstacle != obstacle || (!obstacle && test->verdict != VERDICT_INCONCLUSIVE))
            continue;

        struct alike *alike = lookup_get(by_reason, test->reason);
        if (!alike) {
            alike = *LIST_PUSH(groups) = POOL_NEW(struct alike, .first = test);
            lookup_add(by_reason, test->reason, alike);
        }
        *LIST_PUSH(alike->names) = test->name;
    }

    struct texts lines = {0};
    FOR_EACH (group, groups) {
        const struct sweep_test *first = (*group)->first;
        const bool shows_log = first->verdict == VERDICT_FAILED && *first->log;
        texts_add(&lines, "%s: %s%s%s",
                  first->verdict == VERDICT_FAILED ? texts_join((*group)->names, ", ")
                                                   : names_in_brief((*group)->names),
                  first->reason, shows_log ? "; see " : "", shows_log ? first->log : "");
    }
    if (lines.count > 0)
        add_title(document, title);
    document_list(document, lines);
}

static void add_differences(struct document *document, const struct sweep *sweep)
{
    struct texts lines = {0};

    FOR_EACH (test, sweep->tests)
        FOR_EACH (difference, test->differences)
            texts_add(&lines, "%s: %s", test->name, *difference);
    if (lines.count > 0)
        add_title(document, "Unlike the baseline");
    document_list(document, lines);
}

static void add_baseline(struct document *document, const struct sweep_comparison *baseline)
{
    document_gap(document);
    document_line(document, 0, tone_of_outcome(baseline->outcome), "baseline: %s",
                  outcome_words[baseline->outcome]);
    document_span(document, TONE_PLAIN,
                  baseline->outcome == OUTCOME_REFUSED    ? ", so %s is unchanged"
                  : baseline->outcome >= OUTCOME_NO_ENTRY ? " in %s"
                                                          : ", against %s",
                  baseline->file);
    document_paragraphs(document, TONE_PLAIN, baseline->remarks);
}

void section_sweep(struct document *document, const struct sweep *sweep)
{
    struct texts libraries = {0};

    add_differences(document, sweep);
    add_leaks(document, sweep);
    add_unanswered(document, sweep, OBSTACLE_NONE, "Inconclusive");
    add_unanswered(document, sweep, OBSTACLE_FAILS, "Tests that fail");
    add_unanswered(document, sweep, OBSTACLE_UNREPEATABLE, "Tests that cannot be repeated");
    add_unanswered(document, sweep, OBSTACLE_SKIPPED, "Skipped");
    add_unanswered(document, sweep, OBSTACLE_NOT_REACHED, "Not reached");

    FOR_EACH (library, sweep->libraries)
        texts_add(&libraries, "%s %s", library->name, library->text);
    if (libraries.count > 0) {
        document_gap(document);
        document_aside(document, "With %s.", texts_join(libraries, ", "));
    }
    if (sweep->baseline)
        add_baseline(document, sweep->baseline);
}
