/* The tree of what has been inlined into the selected decision's caller so far. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "../inline_tree.h"
#include "../screen.h"
#include "mlgodb/base/file.h"

enum {
    DECISION_CELLS = 6
};

struct inlined_view {
    struct inline_tree tree;
    size_t *order;  /* the node of each row */
    uint64_t grown; /* identifies the decision and advice for which that was done */
    struct demand demand;
};

/* The census names no modules, so it cannot tell their functions apart. */
static bool has_one_module(struct ui *ui, const struct census_result *census)
{
    struct decision last = {0};
    bool has_one =
        strcmp(plan_facts(session_plan(ui->session))->driver, "link") != 0 &&
        timeline_get(census->timeline, timeline_count(census->timeline) - 1, &last, NULL) &&
        !last.module;
    decision_release(&last);
    return has_one;
}

static const struct fates *fetch_unasked(struct pane *pane, const char **caveat)
{
    struct inlined_view *state = pane->state;
    struct ui *ui = pane->ui;
    *caveat = "Calls that were inlined without asking may be missing.";
    view_demand(ui, &state->demand, session_start_census);
    const struct census_result *census = session_census(ui->session);
    if (census && !census->finished) {
        ui->awaiting = true;
        *caveat = "Looking for calls that were inlined without asking…";
    }
    if (!census || !census->finished || census->failure || !has_one_module(ui, census))
        return NULL;
    *caveat = NULL;
    return &census->calls;
}

static void grow(struct pane *pane, const struct decision *decision, const struct fates *fates)
{
    struct inlined_view *state = pane->state;
    struct inline_tree *tree = &state->tree;
    uint64_t key = hash_mix(tree->path + (uint64_t)decision->index) + tree->revision +
                   hash_mix(decision_inlines(decision) + (fates ? 2 : 0));
    if (state->order && state->grown == key)
        return;
    state->grown = key;
    inline_tree_grow(tree, ui_timeline(pane->ui), decision, fates);
    state->order = memory_resize(state->order, tree->count, sizeof *state->order);
    for (size_t row = 0, node = 0; row < tree->count; row++, node = inline_tree_next(tree, node)) {
        state->order[row] = node;
        if (tree->nodes[node].is_selected)
            pane->selected = (int64_t)row;
    }
}

static void add_caveats(struct pane *pane, const struct inline_tree *tree)
{
    if (tree->is_cut)
        page_add_text(&pane->footer, STYLE_DIM, "The tree is too large to show whole.",
                      pane->width);
    if (tree->unnamed)
        page_add_text(&pane->footer, STYLE_DIM, "Inlinings whose sites are unknown are missing.",
                      pane->width);
    if (tree->is_flat)
        page_add_text(&pane->footer, STYLE_DIM,
                      "A call with no known stack may have come with a body beside it.",
                      pane->width);
}

static void compose(struct pane *pane)
{
    struct inlined_view *state = pane->state;
    struct ui *ui = pane->ui;
    const struct decision *decision = ui->view.decision;
    if (!decision || !decision->has_site || ui->view.ahead) {
        pane_explain(pane, ui->view.ahead ? "This decision is only a prediction."
                                          : "This decision names no call site.");
        return;
    }
    line_add(&pane->title, STYLE_PLAIN, " into ");
    spellings_add_brief(&ui->spellings, &pane->title, STYLE_PLAIN, decision->site.caller,
                        pane->width - pane->title.width - 2);
    enum inline_scan scan = inline_tree_scan(&state->tree, ui->session, decision->index);
    while (scan == INLINE_SCAN_GOES_ON && !ui->has_terminal)
        scan = inline_tree_scan(&state->tree, ui->session, decision->index);
    if (scan != INLINE_SCAN_DONE) {
        if (scan == INLINE_SCAN_GOES_ON)
            ui_wake(ui);
        ui->awaiting = true;
        pane_explain(pane, "Reading the earlier decisions…");
        return;
    }
    const char *caveat = NULL;
    grow(pane, decision, fetch_unasked(pane, &caveat));
    if (caveat)
        page_add_text(&pane->footer, STYLE_DIM, caveat, pane->width);
    pane->more_rows = (int64_t)state->tree.count;
    pane->gutter = DECISION_CELLS + 1;
    add_caveats(pane, &state->tree);
}

static void add_branches(const struct inline_tree *tree, size_t node, bool own, struct line *line)
{
    if (!node)
        return;
    add_branches(tree, tree->nodes[node].parent, false, line);
    bool more = tree->nodes[node].next_sibling;
    line_add(line, STYLE_DIM, own ? (more ? "├ " : "└ ") : (more ? "│ " : "  "));
}

static const char *remark_on(const struct pane *pane, const struct inline_node *node)
{
    const struct decision *decision = pane->ui->view.decision;
    if (!node->is_selected)
        return node->decision < 0 ? "  not asked" : node->is_override ? "  override" : "";
    return !decision->advice            ? "  undecided"
           : decision_inlines(decision) ? "  this call"
                                        : "  not inlined";
}

static void row(struct pane *pane, int64_t number, struct line *line)
{
    const struct inlined_view *state = pane->state;
    size_t at = state->order[number];
    const struct inline_node *node = &state->tree.nodes[at];
    if (node->decision >= 0) {
        struct figure index = figure_printf("%" PRId64, node->decision);
        line_printf(line, STYLE_DIM, "%*s", DECISION_CELLS, index.text);
    }
    line_pad(line, DECISION_CELLS);
    line_add(line, STYLE_ACCENT, node->is_selected ? "▶" : " ");
    add_branches(&state->tree, at, true, line);
    spellings_add_brief(&pane->ui->spellings, line,
                        node->is_override ? STYLE_OVERRIDE : STYLE_PLAIN, node->function,
                        clamp_cells(pane->width - line->width - 32, 24, 100));
    if (node->file)
        line_printf(line, STYLE_DIM, "  %s:%" PRId64 ":%" PRId64, path_base(node->file), node->line,
                    node->column);
    if (at)
        line_add(line, node->is_selected ? STYLE_ACCENT : STYLE_DIM, remark_on(pane, node));
}

static void pick(struct pane *pane)
{
    const struct inlined_view *state = pane->state;
    int64_t decision = state->tree.nodes[state->order[pane->selected]].decision;
    if (decision >= 0)
        view_select(pane->ui, decision);
}

static void release(struct pane *pane)
{
    struct inlined_view *state = pane->state;
    inline_tree_release(&state->tree);
    free(state->order);
}

const struct pane_type pane_inlined = {
    .name = "inlined",
    .title = "Inlined",
    .summary = "The tree of what has been inlined into the caller so far.",
    .pick_label = "go there",
    .state_size = sizeof(struct inlined_view),
    .selects = true,
    .compose = compose,
    .row = row,
    .pick = pick,
    .release = release,
};
