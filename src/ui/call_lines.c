#include "call_lines.h"

#include <inttypes.h>

#include "figure.h"
#include "grid.h"

enum {
    COST_WIDTH = 5
};

static int64_t caller_title(const struct call_code *code)
{
    return 1 + (int64_t)code->callee.count;
}

int64_t call_lines_count(const struct call_code *code)
{
    return caller_title(code) + 1 + (int64_t)code->caller.count;
}

int64_t call_lines_find_call(const struct call_code *code)
{
    for (size_t i = 0; i < code->caller.count; i++)
        if (code->caller.lines[i].role == LINE_CALL)
            return caller_title(code) + 1 + (int64_t)i;
    return -1;
}

const struct ir_line *call_lines_get(const struct call_code *code, int64_t row)
{
    if (!row || row == caller_title(code) || row >= call_lines_count(code))
        return NULL;
    return row < caller_title(code) ? &code->callee.lines[row - 1]
                                    : &code->caller.lines[row - caller_title(code) - 1];
}

static unsigned style_of(const struct ir_line *ir)
{
    if (ir->role == LINE_CALL)
        return STYLE_OVERRIDE;
    if (ir->role == LINE_UNREACHED || *ir->text == ';' || text_starts_with(ir->text, "    #dbg_"))
        return STYLE_DIM;
    if (ir->folds_to)
        return STYLE_GREEN;
    if (text_starts_with(ir->text, "define "))
        return STYLE_BOLD;
    return *ir->text == ' ' || *ir->text == '}' ? STYLE_PLAIN : STYLE_MAGENTA;
}

static void add_margin(const struct ir_line *ir, struct line *line)
{
    struct figure mark = {{0}};
    if (ir->role == LINE_CALL)
        mark = figure_printf("▶");
    else if (ir->role == LINE_UNREACHED)
        mark = figure_printf("dead");
    else if (ir->folds_to && !ir->cost)
        mark = figure_printf("folds");
    else if (ir->role == LINE_COSTED)
        mark = figure_printf("%" PRId64, ir->cost);
    unsigned style = ir->cost                                ? STYLE_CYAN
                     : ir->folds_to || ir->role == LINE_CALL ? style_of(ir)
                                                             : STYLE_DIM;
    line_right(line, style, mark.text, clamp_cells(cells_needed(mark.text), COST_WIDTH, 12));
    line_add(line, STYLE_PLAIN, " ");
}

void call_lines_draw(const struct call_code *code, int64_t row, struct line *line)
{
    const struct ir_line *ir = call_lines_get(code, row);
    if (!row)
        line_add(line, STYLE_ACCENT, "; The callee");
    else if (row == caller_title(code))
        line_add(line, STYLE_ACCENT,
                 code->is_exact ? "; The caller" : "; The caller, as the inliner entered it");
    if (!ir)
        return;
    if (code->is_exact)
        add_margin(ir, line);
    line_add(line, style_of(ir), ir->text);
    if (ir->folds_to)
        line_printf(line, STYLE_GREEN | STYLE_BOLD, "  → %s", ir->folds_to);
}
