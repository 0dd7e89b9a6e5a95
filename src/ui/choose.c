/* ui_choose: one list on the whole screen. */
#include <string.h>

#include "keymap.h"
#include "mlgodb/ui/ui.h"
#include "pane.h"
#include "prompt.h"
#include "terminal.h"

struct chooser {
    const char *title;
    const char *heading;
    const struct strings *lines;
    struct prompt search;
    bool not_found;
};

static void compose(struct pane *pane)
{
    const struct chooser *chooser = pane->state;
    line_printf(&pane->legend, STYLE_DIM, " %d of %zu ",
                (int)pane->selected + !!chooser->lines->count, chooser->lines->count);
    if (chooser->heading)
        line_add(page_add(&pane->heading), STYLE_DIM, chooser->heading);
    pane->more_rows = (int64_t)chooser->lines->count;
}

static void row(struct pane *pane, int64_t number, struct line *line)
{
    const struct chooser *chooser = pane->state;
    line_add(line, STYLE_PLAIN, chooser->lines->items[number]);
}

static const struct pane_type list_type = {.title = "Modules",
                                           .state_size = sizeof(struct chooser),
                                           .selects = true,
                                           .compose = compose,
                                           .row = row};

static void draw_keys(const struct chooser *chooser, struct line *line)
{
    static const char *const hints[][2] = {
        {"Enter", "open"}, {"j/k", "move"}, {"/", "search"}, {"q", "quit"}};
    for (size_t i = 0; i < COUNT_OF(hints); i++) {
        line_printf(line, STYLE_ACCENT, " %s", hints[i][0]);
        line_printf(line, STYLE_PLAIN, " %s ", hints[i][1]);
    }
    if (chooser->not_found)
        line_printf(line, STYLE_ERROR, "  no row holds \"%s\"", buffer_text(&chooser->search.text));
}

static void draw(struct pane *pane, struct terminal *terminal, struct grid *grid)
{
    const struct chooser *chooser = pane->state;
    struct line top = {0};
    struct line bottom = {0};
    terminal_fit(terminal, grid);
    line_add(&top, STYLE_ACCENT, " mlgodb  ");
    line_add(&top, STYLE_PLAIN, chooser->title);
    line_cut(&top, grid->width);
    grid_put(grid, 0, 0, grid->width, &top, 0);
    pane_place(pane, (struct area){.top = 1, .width = grid->width, .height = grid->height - 2},
               false);
    pane_compose(pane);
    pane_draw(pane, grid, true);
    if (chooser->search.open)
        line_printf(&bottom, STYLE_PLAIN, "/%s", buffer_text(&chooser->search.text));
    else
        draw_keys(chooser, &bottom);
    grid_put(grid, 0, grid->height - 1, grid->width, &bottom, 0);
    grid->has_cursor = chooser->search.open;
    grid->cursor_row = grid->height - 1;
    grid->cursor_column = bottom.width;
    terminal_show(terminal, grid);
    line_release(&top);
    line_release(&bottom);
}

static void search(struct pane *pane)
{
    struct chooser *chooser = pane->state;
    for (int64_t i = 1; i <= pane_rows(pane); i++) {
        int64_t number = (pane->selected + i) % pane_rows(pane);
        if (pane_row_matches(pane, number, buffer_text(&chooser->search.text))) {
            pane_go_to(pane, number);
            return;
        }
    }
    chooser->not_found = true;
}

/* Says whether the choice is made. */
static bool press(struct pane *pane, const struct keymap *keymap, int key, ptrdiff_t *chosen)
{
    struct chooser *chooser = pane->state;
    const char *command = keymap_command(keymap, key);
    chooser->not_found = false;
    if (chooser->search.open) {
        if (prompt_key(&chooser->search, key) == PROMPT_ENTERED)
            search(pane);
        return false;
    }
    if (key == '/')
        prompt_open(&chooser->search, "");
    else if (command && strcmp(command, "search") == 0)
        search(pane);
    for (int move = 0; command && text_starts_with(command, "move ") && move < MOVES; move++)
        if (strcmp(command + strlen("move "), move_names[move]) == 0)
            pane_move(pane, move);
    if (key == PRESS_ENTER && pane_rows(pane))
        *chosen = (ptrdiff_t)pane->selected;
    return *chosen >= 0 || key == 'q';
}

static bool handle(struct pane *pane, const struct keymap *keymap, const struct event *event,
                   ptrdiff_t *chosen)
{
    if (event->kind == EVENT_CLICK)
        pane_click(pane, event->column, event->row);
    else if (event->kind == EVENT_WHEEL_UP || event->kind == EVENT_WHEEL_DOWN)
        pane_move_by(pane, event->kind == EVENT_WHEEL_UP ? -WHEEL_ROWS : WHEEL_ROWS);
    return event->kind == EVENT_END ||
           (event->kind == EVENT_KEY && press(pane, keymap, event->key, chosen));
}

bool ui_choose(struct loop *loop, const char *title, const char *heading,
               const struct strings *lines, ptrdiff_t *chosen, int *signal_number,
               struct error *error)
{
    struct terminal *terminal = terminal_open(loop, error);
    if (!terminal)
        return false;
    struct pane pane;
    pane_set_up(&pane, &list_type, NULL);
    struct chooser *chooser = pane.state;
    *chooser = (struct chooser){.title = title, .heading = heading, .lines = lines};
    pane.selected = clamp(*chosen, 0, (int64_t)lines->count - 1);
    *chosen = -1;
    struct keymap keymap = {0};
    keymap_add_defaults(&keymap);
    struct grid grid = {0};
    for (bool done = false; !done;) {
        draw(&pane, terminal, &grid);
        loop_once(loop, -1);
        for (struct event event; !done && terminal_event(terminal, &event);) {
            done = handle(&pane, &keymap, &event, chosen);
            *signal_number = event.kind == EVENT_END ? event.signal_number : 0;
        }
    }
    terminal_close(terminal);
    grid_release(&grid);
    keymap_release(&keymap);
    prompt_release(&chooser->search);
    pane_release(&pane);
    return true;
}
