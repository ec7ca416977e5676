#include "analysis/series/stages.h"

#include "analysis/series/floors.h"

#include <math.h>
#include <string.h>

/* In spans. */
enum { SHORTEST = 4, TEAR_DOWN = FLOOR_SPANS / 16, BRIEF = FLOOR_SPANS / 8 };

enum { FEWEST_TEETH = 3 };

/* A stage must differ from its neighbour's line by about this share of the job's memory. */
static const double TELLING_SHARE = 0.01;

/* Bytes. A smaller rise, unless it is large for the job, is a part of it starting up. */
static const double LEAST_CLIMB = 8e6;

/* A busy machine changes the pace of one stage by up to this factor. */
static const double LIKE_SLOPES = 2.5;

struct line {
    int first, end; /* spans; `end` is past the last */
    double mean, slope, error;
};

static struct line fit(const double *value, int first, int end)
{
    const double middle = (first + end - 1) / 2.0;
    struct line line = {first, end, .mean = 0};
    double across = 0, spread = 0, squares = 0;

    for (int span = first; span < end; span++)
        line.mean += value[span] / (end - first);
    for (int span = first; span < end; span++) {
        across += (span - middle) * (value[span] - line.mean);
        spread += (span - middle) * (span - middle);
        squares += (value[span] - line.mean) * (value[span] - line.mean);
    }
    line.slope = spread > 0 ? across / spread : 0;
    line.error = fmax(0, squares - line.slope * across);
    return line;
}

static double line_at(struct line line, double span)
{
    return line.mean + line.slope * (span - (line.first + line.end - 1) / 2.0);
}

static double gain_of(struct line line)
{
    return line.slope * (line.end - line.first);
}

/* Peaks no wider than this are no stages: a brief one, or the teeth of a sawtooth. */
static int widest_peak(const double *value, double telling)
{
    int teeth = 0, widest = 0, latest = -1;

    for (int span = 1; span < FLOOR_SPANS; span++) {
        if (value[span - 1] - value[span] < telling)
            continue;
        teeth += latest < 0 || span - latest > 1;
        if (latest >= 0 && span - latest > widest)
            widest = span - latest;
        latest = span;
    }
    if (teeth <= FEWEST_TEETH || widest < SHORTEST)
        return SHORTEST - 1;
    return widest < FLOOR_SPANS / 4 ? widest : SHORTEST - 1;
}

/* Leaves the highest level at each span that lasts for more than `width` spans around it. */
static void cut_peaks(double *value, int width)
{
    double cut[FLOOR_SPANS];

    for (int span = 0; span < FLOOR_SPANS; span++)
        cut[span] = -INFINITY;
    for (int first = 0; first < FLOOR_SPANS; first++) {
        const int end = first + width < FLOOR_SPANS ? first + width + 1 : FLOOR_SPANS;
        double lowest = INFINITY;

        if (end - first <= width && width >= SHORTEST)
            break; /* the last tooth is cut too, but a short rise at the end is not */
        for (int span = first; span < end; span++)
            lowest = fmin(lowest, value[span]);
        for (int span = first; span < end; span++)
            cut[span] = fmax(cut[span], lowest);
    }
    memcpy(value, cut, sizeof cut);
}

/* The lines with the least sum of squared errors, where each costs `price` more. Returns how many.
 */
static int partition(const double *value, double price, struct line *lines)
{
    double cost[FLOOR_SPANS + 1] = {0};
    struct line last[FLOOR_SPANS + 1];
    int counts[FLOOR_SPANS + 1] = {0};

    for (int end = 1; end <= FLOOR_SPANS; end++) {
        last[end] = fit(value, 0, end);
        cost[end] = last[end].error + price;
        counts[end] = 1;
        for (int first = 1; first < end; first++) {
            const struct line line = fit(value, first, end);
            const bool fits = end - first >= SHORTEST || end == FLOOR_SPANS;

            if (fits && cost[first] + line.error + price < cost[end]) {
                last[end] = line;
                cost[end] = cost[first] + line.error + price;
                counts[end] = counts[first] + 1;
            }
        }
    }
    for (int end = FLOOR_SPANS; end > 0; end = last[end].first)
        lines[counts[end] - 1] = last[end];
    return counts[FLOOR_SPANS];
}

static bool are_alike(struct line a, struct line b, double telling)
{
    const double step = line_at(b, b.first) - line_at(a, b.first);

    if (fabs(gain_of(a)) < telling && fabs(gain_of(b)) < telling)
        return fabs(step) < 4 * telling;
    return a.slope * b.slope > 0 && fabs(log(a.slope / b.slope)) < log(LIKE_SLOPES) &&
           fabs(step) < fabs(gain_of(a) + gain_of(b)) / 4;
}

static int join_alike(const double *value, struct line *lines, int count, double telling)
{
    int last = 0;

    for (int i = 1; i < count; i++) {
        if (are_alike(lines[last], lines[i], telling))
            lines[last] = fit(value, lines[last].first, lines[i].end);
        else
            lines[++last] = lines[i];
    }
    return last + 1;
}

static enum stage_kind kind_of(const double *value, struct line line, double telling)
{
    const double gain = gain_of(line), start = line_at(line, line.first);
    const int half = (line.first + line.end) / 2, after = line.end + SHORTEST;
    const bool is_kept = line.end < FLOOR_SPANS &&
                         value[after < FLOOR_SPANS ? after : FLOOR_SPANS - 1] > start + gain / 2;
    const double early = fit(value, line.first, half).slope,
                 late = fit(value, half, line.end).slope;

    if (fabs(gain) < telling)
        return STAGE_LEVEL;
    if (gain < 0)
        return STAGE_FALLS;
    if (line.end - line.first < BRIEF || gain < fmin(LEAST_CLIMB, start / 4) ||
        gain < 4 * telling || is_kept || fmin(early, late) < line.slope / 4)
        return STAGE_FILLS;
    return STAGE_CLIMBS;
}

struct stages stages_find(const struct sketch *series, const struct course_scale *scale)
{
    struct stages stages = {.count = 0};
    struct floors floors;
    struct line lines[FLOOR_SPANS];
    double highest = 0;

    if (series->count == 0)
        return stages;
    floors_from_sketch(&floors, series);
    cut_peaks(floors.value, SHORTEST - 1);
    for (int span = 0; span < FLOOR_SPANS; span++)
        highest = fmax(highest, floors.value[span]);

    const double telling = fmax(scale->least, TELLING_SHARE * highest);
    const double ticks = floors.length / FLOOR_SPANS;
    cut_peaks(floors.value, widest_peak(floors.value, telling));

    double price = FLOOR_SPANS * telling * telling;
    do {
        stages.count = partition(floors.value, price, lines);
        stages.count = join_alike(floors.value, lines, stages.count, telling);
        price *= 2;
    } while (stages.count > MOST_STAGES);

    /* Every job frees its memory at the end, and that is no stage. */
    while (stages.count > 1 && FLOOR_SPANS - lines[stages.count - 1].first <= TEAR_DOWN &&
           floors.value[FLOOR_SPANS - 1] < floors.value[lines[stages.count - 1].first - 1])
        stages.count--;
    for (int i = 0; i < stages.count; i++)
        stages.items[i] = (struct stage){
            .from = llround(lines[i].first * ticks),
            .to = llround((i + 1 < stages.count ? lines[i].end : FLOOR_SPANS) * ticks),
            .kind = kind_of(floors.value, lines[i], telling),
            .slope = lines[i].slope / ticks,
            .level = floors.value[lines[i].end - 1],
        };
    return stages;
}
