#include "report/render/plot.h"

#include "report/chart/charts.h"
#include "report/words/verdict.h"

enum { ROWS = 5, MAX_COLUMNS = 60, LABEL_WIDTH = 10, STEPS_PER_ROW = 8 };

struct glyphs {
    const char *fills[STEPS_PER_ROW + 1], *axis, *tick, *corner, *rule;
};

static const struct glyphs unicode = {
    {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"}, "│", "┤", "└", "─"};
static const struct glyphs ascii = {
    {" ", "_", "_", ".", ".", ":", ":", "#", "#"}, "|", "|", "+", "-"};

/* The series at the right edge of each column, along straight lines between its points. */
static void resample(const struct result_series *series, double *columns, size_t count)
{
    const double *xs = series->iterations.items, *ys = series->values.items;
    size_t last = series->iterations.count - 1, next = 1;

    for (size_t i = 0; i < count; i++) {
        double x = xs[0] + (xs[last] - xs[0]) * (double)(i + 1) / (double)count;
        while (next < last && xs[next] < x)
            next++;
        double width = xs[next] - xs[next - 1];
        double part = width > 0 ? (x - xs[next - 1]) / width : 1;
        columns[i] = ys[next - 1] + part * (ys[next] - ys[next - 1]);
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

static void draw_x_axis(const struct terminal *terminal, const struct glyphs *glyphs,
                        const struct chart *chart, size_t count)
{
    const struct numbers xs = chart->metric->series.iterations;
    const char *first = sentence_number(xs.items[0]);
    const char *label = pool_printf("%ss", result_step(chart->result));
    const int gap = (int)count - (int)strlen(first) - (int)strlen(label) - 1;
    char rule[MAX_COLUMNS * sizeof "─"], *end = rule;

    for (size_t i = 0; i < count; i++)
        end = stpcpy(end, glyphs->rule);
    terminal_print(terminal, TONE_FAINT, "%*s %s%s\n%*s  %s%*s %s\n", LABEL_WIDTH, "",
                   glyphs->corner, rule, LABEL_WIDTH, "", first, gap > 0 ? gap : 0,
                   sentence_number(xs.items[xs.count - 1]), label);
}

void plot_chart(const struct terminal *terminal, const char *title, const struct chart *chart)
{
    const struct result_metric *metric = chart->metric;
    const struct glyphs *glyphs = terminal->unicode ? &unicode : &ascii;
    size_t room = terminal->width - LABEL_WIDTH - 4,
           count = room < MAX_COLUMNS ? room : MAX_COLUMNS;
    double columns[MAX_COLUMNS], low = 0, high = 0;
    int heights[MAX_COLUMNS];

    if (chart->draw != chart_series || metric->series.iterations.count < 2)
        return;
    resample(&metric->series, columns, count);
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
                       labelled ? sentence_amount(metric->unit, row ? high : low) : "",
                       labelled ? glyphs->tick : glyphs->axis);
        draw_row(terminal, glyphs, heights, count, row);
    }
    draw_x_axis(terminal, glyphs, chart, count);
}
