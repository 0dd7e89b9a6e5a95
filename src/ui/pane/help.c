/* Help, drawn from the live key map, the panes and the table of commands. */
#include <stdlib.h>
#include <string.h>

#include "../screen.h"

enum {
    KEY_WIDTH = 12,
    KEY_COLUMN = 39,
    NAME_WIDTH = 14,
    USAGE_WIDTH = 28,
};

static void add_section(struct pane *pane, const char *title)
{
    if (pane->body.count)
        page_add(&pane->body);
    line_add(page_add(&pane->body), STYLE_BOLD, title);
}

/* One entry for each command, with all of its keys. */
static void list_keys(const struct keymap *keymap, struct page *entries)
{
    for (size_t i = 0; i < keymap->count; i++) {
        const char *command = keymap->bindings[i].command;
        if (keymap_key(keymap, command) != keymap->bindings[i].key)
            continue;
        struct buffer names = {0};
        for (size_t j = i; j < keymap->count; j++)
            if (strcmp(keymap->bindings[j].command, command) == 0) {
                key_format(keymap->bindings[j].key, &names);
                buffer_append_byte(&names, ' ');
            }
        struct line *line = page_add(entries);
        const char *purpose = keymap_describe(command);
        line_add(line, STYLE_ACCENT, buffer_text(&names));
        line_pad(line, KEY_WIDTH);
        line_printf(line, STYLE_PLAIN, "%s%s", purpose ? "" : ":", purpose ? purpose : command);
        buffer_release(&names);
    }
    struct line *line = page_add(entries);
    line_left(line, STYLE_ACCENT, "Ctrl-C", KEY_WIDTH);
    line_add(line, STYLE_PLAIN, "interrupt; it never quits");
}

static void add_keys(struct pane *pane)
{
    struct page entries = {0};
    list_keys(&pane->ui->keymap, &entries);
    int columns = clamp_cells(pane->width / KEY_COLUMN, 1, 4);
    int rows = (entries.count + columns - 1) / columns;
    int width = clamp_cells(pane->width / columns, 1, KEY_COLUMN + 6);
    add_section(pane, "Keys");
    for (int row = 0; row < rows; row++) {
        struct line *line = page_add(&pane->body);
        for (int entry = row; entry < entries.count; entry += rows) {
            int start = entry / rows * width;
            line_pad(line, start);
            line_add_line(line, &entries.lines[entry]);
            line_cut(line, start + width);
        }
    }
    page_release(&entries);
}

static void add_entry(struct pane *pane, const char *name, const char *usage, const char *summary,
                      int width)
{
    struct line *line = page_add(&pane->body);
    line_add(line, STYLE_ACCENT, name);
    line_printf(line, STYLE_CYAN, " %s", usage);
    if (line->width >= width)
        line = page_add(&pane->body);
    line_pad(line, width);
    line_add(line, STYLE_PLAIN, summary);
    page_wrap(&pane->body, pane->width, width);
}

static void compose(struct pane *pane)
{
    const struct ui *ui = pane->ui;
    add_keys(pane);
    add_section(pane, "Marks");
    add_entry(pane, "▶ * ● ◆", "", "The cursor, an override, a breakpoint and a note.", NAME_WIDTH);
    add_entry(pane, "? ·", "", "The decision that waits, and a predicted one.", NAME_WIDTH);

    add_entry(pane, "(v40) ~v3", "",
              "A choice of LLVM's that no advice can name, and its stand-in.", NAME_WIDTH);
    add_section(pane, "Commands");
    for (size_t i = 0; i < interpreter_command_count(ui->interpreter); i++) {
        const struct command *command = interpreter_command(ui->interpreter, i);
        char *name = string_format("%s%s%s", command->name, command->alias ? ", " : "",
                                   command->alias ? command->alias : "");
        add_entry(pane, name, command->usage, command->summary,
                  clamp_cells(pane->width * 2 / 5, 2, USAGE_WIDTH + pane->width / 12));
        free(name);
    }
    add_section(pane, "Panes");
    for (int id = 0; id < PANES; id++)
        add_entry(pane, ui->panes[id].type->name, "", ui->panes[id].type->summary, NAME_WIDTH);
}

const struct pane_type pane_help = {
    .name = "help",
    .title = "Help",
    .summary = "The keys, the commands and the panes.",
    .whole = true,
    .compose = compose,
};
