#include "report/chart/canvas.h"

#include "report/escape.h"
#include "report/words/verdict.h"

enum { MOST_STEPS = 6, KEY_WIDTH = 16, CHARACTER_WIDTH = 8 };

/* 1, 2 or 5 times a power of ten. */
static double round_step(double span, double least)
{
    const double rough = fmax(span / MOST_STEPS, least), power = pow(10, floor(log10(rough)));
    const double digit = rough / power;

    if (digit > 2)
        return power * (digit > 5 ? 10 : 5);
    return power * (digit > 1 ? 2 : 1);
}

struct axis axis_of_values(double low, double high, const char *unit)
{
    low = fmin(low, 0);
    high = fmax(high, 0);
    if (high == low)
        high = 1;

    const double step = round_step(high - low, high - low >= 1 ? 1 : 0);
    return (struct axis){step * floor(low / step), step * ceil(high / step), step, unit};
}

struct axis axis_of_counts(double low, double high)
{
    high = high > low ? high : low + 1;
    return (struct axis){low, high, round_step(high - low, high - low >= 1 ? 1 : 0), ""};
}

struct axis axis_of_times(double end)
{
    end = end > 0 ? end : 1;
    return (struct axis){0, end, round_step(end, 0), ""};
}

/* Bounded, so that no figure in a damaged result can make a page huge. */
static double share_of(const struct axis *axis, double value)
{
    return fmin(fmax((value - axis->low) / (axis->high - axis->low), -100), 100);
}

double canvas_x(const struct canvas *canvas, double x)
{
    return 100 * share_of(&canvas->x, x);
}

double canvas_y(const struct canvas *canvas, double y)
{
    return canvas->height * (1 - share_of(&canvas->y, y));
}

void canvas_open(const struct canvas *canvas, const char *description)
{
    fprintf(canvas->stream,
            "<svg class=\"chart\" width=\"100%%\" height=\"%d\" role=\"img\" aria-label=\"",
            canvas->height);
    escape_xml(canvas->stream, description);
    fputs("\">\n", canvas->stream);
}

void canvas_close(const struct canvas *canvas)
{
    fputs("</svg>\n", canvas->stream);
}

/* False once the ticks have run out. */
static bool tick_at(const struct axis *axis, int index, double *value)
{
    *value = axis->step * (ceil(axis->low / axis->step - 1e-9) + index) + 0.0;
    return index <= MOST_STEPS + 2 && *value <= axis->high + axis->step * 1e-9;
}

static void end_label(FILE *stream, const char *text)
{
    escape_xml(stream, text);
    fputs("</text>\n", stream);
}

void canvas_draw_x_axis(const struct canvas *canvas, const char *label)
{
    const int bottom = canvas->height;
    double value;

    for (int i = 0; tick_at(&canvas->x, i, &value); i++) {
        const double x = canvas_x(canvas, value);
        fprintf(canvas->stream,
                "<line class=\"rule\" x1=\"%.2f%%\" x2=\"%.2f%%\" y1=\"%d\" y2=\"%d\"/>"
                "<text class=\"middle%s\" x=\"%.2f%%\" y=\"%d\">",
                x, x, bottom, bottom + 4, i % 2 ? " minor" : "", x, bottom + 18);
        end_label(canvas->stream, sentence_amount(canvas->x.unit, value));
    }
    fprintf(canvas->stream,
            "<line class=\"rule\" x2=\"100%%\" y1=\"%d\" y2=\"%d\"/>"
            "<text class=\"middle\" x=\"50%%\" y=\"%d\">",
            bottom, bottom, bottom + 36);
    end_label(canvas->stream, label);
}

void canvas_draw_y_axis(const struct canvas *canvas)
{
    double value;

    for (int i = 0; tick_at(&canvas->y, i, &value); i++) {
        const double y = canvas_y(canvas, value);
        fprintf(canvas->stream,
                "<line class=\"grid\" x2=\"100%%\" y1=\"%.1f\" y2=\"%.1f\"/>"
                "<text class=\"end\" x=\"-8\" y=\"%.1f\">",
                y, y, y + 4);
        end_label(canvas->stream, sentence_amount(canvas->y.unit, value));
    }
}

void canvas_draw_path(const struct canvas *canvas, const char *class, const struct point *points,
                      size_t count)
{
    /* The clip is a little taller than the frame, to keep all of a line along its edge. */
    fprintf(canvas->stream,
            "<svg y=\"-2\" width=\"100%%\" height=\"%d\" viewBox=\"0 -2 100 %d\" "
            "preserveAspectRatio=\"none\"><path class=\"%s\" d=\"",
            canvas->height + 4, canvas->height + 4, class);
    for (size_t i = 0; i < count; i++)
        fprintf(canvas->stream, "%c%.2f %.1f", i ? 'L' : 'M', canvas_x(canvas, points[i].x),
                canvas_y(canvas, points[i].y));
    fputs("\"/></svg>\n", canvas->stream);
}

void canvas_draw_key(const struct canvas *canvas, int *offset, const char *class, const char *label)
{
    fprintf(canvas->stream, "<path class=\"key %s\" d=\"M%d -18h%d\"/><text x=\"%d\" y=\"-14\">",
            class, *offset, KEY_WIDTH, *offset + KEY_WIDTH + 5);
    end_label(canvas->stream, label);
    *offset += 2 * KEY_WIDTH + CHARACTER_WIDTH * (int)strlen(label);
}
