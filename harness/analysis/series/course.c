#include "analysis/series/course.h"

#include "analysis/series/climb.h"
#include "analysis/series/curve.h"
#include "analysis/series/rises.h"

#include <math.h>
#include <unistd.h>

/* Lengths, in spans of the run. */
enum {
    WARM_UP = FLOOR_SPANS / 16,
    CLOSING = FLOOR_SPANS / 10, /* a job may write its results for so long after its work */
    STAGE = FLOOR_SPANS / 4,
    LASTING = FLOOR_SPANS / 3,
    MOST = 3 * FLOOR_SPANS / 4,
};

/* Of the size of the process. */
static const double NOTABLE = 0.08, LARGE = 0.1, ROOM_TO_DIE = 0.25;

/* Times the least gain. It takes more beside a large process. */
static const double SURE = 2, DOUBTFUL_IN_LARGE = 4, SURE_IN_LARGE = 32;

static const double SECONDS_PER_HOUR = 3600;

struct course_scale course_scale_of(enum course_measure measure, double period)
{
    const double hours = period / SECONDS_PER_HOUR;

    /* 4 MB an hour is 0.7 GB a week, and 40 MB an hour is 1 GB a day. */
    if (measure == COURSE_OF_BYTES)
        return (struct course_scale){1, 256e3, 256e3, 0, 4e6 * hours, 40e6 * hours};
    if (measure == COURSE_OF_PAGES)
        return (struct course_scale){4.0 * getpagesize(), 4e6, 16e6, 0, 4e6 * hours, 40e6 * hours};
    return (struct course_scale){1, 16, 64, 0, 1 * hours, 40 * hours};
}

static double size_at(const struct view *view, const struct course_scale *scale, int span)
{
    return fmax(scale->size, fabs(view->kept[span]));
}

struct ruling {
    enum verdict verdict;
    enum course course; /* of a pass */
    enum doubt doubt;
};

static const struct ruling GROWS = {VERDICT_GROWING, .course = COURSE_UNSTATED};

static struct ruling passes(enum course course)
{
    return (struct ruling){VERDICT_BOUNDED, .course = course};
}

static struct ruling doubts(enum doubt doubt)
{
    return (struct ruling){VERDICT_INCONCLUSIVE, .doubt = doubt};
}

/* By its amount alone. */
static struct ruling weigh_amount(const struct view *view, const struct course_scale *scale,
                                  struct climb climb)
{
    const double rate = climb.gain / (climb_length(climb) * view->floors->length / FLOOR_SPANS);
    const bool is_notable = climb.gain >= NOTABLE * size_at(view, scale, climb.last);
    const bool has_doubled = climb.gain >= view->kept[climb.last] / 2;
    const int costly_for = rate >= scale->costly_rate ? climb_length(climb) : 0;

    if (climb.gain < scale->least || rate < scale->slight_rate)
        return passes(COURSE_SLIGHT);
    if ((is_notable && (has_doubled || climb.gain >= SURE * scale->least)) ||
        (costly_for >= HALF && climb.gain >= SURE_IN_LARGE * scale->least))
        return GROWS;
    if (is_notable || (costly_for >= LASTING && climb.gain >= DOUBTFUL_IN_LARGE * scale->least) ||
        (costly_for >= MOST && climb.gain >= scale->least_lasting))
        return doubts(DOUBT_SMALL_RISE);
    return passes(COURSE_SLIGHT);
}

/* By when it began and ended, and what came after it. */
static struct ruling weigh_timing(const struct view *view, const struct course_scale *scale,
                                  struct climb climb, int unseen)
{
    const int release = climb_release(view, climb), length = climb_length(climb);
    const int still =
        (release ? release : WHOLE) - climb_end_of_rising(view, climb, release) - unseen;
    const bool is_large = climb.gain >= LARGE * size_at(view, scale, climb.last);

    if (still > CLOSING && still > 3 * climb_longest_pause(view, climb) / 2)
        return still < STAGE && length >= HALF && is_large ? doubts(DOUBT_STOPPED_RECENTLY)
                                                           : passes(COURSE_SETTLED);
    if (release && WHOLE - release > CLOSING) {
        /* A job may well read more than it keeps. Once that is done, a stage has no such excuse. */
        const bool loads = climb.gain > view->kept[climb.first];
        return length >= (loads ? HALF : STAGE) && (is_large || length >= HALF)
                   ? GROWS
                   : passes(COURSE_GIVEN_BACK);
    }
    if (length >= LASTING)
        return GROWS;
    return is_large ? doubts(DOUBT_LATE_RISE) : passes(COURSE_SLIGHT);
}

struct finding {
    struct climb climb;
    struct ruling ruling;
    bool is_final; /* whatever rose earlier was more of the same */
};

/* Of the climb that leads up to the view's end. */
static struct finding examine(const struct view *view, const struct course_scale *scale)
{
    struct climb climb = climb_longest(view, view->last);

    if (climb.gain <= 0)
        return (struct finding){0};

    /* What is younger than garbage has been may be garbage too. */
    const int loan = view_longest_loan(view, climb.gain / 4), unseen = loan + loan / 4;
    const struct climb all = climb_trim(view, climb);
    if (unseen > 0)
        climb = climb_longest(view, view->last - unseen);
    if (climb.gain <= 0)
        return (struct finding){all, passes(COURSE_SAWTOOTH), all.gain >= scale->least};

    const int end = climb.last;
    climb = climb_trim(view, climb);

    const struct ruling amount = weigh_amount(view, scale, climb);
    const struct ruling timing = weigh_timing(view, scale, climb, unseen);
    const struct ruling ruling = timing.verdict <= amount.verdict ? timing : amount;
    const double left = view_left_to_gain(view, end);
    if (isinf(left) || ruling.course == COURSE_SETTLED)
        return (struct finding){climb, ruling, false};
    if (verdict_passes(ruling.verdict) || left <= ROOM_TO_DIE * size_at(view, scale, end))
        return (struct finding){climb, passes(COURSE_DYING), true};
    return (struct finding){climb, doubts(DOUBT_SLOWING), true};
}

/* Tries each end from the last backwards, since a job frees what it has gathered. */
static struct finding find_worst(const struct floors *floors, const struct course_scale *scale)
{
    struct view view = {floors, .last = WHOLE};
    struct finding worst = {0};

    for (; view.last >= STAGE && !worst.is_final; view.last--) {
        floors_kept(floors, view.last, view.kept);

        const struct finding found = examine(&view, scale);
        if (found.ruling.verdict > worst.ruling.verdict)
            worst = found;
        worst.is_final = found.is_final || worst.ruling.verdict == VERDICT_GROWING;
    }
    return worst;
}

/* A table that doubles takes too few steps to be steady, but each comes when it is due. */
static bool find_doubling(const struct sketch *series, const struct floors *floors,
                          const struct course_scale *scale, struct judgement *result)
{
    struct curve curve;
    double slope, margin;

    curve_from_sketch(&curve, series);

    const double noise = fmax(2 * curve_noise(&curve, curve.length / 4), scale->least / 4);
    if (!staircase_find(&curve, noise, &slope, &margin) || slope < scale->slight_rate ||
        slope * curve.length < fmax(4 * scale->least, LARGE * scale->size) ||
        floors->value[WHOLE] - floors->value[LASTING] < slope * curve.length / 4)
        return false;
    *result = (struct judgement){.verdict = VERDICT_GROWING,
                                 .shape = SHAPE_STEPS,
                                 .slope = slope,
                                 .slope_low = fmax(0, slope - margin),
                                 .slope_high = slope + margin,
                                 .to = series->last.iteration};
    return true;
}

static void set_slope(struct judgement *result, const struct floors *floors, struct climb climb)
{
    const double mean = climb.gain / (climb_length(climb) * floors->length / FLOOR_SPANS);

    if (climb_length(climb) >= LASTING)
        climb.first = climb_start_of_pace(floors, climb);

    const struct floor_rate rate = floors_rate(floors, climb.first, climb.last);

    result->slope = rate.slope > 0 ? rate.slope : mean;
    result->slope_low = fmin(rate.low, result->slope);
    result->slope_high = fmax(rate.high, result->slope);
    result->from = (int64_t)floors->time[climb.first];
    result->to = climb.last == WHOLE ? (int64_t)floors->length : (int64_t)floors->time[climb.last];
}

/* The last span before the series falls for good. */
static int end_of_work(const struct floors *floors)
{
    int last = WHOLE;

    for (int span = WHOLE - 1; span >= WHOLE - STAGE; span--)
        if (floors->value[span] > floors->value[last] && last - span <= CLOSING)
            last = span;
    return last;
}

/* Steady growth would show in every part of the second half, and a one-time step in only one. */
static void set_passed(struct judgement *result, const struct floors *floors,
                       const struct course_scale *scale, enum course course)
{
    struct view view = {floors, .last = end_of_work(floors)};
    const int first = course == COURSE_DYING ? 3 * view.last / 4 : view.last / 2;
    const double ticks = (view.last - first) * floors->length / FLOOR_SPANS;
    double gains[4];

    floors_kept(floors, view.last, view.kept);
    view_cut_into_parts(&view, first, view.last, 4, gains);

    const double latest = fmax(gains[2], gains[3]);
    sort_few(gains, 4);

    const double usual = fmin(latest, (gains[1] + gains[2]) / 2);
    const double level = view.kept[view.last - WARM_UP], rise = level - view.kept[WARM_UP];
    const double trifle = fmax(scale->least, NOTABLE * fabs(level));
    int settled = 0;

    while (view.kept[settled] < level - trifle / 2)
        settled++;
    result->floor = (4 * usual + scale->resolution) / ticks;
    if (course == COURSE_SLIGHT)
        result->floor = fmax(result->floor, result->slope);
    result->verdict = rise >= trifle ? VERDICT_BOUNDED : VERDICT_FLAT;
    result->course = course ? course : rise >= trifle ? COURSE_SETTLED : COURSE_LEVEL;
    result->settled_at = (int64_t)floors->time[settled];
    result->slope = result->slope_low = 0;
    result->slope_high = result->floor;
}

struct judgement course_judge(const struct sketch *series, const struct course_scale *scale)
{
    struct judgement result = {VERDICT_INCONCLUSIVE, .doubt = DOUBT_TOO_SHORT};
    struct floors floors;

    if (series->count >= VERDICT_MIN_ITERATIONS / 2 &&
        series->last.iteration >= VERDICT_MIN_ITERATIONS) {
        floors_from_sketch(&floors, series);

        const struct finding found = find_worst(&floors, scale);
        result.verdict = found.ruling.verdict;
        result.doubt = found.ruling.doubt;
        if (found.climb.gain > 0)
            set_slope(&result, &floors, found.climb);
        if (result.verdict == VERDICT_GROWING)
            result.shape = climb_shape(&floors, found.climb);
        else if (!find_doubling(series, &floors, scale, &result) && verdict_passes(result.verdict))
            set_passed(&result, &floors, scale, found.ruling.course);
    }
    judgement_set_amounts(&result, series);
    return result;
}

void course_excuse(struct judgement *judgement, enum course course, double floor)
{
    judgement->verdict = VERDICT_BOUNDED;
    judgement->course = course;
    judgement->settled_at = judgement->to;
    judgement->slope = judgement->slope_low = 0;
    judgement->floor = judgement->slope_high = floor;
}

double course_level_at(const struct sketch *series, int64_t tick)
{
    const int64_t reach = series->last.iteration / FLOOR_SPANS;
    int64_t level = series->count > 0 ? series->points[0].value : 0;
    bool is_near = false;

    for (const struct sample *point = series->points;
         point < series->points + series->count && point->iteration <= tick; point++) {
        if (!is_near || point->value < level)
            level = point->value;
        is_near = point->iteration >= tick - reach;
    }
    return (double)level;
}
