/* The line above the keys: the prompt, a question, or what there is to say. Longer text rises over
 * the panes until the next key. */
#include <string.h>

#include "mlgodb/session/value.h"
#include "screen.h"

/* Returns how many lines did not fit. */
static int add_lines(struct page *page, unsigned style, const char *text, int width, int most)
{
    int left_out = 0;
    while (*text) {
        size_t length = strcspn(text, "\n");
        if (page->count > most) {
            left_out++;
        } else {
            line_add_bytes(page_add(page), style, text, length);
            page_wrap(page, width, 2);
        }
        text += length + (text[length] == '\n');
    }
    return left_out + (page->count > most ? page->count - most : 0);
}

static void add_notice(const struct ui *ui, struct page *page, int width)
{
    int most = clamp_cells(ui->grid.height - 8, 1, ui->grid.height);
    int left_out = add_lines(page, ui->notice.is_error ? STYLE_ERROR : STYLE_PLAIN,
                             buffer_text(&ui->notice.text), width, most);
    if (!left_out)
        return;
    while (page->count > most)
        line_release(&page->lines[--page->count]);
    line_printf(page_add(page), STYLE_ACCENT, "… %d more: %s shows it all", left_out,
                keymap_way(&ui->keymap, "pane messages").text);
}

/* Nobody should agree to a command whose start has gone off the screen. */
static void add_question(struct ui *ui, struct page *page, int width)
{
    struct page whole = {0};
    page_add_text(&whole, STYLE_OVERRIDE, ui->view.status.question, width);
    int room = clamp_cells(ui->grid.height - 3, 2, INT16_MAX);
    int shown = whole.count > room ? room - 1 : whole.count;
    ui->question_top = clamp_cells(ui->question_top, 0, whole.count - shown);
    ui->question_rest = whole.count - shown - ui->question_top;
    for (int row = 0; row < shown; row++)
        line_add_line(page_add(page), &whole.lines[ui->question_top + row]);
    if (shown < whole.count)
        line_printf(page_add(page), STYLE_ACCENT, "rows %d to %d of %d", ui->question_top + 1,
                    ui->question_top + shown, whole.count);
    page_release(&whole);
}

static void add_missing_names(const struct ui *ui, struct line *line)
{
    struct buffer text = {0};
    session_explain_no_subjects(ui->session, &text);
    line_add(line, STYLE_YELLOW, text.data);
    buffer_release(&text);
}

static void add_standing_message(const struct ui *ui, struct line *line)
{
    const char *note = view_note(ui, ui->view.index);
    const char *warning =
        ui->view.status.missing ? ui->view.status.missing : timeline_warning(ui_timeline(ui));
    if (note)
        line_printf(line, STYLE_MAGENTA, "◆ %s", note);
    else if (warning)
        line_add_bytes(line, STYLE_YELLOW, warning, strcspn(warning, "\n"));
    else if (ui->view.decision && ui->view.allocating && !ui->view.described)
        add_missing_names(ui, line);
}

static void draw_prompt(struct ui *ui, int row)
{
    struct grid *grid = &ui->grid;
    const char *text = buffer_text(&ui->prompt.text);
    struct line line = {0};
    line_add(&line, STYLE_ACCENT, ":");
    line_add_bytes(&line, STYLE_PLAIN, text, ui->prompt.cursor);
    int skip = clamp_cells(line.width + 2 - grid->width, 0, line.width);
    grid->has_cursor = true;
    grid->cursor_column = line.width - skip;
    grid->cursor_row = row;
    line_add(&line, STYLE_PLAIN, text + ui->prompt.cursor);
    /* The text is cut here, since a number that is being typed must not be hidden. */
    struct line shown = {.cells = line.cells + skip,
                         .width = clamp_cells(line.width - skip, 0, grid->width)};
    grid_put(grid, 0, row, grid->width, &shown, 0);
    line_release(&line);
}

static void draw_rising(struct grid *grid, struct page *page, int bottom, bool ruled)
{
    int top = bottom + 1 - page->count;
    for (int column = 0; ruled && column < grid->width; column++)
        grid_put_glyph(grid, column, top - 1, STYLE_CYAN, U'─');
    for (int i = 0; i < page->count; i++) {
        line_cut(&page->lines[i], grid->width - 1);
        grid_put_glyph(grid, 0, top + i, STYLE_PLAIN, ' ');
        grid_put(grid, 1, top + i, grid->width - 1, &page->lines[i], 0);
    }
}

void footer_draw(struct ui *ui)
{
    int row = ui->grid.height - 2;
    int width = ui->grid.width - 2;
    const char *question = ui->view.status.question;
    struct page page = {0};
    ui->question_shown = question && !ui->asking_to_quit && !ui->prompt.open;
    if (ui->asking_to_quit)
        page_add_text(&page, STYLE_OVERRIDE,
                      "The compile is not over. Finish it as suggested, or abandon it?", width);
    else if (ui->question_shown)
        add_question(ui, &page, width);
    else if (ui->notice.text.length)
        add_notice(ui, &page, width);
    else if (!ui->prompt.open)
        add_standing_message(ui, page_add(&page));
    if (ui->prompt.open)
        draw_prompt(ui, row);
    draw_rising(&ui->grid, &page, row - ui->prompt.open, page.count + ui->prompt.open > 1);
    page_release(&page);
}
