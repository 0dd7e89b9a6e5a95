#include "pane.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
    SHIFT_STEP = 8,
    SCROLL_MARGIN = 3,
};

const char *const move_names[MOVES] = {
    [MOVE_UP] = "up",
    [MOVE_DOWN] = "down",
    [MOVE_LEFT] = "left",
    [MOVE_RIGHT] = "right",
    [MOVE_PAGE_UP] = "page-up",
    [MOVE_FIRST] = "first",
    [MOVE_PAGE_DOWN] = "page-down",
    [MOVE_LAST] = "last",
};

void pane_set_up(struct pane *pane, const struct pane_type *type, struct ui *ui)
{
    *pane = (struct pane){.type = type, .ui = ui, .width = 78, .height = 10, .found = -1};
    pane->state = memory_allocate(1, type->state_size + 1);
}

static void clear_content(struct pane *pane)
{
    line_release(&pane->title);
    line_release(&pane->legend);
    page_release(&pane->heading);
    page_release(&pane->body);
    page_release(&pane->footer);
    pane->more_rows = 0;
    pane->gutter = 0;
    pane->landmark = -1;
}

void pane_release(struct pane *pane)
{
    if (pane->type->release)
        pane->type->release(pane);
    clear_content(pane);
    free(pane->state);
}

void pane_place(struct pane *pane, struct area area, bool bare)
{
    pane->area = area;
    pane->bare = bare;
    pane->width = clamp_cells(area.width - 2, 1, area.width);
    pane->height = clamp_cells(area.height - (bare ? 0 : 2), 1, area.height);
}

int64_t pane_rows(const struct pane *pane)
{
    return pane->body.count + pane->more_rows;
}

/* How many rows fit between the heading and the footer. */
static int pane_room(const struct pane *pane)
{
    return clamp_cells(pane->height - pane->heading.count - pane->footer.count, 1, pane->height);
}

static void keep_in_view(struct pane *pane)
{
    int room = pane_room(pane);
    if (pane->has_selection) {
        int margin = clamp_cells(room / 3, 0, SCROLL_MARGIN);
        pane->selected = clamp(pane->selected, 0, pane_rows(pane) - 1);
        pane->top = clamp(pane->top, pane->selected + margin + 1 - room, pane->selected - margin);
    }
    pane->top = clamp(pane->top, 0, pane_rows(pane) - room);
}

void pane_compose(struct pane *pane)
{
    clear_content(pane);
    line_add(&pane->title, STYLE_PLAIN, pane->type->title);
    pane->has_selection = pane->type->selects;
    pane->wish = -1;
    pane->type->compose(pane);
    if (pane->wish < 0)
        pane->wish =
            clamp_cells(pane->heading.count + pane_rows(pane) + pane->footer.count, 0, INT16_MAX);
    page_fit(&pane->heading, clamp_cells(pane->heading.count, 0, pane->height - 1), pane->width);
    page_fit(&pane->footer,
             clamp_cells(pane->footer.count, 0, pane->height - 1 - pane->heading.count),
             pane->width);
    if (pane_rows(pane))
        keep_in_view(pane);
}

void pane_explain(struct pane *pane, const char *text)
{
    page_add_text(&pane->body, STYLE_DIM, text, pane->width);
    pane->has_selection = false;
}

static void fetch_row(struct pane *pane, int64_t row, struct line *line)
{
    if (row < pane->body.count)
        line_add_line(line, &pane->body.lines[row]);
    else
        pane->type->row(pane, row - pane->body.count, line);
}

static void draw_border(struct pane *pane, struct grid *grid, bool focused)
{
    struct area area = pane->area;
    unsigned style = focused ? STYLE_CYAN : STYLE_DIM;
    grid_box(grid, area, style);
    struct line title = {0};
    line_add(&title, STYLE_PLAIN, focused ? "[" : " ");
    line_add_line(&title, &pane->title);
    line_cut(&title, pane->width - 1);
    line_add(&title, STYLE_PLAIN, focused ? "]" : " ");
    for (int i = 0; i < title.width; i++)
        if (title.cells[i].style == STYLE_PLAIN)
            title.cells[i].style = focused ? STYLE_ACCENT : STYLE_BOLD;
    grid_put(grid, area.left + 1, area.top, title.width, &title, 0);
    int start = area.left + 1 + pane->width - pane->legend.width;
    if (start > area.left + title.width)
        grid_put(grid, start, area.top, pane->legend.width, &pane->legend, 0);
    line_release(&title);

    int64_t hidden = pane_rows(pane) - pane_room(pane);
    if (hidden > 0)
        grid_put_glyph(grid, area.left + area.width - 1,
                       area.top + 1 + (int)(pane->top * (pane->height - 1) / hidden), style, U'┃');
}

static void draw_line(const struct pane *pane, struct grid *grid, int row, struct line *line,
                      int shift)
{
    line_cut(line, shift + pane->width);
    grid_put(grid, pane->area.left + 1, pane->area.top + !pane->bare + row, pane->width, line,
             shift);
}

void pane_draw(struct pane *pane, struct grid *grid, bool focused)
{
    if (!pane->bare)
        draw_border(pane, grid, focused);
    for (int i = 0; i < pane->heading.count; i++)
        draw_line(pane, grid, i, &pane->heading.lines[i], pane->shift);
    for (int i = 0; i < pane_room(pane) && pane->top + i < pane_rows(pane); i++) {
        struct line line = {0};
        int64_t row = pane->top + i;
        fetch_row(pane, row, &line);
        if (pane->has_selection ? row == pane->selected : row == pane->found && focused) {
            line_pad(&line, pane->shift + pane->width);
            line_restyle(&line, 0, focused ? STYLE_SELECTED : STYLE_BOLD);
        }
        draw_line(pane, grid, pane->heading.count + i, &line, pane->shift);
        if (pane->shift && pane->gutter && row >= pane->body.count)
            grid_put(grid, pane->area.left + 1,
                     pane->area.top + !pane->bare + pane->heading.count + i,
                     clamp_cells(pane->gutter, 0, pane->width), &line, 0);
        line_release(&line);
    }
    for (int i = 0; i < pane->footer.count; i++)
        draw_line(pane, grid, pane->height - pane->footer.count + i, &pane->footer.lines[i], 0);
}

void pane_go_to(struct pane *pane, int64_t row)
{
    row = clamp(row, 0, pane_rows(pane) - 1);
    if (!pane->has_selection)
        pane->top = clamp(row - pane_room(pane) / 2, 0, pane_rows(pane) - pane_room(pane));
    else if (pane->type->select && row != pane->selected)
        pane->type->select(pane, row);
    else
        pane->selected = row;
}

void pane_move_by(struct pane *pane, int64_t rows)
{
    pane->found = -1;
    if (pane->has_selection)
        pane_go_to(pane, pane->selected + rows);
    else
        pane->top = clamp(pane->top + rows, 0, pane_rows(pane) - pane_room(pane));
}

static int widest_row(struct pane *pane)
{
    int widest = 0;
    for (int64_t row = pane->top; row < pane->top + pane_room(pane) && row < pane_rows(pane);
         row++) {
        struct line line = {0};
        fetch_row(pane, row, &line);
        widest = line.width > widest ? line.width : widest;
        line_release(&line);
    }
    return widest;
}

void pane_move(struct pane *pane, enum move move)
{
    int step = move == MOVE_UP || move == MOVE_LEFT || move == MOVE_PAGE_UP ? -1 : 1;
    if (move == MOVE_UP || move == MOVE_DOWN)
        pane_move_by(pane, step);
    else if (move == MOVE_PAGE_UP || move == MOVE_PAGE_DOWN)
        pane_move_by(pane, (int64_t)step * pane_room(pane));
    else if (move == MOVE_LAST && pane->landmark > pane->selected)
        pane_go_to(pane, pane->landmark);
    else if (move == MOVE_FIRST || move == MOVE_LAST)
        pane_move_by(pane, move == MOVE_FIRST ? -pane_rows(pane) : pane_rows(pane));
    else if (pane->type->sideways)
        pane->type->sideways(pane, step);
    else
        pane->shift =
            clamp_cells(pane->shift + step * SHIFT_STEP, 0, widest_row(pane) - pane->width);
}

void pane_click(struct pane *pane, int column, int row)
{
    int line = row - pane->area.top - !pane->bare - pane->heading.count;
    if (pane->has_selection && line >= 0 && line < pane_room(pane) &&
        pane->top + line < pane_rows(pane))
        pane_go_to(pane, pane->top + line);
    if (pane->type->click)
        pane->type->click(pane, column - pane->area.left - 1);
}

bool search_matches(const char *within, const char *text)
{
    for (const char *at = text; *at; at++)
        if (isupper((unsigned char)*at))
            return within && strstr(within, text);
    return within && strcasestr(within, text);
}

bool pane_row_matches(struct pane *pane, int64_t row, const char *text)
{
    if (pane->type->matches && row >= pane->body.count)
        return pane->type->matches(pane, row - pane->body.count, text);
    struct line line = {0};
    struct buffer shown = {0};
    fetch_row(pane, row, &line);
    cells_format(line.cells, line.width, false, &shown);
    bool matches = search_matches(buffer_text(&shown), text);
    buffer_release(&shown);
    line_release(&line);
    return matches;
}
