#include "grid.h"

#include <stdlib.h>

static const struct cell blank = {.character = ' '};

void grid_release(struct grid *grid)
{
    free(grid->cells);
    *grid = (struct grid){0};
}

void grid_reset(struct grid *grid, int width, int height)
{
    size_t count = (size_t)width * (size_t)height;
    *grid = (struct grid){.cells = memory_resize(grid->cells, count + 1, sizeof blank),
                          .width = width,
                          .height = height};
    for (size_t i = 0; i < count; i++)
        grid->cells[i] = blank;
}

/* Blanks the halves of wide characters whose other half was covered or clipped. */
static void mend_seam(struct cell *cells, int width, int seam)
{
    if (seam < width && !cells[seam].character)
        cells[seam].character = ' ';
}

/* Blanks what shows of a number that an edge runs through, and marks the edge. */
static void hide_split_number(struct cell *cells, int width, const struct line *line, int skip,
                              int edge)
{
    if (edge <= 0 || edge >= line->width)
        return;
    struct span number = line_number_at(line, edge);
    if (number.start == edge)
        return;
    for (int i = clamp_cells(number.start - skip, 0, width); i < width && skip + i < number.end;
         i++)
        cells[i].character = ' ';
    cells[edge == skip ? 0 : width - 1].character = U'…';
}

void grid_put(struct grid *grid, int column, int row, int width, const struct line *line, int skip)
{
    if (row < 0 || row >= grid->height || column < 0 || column >= grid->width || width <= 0)
        return;
    width = clamp_cells(width, 1, grid->width - column);
    struct cell *cells = grid->cells + (size_t)row * (size_t)grid->width;
    if (!cells[column].character)
        cells[column - 1] = blank;
    for (int i = 0; i < width; i++)
        cells[column + i] = skip + i < line->width ? line->cells[skip + i] : blank;
    if (skip + width < line->width && !line->cells[skip + width].character)
        cells[column + width - 1] = blank;
    hide_split_number(cells + column, width, line, skip, skip);
    hide_split_number(cells + column, width, line, skip, skip + width);
    mend_seam(cells, grid->width, column);
    mend_seam(cells, grid->width, column + width);
}

void grid_put_glyph(struct grid *grid, int column, int row, unsigned style, uint32_t character)
{
    struct cell cell = {.character = character, .style = style};
    grid_put(grid, column, row, 1, &(struct line){.cells = &cell, .width = 1}, 0);
}

void grid_box(struct grid *grid, struct area area, unsigned style)
{
    int right = area.left + area.width - 1;
    int bottom = area.top + area.height - 1;
    for (int column = area.left + 1; column < right; column++) {
        grid_put_glyph(grid, column, area.top, style, U'─');
        grid_put_glyph(grid, column, bottom, style, U'─');
    }
    for (int row = area.top + 1; row < bottom; row++) {
        grid_put_glyph(grid, area.left, row, style, U'│');
        grid_put_glyph(grid, right, row, style, U'│');
    }
    grid_put_glyph(grid, area.left, area.top, style, U'┌');
    grid_put_glyph(grid, right, area.top, style, U'┐');
    grid_put_glyph(grid, area.left, bottom, style, U'└');
    grid_put_glyph(grid, right, bottom, style, U'┘');
}

void grid_format(const struct grid *grid, bool ascii, struct buffer *out)
{
    for (int row = 0; row < grid->height; row++) {
        cells_format(grid->cells + (size_t)row * (size_t)grid->width, grid->width, ascii, out);
        buffer_append_byte(out, '\n');
    }
}

bool area_contains(struct area area, int column, int row)
{
    return column >= area.left && column < area.left + area.width && row >= area.top &&
           row < area.top + area.height;
}
