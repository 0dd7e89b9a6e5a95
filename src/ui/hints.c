/* The bar of the keys that apply now. Their names come from the key map. */
#include <string.h>

#include "screen.h"

struct bar {
    struct ui *ui;
    struct line line;
    int limit;
};

static void add_named(struct bar *bar, const char *name, int key, const char *label)
{
    struct ui *ui = bar->ui;
    if (bar->line.width + cells_needed(name) + cells_needed(label) + 2 > bar->limit ||
        ui->hint_count == MOST_HINTS)
        return;
    line_printf(&bar->line, STYLE_ACCENT, " %s", name);
    line_printf(&bar->line, STYLE_PLAIN, " %s ", label);
    ui->hints[ui->hint_count++] = (struct hint_place){.end = bar->line.width, .key = key};
}

static void add_key(struct bar *bar, int key, const char *label)
{
    struct buffer name = {0};
    key_format(key, &name);
    add_named(bar, buffer_text(&name), key, label);
    buffer_release(&name);
}

static void add(struct bar *bar, const char *command, const char *label)
{
    const char *focused = bar->ui->panes[bar->ui->focus].type->name;
    if (text_starts_with(command, "pane ") && strcmp(command + strlen("pane "), focused) == 0)
        return;
    int key = keymap_key(&bar->ui->keymap, command);
    for (size_t i = 0; i < bar->ui->hint_count; i++)
        if (bar->ui->hints[i].key == key)
            return;
    if (key)
        add_key(bar, key, label);
}

static void add_prompt_keys(struct bar *bar)
{
    const struct prompt *prompt = &bar->ui->prompt;
    const char *text = buffer_text(&prompt->text);
    const struct command *command =
        strchr(text, ' ') ? interpreter_find(bar->ui->interpreter, text, NULL) : NULL;
    if (command) {
        line_printf(&bar->line, STYLE_ACCENT, " %s%s%s", command->name, *command->usage ? " " : "",
                    command->usage);
        line_printf(&bar->line, STYLE_PLAIN, "  %s", command->summary);
        return;
    }
    add_key(bar, PRESS_ENTER, !*text && bar->ui->repeated ? "repeat" : "run");
    add_key(bar, PRESS_TAB, "complete");
    add_key(bar, PRESS_UP, "history");
    add_key(bar, PRESS_ESCAPE, "cancel");
}

static void add_answers(struct bar *bar)
{
    const struct view *view = &bar->ui->view;
    const struct advisor *advisor = view->decision->schema->advisor;
    if (!view->traced)
        return;
    if (advisor->has_sites) {
        add(bar, "advise yes", "yes");
        add(bar, "advise no", "no");
    } else if (advisor->has_candidates && bar->ui->focus <= PANE_FEATURES) {
        if (keymap_command(&bar->ui->keymap, PRESS_RIGHT))
            add_named(bar, "←→", PRESS_RIGHT, "choose");
        add(bar, "pick", advisor->name);
    } else {
        add(bar, "prompt advise", "advise");
    }
}

static void add_motions(struct bar *bar)
{
    struct ui *ui = bar->ui;
    const struct view *view = &ui->view;
    if (view->decision && !view->past_end) {
        add_answers(bar);
        add(bar, "step",
            view->index < timeline_answered(ui_timeline(ui)) || !view->traced ? "next" : "accept");
    } else {
        add(bar, "quit", "quit");
    }
    if (view->decision)
        add(bar, "reverse-step", "back");
    if (ui->focus != PANE_DECISIONS)
        add(bar, "pane next", "pane");
    if (!view->decision || view->past_end) {
        if (view->described)
            add(bar, "pane spills", "spills");
        add(bar, "pane output", "output");
        add(bar, "pane stats", "stats");
        return;
    }
    if (view->status.frontier > view->index && ui->focus == PANE_DECISIONS)
        add(bar, "move last", "frontier");
    if (view->described) {
        add(bar, "pane spills", "spills");
        add(bar, "follow", "follow");
        add(bar, "pane whatif", "what if");
        add(bar, "pane mir", "MIR");
        add(bar, "pane features", "features");
    }
    add(bar, "continue", "continue");
    if (view->traced)
        add(bar, "pane whatif", "what if");
    add(bar, "prompt break", "break");
    add(bar, "pane next", "pane");
    if (view->traced && !view->allocating) {
        add(bar, "pane ir", "IR");
        add(bar, "pane disassembly", "code");
    }
    add(bar, "prompt search", "search");
    add(bar, "prompt filter", "filter");
    add(bar, "finish", "finish context");
    add(bar, "zoom", "zoom");
    add(bar, "pane stats", "stats");
    add(bar, "resize taller", "taller");
    add(bar, "quit", "quit");
}

static void add_situation(struct bar *bar)
{
    struct ui *ui = bar->ui;
    const struct pane_type *type = ui->panes[ui->focus].type;
    bool table =
        ui->view.has_candidates && (ui->focus == PANE_FEATURES || ui->focus == PANE_CANDIDATES);
    if (ui->focus != PANE_DECISIONS || ui->zoomed || (ui->guest != NO_PANE && !ui->compared))
        add(bar, "close", ui->zoomed && !type->whole ? "unzoom" : "close");
    if (type->pick_label && !table)
        add(bar, "pick", type->pick_label);
    if (type->whole) {
        add(bar, "move page-down", "more");
        add(bar, "prompt search", "search");
    } else if (ui->long_at_work) {
        add_key(bar, CONTROL('c'), "interrupt");
        add(bar, "quit", "quit");
    } else if (ui->view.ahead) {
        if (ui->focus == PANE_DECISIONS)
            add(bar, "pick", "run to here");
        add(bar, "close", "back to the frontier");
    } else {
        if (ui->compared || timeline_is_audited(ui_timeline(ui)))
            add(bar, "difference", ui->compared ? "next difference" : "next stale");
        add_motions(bar);
    }
}

void hints_draw(struct ui *ui)
{
    struct bar bar = {.ui = ui, .limit = ui->grid.width};
    ui->hint_count = 0;
    if (ui->asking_to_quit) {
        add_key(&bar, 'f', "finish");
        add_key(&bar, 'a', "abandon");
        add_key(&bar, PRESS_ESCAPE, "stay");
    } else if (ui->question_shown) {
        add_key(&bar, 'y', "run it");
        add_key(&bar, 'n', "do not");
        if (ui->question_rest || ui->question_top)
            add_named(&bar, "↑↓", PRESS_DOWN, "scroll");
    } else if (ui->prompt.open) {
        add_prompt_keys(&bar);
    } else {
        bar.limit -= cells_needed(" : command  ? help ");
        add_situation(&bar);
        bar.limit = ui->grid.width;
        add(&bar, "prompt", "command");
        add(&bar, "pane help", "help");
    }
    if (ui->prompt.open)
        line_cut(&bar.line, ui->grid.width);
    grid_put(&ui->grid, 0, ui->grid.height - 1, ui->grid.width, &bar.line, 0);
    line_release(&bar.line);
}
