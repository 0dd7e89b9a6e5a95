/* `copy`: the selected name, value or row, to the terminal's clipboard. */
#include "outside.h"

#include <stdlib.h>
#include <string.h>

#include "mlgodb/session/value.h"
#include "screen.h"
#include "terminal.h"
#include "unasked.h"

enum {
    /* Wide enough that the row's names are seldom shortened. */
    ROW_WIDTH = 1000,
    LONGEST_ECHO = 60,
};

/* Padding shrinks to two spaces. */
static void append_squeezed(const char *text, struct buffer *out)
{
    text += strspn(text, " ");
    if (text_starts_with(text, "▶"))
        text += strlen("▶");
    for (text += strspn(text, " "); *text; text++)
        if (!text_starts_with(text, "   "))
            buffer_append_byte(out, *text);
}

static bool take_row(struct ui *ui, struct buffer *out, struct error *error)
{
    struct pane *pane = frame_ready(ui, ui->focus);
    int64_t row = pane->has_selection ? pane->selected : pane->found >= 0 ? pane->found : pane->top;
    int width = pane->width;
    /* Elsewhere the width decides how text wraps, and so which row is which. */
    if (pane->has_selection) {
        pane->width = ROW_WIDTH;
        pane_compose(pane);
    }
    struct line line = {0};
    struct buffer text = {0};
    if (row >= 0 && row < pane->body.count)
        line_add_line(&line, &pane->body.lines[row]);
    else if (row >= 0 && row < pane_rows(pane))
        pane->type->row(pane, row - pane->body.count, &line);
    pane->width = width;
    cells_format(line.cells, line.width, false, &text);
    append_squeezed(buffer_text(&text), out);
    buffer_release(&text);
    line_release(&line);
    return out->length || FAIL(error, "this pane has no row to copy");
}

/* NULL unless a pane of features has the focus. */
static const struct tensor_spec *focused_feature(struct ui *ui)
{
    return ui->focus == PANE_FEATURES || ui->focus == PANE_TENSOR ? features_selected(ui) : NULL;
}

static bool take_name(struct ui *ui, struct buffer *out, struct error *error)
{
    const struct decision *decision = ui->view.decision;
    const struct tensor_spec *feature = focused_feature(ui);
    size_t alternative = 0;
    const char *function = NULL;
    if (feature)
        buffer_append_text(out, feature->name);
    else if ((ui->focus == PANE_WHATIF || ui->focus == PANE_ASSEMBLY) &&
             whatif_selected(ui, &alternative, &function) && function)
        append_full_name(out, function);
    else if (ui->view.subject && ui->focus != PANE_CONTEXTS)
        value_format_name(&ui->view.subject->range, out);
    else if (decision->has_site && ui->focus != PANE_CONTEXTS)
        append_full_name(out, decision->site.callee);
    else
        append_full_name(out, decision_function(decision));
    return out->length || FAIL(error, "this decision has no name to copy");
}

static bool take_value(struct ui *ui, struct buffer *out, struct error *error)
{
    const struct decision *decision = ui->view.decision;
    const struct tensor_spec *feature = features_selected(ui);
    if (!feature)
        return FAIL(error, "no feature is selected");
    if (feature == decision->overwritten)
        return FAIL(error, "the compiler overwrote %s", feature->name);
    tensor_format(feature, decision->features + feature->offset, out);
    return true;
}

static bool take_expression(struct call *call, struct buffer *out)
{
    const struct ui *ui = call->data;
    struct expression *expression = session_expression(call->session, call->argument, call->error);
    struct value value;
    bool known = expression &&
                 expression_evaluate(expression, ui->view.decision, &value, call->error) &&
                 (value.kind != VALUE_UNKNOWN ||
                  FAIL(call->error, "%s is unknown at this decision", call->argument));
    if (known)
        value_format(&value, out);
    expression_free(expression);
    return known;
}

static bool take(struct call *call, struct buffer *out)
{
    struct ui *ui = call->data;
    if (!*call->argument || strcmp(call->argument, "row") == 0)
        return take_row(ui, out, call->error);
    frame_ready(ui, ui->focus);
    const struct fate *unasked = ui->focus == PANE_DECISIONS ? decisions_unasked(ui) : NULL;
    if (unasked && unasked->site.callee && strcmp(call->argument, "name") == 0) {
        append_full_name(out, unasked->site.callee);
        return true;
    }
    if (unasked)
        return view_is_at_cursor(ui, call->error);
    if (!ui->view.decision)
        return FAIL(call->error, "there is no decision here");
    if (strcmp(call->argument, "name") == 0)
        return take_name(ui, out, call->error);
    if (strcmp(call->argument, "value") == 0)
        return take_value(ui, out, call->error);
    return take_expression(call, out);
}

enum command_result command_copy(struct call *call)
{
    struct ui *ui = call->data;
    if (call->cancelled || ui_script_must_wait(ui))
        return COMMAND_WAITING;
    struct buffer text = {0};
    struct buffer safe = {0};
    bool taken = take(call, &text);
    /* It will be pasted, perhaps into a shell. */
    text_append_safe(&safe, buffer_text(&text));
    if (taken && ui->has_terminal) {
        terminal_copy(buffer_text(&safe));
        if (safe.length > LONGEST_ECHO)
            buffer_printf(call->aside, "Sent %zu bytes to the clipboard.\n", safe.length);
        else
            buffer_printf(call->aside, "Sent to the clipboard: %s\n", buffer_text(&safe));
    } else if (taken) {
        buffer_printf(call->out, "%s\n", buffer_text(&safe));
    }
    buffer_release(&text);
    buffer_release(&safe);
    return command_result_of(taken);
}
