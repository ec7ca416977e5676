#include "baseline/compare.h"

#include "baseline/moves.h"
#include "baseline/platform.h"
#include "support/units.h"

/* A cause with this share of its metric is compared as the metric is. */
static const double NEARLY_ALL = 0.9;

/* One metric, in the two entries. */
struct subject {
    struct comparison *comparison;
    const struct entry *recorded_in, *measured_in;
    struct recorded_metric *recorded; /* the comparison's copy, which takes the outcome */
    const struct recorded_metric *measured;
    const char *name, *step; /* slopes are per step */
    bool moved;              /* the known growth is in other metrics than it was */
};

static PRINTF_LIKE(3, 4) void differ(const struct subject *subject, enum outcome outcome,
                                     const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    const char *text = pool_vprintf(format, arguments);
    va_end(arguments);
    *LIST_PUSH(subject->comparison->differences) =
        (struct difference){subject->name, outcome, text};
    if (outcome > subject->recorded->outcome)
        subject->recorded->outcome = outcome;
    if (outcome > subject->comparison->outcome)
        subject->comparison->outcome = outcome;
}

static struct formatted amount(const struct subject *subject, double value)
{
    return subject->measured->unit == UNIT_BYTES ? format_bytes(value) : format_number(value);
}

static bool grows(const struct recorded_metric *metric)
{
    return metric->verdict == VERDICT_GROWING;
}

static bool gates_retained(const struct entry *measured)
{
    return texts_contain(measured->options.gate, GATE_RETAINED);
}

static void compare_slopes(const struct subject *subject)
{
    const struct recorded_metric *recorded = subject->recorded, *measured = subject->measured;
    const struct tolerances *tolerances = &subject->comparison->tolerances;
    const double slope = measured->slope, highest = recorded->slope;
    const bool steady = !recorded->intermittent;
    double tolerance = tolerances->slope, lowest = recorded->lowest_slope;

    if (subject->comparison->match != MATCH_EXACT)
        tolerance = fmax(tolerance, tolerances->slope_elsewhere);
    if (lowest <= 0 || lowest > highest)
        lowest = highest;

    if (slope > highest * (1 + tolerance) || (steady && slope < lowest * (1 - tolerance)))
        differ(subject, slope > highest ? OUTCOME_WORSE : OUTCOME_BETTER,
               "%s grows %s per %s, %.0f%% %s the recorded %s (tolerance %g%%)", subject->name,
               amount(subject, slope).text, subject->step, 100 * fabs(slope / highest - 1),
               slope > highest ? "above" : "below", amount(subject, highest).text, 100 * tolerance);

    /* The worst rank's slope would hide a new, smaller leak on another. */
    if (steady && recorded->growing_ranks > 0 && measured->growing_ranks > recorded->growing_ranks)
        differ(subject, OUTCOME_WORSE, "%s grows on %.0f ranks, and was recorded on %.0f",
               subject->name, measured->growing_ranks, recorded->growing_ranks);
}

static void note_move(const struct subject *subject)
{
    if (grows(subject->measured) && subject->measured->slope > subject->recorded->slope)
        differ(subject, OUTCOME_SAME,
               "%s grows %s per %s, which this build has moved there from other metrics",
               subject->name, amount(subject, subject->measured->slope).text, subject->step);
}

static void compare_cause(const struct subject *subject, const struct cause *cause)
{
    double before;
    const enum cause_standing standing = moves_judge_cause(
        subject->recorded_in, subject->measured_in, cause, subject->moved, &before);

    if (standing == CAUSE_NEW) {
        *LIST_PUSH(subject->comparison->new_causes) = *cause;
        differ(subject, OUTCOME_WORSE, "%s grows %s per %s %s, which is a new cause", subject->name,
               amount(subject, cause->slope).text, subject->step, cause_describe(cause));
    } else if (standing == CAUSE_STEEPER && subject->comparison->match == MATCH_EXACT &&
               cause->slope < NEARLY_ALL * subject->measured->slope) {
        differ(subject, OUTCOME_WORSE, "%s grows %s per %s %s, and was recorded at %s there",
               subject->name, amount(subject, cause->slope).text, subject->step,
               cause_describe(cause), amount(subject, before).text);
    }
}

static void compare_growth(const struct subject *subject)
{
    const struct recorded_metric *recorded = subject->recorded, *measured = subject->measured;

    if (measured->verdict == VERDICT_INCONCLUSIVE)
        differ(subject, OUTCOME_INCONCLUSIVE, "%s is inconclusive", subject->name);
    else if (subject->moved && moves_may_involve(subject->name))
        note_move(subject);
    else if (grows(measured) && grows(recorded))
        compare_slopes(subject);
    else if (grows(measured))
        differ(subject, OUTCOME_WORSE, "%s grows %s per %s, and was recorded as %s", subject->name,
               amount(subject, measured->slope).text, subject->step,
               verdict_words[recorded->verdict]);
    else if (grows(recorded) && !recorded->intermittent)
        differ(subject, OUTCOME_BETTER, "%s no longer grows; it was recorded at %s per %s",
               subject->name, amount(subject, recorded->slope).text, subject->step);
}

static enum outcome judge_size(const struct subject *subject, double measured, double recorded)
{
    const struct tolerances *tolerances = &subject->comparison->tolerances;
    const double slack =
        fmax(tolerances->retained * fabs(recorded), (double)tolerances->retained_bytes);

    if (measured > recorded + slack)
        return OUTCOME_WORSE;
    return measured < recorded - slack ? OUTCOME_BETTER : OUTCOME_SAME;
}

static void compare_size(const struct subject *subject, const char *what, double measured,
                         double recorded)
{
    const enum outcome outcome = judge_size(subject, measured, recorded);

    if (outcome == OUTCOME_WORSE || (outcome == OUTCOME_BETTER && !subject->recorded->intermittent))
        differ(subject, outcome, "%s %s is %s, and was recorded at %s", subject->name, what,
               format_bytes(measured).text, format_bytes(recorded).text);
}

static const struct recorded_change *change_in(const struct recorded_phase *phase,
                                               const char *metric)
{
    return phase ? LIST_FIND(phase->changes, metric) : NULL;
}

/* At least 0: what is freed beyond that dates from before the first phase, as in MPI_Finalize. */
static double total_change(const struct entry *entry, const char *metric)
{
    double total = 0;

    FOR_EACH (phase, entry->phases)
        total += change_in(phase, metric) ? change_in(phase, metric)->bytes : 0;
    return fmax(0, total);
}

static void compare_phases(const struct subject *subject)
{
    const enum outcome overall =
        judge_size(subject, total_change(subject->measured_in, subject->name),
                   total_change(subject->recorded_in, subject->name));

    FOR_EACH (phase, subject->recorded_in->phases) {
        const struct recorded_change *before = change_in(phase, subject->name);
        const struct recorded_change *now =
            change_in(LIST_FIND(subject->measured_in->phases, phase->name), subject->name);

        /* A phase that frees only mirrors the one that allocated, unless the sum has moved too. */
        if (before && now &&
            (now->bytes > 0 || before->bytes > 0 ||
             judge_size(subject, now->bytes, before->bytes) == overall))
            compare_size(subject, pool_printf("change in phase '%s'", phase->name), now->bytes,
                         before->bytes);
    }
}

static void compare_one_time_memory(const struct subject *subject)
{
    const struct recorded_metric *recorded = subject->recorded, *measured = subject->measured;
    const bool same_length = subject->recorded_in->iterations == subject->measured_in->iterations;

    if (!gates_retained(subject->measured_in) || subject->comparison->match != MATCH_EXACT ||
        measured->unit != UNIT_BYTES || (!same_length && (grows(recorded) || grows(measured))))
        return;
    if (recorded->retained.known)
        compare_size(subject, "retained", measured->retained.value, recorded->retained.value);
    if (recorded->peak.known)
        compare_size(subject, "peak", measured->peak.value, recorded->peak.value);
    compare_phases(subject);
}

/* Whether the run judges it only by an option that the entry was recorded without. */
static bool is_added_by_option(const struct entry *recorded, const struct entry *measured,
                               const char *metric)
{
    const struct measure_options *before = &recorded->options, *now = &measured->options;

    FOR_EACH (watch, now->watch)
        if (text_starts_with(*watch, metric) && (*watch)[strlen(metric)] == ':' &&
            !texts_contain(before->watch, *watch))
            return true;
    if (strcmp(metric, METRIC_UNEXPECTED) == 0 || strcmp(metric, METRIC_POSTED) == 0)
        return !before->mpi_queues;
    return metric_name_is_builtin(metric) && metric_spec_named(metric)->advisory &&
           !texts_contain(before->gate, metric);
}

static void take_metric(struct comparison *comparison, const struct entry *recorded,
                        const struct entry *measured, const char *name)
{
    const struct recorded_metric *listed = LIST_FIND(recorded->metrics, name);

    if (!listed && (recorded->flat.items || is_added_by_option(recorded, measured, name))) {
        *LIST_PUSH(comparison->not_recorded) = name;
        return;
    }

    struct recorded_metric *taken = LIST_PUSH(comparison->metrics);
    *taken = listed ? *listed : recorded_as_flat(name);
    taken->outcome = OUTCOME_SAME;
}

static bool turn_to(struct subject *subject, const char *metric)
{
    subject->name = metric;
    subject->recorded = LIST_FIND(subject->comparison->metrics, metric);
    subject->measured = LIST_FIND(subject->measured_in->metrics, metric);
    return subject->recorded && subject->measured;
}

/* Causes come first, since they say the most. */
static void compare_all(struct comparison *comparison, const struct entry *recorded,
                        const struct entry *measured)
{
    const double tolerance = fmax(recorded->tolerances.slope, recorded->tolerances.slope_elsewhere);
    struct subject subject = {
        .comparison = comparison,
        .recorded_in = recorded,
        .measured_in = measured,
        .step = measured->options.tick_every > 0 ? "second" : "iteration",
        .moved = comparison->match != MATCH_EXACT &&
                 moves_between_metrics(recorded, measured, tolerance),
    };

    FOR_EACH (cause, measured->causes)
        if (turn_to(&subject, cause->metric))
            compare_cause(&subject, cause);
    FOR_EACH (metric, measured->metrics) {
        if (turn_to(&subject, metric->name)) {
            compare_growth(&subject);
            compare_one_time_memory(&subject);
        }
    }
}

struct comparison *baseline_compare(const struct entry *recorded, const struct entry *measured)
{
    const struct platform *platform = &recorded->platform;
    struct comparison *comparison = POOL_NEW(
        struct comparison, .outcome = OUTCOME_SAME,
        .entry = POOL_NEW(struct entry_summary, platform_describe(platform), platform->versions,
                          platform->ranks, recorded->iterations, recorded->reason, recorded->link),
        .match = platform_match(platform, &measured->platform), .tolerances = recorded->tolerances);

    LIST_BEGIN(comparison->metrics);
    FOR_EACH (metric, measured->metrics)
        take_metric(comparison, recorded, measured, metric->name);
    compare_all(comparison, recorded, measured);
    FOR_EACH (metric, recorded->metrics)
        if (!LIST_FIND(measured->metrics, metric->name))
            *LIST_PUSH(comparison->not_measured) = metric->name;

    /* One that was renamed or misspelt is no longer compared. */
    FOR_EACH (phase, recorded->phases)
        if (gates_retained(measured) && !LIST_FIND(measured->phases, phase->name))
            texts_add(&comparison->not_measured, "phase '%s'", phase->name);
    return comparison;
}
