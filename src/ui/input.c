/* What keys and the mouse do. */
#include <stdlib.h>
#include <string.h>

#include "screen.h"

enum {
    MOST_CHOICES = 40 /* that Tab lists */
};

static void submit(struct ui *ui, const char *line)
{
    if (ui->scripted)
        interpreter_insert(ui->interpreter, line);
    else
        interpreter_submit(ui->interpreter, line, NULL);
}

/* Whether the line acts on the decision at the cursor through the focused pane. It must then keep
 * its place among the commands that were typed ahead, and its pane too. */
static bool must_wait(const struct ui *ui, unsigned traits, const char *line)
{
    const struct pane_type *type = ui->panes[ui->focus].type;
    bool sideways = text_ends_with(line, " left") || text_ends_with(line, " right");
    return traits & TRAIT_PICKS ||
           (traits & TRAIT_MOVES && (sideways ? type->sideways != NULL : !!type->select));
}

static void run_line(struct ui *ui, const char *line)
{
    const struct command *command = interpreter_find(ui->interpreter, line, NULL);
    unsigned traits = interpreter_traits(ui->interpreter, line);
    struct error error;
    if (command && !command->immediate)
        ui->answer_queued = traits & TRAIT_AWAITED;
    view_refresh(ui);
    /* The guard would refuse it too, but a refused key does not end a script. */
    if (ui->scripted && traits & TRAIT_AT_CURSOR && !view_is_at_cursor(ui, &error)) {
        ui_say(ui, true, "%s", error.message);
    } else if (command && must_wait(ui, traits, line) && !ui->scripted) {
        char *placed = string_format("within %s %s%s", ui->panes[ui->focus].type->name,
                                     command->name, line + strcspn(line, " "));
        submit(ui, placed);
        free(placed);
    } else {
        submit(ui, line);
    }
}

static void enter_line(struct ui *ui)
{
    char *typed = buffer_take(&ui->prompt.text);
    const char *line = text_trim(typed);
    if (*line) {
        const struct command *command = interpreter_find(ui->interpreter, line, NULL);
        free(ui->repeated);
        ui->repeated = command && command->repeats ? string_copy(line) : NULL;
        buffer_printf(&ui->messages, ":%s\n", line);
        run_line(ui, line);
    } else if (ui->repeated) {
        run_line(ui, ui->repeated);
    }
    free(typed);
}

static void complete(struct ui *ui)
{
    char *line = string_copy_part(buffer_text(&ui->prompt.text), ui->prompt.cursor);
    struct strings words = {0};
    size_t start = interpreter_complete(ui->interpreter, line, &words);
    prompt_complete(&ui->prompt, start, &words);
    ui->notice.is_error = false;
    for (size_t i = 0; words.count > 1 && i < words.count && i < MOST_CHOICES; i++)
        buffer_printf(&ui->notice.text, "%s  ", words.items[i]);
    if (words.count > MOST_CHOICES)
        buffer_printf(&ui->notice.text, "and %zu more", words.count - MOST_CHOICES);
    strings_release(&words);
    free(line);
}

static void edit_prompt(struct ui *ui, int key)
{
    enum prompt_result result = prompt_key(&ui->prompt, key);
    if (result == PROMPT_ENTERED)
        enter_line(ui);
    else if (result == PROMPT_COMPLETE)
        complete(ui);
}

bool input_must_ask_to_quit(struct ui *ui)
{
    struct session_status status = session_status(ui->session);
    return status.live && (status.state == SESSION_WORKING || status.state == SESSION_PAUSED);
}

/* Answers that were typed ahead still count; anything longer is cut short. */
static void leave(struct ui *ui)
{
    if (ui->answer_queued && !ui->scripted)
        submit(ui, "quit");
    else
        interpreter_quit(ui->interpreter);
}

static void answer_quit(struct ui *ui, int key)
{
    if (key == 'f') {
        submit(ui, "complete");
        submit(ui, "quit");
    } else if (key == 'a') {
        leave(ui);
    } else if (key != PRESS_ESCAPE && key != CONTROL('c') && key != 'n') {
        return;
    }
    ui->asking_to_quit = false;
}

static void answer_question(struct ui *ui, int key)
{
    int page = clamp_cells(ui->grid.height - 4, 1, INT16_MAX);
    ui->question_top += key == PRESS_DOWN || key == 'j' ? 1
                        : key == PRESS_UP || key == 'k' ? -1
                        : key == PRESS_PAGE_DOWN        ? page
                        : key == PRESS_PAGE_UP          ? -page
                                                        : 0;
    if (key != 'y' && key != 'n' && key != 'q' && key != PRESS_ESCAPE && key != CONTROL('c'))
        return;
    ui->question_shown = false;
    ui->question_top = 0;
    bool is_second = ui->second && !session_status(ui->session).question;
    session_consent(is_second ? ui->second : ui->session, key == 'y');
}

static void interrupt(struct ui *ui)
{
    if (ui_is_working(ui) || session_status(ui->session).background ||
        blaming_is_running(&ui->blaming))
        ui_say(ui, false, "Interrupted.");
    else
        ui_say(ui, false, "Nothing is running. %s quits.", keymap_way(&ui->keymap, "quit").text);
    ui->answer_queued = false;
    blaming_stop(&ui->blaming);
    if (!ui->scripted)
        interpreter_interrupt(ui->interpreter);
}

static void run_binding(struct ui *ui, int key)
{
    char *line = string_copy(keymap_command(&ui->keymap, key));
    if (!line) {
        buffer_append_text(&ui->notice.text, "Nothing is bound to ");
        key_format(key, &ui->notice.text);
        buffer_printf(&ui->notice.text, ". For the keys, press %s",
                      keymap_way(&ui->keymap, "pane help").text);
    } else if (!(interpreter_traits(ui->interpreter, line) & TRAIT_QUITS)) {
        run_line(ui, line);
    } else if (ui->panes[ui->focus].type->whole) {
        layout_close(ui);
    } else if (input_must_ask_to_quit(ui)) {
        ui->asking_to_quit = true;
    } else {
        leave(ui);
    }
    free(line);
}

static void dismiss_notice(struct ui *ui)
{
    buffer_clear(&ui->notice.text);
    ui->notice.is_error = false;
}

void input_key(struct ui *ui, int key)
{
    dismiss_notice(ui);
    if (ui->asking_to_quit)
        answer_quit(ui, key);
    else if (ui->prompt.open)
        edit_prompt(ui, key);
    else if (ui->question_shown)
        answer_question(ui, key);
    else if (key == CONTROL('c'))
        interrupt(ui);
    else
        run_binding(ui, key);
}

/* The pane under the pointer, composed; NULL where the mouse has no business. */
static struct pane *pane_at(struct ui *ui, int column, int row)
{
    if (ui->asking_to_quit || ui->question_shown)
        return NULL;
    dismiss_notice(ui);
    frame_draw(ui);
    for (struct pane *pane = ui->panes; pane < ui->panes + PANES; pane++)
        if (area_contains(pane->area, column, row))
            return pane->type->select && ui_is_working(ui) ? NULL : pane;
    return NULL;
}

void input_click(struct ui *ui, int column, int row)
{
    for (size_t i = 0; row == ui->grid.height - 1 && i < ui->hint_count; i++)
        if (column < ui->hints[i].end) {
            input_key(ui, ui->hints[i].key);
            return;
        }
    struct pane *pane = pane_at(ui, column, row);
    if (pane) {
        dividers_grab(&ui->dividers, column, row);
        layout_focus(ui, (enum pane_id)(pane - ui->panes));
        pane_click(pane, column, row);
    }
}

void input_wheel(struct ui *ui, int column, int row, int step)
{
    struct pane *pane = pane_at(ui, column, row);
    if (pane)
        pane_move_by(pane, (int64_t)step * WHEEL_ROWS);
}
