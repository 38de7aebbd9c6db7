#include "runtime/report/svg.h"

#include "runtime/support/memory.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <string.h>

constexpr int PLOT_HEIGHT = 270;
constexpr int LEFT = 62;
constexpr int RIGHT = PICTURE_WIDTH - 16;
constexpr int TOP = 10;
constexpr int BOTTOM = 232;
constexpr int MOST_TICKS = 8;
constexpr int AXIS_NAME_LENGTH = 36;

static void put_byte(FILE *page, char byte) {
    if (strchr("<>&\"'", byte) || (iscntrl((unsigned char)byte) && byte != '\n'))
        fprintf(page, "&#%d;", byte);
    else
        fputc(byte, page);
}

void put_escaped(FILE *page, const char *text) {
    while (*text)
        put_byte(page, *text++);
}

void put_shortened(FILE *page, const char *text, int most) {
    const char *end = text;
    for (; *end && ((*end & 0xC0) == 0x80 || most-- > 0); end++)
        put_byte(page, *end);
    if (!*end)
        return;
    fputs("…<title>", page);
    put_escaped(page, text);
    fputs("</title>", page);
}

void open_figure(FILE *page, const char *id, const char *title, int height) {
    fprintf(page,
            "<section id=\"%s\"><h2>%s</h2>\n"
            "<svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"%s\">\n",
            id, title, PICTURE_WIDTH, height, title);
}

void close_figure(FILE *page) { fputs("</svg></section>\n", page); }

// The first seven are Okabe and Ito's, which colour-blind readers can tell apart.
const char *series_colour(int index) {
    static const char *const colours[] = {"#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9",
                                          "#d55e00", "#f0e442", "#7a5195", "#8c8c8c", "#8c564b"};
    return colours[index % COUNT_OF(colours)];
}

void put_legend(FILE *page, const char *const *names, int count) {
    fputs("</svg><p class=\"legend\">", page);
    for (int i = 0; i < count; i++) {
        fprintf(page, "<span><i style=\"background:%s\"></i>", series_colour(i));
        put_escaped(page, names[i]);
        fputs("</span> ", page);
    }
    fputs("</p></section>\n", page);
}

Axis empty_axis(const char *name) { return (Axis){.name = name, .low = DBL_MAX, .high = -DBL_MAX}; }

void axis_include(Axis *axis, double value) {
    axis->low = fmin(axis->low, value);
    axis->high = fmax(axis->high, value);
}

void axis_pad(Axis *axis) {
    if (axis->logarithmic) {
        double factor = pow(axis->high / axis->low, 0.05);
        axis->low /= factor;
        axis->high *= factor;
        return;
    }
    double margin = (axis->high - axis->low) * 0.05;
    if (margin <= fabs(axis->low) * 1e-14)
        margin = axis->low == 0 ? 1 : fabs(axis->low) * 0.05;
    axis->low -= margin;
    axis->high += margin;
}

static double fraction_along(const Axis *axis, double value) {
    return axis->logarithmic ? log(value / axis->low) / log(axis->high / axis->low)
                             : (value - axis->low) / (axis->high - axis->low);
}

double plot_x(const Plot *plot, double value) {
    return LEFT + fraction_along(&plot->x, value) * (RIGHT - LEFT);
}

double plot_y(const Plot *plot, double value) {
    return BOTTOM - fraction_along(&plot->y, value) * (BOTTOM - TOP);
}

// Multiples of 1, 2 or 5 times a power of ten; on a logarithmic axis, powers of ten.
static int choose_ticks(const Axis *axis, double ticks[MOST_TICKS]) {
    double low = axis->logarithmic ? log10(axis->low) : axis->low;
    double high = axis->logarithmic ? log10(axis->high) : axis->high;
    double least = (high - low) / 6, step = exp10(floor(log10(least)));
    step *= least <= step ? 1 : least <= 2 * step ? 2 : least <= 5 * step ? 5 : 10;
    if (axis->whole || axis->logarithmic)
        step = fmax(step, 1);
    int count = 0;
    for (; count < MOST_TICKS && (ceil(low / step) + count) * step <= high; count++) {
        double tick = (ceil(low / step) + count) * step;
        ticks[count] = axis->logarithmic ? exp10(tick) : tick;
    }
    return count;
}

static void put_axis_name(FILE *page, const char *name, const char *place) {
    fprintf(page, "<text %s class=\"middle\">", place);
    put_shortened(page, name, AXIS_NAME_LENGTH);
    fputs("</text>\n", page);
}

void open_plot(FILE *page, const char *id, const char *title, const Plot *plot) {
    open_figure(page, id, title, PLOT_HEIGHT);
    double ticks[MOST_TICKS];
    for (int i = 0, count = choose_ticks(&plot->x, ticks); i < count; i++)
        fprintf(page,
                "<path class=\"grid\" d=\"M%.1f %dV%d\"/>"
                "<text x=\"%.1f\" y=\"%d\" class=\"middle tick\">%g</text>\n",
                plot_x(plot, ticks[i]), TOP, BOTTOM, plot_x(plot, ticks[i]), BOTTOM + 14, ticks[i]);
    for (int i = 0, count = choose_ticks(&plot->y, ticks); i < count; i++)
        fprintf(page,
                "<path class=\"grid\" d=\"M%d %.1fH%d\"/>"
                "<text x=\"%d\" y=\"%.1f\" class=\"end tick\">%g</text>\n",
                LEFT, plot_y(plot, ticks[i]), RIGHT, LEFT - 5, plot_y(plot, ticks[i]) + 3,
                ticks[i]);
    fprintf(page, "<path class=\"axes\" d=\"M%d %dV%dH%d\"/>\n", LEFT, TOP, BOTTOM, RIGHT);
    char place[64];
    snprintf(place, sizeof place, "x=\"%d\" y=\"%d\"", (LEFT + RIGHT) / 2, PLOT_HEIGHT - 6);
    put_axis_name(page, plot->x.name, place);
    snprintf(place, sizeof place, "transform=\"translate(12 %d)rotate(-90)\"", (TOP + BOTTOM) / 2);
    put_axis_name(page, plot->y.name, place);
}

void put_dot(FILE *page, const Plot *plot, double x, double y, int series) {
    fprintf(page, "<circle class=\"dot\" cx=\"%.1f\" cy=\"%.1f\" r=\"2.4\" fill=\"%s\"/>\n",
            plot_x(plot, x), plot_y(plot, y), series_colour(series));
}
