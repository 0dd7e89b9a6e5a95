#include "code_rows.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/file.h"
#include "screen.h"

enum {
    ROOMY = 60, /* from this width on, notes are in sight */
    MARK_CELLS = 3,
    SYMBOL_CELLS = 48,
};

static const struct site *site_on_show(const struct ui *ui)
{
    const struct decision *decision = ui->view.decision;
    return decision && decision->has_site && !ui->view.past_end ? &decision->site : NULL;
}

/* In the function itself, so that the numbers are all of one file. */
static int64_t own_line(const struct assembly_row *row)
{
    return row && row->frame_count ? row->frames[row->frame_count - 1].line : 0;
}

static void add_key(struct pane *pane, struct line *line, const char *command, const char *label)
{
    line_add(line, STYLE_ACCENT, keymap_way(&pane->ui->keymap, command).text);
    line_printf(line, STYLE_DIM, " %s", label);
}

static void add_footer(struct pane *pane, const struct code *code, bool has_lines, bool has_body,
                       bool has_traffic)
{
    struct line line = {0};
    if (code->renamed) {
        bool hidden = code->extent == ASSEMBLY_CHANGES_BUT_REGISTERS;
        add_key(pane, &line, "renames",
                figure_printf("%s %zu renamed  ", hidden ? "show" : "hide", code->renamed).text);
    }
    if (has_body) {
        line_add(&line, STYLE_MAGENTA, "┃");
        line_add(&line, STYLE_DIM, " this call  ");
    }
    if (has_lines && pane->width < ROOMY && !pane->ui->zoomed)
        add_key(pane, &line, "zoom", "source  ");
    if (has_traffic && line.width + 17 <= pane->width) {
        line_add(&line, STYLE_YELLOW, "s");
        line_add(&line, STYLE_DIM, " spill  ");
        line_add(&line, STYLE_YELLOW, "r");
        line_add(&line, STYLE_DIM, " reload  ");
    }
    if (!code->finished)
        line_add(&line, STYLE_DIM, "finding source lines…");
    while (line.width && line.cells[line.width - 1].character == ' ')
        line.width--;
    if (line.width)
        line_add_line(page_add(&pane->footer), &line);
    if (code->caveat)
        page_add_text(&pane->footer, STYLE_DIM, code->caveat, pane->width);
    line_release(&line);
}

void code_rows_compose(struct code_rows *rows, struct pane *pane, const struct code *code,
                       uint64_t key)
{
    rows->code = *code;
    pane->ui->awaiting |= !code->finished;
    if (code->function) {
        line_add(&pane->title, STYLE_PLAIN, " of ");
        spellings_add_brief(&pane->ui->spellings, &pane->title, STYLE_PLAIN, code->function,
                            pane->width - pane->title.width - 2);
        key = hash_bytes(key, code->function, strlen(code->function));
    }
    if (rows->shown != key + code->extent)
        pane->top = pane->shift = 0;
    rows->shown = key + code->extent;
    if (!code->ready || code->failure) {
        pane_explain(pane, code->failure    ? code->failure
                           : code->function ? "Disassembling…"
                                            : "Compiling…");
        return;
    }
    int64_t last = 0;
    bool has_body = false;
    bool has_traffic = false;
    for (size_t i = 0; i < code->count; i++) {
        const struct assembly_row *row = code->lines[i].row;
        last = own_line(row) > last ? own_line(row) : last;
        has_body = has_body || (row && code_is_from_call(row, site_on_show(pane->ui)));
        has_traffic |= row && row->traffic;
    }
    rows->digits = last ? cells_needed(figure_printf("%" PRId64, last).text) : 0;
    pane->gutter = rows->digits + MARK_CELLS - (code->extent == ASSEMBLY_ALL);
    rows->note_column = pane->gutter + (pane->width >= 100 ? 40 : 30);
    pane->more_rows = (int64_t)code->count;
    if (!code->count)
        pane_explain(pane, code->renamed ? "Only registers or spill slots differ."
                                         : "The instructions are the same.");
    add_footer(pane, code, last > 0, has_body, has_traffic);
}

static void add_gutter(const struct code_rows *rows, struct pane *pane, int64_t number,
                       struct line *line)
{
    static const char *const traffic[] = {" ", "s", "r", "*"};
    const struct assembly_row *row = rows->code.lines[number].row;
    bool repeats =
        number > pane->top && own_line(rows->code.lines[number - 1].row) == own_line(row);
    if (own_line(row) && !repeats)
        line_right(line, STYLE_DIM, figure_printf("%" PRId64, own_line(row)).text, rows->digits);
    line_pad(line, rows->digits);
    line_add(line, STYLE_MAGENTA, code_is_from_call(row, site_on_show(pane->ui)) ? "┃" : " ");
    line_add(line, STYLE_YELLOW, traffic[row->traffic]);
}

static void add_instruction(struct pane *pane, const struct assembly_row *row, unsigned style,
                            struct line *line)
{
    size_t offset = 0;
    char *symbol = code_symbol(row, &offset);
    line_add_bytes(line, style, row->text, offset);
    if (symbol)
        spellings_add_brief(&pane->ui->spellings, line, style, symbol, SYMBOL_CELLS);
    line_add(line, style, row->text + offset + (symbol ? strlen(symbol) : 0));
    free(symbol);
}

static void add_note(const struct code_rows *rows, struct pane *pane, int64_t number,
                     struct line *line)
{
    const struct assembly_row *row = rows->code.lines[number].row;
    const struct assembly_frame *place = code_new_place(&rows->code, (size_t)number);
    if (!place && !row->traffic)
        return;
    line_pad(line, rows->note_column - 2);
    line_add(line, STYLE_PLAIN, "  ");
    if (row->traffic)
        line_printf(line, STYLE_YELLOW, "[%s] ", code_traffic(row));
    if (!place)
        return;
    line_printf(line, STYLE_DIM, "%s:%" PRId64, path_base(place->file), place->line);
    if (row->frame_count > 1) {
        line_add(line, STYLE_DIM, " in ");
        spellings_add_brief(&pane->ui->spellings, line, STYLE_DIM, place->function, SYMBOL_CELLS);
    }
    struct buffer quote = {0};
    code_append_quote(pane->ui->session, place, &quote);
    line_add(line, STYLE_DIM, buffer_text(&quote));
    buffer_release(&quote);
}

void code_rows_draw(const struct code_rows *rows, struct pane *pane, int64_t number,
                    struct line *line)
{
    const struct assembly_line *shown = &rows->code.lines[number];
    const struct assembly_row *row = shown->row;
    if (!row) {
        struct buffer text = {0};
        assembly_format_hunk(shown, &text);
        line_pad(line, pane->gutter);
        line_add(line, STYLE_CYAN, text.data);
        buffer_release(&text);
        return;
    }
    add_gutter(rows, pane, number, line);
    unsigned style = rows->code.extent == ASSEMBLY_ALL ? STYLE_PLAIN
                     : shown->sign == '+'              ? STYLE_GREEN
                     : shown->sign == '-'              ? STYLE_RED
                                                       : STYLE_PLAIN;
    if (rows->code.extent != ASSEMBLY_ALL)
        line_printf(line, style, "%c", shown->sign);
    line_pad(line, pane->gutter + (rows->code.extent == ASSEMBLY_ALL && !row->is_label ? 2 : 0));
    add_instruction(pane, row, style | (row->is_label ? STYLE_BOLD : 0), line);
    if (row->loop_depth)
        line_printf(line, STYLE_CYAN, "  loop, depth %d", row->loop_depth);
    /* In a narrow pane a note would only put an ellipsis on each row. */
    if (pane->width >= ROOMY)
        add_note(rows, pane, number, line);
}
