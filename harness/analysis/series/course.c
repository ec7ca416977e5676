#include "analysis/series/course.h"

#include "analysis/series/curve.h"
#include "analysis/series/floors.h"
#include "analysis/series/rises.h"

#include <math.h>
#include <unistd.h>

/* Lengths, in spans of the run. */
enum {
    WHOLE = FLOOR_SPANS - 1,
    JUMP = 3,
    WARM_UP = FLOOR_SPANS / 16,
    CLOSING = FLOOR_SPANS / 10, /* a job may write its results for so long after its work */
    LATE = FLOOR_SPANS / 6,     /* a shorter rise says nothing */
    STAGE = FLOOR_SPANS / 4,
    LASTING = FLOOR_SPANS / 3,
    HALF = FLOOR_SPANS / 2,
    MOST = 3 * FLOOR_SPANS / 4,
};

enum { COARSE = 4, FINE = 8 }; /* parts of a rise */

/* Of the size of the process. */
static const double NOTABLE = 0.08, LARGE = 0.1, ROOM_TO_DIE = 0.25;

/* Times the least gain. It takes more beside a large process. */
static const double SURE = 2, DOUBTFUL_IN_LARGE = 4, SURE_IN_LARGE = 32;

/* No part of a steady rise gains so little of the usual. A pace so much higher is another stage. */
static const double LEAST_PART = 0.25, OTHER_PACE = 3;

/* Each quarter gains at most this much of the last, as a logarithm does and a square root does not.
 */
static const double DYING = 0.73;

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

/* The run up to one span, as if it had ended there. */
struct view {
    const struct floors *floors;
    const struct course_scale *scale;
    int last;
    double kept[FLOOR_SPANS];
};

/* A stretch in which what is kept rises steadily. */
struct climb {
    int first, last;
    double gain; /* without any single jump */
};

static int length_of(struct climb climb)
{
    return climb.last - climb.first;
}

static double gain_between(const struct view *view, int first, int last)
{
    return view->kept[last] - view->kept[first];
}

static void cut_into_parts(const struct view *view, int first, int last, int parts, double *gains)
{
    for (int part = 0; part < parts; part++)
        gains[part] = gain_between(view, first + (last - first) * part / parts,
                                   first + (last - first) * (part + 1) / parts);
}

/* The most that is gained within a few spans. */
static double largest_jump(const struct view *view, int first, int last)
{
    double largest = 0;

    for (int span = first; span + JUMP <= last; span++)
        largest = fmax(largest, gain_between(view, span, span + JUMP));
    return largest;
}

/* A much faster rise is another stage, unless it is a single jump. */
static bool has_faster_part(const struct view *view, int first, int last, double usual)
{
    for (int part = 0; part < COARSE; part++) {
        const int from = first + (last - first) * part / COARSE;
        const int to = first + (last - first) * (part + 1) / COARSE;
        const double jump = part > 0 ? largest_jump(view, from - 1, to) : 0;

        if (gain_between(view, from, to) - jump > OTHER_PACE * usual)
            return true;
    }
    return false;
}

/* 0 unless the rise is steady. A short one must be so in finer parts, since steps may line up. */
static double steady_gain(const struct view *view, int first, int last)
{
    double gains[FINE];

    cut_into_parts(view, first, last, COARSE, gains);
    if (fmin(gains[0], gains[1]) > OTHER_PACE * fmax(gains[2], gains[3]) ||
        fmin(gains[2], gains[3]) > OTHER_PACE * fmax(gains[0], gains[1]))
        return 0;
    sort_few(gains, COARSE);

    const double usual = (gains[1] + gains[2]) / 2;
    if (gains[0] <= LEAST_PART * usual || has_faster_part(view, first, last, usual))
        return 0;
    cut_into_parts(view, first, last, FINE, gains);
    sort_few(gains, FINE);
    if (last - first < HALF && gains[1] <= LEAST_PART * usual * COARSE / FINE)
        return 0;
    return fmin(COARSE * usual, gain_between(view, first, last));
}

/* The spans for which memory of that amount has been held, and then given back after all. */
static int longest_loan(const struct view *view, double amount)
{
    int longest = 0, start = 0;
    double height = 0;

    for (int span = 0; span <= view->last; span++) {
        const double above = view->floors->value[span] - view->kept[span];
        if (above > 0) {
            height = fmax(height, above);
            continue;
        }
        if (height >= amount && span - start > longest)
            longest = span - start;
        start = span;
        height = 0;
    }
    return longest;
}

/* Leaves out the spans at either end in which next to nothing happens. */
static struct climb trim(const struct view *view, struct climb climb)
{
    const double trifle = climb.gain / FLOOR_SPANS / 2;
    const struct climb whole = climb;

    while (gain_between(view, whole.first, climb.first + 1) < trifle)
        climb.first++;
    while (gain_between(view, climb.last - 1, whole.last) < trifle)
        climb.last--;
    return climb;
}

static struct climb longest_climb(const struct view *view, int last)
{
    for (int first = 0; last - first >= LATE; first++) {
        const double gain = steady_gain(view, first, last);
        if (gain > 0)
            return (struct climb){first, last, gain};
    }
    return (struct climb){0};
}

static int longest_pause(const struct view *view, struct climb climb)
{
    int longest = 0;

    for (int span = climb.first, start = span; span <= climb.last; span++) {
        if (gain_between(view, start, span) > climb.gain / FLOOR_SPANS)
            start = span;
        longest = span - start > longest ? span - start : longest;
    }
    return longest;
}

static double size_at(const struct view *view, int span)
{
    return fmax(view->scale->size, fabs(view->kept[span]));
}

/* What a rise that slows from quarter to quarter has yet to gain; or infinity if it does not. */
static double left_to_gain(const struct view *view, int last)
{
    double quarters[4], halves[2], step = 0;

    cut_into_parts(view, 0, last, 4, quarters);
    cut_into_parts(view, 3 * last / 4, last, 2, halves);

    /* Of a staircase, a quarter may get one step fewer by chance. */
    for (int span = 3 * last / 4; span < last; span++)
        step = fmax(step, gain_between(view, span, span + 1) - quarters[3] / 8);
    if (quarters[2] >= DYING * quarters[1] || quarters[3] + step >= DYING * quarters[2])
        return INFINITY;

    /* A leak that follows a faster stage also slows, but then goes straight on. */
    const double ratio = quarters[3] / quarters[2];
    if (ratio < 0.5 && halves[1] > (1 + sqrt(ratio)) / 2 * halves[0])
        return INFINITY;
    return quarters[3] * ratio / (1 - ratio);
}

/* The span in which the climb begins to be given back; or 0, unless half of it is. */
static int release_of(const struct view *view, struct climb climb)
{
    int start = 0;

    for (int span = climb.last + 1; span <= WHOLE; span++) {
        const double released = view->kept[climb.last] - view->floors->value[span];

        if (released <= climb.gain / FLOOR_SPANS)
            start = 0;
        else if (!start)
            start = span;
        if (released > climb.gain / 2)
            return start;
    }
    return 0;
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
static struct ruling weigh_amount(const struct view *view, struct climb climb)
{
    const struct course_scale *scale = view->scale;
    const double rate = climb.gain / (length_of(climb) * view->floors->length / FLOOR_SPANS);
    const bool is_notable = climb.gain >= NOTABLE * size_at(view, climb.last);
    const bool has_doubled = climb.gain >= view->kept[climb.last] / 2;
    const int costly_for = rate >= scale->costly_rate ? length_of(climb) : 0;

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

/* Where it stops rising: at its end, or later if something faster follows without a pause. */
static int end_of_rising(const struct view *view, struct climb climb, int release)
{
    const double *value = view->floors->value, pace = climb.gain / length_of(climb);
    int end = climb.last;

    for (int span = end + 1; span <= (release ? release - 1 : WHOLE) && span - end <= JUMP; span++)
        if (value[span] - value[end] > OTHER_PACE * pace * (span - end))
            end = span;
    return end;
}

/* By when it began and ended, and what came after it. */
static struct ruling weigh_timing(const struct view *view, struct climb climb, int unseen)
{
    const int release = release_of(view, climb), length = length_of(climb);
    const int still = (release ? release : WHOLE) - end_of_rising(view, climb, release) - unseen;
    const bool is_large = climb.gain >= LARGE * size_at(view, climb.last);

    if (still > CLOSING && still > 3 * longest_pause(view, climb) / 2)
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
static struct finding examine(const struct view *view)
{
    struct climb climb = longest_climb(view, view->last);

    if (climb.gain <= 0)
        return (struct finding){0};

    /* What is younger than garbage has been may be garbage too. */
    const int loan = longest_loan(view, climb.gain / 4), unseen = loan + loan / 4;
    const struct climb all = trim(view, climb);
    if (unseen > 0)
        climb = longest_climb(view, view->last - unseen);
    if (climb.gain <= 0)
        return (struct finding){all, passes(COURSE_SAWTOOTH), all.gain >= view->scale->least};

    const int end = climb.last;
    climb = trim(view, climb);

    const struct ruling amount = weigh_amount(view, climb);
    const struct ruling timing = weigh_timing(view, climb, unseen);
    const struct ruling ruling = timing.verdict <= amount.verdict ? timing : amount;
    const double left = left_to_gain(view, end);
    if (isinf(left) || ruling.course == COURSE_SETTLED)
        return (struct finding){climb, ruling, false};
    if (verdict_passes(ruling.verdict) || left <= ROOM_TO_DIE * size_at(view, end))
        return (struct finding){climb, passes(COURSE_DYING), true};
    return (struct finding){climb, doubts(DOUBT_SLOWING), true};
}

/* Tries each end from the last backwards, since a job frees what it has gathered. */
static struct finding find_worst(const struct floors *floors, const struct course_scale *scale)
{
    struct view view = {floors, scale, .last = WHOLE};
    struct finding worst = {0};

    for (; view.last >= STAGE && !worst.is_final; view.last--) {
        floors_kept(floors, view.last, view.kept);

        const struct finding found = examine(&view);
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

/* A climb may begin with the end of another at quite a different pace, such as start-up. */
static int start_of_pace(const struct floors *floors, struct climb climb)
{
    const int middle = (climb.first + climb.last) / 2;
    const double late = floors_rate(floors, middle, climb.last).slope;
    int first = climb.first;

    for (; first < middle && late > 0; first++) {
        const double early = floors_rate(floors, first, first + LATE).slope;
        if (early <= OTHER_PACE * late && (early <= 0 || OTHER_PACE * early >= late))
            break;
    }
    return first;
}

static void set_slope(struct judgement *result, const struct floors *floors, struct climb climb)
{
    const double mean = climb.gain / (length_of(climb) * floors->length / FLOOR_SPANS);

    if (length_of(climb) >= LASTING)
        climb.first = start_of_pace(floors, climb);

    const struct floor_rate rate = floors_rate(floors, climb.first, climb.last);

    result->slope = rate.slope > 0 ? rate.slope : mean;
    result->slope_low = fmin(rate.low, result->slope);
    result->slope_high = fmax(rate.high, result->slope);
    result->from = (int64_t)floors->time[climb.first];
    result->to = climb.last == WHOLE ? (int64_t)floors->length : (int64_t)floors->time[climb.last];
}

static enum growth_shape shape_of(const struct floors *floors, struct climb climb)
{
    struct view view = {floors, .last = climb.last};
    double gains[4];

    floors_kept(floors, climb.last, view.kept);
    cut_into_parts(&view, climb.first, climb.last, 4, gains);
    if (DYING * gains[3] > gains[1] && gains[3] > gains[2] && gains[2] > gains[1] &&
        gains[1] > gains[0])
        return SHAPE_ACCELERATING;
    return longest_pause(&view, climb) > length_of(climb) / 8 ? SHAPE_STEPS : SHAPE_LINEAR;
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
    struct view view = {floors, scale, .last = end_of_work(floors)};
    const int first = course == COURSE_DYING ? 3 * view.last / 4 : view.last / 2;
    const double ticks = (view.last - first) * floors->length / FLOOR_SPANS;
    double gains[4];

    floors_kept(floors, view.last, view.kept);
    cut_into_parts(&view, first, view.last, 4, gains);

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
            result.shape = shape_of(&floors, found.climb);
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
