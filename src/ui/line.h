/* Styled text, as the cells that it takes on a screen. All text reaches the screen through here,
 * where control codes are spelt out. Zero-initialise lines and pages; they own their cells. */
#ifndef MLGODB_UI_LINE_H
#define MLGODB_UI_LINE_H

#include "mlgodb/base/text.h"

/* A style is at most one colour and one shade, with any of the flags. */
enum {
    STYLE_PLAIN = 0,
    STYLE_RED = 1,
    STYLE_GREEN = 2,
    STYLE_YELLOW = 3,
    STYLE_MAGENTA = 5,
    STYLE_CYAN = 6,
    STYLE_COLOUR_MASK = 7,
    STYLE_SHADE = 8, /* times a level, from 1 to SHADE_LEVELS */
    STYLE_SHADE_MASK = 56,
    STYLE_BOLD = 64,
    STYLE_DIM = 128,
    STYLE_ITALIC = 256,
    STYLE_SELECTED = 512,

    STYLE_ACCENT = STYLE_CYAN | STYLE_BOLD,
    STYLE_OVERRIDE = STYLE_YELLOW | STYLE_BOLD,
    STYLE_ERROR = STYLE_RED | STYLE_BOLD,
    STYLE_PREDICTED = STYLE_DIM | STYLE_ITALIC,

    SHADE_LEVELS = 4,
    CELL_MARKS = 2,
};

struct cell {
    uint32_t character;         /* 0 in the right half of a wide character */
    uint32_t marks[CELL_MARKS]; /* combining characters, or 0 */
    unsigned style;
};

struct line {
    struct cell *cells;
    int width;
    size_t capacity;
};

struct span {
    int start;
    int end;
};

void line_release(struct line *line);
/* Tabs become spaces. */
void line_add(struct line *line, unsigned style, const char *text);
void line_add_bytes(struct line *line, unsigned style, const char *bytes, size_t size);
void line_printf(struct line *line, unsigned style, const char *format, ...) PRINTF_LIKE(3, 4);
void line_add_line(struct line *line, const struct line *more);
/* Adds spaces up to that width. */
void line_pad(struct line *line, int width);
/* The cells of the number that the cell is part of; if there is none, an empty span at that cell.
 * Digits in a name, as in get16, are no number. */
struct span line_number_at(const struct line *line, int cell);
/* Where a number starts that would look cut if an ellipsis stood at `end`; or else `end`. */
int line_final_number(const struct line *line, int end);
/* Cuts the line down to at most that width, with an ellipsis if anything is lost. A number is kept
 * or lost whole, here and wherever else a line is fitted. */
void line_cut(struct line *line, int width);
/* Both add text in a column of exactly that width. */
void line_left(struct line *line, unsigned style, const char *text, int width);
void line_right(struct line *line, unsigned style, const char *text, int width);
/* Adds a name in at most `width` cells. It loses its middle, since names differ at both ends. */
void line_add_name(struct line *line, unsigned style, const char *name, int width);
/* Adds flags to the style of the cells from `start` on. */
void line_restyle(struct line *line, int start, unsigned flags);
/* Appends the text of some cells, less trailing spaces. */
void cells_format(const struct cell *cells, int count, bool ascii, struct buffer *out);
int cells_needed(const char *text);

struct page {
    struct line *lines;
    int count;
    size_t capacity;
};

void page_release(struct page *page);
/* Adds an empty line. The pointer lasts until the next addition. */
NEVER_NULL struct line *page_add(struct page *page);
/* Breaks the last line to that width, at spaces where it can, indenting the further lines. */
void page_wrap(struct page *page, int width, int indent);
/* Adds each line of the text, wrapped. */
void page_add_text(struct page *page, unsigned style, const char *text, int width);
/* Drops lines or adds empty ones to reach that count. An ellipsis marks a loss. */
void page_fit(struct page *page, int count, int width);

#endif
