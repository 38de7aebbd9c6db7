// The network from top to bottom: a row for each line of its architecture.
#include "runtime/report/figures.h"

#include "runtime/report/svg.h"

#include <string.h>

constexpr int MOST_UNITS = 8;
constexpr int UNIT_SPACING = 15;
constexpr int CENTRE = 66;
constexpr int TEXT_LEFT = 138;
constexpr int TEXT_LENGTH = 34;
constexpr int TALL_ROW = 50;
constexpr int SHORT_ROW = 26;
constexpr int MARGIN = 22;

typedef struct {
    const char *text;
    int units; // 0 for a layer with no parameters
    size_t parameters;
    bool mixes; // whether each unit takes every unit above
    int y;
} Row;

static Row row_of(const Blueprint *blueprint, const char *text) {
    Row row = {.text = text};
    for (int i = 0; i < blueprint->parameter_count; i++) {
        const Parameter *parameter = &blueprint->parameters[i];
        size_t length = strlen(parameter->layer);
        if (strncmp(text, parameter->layer, length) != 0 || text[length] != ':')
            continue;
        row.units = parameter->shape[0];
        row.mixes |= parameter->rank > 1;
        if (strncmp(parameter->role, "running", strlen("running")) != 0)
            row.parameters += parameter_size(parameter);
    }
    return row;
}

static int drawn_units(const Row *row) { return row->units < MOST_UNITS ? row->units : MOST_UNITS; }

static double unit_x(const Row *row, int unit) {
    return CENTRE + (unit - (drawn_units(row) - 1) / 2.0) * UNIT_SPACING;
}

static void draw_links(FILE *page, const Row *above, const Row *row) {
    fputs("<path class=\"link\" d=\"", page);
    for (int from = 0; from < drawn_units(above); from++)
        for (int to = 0; to < drawn_units(row); to++)
            if (row->mixes || from == to)
                fprintf(page, "M%g %dL%g %d", unit_x(above, from), above->y, unit_x(row, to),
                        row->y);
    fputs("\"/>\n", page);
}

static void draw_row(FILE *page, const Row *row, int series) {
    for (int unit = 0; unit < drawn_units(row); unit++) {
        bool elided = row->units > MOST_UNITS && unit == MOST_UNITS - 2;
        if (elided)
            fprintf(page, "<text x=\"%g\" y=\"%d\" class=\"middle\">…</text>", unit_x(row, unit),
                    row->y + 1);
        else
            fprintf(page, "<circle cx=\"%g\" cy=\"%d\" r=\"5\" fill=\"%s\"/>", unit_x(row, unit),
                    row->y, series_colour(series));
    }
    fprintf(page, "<text x=\"%d\" y=\"%d\">", TEXT_LEFT, row->y + (row->parameters ? -2 : 4));
    put_shortened(page, row->text, TEXT_LENGTH);
    fputs("</text>\n", page);
    if (row->parameters)
        fprintf(page, "<text x=\"%d\" y=\"%d\" class=\"tick\">%zu parameters</text>\n", TEXT_LEFT,
                row->y + 11, row->parameters);
}

void draw_diagram(FILE *page, Arena *arena, const Blueprint *blueprint) {
    Row *rows = nullptr;
    int count = 0;
    char *rest = arena_text(arena, blueprint->architecture, strlen(blueprint->architecture));
    for (const char *line; (line = strsep(&rest, "\n")) && (line[0] || count == 0);) {
        Row row = row_of(blueprint, line);
        if (count == 0) {
            row.units = blueprint->signature.input.channels;
            row.y = MARGIN;
        } else {
            const Row *above = &rows[count - 1];
            row.y = above->y + (row.units && above->units ? TALL_ROW : SHORT_ROW);
        }
        ARENA_PUSH(arena, rows, count, row);
    }
    if (count == 0)
        return;
    open_figure(page, "network", "Network", rows[count - 1].y + MARGIN);
    for (int i = 1, above = 0; i < count; i++) {
        if (rows[i].units == 0)
            continue;
        draw_links(page, &rows[above], &rows[i]);
        above = i;
    }
    for (int i = 0; i < count; i++)
        draw_row(page, &rows[i], i == 0 ? 2 : i == count - 1);
    close_figure(page);
}
