/* The IR of the callee and the caller, with the cost and the recount that come of it. */
#include <inttypes.h>

#include "../call_lines.h"
#include "../ir_pair.h"
#include "../screen.h"
#include "mlgodb/session/inspection.h"
#include "mlgodb/trace/recount.h"

struct ir_view {
    struct demand demand;
    int64_t index; /* of the decision for which the pane was scrolled */
    struct ir_pair pair;
    bool has_sought; /* the first difference */
};

static void add_cost(struct pane *pane, const struct call_code *code)
{
    struct line *line = page_add(&pane->heading);
    line_printf(line, STYLE_BOLD, "cost %" PRId64, code->cost);
    for (enum cost_part part = 0; part < COST_PARTS; part++) {
        int64_t cost = code->parts[part];
        if (cost || !part)
            line_printf(line, STYLE_PLAIN, " %s %" PRId64 " %s",
                        !part      ? "="
                        : cost < 0 ? "-"
                                   : "+",
                        cost < 0 && part ? -cost : cost, cost_part_name(part));
    }
    line_printf(line, STYLE_PLAIN, "; threshold %" PRId64, code->threshold);
    page_wrap(&pane->heading, pane->width, 0);
}

static void add_recount(struct pane *pane)
{
    const struct decision *decision = pane->ui->view.decision;
    struct recount *recount = decision_recount(decision);
    if (!recount)
        return;
    struct line *line = page_add(&pane->heading);
    size_t agreeing = 0;
    for (size_t i = 0; i < recount->count; i++)
        agreeing += recount->items[i].verdict == RECOUNT_AGREES;
    line_printf(line, STYLE_GREEN, "%zu of %zu recounts agree", agreeing, recount->count);
    for (size_t i = 0; i < recount->count; i++) {
        const struct recounted *item = &recount->items[i];
        if (item->verdict == RECOUNT_DIFFERS)
            line_printf(line, STYLE_ERROR, "; %s %s ≠ %.0f", item->spec->name,
                        figure_feature(item->spec, decision->features, 20).text, *item->counted);
        else if (item->verdict == RECOUNT_EXPLAINED)
            line_printf(line, STYLE_DIM, "; %s explained", item->spec->name);
    }
    page_wrap(&pane->heading, pane->width, 0);
    recount_free(recount);
}

static void add_warning(struct pane *pane)
{
    struct buffer text = {0};
    buffer_append_text(&text, "This IR may be stale, so it checks no feature: ");
    session_explain_no_inliner_plugin(pane->ui->session, &text);
    page_add_text(&pane->heading, STYLE_YELLOW, buffer_text(&text), pane->width);
    page_fit(&pane->heading, clamp_cells(pane->heading.count, 1, 2), pane->width);
    buffer_release(&text);
}

static void compose(struct pane *pane)
{
    struct ir_view *state = pane->state;
    struct ui *ui = pane->ui;
    const char *failure = view_demand(ui, &state->demand, session_start_ir);
    const struct inspection *inspection =
        failure || ui->view.allocating ? NULL : session_inspection(ui->session);
    if (state->index != ui->view.index)
        pane->top = pane->shift = 0;
    state->index = ui->view.index;
    if (failure || (inspection && inspection->failure)) {
        pane_explain(pane, failure ? failure : inspection->failure);
    } else if (!inspection) {
        ui_offer(pane, "fetch the IR of the callee and the caller");
    } else if (ui->compared) {
        ir_pair_compose(&state->pair, pane, inspection->call);
    } else if (!inspection->call) {
        pane_explain(pane, "Compiling up to this call…");
    } else {
        if (inspection->call->has_cost)
            add_cost(pane, inspection->call);
        if (inspection->call->is_exact)
            add_recount(pane);
        else
            add_warning(pane);
        pane->more_rows = call_lines_count(inspection->call);
    }
}

static void row(struct pane *pane, int64_t number, struct line *line)
{
    const struct ir_view *state = pane->state;
    if (pane->ui->compared)
        ir_pair_draw(&state->pair, pane, number, line);
    else
        call_lines_draw(session_inspection(pane->ui->session)->call, number, line);
}

static void pick(struct pane *pane)
{
    struct ir_view *state = pane->state;
    if (pane->ui->compared) {
        ir_pair_pick(&state->pair, pane);
        return;
    }
    const struct inspection *inspection = session_inspection(pane->ui->session);
    int64_t call = inspection && inspection->call ? call_lines_find_call(inspection->call) : -1;
    int64_t top = clamp(call - (pane->height - pane->heading.count) / 2, 0, INT64_MAX);
    pane->top = pane->top ? 0 : top;
}

/* Two recordings open at their start, where they most often agree. */
static void open_pane(struct pane *pane)
{
    struct ir_view *state = pane->state;
    struct ui *ui = pane->ui;
    bool seeks = ui->compared && ui->view.decision && !ui->view.index && !ui->second &&
                 !state->has_sought && !diff_marks(ui, ui->view.decision);
    state->has_sought |= seeks;
    state->demand.wanted = !seeks;
    state->pair.started = false;
    if (seeks) {
        ui_then(ui, "difference");
        ui_then(ui, "pane ir");
    }
}

static void release(struct pane *pane)
{
    struct ir_view *state = pane->state;
    ir_pair_release(&state->pair, pane->ui);
}

const struct pane_type pane_ir = {
    .name = "ir",
    .title = "IR",
    .summary = "The callee's IR with its costs, and the caller's, fetched on demand.",
    .pick_label = "jump",
    .state_size = sizeof(struct ir_view),
    .compose = compose,
    .row = row,
    .pick = pick,
    .open = open_pane,
    .release = release,
};
