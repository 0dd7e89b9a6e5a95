#include "displays.h"

#include "mlgodb/command/display.h"

enum {
    ROWS_BELOW = 2, /* the line of messages and the bar of keys */
    SCREEN_SHARE = 8,
};

static void compose(const struct ui *ui, struct page *page)
{
    const struct displays *displays = interpreter_displays(ui->interpreter);
    const struct decision *decision = ui->view.past_end ? NULL : ui->view.decision;
    int width = ui->grid.width;
    int most = ui->grid.height / SCREEN_SHARE;
    for (const struct display *at = displays->items; at && at < displays->items + displays->count;
         at++) {
        struct buffer value = {0};
        struct line item = {0};
        display_format_value(at, decision, &value);
        line_printf(&item, STYLE_DIM, " %d: ", at->number);
        line_printf(&item, STYLE_CYAN, "%s = ", expression_text(at->expression));
        line_add(&item, STYLE_BOLD, buffer_text(&value));
        line_add(&item, STYLE_PLAIN, " ");
        bool fits = page->count && page->lines[page->count - 1].width + item.width <= width;
        line_add_line(fits ? &page->lines[page->count - 1] : page_add(page), &item);
        page_wrap(page, width, 4);
        line_release(&item);
        buffer_release(&value);
    }
    if (page->count > most)
        page_fit(page, most, width);
}

int displays_rows(const struct ui *ui)
{
    struct page page = {0};
    compose(ui, &page);
    int rows = page.count;
    page_release(&page);
    return rows;
}

void displays_draw(struct ui *ui)
{
    struct page page = {0};
    compose(ui, &page);
    int top = ui->grid.height - ROWS_BELOW - page.count;
    for (int i = 0; i < page.count; i++)
        grid_put(&ui->grid, 0, top + i, ui->grid.width, &page.lines[i], 0);
    page_release(&page);
}
