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
        buffer_printf(&line, "%*s%s%*s  ", before, "", table->cells.items[i], room - before, "");
        if (column + 1 < columns)
            continue;
        while (line.length > 0 && line.data[line.length - 1] == ' ')
            buffer_truncate(&line, line.length - 1);
        buffer_printf(out, "%s\n", buffer_text(&line));
        buffer_clear(&line);
    }
    buffer_release(&line);
    free(widths);
    strings_release(&table->cells);
}
