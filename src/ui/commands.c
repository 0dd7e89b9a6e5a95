/* The commands that the screen adds. */
#include <stdlib.h>
#include <string.h>

#include "outside.h"
#include "screen.h"

enum {
    RESIZE_COLUMNS = 4
};

static void complete_pane(struct call *call, struct strings *words)
{
    const struct ui *ui = call->data;
    for (int id = 0; id < PANES; id++)
        strings_add(words, ui->panes[id].type->name);
}

static void complete_move(struct call *call, struct strings *words)
{
    (void)call;
    for (int move = 0; move < MOVES; move++)
        strings_add(words, move_names[move]);
}

static void complete_key(struct call *call, struct strings *words)
{
    for (size_t i = 0; i < interpreter_command_count(call->interpreter); i++)
        strings_add(words, interpreter_command(call->interpreter, i)->name);
    key_add_names(words);
}

/* The place of the text's first word among those that `list` adds, or -1 with an error. */
static int choose_word(struct call *call, const char *text,
                       void (*list)(struct call *, struct strings *))
{
    struct strings words = {0};
    list(call, &words);
    size_t length = strcspn(text, " \t");
    int found = -1;
    struct buffer all = {0};
    for (size_t i = 0; i < words.count; i++) {
        if (strlen(words.items[i]) == length && strncmp(words.items[i], text, length) == 0)
            found = (int)i;
        buffer_printf(&all, "%s%s", i ? ", " : "", words.items[i]);
    }
    if (found < 0)
        error_set(call->error, "\"%.*s\" is not one of %s", (int)length, text, buffer_text(&all));
    buffer_release(&all);
    strings_release(&words);
    return found;
}

static const char *after_word(const char *text)
{
    text += strcspn(text, " \t");
    return text + strspn(text, " \t");
}

static enum command_result run_pane(struct call *call)
{
    struct ui *ui = call->data;
    view_refresh(ui);
    if (strcmp(call->argument, "next") == 0 || strcmp(call->argument, "previous") == 0) {
        layout_cycle(ui, *call->argument == 'n' ? 1 : -1);
        return COMMAND_DONE;
    }
    int id = choose_word(call, call->argument, complete_pane);
    if (id < 0)
        return COMMAND_FAILED;
    layout_focus(ui, id);
    if (ui->panes[id].type->open)
        ui->panes[id].type->open(&ui->panes[id]);
    return COMMAND_DONE;
}

static enum command_result run_zoom(struct call *call)
{
    struct ui *ui = call->data;
    ui->zoomed = !ui->zoomed;
    return COMMAND_DONE;
}

static void complete_resize(struct call *call, struct strings *words)
{
    (void)call;
    strings_split(words, "taller shorter wider narrower reset", NULL);
}

static enum command_result run_resize(struct call *call)
{
    enum {
        TALLER,
        SHORTER,
        WIDER,
        NARROWER,
        RESET
    };
    struct ui *ui = call->data;
    int way = choose_word(call, call->argument, complete_resize);
    if (way < 0)
        return COMMAND_FAILED;
    if (way == RESET) {
        dividers_reset(&ui->dividers);
        layout_forget(ui);
        return COMMAND_DONE;
    }
    bool rows = way == TALLER || way == SHORTER;
    int64_t cells = rows ? 1 : RESIZE_COLUMNS;
    const char *count = after_word(call->argument);
    if (*count && (!text_parse_integer(count, &cells) || cells < 1))
        return command_result_of(
            FAIL(call->error, "give a number of %s, not \"%s\"", rows ? "rows" : "columns", count));
    int change = clamp_cells(cells, 1, INT16_MAX) * (way == TALLER || way == WIDER ? 1 : -1);
    const struct pane *pane = frame_ready(ui, ui->focus);
    if (!dividers_resize(&ui->dividers, pane->area, rows, change))
        buffer_printf(call->out, "%s can be no %.*s.\n", pane->type->title,
                      (int)strcspn(call->argument, " \t"), call->argument);
    return COMMAND_DONE;
}

static enum command_result run_close(struct call *call)
{
    struct ui *ui = call->data;
    if (!layout_close(ui))
        ui->view.ahead = 0;
    return COMMAND_DONE;
}

static enum command_result move_in(struct call *call, enum pane_id id, const char *direction)
{
    int move = choose_word(call, direction, complete_move);
    if (move < 0)
        return COMMAND_FAILED;
    pane_move(frame_ready(call->data, id), move);
    return COMMAND_DONE;
}

static enum command_result pick_in(struct call *call, enum pane_id id)
{
    struct ui *ui = call->data;
    if (call->cancelled)
        return COMMAND_DONE;
    ui->awaiting = false;
    struct pane *pane = frame_ready(ui, id);
    if (pane->type->pick && ui->awaiting)
        return COMMAND_WAITING;
    if (pane->type->pick && (pane->has_selection || !pane->type->selects) && pane_rows(pane))
        pane->type->pick(pane);
    return COMMAND_DONE;
}

static enum command_result run_move(struct call *call)
{
    const struct ui *ui = call->data;
    return move_in(call, ui->focus, call->argument);
}

static enum command_result run_pick(struct call *call)
{
    const struct ui *ui = call->data;
    return pick_in(call, ui->focus);
}

static enum command_result run_within(struct call *call)
{
    int id = choose_word(call, call->argument, complete_pane);
    const char *action = after_word(call->argument);
    if (id < 0)
        return COMMAND_FAILED;
    if (text_starts_with(action, "move"))
        return move_in(call, id, after_word(action));
    if (strcmp(action, "pick") == 0)
        return pick_in(call, id);
    return command_result_of(FAIL(call->error, "after the pane, give `move DIRECTION` or `pick`"));
}

static enum command_result run_prompt(struct call *call)
{
    struct ui *ui = call->data;
    char *text = string_format("%s%s", call->argument, *call->argument ? " " : "");
    prompt_open(&ui->prompt, text);
    free(text);
    return COMMAND_DONE;
}

static bool parse_first_key(struct call *call, int *key)
{
    char *name = string_copy_part(call->argument, strcspn(call->argument, " \t"));
    bool parsed = key_parse(name, key, call->error);
    free(name);
    return parsed;
}

/* One key at a time, so that each finds the screen as the one before left it. */
static enum command_result run_key(struct call *call)
{
    struct ui *ui = call->data;
    int key = 0;
    if (call->cancelled || ui_script_must_wait(ui))
        return COMMAND_WAITING;
    if (!parse_first_key(call, &key))
        return COMMAND_FAILED;
    ui->scripted = true;
    input_key(ui, key);
    ui->scripted = false;
    if (*after_word(call->argument))
        ui_then(ui, "key %s", after_word(call->argument));
    return COMMAND_DONE;
}

static bool parse_free_key(struct call *call, int *key)
{
    return parse_first_key(call, key) &&
           ((*key != CONTROL('c') && *key != CONTROL('z') && *key != CONTROL('l')) ||
            FAIL(call->error, "Ctrl-C, Ctrl-Z and Ctrl-L cannot be bound"));
}

static enum command_result run_bind(struct call *call)
{
    struct ui *ui = call->data;
    const char *command = after_word(call->argument);
    int key = 0;
    if (!*command)
        return command_result_of(
            FAIL(call->error, "bind needs a key and a command, as in `bind S step 10`"));
    if (!parse_free_key(call, &key) || !interpreter_find(ui->interpreter, command, call->error))
        return COMMAND_FAILED;
    keymap_bind(&ui->keymap, key, command);
    return COMMAND_DONE;
}

static enum command_result run_unbind(struct call *call)
{
    struct ui *ui = call->data;
    int key = 0;
    if (!parse_free_key(call, &key))
        return COMMAND_FAILED;
    keymap_bind(&ui->keymap, key, NULL);
    return COMMAND_DONE;
}

static void complete_copy(struct call *call, struct strings *words)
{
    (void)call;
    strings_split(words, "name value row caller callee file", NULL);
}

static const struct command commands[] = {
    {.name = "screenshot",
     .usage = "FILE [WIDTHxHEIGHT]",
     .summary = "Write the screen as text; a FILE of - prints it.",
     .run = command_screenshot},
    {.name = "bind",
     .usage = "KEY COMMAND",
     .summary = "Make a key run a command.",
     .immediate = true,
     .run = run_bind,
     .complete = complete_key},
    {.name = "unbind",
     .usage = "KEY",
     .summary = "Make a key do nothing.",
     .immediate = true,
     .run = run_unbind},
    {.name = "key",
     .usage = "KEY...",
     .summary = "Press keys, one after the other.",
     .run = run_key},
    {.name = "pane",
     .usage = "NAME|next|previous",
     .summary = "Show a pane and give it the keys.",
     .immediate = true,
     .run = run_pane,
     .complete = complete_pane},
    {.name = "zoom",
     .usage = "",
     .summary = "Give the pane the whole screen, or take it back.",
     .immediate = true,
     .run = run_zoom},
    {.name = "resize",
     .usage = "HOW [N]",
     .summary = "Make the pane taller, shorter, wider or narrower, or reset the layout.",
     .repeats = true,
     .immediate = true,
     .yields = true,
     .run = run_resize,
     .complete = complete_resize},
    {.name = "close",
     .usage = "",
     .summary = "Unzoom, close the extra pane, or return from a prediction.",
     .immediate = true,
     .run = run_close},
    {.name = "move",
     .usage = "DIRECTION",
     .summary = "Move in the pane: up, down, left, right, page-up, page-down, first or last.",
     .repeats = true,
     .immediate = true,
     .traits = TRAIT_MOVES,
     .run = run_move,
     .complete = complete_move},
    {.name = "pick",
     .usage = "",
     .summary = "Use the pane's selected row.",
     .traits = TRAIT_PICKS | TRAIT_AWAITED,
     .run = run_pick},
    {.name = "within",
     .usage = "PANE ACTION",
     .summary = "Do a move or a pick in that pane, once earlier commands are done.",
     .run = run_within,
     .complete = complete_pane},
    {.name = "search",
     .usage = "[TEXT]",
     .summary = "Find the next row of the pane that holds the text.",
     .repeats = true,
     .run = command_search},
    {.name = "difference",
     .usage = "",
     .summary =
         "Go to the next decision that differs from a second recording, or from its recount.",
     .repeats = true,
     .run = command_difference},
    {.name = "prompt",
     .usage = "[TEXT]",
     .summary = "Open the prompt, starting with that text.",
     .immediate = true,
     .run = run_prompt},
    {.name = "copy",
     .usage = "[name|value|row|EXPR]",
     .summary = "Put the selected name, value or row on the clipboard.",
     .yields = true,
     .traits = TRAIT_AWAITED,
     .run = command_copy,
     .complete = complete_copy},
    {.name = "edit",
     .usage = "",
     .summary = "Open the decision's source line in $EDITOR.",
     .yields = true,
     .run = command_edit},
    {.name = "shell",
     .usage = "[COMMAND]",
     .summary = "Run a command, or a shell.",
     .yields = true,
     .run = command_shell},
};

void commands_add(struct ui *ui)
{
    interpreter_add_commands(ui->interpreter, commands, COUNT_OF(commands), ui);
    interpreter_guard(ui->interpreter, view_is_at_cursor, ui);
}
