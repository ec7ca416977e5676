#include "baseline/moves.h"

#include "model/libraries.h"

#include <ctype.h>

/* Growth has moved if this much of what one place gains is missing from the others. */
static const double LEAST_MOVED_SHARE = 0.5;

/* Steps under this share of a known pool are its own bookkeeping, such as a list of its blocks. */
static const double BOOKKEEPING_SHARE = 0.01;

struct balance {
    double before, now;
    double gained, lost;
};

static void weigh(struct balance *balance, double before, double now)
{
    balance->before += before;
    balance->now += now;
    balance->gained += fmax(0, now - before);
    balance->lost += fmax(0, before - now);
}

bool moves_may_involve(const char *metric)
{
    const struct metric_spec *spec = metric_spec_named(metric);

    return spec && !spec->library && spec->unit == UNIT_BYTES && !spec->advisory;
}

static double growth_of(const struct entry *entry, const char *name)
{
    const struct recorded_metric *metric = LIST_FIND(entry->metrics, name);

    return metric && metric->verdict == VERDICT_GROWING ? metric->slope : 0;
}

bool moves_between_metrics(const struct entry *recorded, const struct entry *measured,
                           double tolerance)
{
    struct balance balance = {0};
    bool any_rose = false;

    FOR_EACH (metric, measured->metrics) {
        if (!moves_may_involve(metric->name))
            continue;

        const double before = growth_of(recorded, metric->name),
                     now = growth_of(measured, metric->name);
        weigh(&balance, before, now);
        any_rose |= now > before * (1 + tolerance);
    }
    return any_rose && balance.lost >= LEAST_MOVED_SHARE * balance.gained &&
           balance.now <= balance.before * (1 + tolerance);
}

/* An upgrade can turn the same line of source from H5Oget_info2 into H5Oget_info3. */
static bool is_same_call(const struct cause *a, const struct cause *b)
{
    const size_t length = strlen(a->entry);

    if (strcmp(a->entry, b->entry) == 0)
        return true;
    return library_named(a->library) && length > 0 &&
           isdigit((unsigned char)a->entry[length - 1]) && strlen(b->entry) == length &&
           strncmp(a->entry, b->entry, length - 1) == 0 &&
           isdigit((unsigned char)b->entry[length - 1]);
}

bool moves_is_same_cause(const struct cause *a, const struct cause *b)
{
    if (strcmp(a->library, b->library) != 0)
        return false;
    if (*a->library)
        return is_same_call(a, b);
    return !*a->function || !*b->function || strcmp(a->function, b->function) == 0;
}

static double slope_like(const struct entry *entry, const struct cause *cause)
{
    double slope = 0;

    FOR_EACH (other, entry->causes)
        if (strcmp(other->metric, cause->metric) == 0 && moves_is_same_cause(other, cause))
            slope += other->slope;
    return slope;
}

static bool is_beside(const struct cause *other, const struct cause *cause)
{
    return strcmp(other->metric, cause->metric) == 0 && strcmp(other->library, cause->library) == 0;
}

/*
 * A pool grows under whichever call finds it empty. So what one call gains is not new if the
 * library's other calls have lost it, and the known growth is still there.
 */
static bool moved_between_calls(const struct entry *recorded, const struct entry *measured,
                                const struct cause *cause)
{
    const struct library_spec *library = library_named(cause->library);
    const bool recycles = library && library->recycles;
    struct balance balance = {0};
    double pooled = 0;

    /* A steady leak that was fixed has left no pool for another call to find empty. */
    FOR_EACH (own, recorded->causes) {
        if (!is_beside(own, cause))
            continue;
        if (recycles || own->pool || cause->pool)
            weigh(&balance, own->slope, slope_like(measured, own));
        else
            weigh(&balance, 0, fmax(0, slope_like(measured, own) - own->slope));
        pooled += recycles || own->pool ? own->slope : 0;
    }
    FOR_EACH (own, measured->causes)
        if (is_beside(own, cause) && slope_like(recorded, own) == 0)
            weigh(&balance, 0, own->slope);

    const double gain = cause->least_slope - slope_like(recorded, cause);
    return *cause->library && balance.before > 0 &&
           (balance.lost >= LEAST_MOVED_SHARE * gain ||
            (cause->pool && gain < BOOKKEEPING_SHARE * pooled)) &&
           balance.now >= LEAST_MOVED_SHARE * balance.before;
}

static bool has_causes(const struct entry *entry, const char *metric)
{
    FOR_EACH (cause, entry->causes)
        if (strcmp(cause->metric, metric) == 0)
            return true;
    return false;
}

/* Another kind of memory is taken by other code, so within a library the call may differ too. */
static bool moved_from_other_metric(const struct entry *recorded, const struct cause *cause)
{
    FOR_EACH (metric, recorded->metrics)
        if (*cause->library && moves_may_involve(metric->name) &&
            metric->verdict == VERDICT_GROWING && !has_causes(recorded, metric->name))
            return true;
    FOR_EACH (own, recorded->causes)
        if (moves_may_involve(own->metric) &&
            (*cause->library ? strcmp(own->library, cause->library) == 0
                             : moves_is_same_cause(own, cause)))
            return true;
    return false;
}

enum cause_standing moves_judge_cause(const struct entry *recorded, const struct entry *measured,
                                      const struct cause *cause, bool moved, double *before)
{
    *before = slope_like(recorded, cause);
    if (!cause->is_certain ||
        (growth_of(recorded, cause->metric) > 0 && !has_causes(recorded, cause->metric)) ||
        (moved && moves_may_involve(cause->metric) && moved_from_other_metric(recorded, cause)))
        return CAUSE_KNOWN;

    /* A share of the growth is less exact than the whole, so it always has the wider tolerance. */
    const double tolerance = fmax(recorded->tolerances.slope, recorded->tolerances.slope_elsewhere);
    if ((*before > 0 && cause->least_slope <= *before * (1 + tolerance)) ||
        moved_between_calls(recorded, measured, cause))
        return CAUSE_KNOWN;
    return *before > 0 ? CAUSE_STEEPER : CAUSE_NEW;
}
