#include "ranges.h"

#include <inttypes.h>

#include "figure.h"
#include "mlgodb/base/file.h"

enum {
    FREQUENCY_CELLS = 7,
    LEAST_FILE = 6,
};

void line_add_range(struct line *line, unsigned style,
                    void (*format)(const struct live_range *range, struct buffer *out),
                    const struct live_range *range)
{
    struct buffer text = {0};
    format(range, &text);
    line_add(line, style, buffer_text(&text));
    buffer_release(&text);
}

void line_add_lines(struct line *line, unsigned style, const struct live_range *range, int width)
{
    struct buffer text = {0};
    value_format_lines(range, &text);
    if ((int)text.length > width) {
        int kept = width > cells_needed(" …") ? width - cells_needed(" …") : 0;
        while (kept > 0 && text.data[kept] != ',')
            kept--;
        line_printf(line, style, kept ? "%.*s …" : "%.*s…", kept, buffer_text(&text));
    } else {
        line_add(line, style, buffer_text(&text));
    }
    buffer_release(&text);
}

void line_add_identity(struct line *line, unsigned style, const struct live_range *range, int width)
{
    int end = line->width + width;
    line_add_range(line, style, value_format_name, range);
    line_cut(line, end);
    line_add_range(line, style, value_format_register, range);
}

static uint64_t mask_of_cell(int cell, int width)
{
    int first = cell * LIVE_RANGE_CELLS / width;
    int last = ((cell + 1) * LIVE_RANGE_CELLS - 1) / width;
    return (UINT64_MAX << first) & (UINT64_MAX >> (LIVE_RANGE_CELLS - 1 - last));
}

void line_add_liveness(struct line *line, const struct live_range *ranges, size_t count,
                       uint64_t wanted, int width)
{
    for (int cell = 0; cell < width; cell++) {
        uint64_t mask = mask_of_cell(cell, width);
        size_t which = 0;
        while (which < count && !(ranges[which].live & mask))
            which++;
        if (which == count)
            line_add(line, STYLE_DIM, "·");
        else
            line_add(line, ranges[which].live & mask & wanted ? STYLE_YELLOW : STYLE_CYAN,
                     which % 2 ? "▃" : "▆");
    }
}

void line_add_block(struct line *line, const struct machine_place *place)
{
    unsigned style = !place ? STYLE_DIM : place->depth ? STYLE_YELLOW : STYLE_PLAIN;
    line_right(line, style, place ? figure_real(place->frequency, 5).text : "freq",
               FREQUENCY_CELLS);
    line_right(line, style, place ? figure_printf("%" PRIu32, place->depth).text : "depth",
               BLOCK_CELLS - FREQUENCY_CELLS);
}

void line_add_location(struct line *line, const char *file, uint32_t number, int width)
{
    struct figure digits = figure_printf("%" PRIu32, number);
    int room = width - cells_needed(digits.text) - 2;
    struct line place = {0};
    if (file && number && room >= LEAST_FILE) {
        line_add_name(&place, STYLE_DIM, path_base(file), room);
        line_add(&place, STYLE_DIM, ":");
    }
    line_add(&place, number ? STYLE_CYAN : STYLE_DIM, number ? digits.text : "·");
    line_pad(line, line->width + width - place.width);
    line_add_line(line, &place);
    line_release(&place);
}

void line_end_at(struct line *line, int end)
{
    line_cut(line, end);
    line_pad(line, end);
}
