#include <stdlib.h>
#include <string.h>

#include "line.h"

void page_release(struct page *page)
{
    for (int i = 0; i < page->count; i++)
        line_release(&page->lines[i]);
    free(page->lines);
    *page = (struct page){0};
}

struct line *page_add(struct page *page)
{
    page->lines =
        memory_grow(page->lines, &page->capacity, (size_t)page->count + 1, sizeof *page->lines);
    page->lines[page->count] = (struct line){0};
    return &page->lines[page->count++];
}

/* Where to end a piece that starts at `start` and may take `room` cells, which is at least 2. */
static int find_break(const struct line *line, int start, int room)
{
    int end = start + room;
    if (end >= line->width)
        return line->width;
    for (int at = end; at > start + room / 2; at--)
        if (line->cells[at].character == ' ')
            return at;
    int number = line_number_at(line, end).start;
    if (number > start && number < end)
        return number;
    return line->cells[end].character ? end : end - 1;
}

void page_wrap(struct page *page, int width, int indent)
{
    if (!page->count || page->lines[page->count - 1].width <= width || width < 4)
        return;
    if (indent > width / 2)
        indent = width / 2;
    struct line whole = page->lines[--page->count];
    for (int start = 0; start < whole.width;) {
        struct line *line = page_add(page);
        line_pad(line, start ? indent : 0);
        int end = find_break(&whole, start, width - line->width);
        line_add_line(line, &(struct line){.cells = whole.cells + start, .width = end - start});
        for (start = end; start < whole.width && whole.cells[start].character == ' ';)
            start++;
    }
    line_release(&whole);
}

void page_add_text(struct page *page, unsigned style, const char *text, int width)
{
    while (*text) {
        size_t length = strcspn(text, "\n");
        line_add_bytes(page_add(page), style, text, length);
        page_wrap(page, width, 0);
        text += length + (text[length] == '\n');
    }
}

void page_fit(struct page *page, int count, int width)
{
    if (page->count > count && count > 0) {
        struct line *last = &page->lines[count - 1];
        line_add(last, STYLE_DIM, line_final_number(last, last->width) < last->width ? " …" : "…");
        line_cut(last, width);
    }
    while (page->count > count && page->count > 0)
        line_release(&page->lines[--page->count]);
    while (page->count < count)
        page_add(page);
}
