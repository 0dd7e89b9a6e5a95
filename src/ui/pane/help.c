/* Help, drawn from the live key map, the panes and the table of commands. */
#include <stdlib.h>
#include <string.h>

#include "../screen.h"
#include "mlgodb/command/topics.h"

enum {
    KEY_WIDTH = 12,
    KEY_COLUMN = 39,
    NAME_WIDTH = 14,
    USAGE_WIDTH = 28,
    TASK_WIDTH = 10,
    MOST_WAYS = 13,
};

/* The first page. It must fit 80x24. */
static const struct {
    const char *name;
    struct {
        const char *command;
        const char *purpose; /* NULL if its name says it */
    } ways[MOST_WAYS];
} tasks[] = {
    {"Answer",
     {{"advise yes", "inline"},
      {"advise no", "keep the call"},
      {"step", "accept"},
      {"prompt advise", "other advice"},
      {"pane whatif", "what if?"},
      {"never", "never"},
      {"policy", NULL},
      {"tune", NULL}}},
    {"Move",
     {{"reverse-step", "back"},
      {"continue", "continue"},
      {"reverse-continue", "backwards"},
      {"finish", "next function"},
      {"previous-context", "previous"},
      {"follow", "follow a value"},
      {"goto", NULL}}},
    {"Find",
     {{"prompt break", "breakpoint"},
      {"prompt filter", "filter"},
      {"prompt search", "search"},
      {"unasked", "unasked calls"},
      {"watch", NULL},
      {"pane blame", "blame"},
      {"why", NULL}}},
    {"Read",
     {{"pane site", "site"},
      {"pane ir", "IR"},
      {"flip", "callee's source"},
      {"pane inlined", "inlined so far"},
      {"pane disassembly", "assembly"},
      {"pane spills", "spills"},
      {"pane mir", "machine instructions"},
      {"explain", "explain"},
      {"print", NULL},
      {"display", NULL},
      {"list", NULL},
      {"backtrace", NULL},
      {"info cost", NULL}}},
    {"Features",
     {{"pane features", "table"},
      {"pane stats", "statistics"},
      {"pane tensor", "tensor"},
      {"difference", "next stale"},
      {"info recount", NULL}}},
    {"Hand over",
     {{"next-override", "next override"},
      {"previous-override", "previous"},
      {"prompt note", "note"},
      {"pane branches", "branches"},
      {"name", NULL},
      {"compare", NULL},
      {"write", NULL},
      {"copy", "copy"}}},
    {"Screen",
     {{"pane next", "next pane"},
      {"zoom", "zoom"},
      {"resize taller", "taller"},
      {"resize wider", "wider"},
      {"close", "close"},
      {"pick", "use the row"},
      {"pane messages", "messages"}}},
    {"Other", {{"prompt", "type a command"}, {"edit", NULL}, {"shell", NULL}, {"quit", "quit"}}},
};

static void add_section(struct pane *pane, const char *title)
{
    if (pane->body.count)
        page_add(&pane->body);
    line_add(page_add(&pane->body), STYLE_BOLD, title);
}

static void add_way(struct pane *pane, const char *command, const char *purpose)
{
    const struct ui *ui = pane->ui;
    if (!interpreter_find(ui->interpreter, command, NULL))
        return;
    struct line item = {0};
    line_add(&item, STYLE_ACCENT, keymap_way(&ui->keymap, command).text);
    if (keymap_key(&ui->keymap, command))
        line_printf(&item, STYLE_PLAIN, " %s", purpose ? purpose : command);
    struct line *line = &pane->body.lines[pane->body.count - 1];
    if (line->width + 2 + item.width > pane->width)
        line = page_add(&pane->body);
    line_pad(line, line->width < TASK_WIDTH ? TASK_WIDTH : line->width + 2);
    line_add_line(line, &item);
    line_release(&item);
}

static void add_tasks(struct pane *pane)
{
    for (size_t i = 0; i < COUNT_OF(tasks); i++) {
        line_add(page_add(&pane->body), STYLE_BOLD, tasks[i].name);
        for (size_t way = 0; way < MOST_WAYS && tasks[i].ways[way].command; way++)
            add_way(pane, tasks[i].ways[way].command, tasks[i].ways[way].purpose);
    }
    line_add(&pane->legend, STYLE_DIM, " below: all keys, commands and panes ");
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

static void add_commands(struct pane *pane, enum topic topic)
{
    const struct interpreter *interpreter = pane->ui->interpreter;
    add_section(pane, topic_title(topic));
    for (size_t i = 0; i < interpreter_command_count(interpreter); i++) {
        const struct command *command = interpreter_command(interpreter, i);
        if (topic_of_command(interpreter, i) != topic)
            continue;
        char *name = string_format("%s%s%s", command->name, command->alias ? ", " : "",
                                   command->alias ? command->alias : "");
        add_entry(pane, name, command->usage, command->summary,
                  clamp_cells(pane->width * 2 / 5, 2, USAGE_WIDTH + pane->width / 12));
        free(name);
    }
}

static void compose(struct pane *pane)
{
    const struct ui *ui = pane->ui;
    add_tasks(pane);
    page_add(&pane->body);
    add_entry(pane, "▶ * ● ◆", "", "The cursor, an override, a breakpoint and a note.", NAME_WIDTH);
    add_entry(pane, "? · ≠", "", "The waiting decision, a predicted one, and one that differs.",
              NAME_WIDTH);
    add_entry(pane, "(v40) ~v3", "",
              "A choice of LLVM's that no advice can name, and its stand-in.", NAME_WIDTH);
    add_keys(pane);
    for (enum topic topic = 0; topic < TOPICS; topic++)
        add_commands(pane, topic);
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
