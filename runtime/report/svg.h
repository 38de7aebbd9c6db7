// Escaped text and plots, for the report.
#ifndef RUNTIME_REPORT_SVG_H
#define RUNTIME_REPORT_SVG_H

#include <stdio.h>

// In the picture's own units, which are about a pixel on a phone.
constexpr int PICTURE_WIDTH = 360;

// All text that comes from a user goes through one of these two.
void put_escaped(FILE *page, const char *text);
// For inside a <text>: at most that many characters, with the whole as a tooltip.
void put_shortened(FILE *page, const char *text, int most);

// `id` and `title` are our own text. Each is a card on the page.
void open_figure(FILE *page, const char *id, const char *title, int height);
void close_figure(FILE *page);

const char *series_colour(int index);
// Closes the figure too.
void put_legend(FILE *page, const char *const *names, int count);

typedef struct {
    const char *name;
    double low, high;
    bool logarithmic, whole; // `whole`: ticks fall on whole numbers only
} Axis;

Axis empty_axis(const char *name);
void axis_include(Axis *axis, double value);
// Adds a margin on both sides, and gives a lone value some room.
void axis_pad(Axis *axis);

typedef struct {
    Axis x, y;
} Plot;

// Opens a figure, and draws its axes and grid.
void open_plot(FILE *page, const char *id, const char *title, const Plot *plot);
double plot_x(const Plot *plot, double value);
double plot_y(const Plot *plot, double value);
void put_dot(FILE *page, const Plot *plot, double x, double y, int series);

#endif
