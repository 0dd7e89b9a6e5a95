#include "mlgodb/base/table.h"

#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/text.h"

void table_add(struct table *table, const char *format, ...)
{
    struct buffer text = {0};
    struct buffer safe = {0};
    va_list values;
    va_start(values, format);
    buffer_vprintf(&text, format, values);
    va_end(values);
    text_append_safe(&safe, buffer_text(&text));
    strings_add(&table->cells, buffer_text(&safe));
    buffer_release(&text);
    buffer_release(&safe);
}

/* In characters, since the text is valid UTF-8. */
static int width_of(const char *text)
{
    int width = 0;
    for (; *text; text++)
        width += (*text & 0xc0) != 0x80;
    return width;
}

/* Moves a line to `out`, breaking it so that the rest starts at the offset `margin`. */
static void take_line(const struct table *table, struct buffer *line, int margin,
                      struct buffer *out)
{
    while (line->length > 0 && line->data[line->length - 1] == ' ')
        buffer_truncate(line, line->length - 1);
    const char *rest = buffer_text(line);
    buffer_printf(out, "%s%.*s", table->indent ? table->indent : "", margin, rest);
    rest += strnlen(rest, (size_t)margin);
    margin += table->indent ? width_of(table->indent) : 0;
    for (int room = table->width - margin; room > 0 && width_of(rest) > room;) {
        const char *space = memrchr(rest, ' ', (size_t)room + 1);
        if (!space)
            break;
        buffer_printf(out, "%.*s\n%*s", (int)(space - rest), rest, margin, "");
        rest = space + 1;
    }
    buffer_printf(out, "%s\n", rest);
    buffer_clear(line);
}

void table_take(struct table *table, struct buffer *out)
{
    size_t columns = strlen(table->layout);
    int *widths = memory_allocate(columns, sizeof *widths);
    for (size_t i = 0; i < table->cells.count; i++)
        if (width_of(table->cells.items[i]) > widths[i % columns])
            widths[i % columns] = width_of(table->cells.items[i]);

    struct buffer line = {0};
    for (size_t i = 0; i < table->cells.count; i++) {
        size_t column = i % columns;
        int room = widths[column] - width_of(table->cells.items[i]);
        int before = table->layout[column] == 'r' ? room : 0;
        int margin = (int)line.length;
        buffer_printf(&line, "%*s%s%*s  ", before, "", table->cells.items[i], room - before, "");
        if (column + 1 == columns)
            take_line(table, &line, margin, out);
    }
    buffer_release(&line);
    free(widths);
    strings_release(&table->cells);
}
