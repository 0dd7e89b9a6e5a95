/* The breakpoints and watches. */
#include <inttypes.h>

#include "../screen.h"

static void compose(struct pane *pane)
{
    const struct breakpoints *list = session_breakpoints(pane->ui->session);
    pane->more_rows = (int64_t)list->count;
    if (pane->selected >= 0 && pane->selected < pane->more_rows &&
        list->items[pane->selected].doubt)
        page_add_text(&pane->footer, STYLE_YELLOW, list->items[pane->selected].doubt, pane->width);
    if (pane->more_rows)
        line_add(page_add(&pane->heading), STYLE_DIM, "   #  kind      hits  where");
    else
        pane_explain(pane, "There are none. Try :break FUNCTION, :break FILE:LINE,\n"
                           ":break if suggested != default, or :watch EXPR.");
}

static void row(struct pane *pane, int64_t number, struct line *line)
{
    static const char *const kinds[] = {[BREAKPOINT_LASTING] = "break",
                                        [BREAKPOINT_TEMPORARY] = "tbreak",
                                        [BREAKPOINT_WATCH] = "watch"};
    const struct breakpoint *entry = &session_breakpoints(pane->ui->session)->items[number];
    line_add(line, STYLE_RED, "●");
    line_printf(line, STYLE_PLAIN, "%3d  %-6s %7" PRId64 "  %s", entry->number, kinds[entry->kind],
                entry->hits, entry->text);
    if (entry->doubt)
        line_add(line, STYLE_YELLOW, "  (will not stop)");
    if (entry->watched)
        line_printf(line, STYLE_DIM, " = %s", entry->watched);
}

static void pick(struct pane *pane)
{
    const struct breakpoints *list = session_breakpoints(pane->ui->session);
    ui_then(pane->ui, "prompt delete %d", list->items[pane->selected].number);
}

const struct pane_type pane_breakpoints = {
    .name = "breakpoints",
    .title = "Breakpoints",
    .summary = "The breakpoints and watches, with their hits.",
    .pick_label = "delete",
    .selects = true,
    .compose = compose,
    .row = row,
    .pick = pick,
};
