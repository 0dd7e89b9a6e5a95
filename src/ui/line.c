#include "line.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "glyphs.h"

enum {
    TAB_WIDTH = 8,
    /* Keeps a frame quick however long a name or a line of source is. */
    LONGEST_TEXT = 16384,
};

void line_release(struct line *line)
{
    free(line->cells);
    *line = (struct line){0};
}

static void add_cell(struct line *line, struct cell cell)
{
    if ((size_t)line->width == line->capacity)
        line->cells = memory_grow(line->cells, &line->capacity, line->capacity + 64, sizeof cell);
    line->cells[line->width++] = cell;
}

static void add_mark(struct line *line, uint32_t mark)
{
    if (!line->width)
        return;
    struct cell *cell = &line->cells[line->width - 1];
    if (!cell->character)
        cell--;
    for (int i = 0; i < CELL_MARKS; i++)
        if (!cell->marks[i]) {
            cell->marks[i] = mark;
            return;
        }
}

static void add_character(struct line *line, unsigned style, uint32_t character)
{
    int width = character < 0x80 || glyph_is_ours(character) ? 1 : wcwidth((wchar_t)character);
    if (width == 0) {
        add_mark(line, character);
        return;
    }
    add_cell(line, (struct cell){.character = width < 0 ? '?' : character, .style = style});
    if (width == 2)
        add_cell(line, (struct cell){.style = style});
}

void line_add_bytes(struct line *line, unsigned style, const char *bytes, size_t size)
{
    struct buffer safe = {0};
    text_append_safe_lines(&safe, bytes, size < LONGEST_TEXT ? size : LONGEST_TEXT);
    int start = line->width;
    for (size_t at = 0; at < safe.length;) {
        uint32_t character = 0;
        at += text_decode(safe.data + at, safe.length - at, &character);
        if (character == '\t')
            line_pad(line, line->width + TAB_WIDTH - (line->width - start) % TAB_WIDTH);
        else if (character == '\n')
            for (const char *code = "\\x0a"; *code; code++)
                add_character(line, style, (uint32_t)*code);
        else
            add_character(line, style, character);
    }
    buffer_release(&safe);
}

void line_add(struct line *line, unsigned style, const char *text)
{
    line_add_bytes(line, style, text, strlen(text));
}

void line_printf(struct line *line, unsigned style, const char *format, ...)
{
    struct buffer text = {0};
    va_list values;
    va_start(values, format);
    buffer_vprintf(&text, format, values);
    va_end(values);
    line_add(line, style, buffer_text(&text));
    buffer_release(&text);
}

void line_add_line(struct line *line, const struct line *more)
{
    for (int i = 0; i < more->width; i++)
        add_cell(line, more->cells[i]);
}

void line_pad(struct line *line, int width)
{
    while (line->width < width)
        add_cell(line, (struct cell){.character = ' '});
}

static uint32_t character_at(const struct line *line, int at)
{
    return at >= 0 && at < line->width ? line->cells[at].character : ' ';
}

static bool is_among(const struct line *line, int at, const char *set)
{
    uint32_t character = character_at(line, at);
    return character && character < 0x80 && strchr(set, (int)character);
}

static bool is_digit(const struct line *line, int at)
{
    return is_among(line, at, "0123456789");
}

static bool is_of_word(const struct line *line, int at)
{
    uint32_t character = character_at(line, at);
    return character < 0x80 && (isalnum((int)character) || character == '_');
}

/* Where the number that starts there ends; `start` if none does. It has its sign, its unit and the
 * other half of a pair, as in -1.5e-7, 12k, 0x1f, %172 and 1,299/1,301. */
static int skip_number(const struct line *line, int start)
{
    int at = start + is_among(line, start, "+-%#$");
    at += is_among(line, at, ".");
    if (!is_digit(line, at) || is_of_word(line, start - 1))
        return start;
    while (is_of_word(line, at) || (is_among(line, at, ".,/+-") && is_digit(line, at + 1)))
        at++;
    return at + is_among(line, at, "%");
}

struct span line_number_at(const struct line *line, int cell)
{
    int at = cell;
    while (character_at(line, at - 1) != ' ')
        at--;
    while (at <= cell) {
        int end = skip_number(line, at);
        if (end > cell)
            return (struct span){.start = at, .end = end};
        at = end > at ? end : at + 1;
    }
    return (struct span){.start = cell, .end = cell};
}

int line_final_number(const struct line *line, int end)
{
    struct span number = line_number_at(line, end - 1 - is_among(line, end - 1, ".,/"));
    return number.start < number.end ? number.start : end;
}

void line_cut(struct line *line, int width)
{
    if (line->width <= width)
        return;
    if (width <= 0) {
        line->width = 0;
        return;
    }
    int kept = width - 1;
    while (line_final_number(line, kept) < kept)
        kept = line_final_number(line, kept);
    struct cell *last = &line->cells[kept];
    if (!last->character)
        last[-1] = (struct cell){.character = ' ', .style = last->style};
    *last = (struct cell){.character = U'…', .style = last->style};
    line->width = kept + 1;
}

void line_left(struct line *line, unsigned style, const char *text, int width)
{
    int end = line->width + width;
    struct line fitted = {0};
    line_add(&fitted, style, text);
    line_cut(&fitted, width);
    line_add_line(line, &fitted);
    line_pad(line, end);
    line_release(&fitted);
}

void line_right(struct line *line, unsigned style, const char *text, int width)
{
    struct line fitted = {0};
    line_add(&fitted, style, text);
    line_cut(&fitted, width);
    for (int start = line->width + width - fitted.width; line->width < start;)
        add_cell(line, (struct cell){.character = ' ', .style = style & STYLE_SHADE_MASK});
    line_add_line(line, &fitted);
    line_release(&fitted);
}

void line_add_name(struct line *line, unsigned style, const char *name, int width)
{
    struct line whole = {0};
    struct line head = {0};
    line_add(&whole, style, name);
    int tail = whole.width > width && width > 2 ? width / 2 : 0;
    if (tail && !whole.cells[whole.width - tail].character)
        tail--;
    line_add_line(&head, &whole);
    line_cut(&head, width - tail);
    line_add_line(line, &head);
    for (int i = line_number_at(&whole, whole.width - tail).end; i < whole.width; i++)
        add_cell(line, whole.cells[i]);
    line_release(&head);
    line_release(&whole);
}

void line_restyle(struct line *line, int start, unsigned flags)
{
    for (int i = start; i < line->width; i++)
        line->cells[i].style |= flags;
}

static void append_character(struct buffer *out, uint32_t character)
{
    static const unsigned char leads[] = {0, 0xc0, 0xe0, 0xf0};
    int more = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    buffer_append_byte(out, (char)(leads[more] | character >> (6 * more)));
    while (more--)
        buffer_append_byte(out, (char)(0x80 | (character >> (6 * more) & 0x3f)));
}

void cells_format(const struct cell *cells, int count, bool ascii, struct buffer *out)
{
    while (count && cells[count - 1].character == ' ' && !cells[count - 1].marks[0])
        count--;
    for (int i = 0; i < count; i++) {
        if (ascii) {
            buffer_append_byte(out, glyph_to_ascii(cells[i].character));
            continue;
        }
        if (cells[i].character)
            append_character(out, cells[i].character);
        for (int mark = 0; mark < CELL_MARKS && cells[i].marks[mark]; mark++)
            append_character(out, cells[i].marks[mark]);
    }
}

int cells_needed(const char *text)
{
    struct line line = {0};
    line_add(&line, STYLE_PLAIN, text);
    int width = line.width;
    line_release(&line);
    return width;
}
