#include "screen.h"

enum {
    /* Below these, one pane is shown at a time. */
    NARROW = 68,
    SHORT = 15,
    /* From these on there is room for more panes, and for a box around the site. */
    WIDE = 150,
    TALL = 32,
};

static struct area take_top(struct area *area, int rows)
{
    struct area part = *area;
    part.height = rows;
    area->top += rows;
    area->height -= rows;
    return part;
}

static struct area take_right(struct area *area, int columns)
{
    area->width -= columns;
    return (struct area){.left = area->left + area->width,
                         .top = area->top,
                         .width = columns,
                         .height = area->height};
}

static void place(struct ui *ui, enum pane_id id, struct area area)
{
    pane_place(&ui->panes[id], area, false);
}

static bool is_shown(const struct ui *ui, enum pane_id id)
{
    return ui->panes[id].area.width > 0;
}

/* The table of candidates needs the lower row's width. Without it, the table of spills has it. */
static bool has_table(const struct ui *ui)
{
    const struct view *view = &ui->view;
    return view->allocating && session_advisors(ui->session) & advisors_with_candidates() &&
           (!view->past_end || view->status.state == SESSION_WORKING);
}

static void place_upper(struct ui *ui, struct area area, bool large)
{
    enum pane_id summary = ui->view.traced || large ? PANE_OUTCOME : PANE_CONTEXTS;
    if (!large || ui->view.allocating)
        place(ui, has_table(ui) ? summary : PANE_FEATURES,
              take_right(&area, area.width / (large ? 3 : 2)));
    if (large)
        place(ui, PANE_CONTEXTS, take_right(&area, area.width * 3 / 8));
    place(ui, PANE_DECISIONS, area);
}

static void place_lower(struct ui *ui, struct area area, bool large)
{
    if (ui->guest != NO_PANE && is_shown(ui, ui->guest))
        ui->guest = NO_PANE;
    if (ui->guest == PANE_WHATIF)
        place(ui, PANE_ASSEMBLY, take_right(&area, area.width / 2));
    if (ui->guest != NO_PANE) {
        place(ui, ui->guest, area);
    } else if (has_table(ui)) {
        place(ui, PANE_FEATURES, area);
    } else if (!ui->view.traced) {
        place(ui, PANE_STATS, area);
    } else if (ui->view.allocating) {
        place(ui, PANE_OUTCOME, area);
    } else {
        place(ui, large ? PANE_WHATIF : PANE_OUTCOME,
              take_right(&area, large ? area.width * 3 / 8 : area.width / 2));
        place(ui, PANE_SOURCE, area);
    }
}

/* Evictions and priorities share these places, so that nothing jumps as they take turns. */
static void place_for_value(struct ui *ui, struct area body, bool tall, bool large)
{
    int site = site_rows(ui) + (tall ? 2 : 0);
    struct area upper = take_top(&body, (body.height - site) * (tall ? 9 : 8) / 20);
    place(ui, PANE_SOURCE, take_right(&upper, upper.width * (large ? 10 : 9) / 20));
    place(ui, PANE_DECISIONS, upper);
    pane_place(&ui->panes[PANE_SITE], take_top(&body, site), !tall);
    enum pane_id own = ui->view.has_candidates ? PANE_CANDIDATES : PANE_PRIORITY;
    if (ui->guest == PANE_CANDIDATES || ui->guest == PANE_PRIORITY ||
        (ui->guest != NO_PANE && is_shown(ui, ui->guest)))
        ui->guest = NO_PANE;
    if (ui->guest == PANE_WHATIF) {
        place(ui, PANE_ASSEMBLY,
              take_right(&body, large ? body.width * 3 / 5 : body.width * 2 / 5));
    } else if (large && ui->guest == NO_PANE) {
        place(ui, PANE_OUTCOME, take_right(&body, clamp_cells(body.width * 3 / 8, 58, 76)));
    }
    place(ui, ui->guest == NO_PANE ? own : ui->guest, body);
}

static void place_all(struct ui *ui, struct area body)
{
    bool tall = body.height >= TALL;
    bool large = tall && body.width >= WIDE;
    if (ui->view.described && (!ui->view.past_end || ui->view.status.state == SESSION_WORKING)) {
        place_for_value(ui, body, tall, large);
        return;
    }
    if (large && !ui->view.allocating) {
        struct area side = take_right(&body, clamp_cells(body.width / 3, 54, 76));
        place(ui, PANE_FEATURES,
              take_top(&side, side.height - clamp_cells(side.height / 5, 9, 14)));
        place(ui, PANE_OUTCOME, side);
    }
    int site = site_rows(ui) + (tall ? 2 : 0) + (tall && !ui->view.allocating ? 2 : 0);
    int rest = body.height - site;
    bool lower_first = ui->guest != NO_PANE || has_table(ui) || ui->view.described;
    int upper = lower_first ? rest * 2 / 5 : tall ? rest * 11 / 20 : rest * 5 / 8;
    place_upper(ui, take_top(&body, upper), large);
    pane_place(&ui->panes[PANE_SITE], take_top(&body, site), !tall);
    place_lower(ui, body, large);
}

static void hide_all(struct ui *ui)
{
    for (int id = 0; id < PANES; id++)
        ui->panes[id].area = (struct area){0};
}

/* What a compiler printed as it failed is brought up, once. */
static void reveal_failure(struct ui *ui)
{
    struct timeline *timeline = ui_timeline(ui);
    const struct outcome *outcome = timeline_outcome(timeline);
    bool failed = ui->view.status.state == SESSION_ENDED && outcome &&
                  !outcome_succeeded(outcome) && timeline_output(timeline)->length;
    if (failed && !ui->failure_shown && ui->guest == NO_PANE)
        ui->guest = PANE_OUTPUT;
    ui->failure_shown = failed;
}

void layout_arrange(struct ui *ui, struct area body)
{
    reveal_failure(ui);
    hide_all(ui);
    if (ui->view.described && (ui->focus == PANE_CANDIDATES || ui->focus == PANE_PRIORITY))
        ui->focus = ui->view.has_candidates ? PANE_CANDIDATES : PANE_PRIORITY;
    if (ui->zoomed || ui->panes[ui->focus].type->whole) {
        place(ui, ui->focus, body);
        return;
    }
    if (body.width < NARROW || body.height < SHORT) {
        place(ui, ui->focus, take_top(&body, body.height - site_rows(ui)));
        pane_place(&ui->panes[PANE_SITE], body, true);
        return;
    }
    /* The focus is always on show: as things are, or without the guest, or else as the guest. */
    const enum pane_id guests[] = {ui->guest, NO_PANE, ui->focus};
    for (size_t i = 0; i < COUNT_OF(guests) && !is_shown(ui, ui->focus); i++) {
        hide_all(ui);
        ui->guest = guests[i];
        place_all(ui, body);
    }
}

/* These are guests even where the layout has them, since they then get more room. */
void layout_focus(struct ui *ui, enum pane_id id)
{
    ui->focus = id;
    if (id == PANE_WHATIF || id == PANE_ASSEMBLY)
        ui->guest = PANE_WHATIF;
    else if (id == PANE_STATS)
        ui->guest = PANE_STATS;
}

static bool is_visited(const struct ui *ui, enum pane_id id)
{
    const struct view *view = &ui->view;
    if (id == PANE_CANDIDATES || id == PANE_PRIORITY)
        return view->described && view->has_candidates == (id == PANE_CANDIDATES);
    if (id == PANE_SPILLS || id == PANE_MIR || (id == PANE_SOURCE && view->allocating))
        return view->described;
    /* Passing through it would start two compiles. */
    if (id == PANE_DISASSEMBLY)
        return false;
    bool needs_site = id == PANE_SOURCE || id == PANE_IR || id == PANE_INLINED;
    bool needs_trace = needs_site || id == PANE_OUTCOME || id == PANE_WHATIF ||
                       id == PANE_ASSEMBLY || id == PANE_BRANCHES || id == PANE_OUTPUT;
    return !ui->panes[id].type->whole && (id != PANE_DIFF || ui->compared) &&
           (ui->view.traced || !needs_trace) && !(ui->view.allocating && needs_site);
}

void layout_cycle(struct ui *ui, int step)
{
    int id = (int)ui->focus;
    do
        id = (id + PANES + step) % PANES;
    while (!is_visited(ui, id));
    if (id == PANE_DECISIONS && step > 0)
        ui->guest = ui->compared ? PANE_DIFF : NO_PANE;
    layout_focus(ui, id);
}

bool layout_close(struct ui *ui)
{
    if (ui->panes[ui->focus].type->whole) {
        ui->focus = PANE_DECISIONS;
    } else if (ui->zoomed) {
        ui->zoomed = false;
    } else if (ui->guest != NO_PANE || ui->focus != PANE_DECISIONS) {
        ui->guest = ui->compared && ui->guest != PANE_DIFF ? PANE_DIFF : NO_PANE;
        ui->focus = PANE_DECISIONS;
    } else {
        return false;
    }
    return true;
}
