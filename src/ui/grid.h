/* A screenful of cells, which a terminal shows or `screenshot` writes. Zero-initialise it. */
#ifndef MLGODB_UI_GRID_H
#define MLGODB_UI_GRID_H

#include "line.h"

struct area {
    int left;
    int top;
    int width;
    int height;
};

struct grid {
    struct cell *cells; /* row after row */
    int width;
    int height;
    bool has_cursor;
    int cursor_column;
    int cursor_row;
};

void grid_release(struct grid *grid);
/* Blanks it, at that size. */
void grid_reset(struct grid *grid, int width, int height);
/* Fills `width` cells with the line, less its first `skip`. What falls outside is clipped,
 * and with it the rest of a number. */
void grid_put(struct grid *grid, int column, int row, int width, const struct line *line, int skip);
/* Puts one character of one cell. */
void grid_put_glyph(struct grid *grid, int column, int row, unsigned style, uint32_t character);
void grid_box(struct grid *grid, struct area area, unsigned style);
void grid_format(const struct grid *grid, bool ascii, struct buffer *out);

bool area_contains(struct area area, int column, int row);

static inline int64_t clamp(int64_t value, int64_t lowest, int64_t highest)
{
    value = value > highest ? highest : value;
    return value < lowest ? lowest : value;
}

static inline int clamp_cells(int64_t value, int lowest, int highest)
{
    return (int)clamp(value, lowest, highest);
}

#endif
