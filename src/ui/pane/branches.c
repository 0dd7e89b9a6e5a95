/* The branches of the trace, each with its size. */
#include <inttypes.h>

#include "../screen.h"
#include "mlgodb/trace/branch_names.h"

enum {
    FROM_WIDTH = 20
};

/* Of the column of names, which is left out until a branch has one. */
static int name_width(const struct pane *pane)
{
    const struct timeline *timeline = ui_timeline(pane->ui);
    int widest = 0;
    for (int number = 0; number < timeline_branch_count(timeline); number++) {
        const char *name = branch_name(timeline, number);
        if (name && cells_needed(name) > widest)
            widest = cells_needed(name);
    }
    return widest ? clamp_cells(widest + 2, 6, pane->width > 78 ? pane->width - 68 : 10) : 0;
}

static void compose(struct pane *pane)
{
    const struct timeline *timeline = ui_timeline(pane->ui);
    pane->more_rows = timeline_branch_count(timeline);
    if (pane->ui->focus != PANE_BRANCHES)
        pane->selected = timeline_current_branch(timeline);
    line_printf(page_add(&pane->heading), STYLE_DIM, "   #  %-*s%-*s%10s%12s%9s", name_width(pane),
                name_width(pane) ? "name" : "", FROM_WIDTH, "from", "decisions", "size",
                "vs plain");
    if (pane->more_rows == 1)
        line_add(page_add(&pane->footer), STYLE_DIM, "Changing a past decision starts a branch.");
    else
        line_add(page_add(&pane->footer), STYLE_DIM,
                 ":name WORD names this branch, and :compare sets it against another.");
}

static void row(struct pane *pane, int64_t number, struct line *line)
{
    const struct timeline *timeline = ui_timeline(pane->ui);
    const struct outcome *baseline = timeline_baseline(timeline);
    struct branch branch = timeline_branch(timeline, (int)number);
    line_add(line, STYLE_ACCENT, number == timeline_current_branch(timeline) ? "▶" : " ");
    line_printf(line, STYLE_PLAIN, "%3d  ", (int)number);
    const char *name = branch_name(timeline, (int)number);
    int end = line->width + name_width(pane);
    if (name)
        line_add_name(line, STYLE_MAGENTA, name, end - line->width - 1);
    line_pad(line, end);
    line_left(line, STYLE_PLAIN,
              branch.parent < 0
                  ? "the start"
                  : figure_printf("branch %d at %" PRId64, branch.parent, branch.start).text,
              FROM_WIDTH);
    line_right(line, STYLE_PLAIN, figure_count(branch.count).text, 10);
    bool projected = false;
    int64_t size = session_branch_size(pane->ui->session, (int)number, &projected);
    if (size < 0) {
        bool coming =
            number == timeline_current_branch(timeline) && pane->ui->view.status.background;
        line_right(line, STYLE_DIM,
                   branch.outcome ? figure_outcome(branch.outcome).text
                   : coming       ? "…"
                                  : "unknown",
                   12);
        return;
    }
    line_right(line, STYLE_BOLD, text_size(size, false).text, 12);
    if (outcome_succeeded(baseline) && baseline->size >= 0)
        line_add_difference(line, (double)(size - baseline->size), 9);
    line_add(line, STYLE_PREDICTED, projected ? "  projected" : "");
}

static void open_pane(struct pane *pane)
{
    pane->selected = timeline_current_branch(ui_timeline(pane->ui));
}

static void pick(struct pane *pane)
{
    ui_then(pane->ui, "branch %" PRId64, pane->selected);
}

const struct pane_type pane_branches = {
    .name = "branches",
    .title = "Branches",
    .summary = "Each branch of the trace, with its size.",
    .pick_label = "switch",
    .selects = true,
    .compose = compose,
    .row = row,
    .open = open_pane,
    .pick = pick,
};
