#include "displays.h"
#include "screen.h"

enum {
    LEAST_WIDTH = 36,
    LEAST_HEIGHT = 10,
    /* The title, the line of messages and the bar of keys */
    FIXED_ROWS = 3,
};

static void draw_too_small(struct grid *grid)
{
    struct page page = {0};
    line_printf(page_add(&page), STYLE_PLAIN, "mlgodb needs a terminal of at least %dx%d.",
                LEAST_WIDTH, LEAST_HEIGHT);
    page_wrap(&page, grid->width, 0);
    for (int i = 0; i < page.count; i++)
        grid_put(grid, 0, i, grid->width, &page.lines[i], 0);
    page_release(&page);
}

static bool is_large_enough(const struct grid *grid)
{
    return grid->width >= LEAST_WIDTH && grid->height >= LEAST_HEIGHT;
}

static void arrange(struct ui *ui)
{
    struct area body = {.top = 1, .width = ui->grid.width, .height = ui->grid.height - FIXED_ROWS};
    body.height -= displays_rows(ui);
    layout_arrange(ui, body);
}

static void compose_all(struct ui *ui)
{
    arrange(ui);
    for (int id = 0; id < PANES; id++)
        if (ui->panes[id].area.width)
            pane_compose(&ui->panes[id]);
}

static void draw_panes(struct ui *ui)
{
    /* A script's screen does not depend on those before it. */
    if (!ui->has_terminal)
        layout_forget(ui);
    compose_all(ui);
    if (layout_learn(ui))
        compose_all(ui);
    for (int id = 0; id < PANES; id++)
        if (ui->panes[id].area.width)
            pane_draw(&ui->panes[id], &ui->grid, id == (int)ui->focus);
}

void frame_draw(struct ui *ui)
{
    struct grid *grid = &ui->grid;
    grid_reset(grid, grid->width, grid->height);
    ui->awaiting = false;
    view_refresh(ui);
    if (!is_large_enough(grid)) {
        draw_too_small(grid);
    } else {
        draw_panes(ui);
        /* Composing may have started work, or raised a question. */
        view_refresh_status(ui);
        title_draw(ui);
        displays_draw(ui);
    }
    if (grid->height > FIXED_ROWS) {
        footer_draw(ui);
        hints_draw(ui);
    }
}

struct pane *frame_ready(struct ui *ui, enum pane_id id)
{
    if (!ui->scanning)
        ui_scan(ui);
    view_refresh(ui);
    if (is_large_enough(&ui->grid))
        arrange(ui);
    pane_compose(&ui->panes[id]);
    return &ui->panes[id];
}
