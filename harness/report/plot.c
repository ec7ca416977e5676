#include "report/plot.h"

#include "report/sentence.h"

#include <math.h>
#include <string.h>

enum { ROWS = 5, MAX_COLUMNS = 60, LABEL_WIDTH = 10, STEPS_PER_ROW = 8 };

struct glyphs {
    const char *fills[STEPS_PER_ROW + 1], *axis, *tick, *corner, *rule;
};

static const struct glyphs unicode = {
    {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"}, "│", "┤", "└", "─"};
static const struct glyphs ascii = {
    {" ", "_", "_", ".", ".", ":", ":", "#", "#"}, "|", "|", "+", "-"};

static double element(const json_t *array, size_t index)
{
    return json_number_value(json_array_get(array, index));
}

/* The series at the right edge of each column, along straight lines between its points. */
static void resample(const json_t *xs, const json_t *ys, double *columns, size_t count)
{
    size_t last = json_array_size(xs) - 1, next = 1;
    double start = element(xs, 0), span = element(xs, last) - start;

    for (size_t i = 0; i < count; i++) {
        double x = start + span * (double)(i + 1) / (double)count;
        while (next < last && element(xs, next) < x)
            next++;
        double width = element(xs, next) - element(xs, next - 1);
        double part = width > 0 ? (x - element(xs, next - 1)) / width : 1;
        columns[i] = element(ys, next - 1) + part * (element(ys, next) - element(ys, next - 1));
    }
}

static void draw_row(const struct terminal *terminal, const struct glyphs *glyphs,
                     const int *heights, size_t count, int row)
{
    while (count > 0 && heights[count - 1] <= row * STEPS_PER_ROW)
        count--;
    for (size_t i = 0; i < count; i++) {
        int fill = heights[i] - row * STEPS_PER_ROW;
        fill = fill > STEPS_PER_ROW ? STEPS_PER_ROW : fill;
        fputs(glyphs->fills[fill < 0 ? 0 : fill], terminal->stream);
    }
    fputc('\n', terminal->stream);
}

void plot_series(const struct terminal *terminal, const char *title, const json_t *metric,
                 const char *x_label)
{
    const json_t *series = json_object_get(metric, "series");
    const json_t *xs = json_object_get(series, "iterations"),
                 *ys = json_object_get(series, "values");
    const struct glyphs *glyphs = terminal->unicode ? &unicode : &ascii;
    size_t room = terminal->width - LABEL_WIDTH - 4,
           count = room < MAX_COLUMNS ? room : MAX_COLUMNS;
    double columns[MAX_COLUMNS], low = 0, high = 0;
    int heights[MAX_COLUMNS];

    if (json_array_size(xs) < 2)
        return;
    resample(xs, ys, columns, count);
    for (size_t i = 0; i < count; i++) {
        low = fmin(low, columns[i]);
        high = fmax(high, columns[i]);
    }

    /* A series that never moves needs one row. Every column shows at least a sliver. */
    int rows = high > low ? ROWS : 1;
    for (size_t i = 0; i < count; i++) {
        const double share = high > low ? fmin(fmax((columns[i] - low) / (high - low), 0), 1) : 0;
        heights[i] = 1 + (int)lround(share * (rows * STEPS_PER_ROW - 1));
    }

    terminal_print(terminal, TONE_FAINT, "\n  %s\n", title);
    for (int row = rows - 1; row >= 0; row--) {
        bool labelled = row == 0 || row == rows - 1;
        terminal_print(terminal, TONE_FAINT, "%*s %s", LABEL_WIDTH,
                       labelled ? sentence_amount(metric, row ? high : low).text : "",
                       labelled ? glyphs->tick : glyphs->axis);
        draw_row(terminal, glyphs, heights, count, row);
    }

    char rule[MAX_COLUMNS * sizeof "─"], *end = rule;
    for (size_t i = 0; i < count; i++)
        end = stpcpy(end, glyphs->rule);
    struct formatted first = format_number(element(xs, 0));
    int gap = (int)count - (int)strlen(first.text) - (int)strlen(x_label) - 1;
    terminal_print(terminal, TONE_FAINT, "%*s %s%s\n%*s  %s%*s %s\n", LABEL_WIDTH, "",
                   glyphs->corner, rule, LABEL_WIDTH, "", first.text, gap > 0 ? gap : 0,
                   format_number(element(xs, json_array_size(xs) - 1)).text, x_label);
}
