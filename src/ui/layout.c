/* Where the panes go. Rows follow need, and so that nothing jumps at each step, a pane's need is
 * the most that it has had so far. */
#include "screen.h"

enum {
    /* Below these, one pane is shown at a time. */
    NARROW = 68,
    SHORT = 15,
    /* From these on there is room for more panes, and for a box around the site. */
    WIDE = 150,
    TALL = 32,
    /* Below this, the contexts would take the room that the names of a call need. */
    VERY_WIDE = 190,
    BORDER_ROWS = 2,
    /* A need that grows does so by this much, and so seldom. */
    NEED_STEP = 3,
};

static struct area take_top(struct area *area, int rows)
{
    struct area part = *area;
    part.height = rows;
    area->top += rows;
    area->height -= rows;
    return part;
}

static struct area split(struct ui *ui, enum divider_id id, struct area *area, int cells)
{
    return dividers_split(&ui->dividers, id, area, cells, 0);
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

/* Puts the site between the upper panes, which keep the area, and the lower ones. Those get that
 * share of the rows. */
static struct area place_site(struct ui *ui, enum divider_id id, struct area *area, int percent,
                              bool tall)
{
    struct pane *site = &ui->panes[PANE_SITE];
    int rows = site_rows(ui);
    if (tall)
        rows = BORDER_ROWS + (ui->view.allocating ? rows : clamp_cells(site->need, rows, rows + 2));
    struct area lower =
        dividers_split(&ui->dividers, id, area, ((area->height - rows) * percent + 99) / 100, rows);
    struct area between = *area;
    between.top += area->height;
    between.height = rows;
    pane_place(site, between, !tall);
    return lower;
}

static void place_upper(struct ui *ui, struct area area, bool large)
{
    enum pane_id summary = ui->view.traced || large ? PANE_OUTCOME : PANE_CONTEXTS;
    if (!large || ui->view.allocating)
        place(ui, has_table(ui) ? summary : PANE_FEATURES,
              split(ui, DIVIDER_UPPER, &area, area.width / (large ? 3 : 2)));
    if (large && (ui->view.allocating || !ui->view.traced || ui->grid.width >= VERY_WIDE))
        place(ui, PANE_CONTEXTS, split(ui, DIVIDER_UPPER_CONTEXTS, &area, area.width / 3));
    place(ui, PANE_DECISIONS, area);
}

static void place_lower(struct ui *ui, struct area area, bool large)
{
    if (ui->guest != NO_PANE && is_shown(ui, ui->guest))
        ui->guest = NO_PANE;
    if (ui->guest == PANE_WHATIF)
        place(ui, PANE_ASSEMBLY, split(ui, DIVIDER_WHATIF, &area, area.width / 2));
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
              split(ui, DIVIDER_LOWER, &area, large ? area.width * 3 / 8 : area.width / 2));
        place(ui, PANE_SOURCE, area);
    }
}

/* Evictions and priorities share these places, so that nothing jumps as they take turns. */
static void place_for_value(struct ui *ui, struct area body, bool tall, bool large)
{
    struct area lower = place_site(ui, DIVIDER_VALUE_ROWS, &body, tall ? 50 : 60, tall);
    place(ui, PANE_SOURCE,
          split(ui, DIVIDER_VALUE_UPPER, &body, body.width * (large ? 10 : 9) / 20));
    place(ui, PANE_DECISIONS, body);
    enum pane_id own = ui->view.has_candidates ? PANE_CANDIDATES : PANE_PRIORITY;
    if (ui->guest == PANE_CANDIDATES || ui->guest == PANE_PRIORITY ||
        (ui->guest != NO_PANE && is_shown(ui, ui->guest)))
        ui->guest = NO_PANE;
    if (ui->guest == PANE_WHATIF) {
        place(ui, PANE_ASSEMBLY,
              split(ui, DIVIDER_WHATIF, &lower, lower.width * (large ? 3 : 2) / 5));
    } else if (large && ui->guest == NO_PANE) {
        place(ui, PANE_OUTCOME,
              split(ui, DIVIDER_VALUE_LOWER, &lower, clamp_cells(lower.width * 3 / 8, 58, 76)));
    }
    place(ui, ui->guest == NO_PANE ? own : ui->guest, lower);
}

static void hide_all(struct ui *ui)
{
    for (int id = 0; id < PANES; id++)
        ui->panes[id].area = (struct area){0};
    for (int id = 0; id < DIVIDERS; id++) {
        struct divider *divider = &ui->dividers.items[id];
        divider->parts[0] = divider->parts[1] = (struct area){0};
    }
}

static void place_all(struct ui *ui, struct area body)
{
    bool tall = body.height >= TALL;
    bool large = tall && body.width >= WIDE;
    hide_all(ui);
    if (ui->view.described && (!ui->view.past_end || ui->view.status.state == SESSION_WORKING)) {
        place_for_value(ui, body, tall, large);
        return;
    }
    if (large && !ui->view.allocating) {
        struct area side = split(ui, DIVIDER_SIDE, &body, clamp_cells(body.width / 3, 54, 76));
        place(ui, PANE_OUTCOME,
              split(ui, DIVIDER_OUTCOME, &side, clamp_cells(side.height / 4, 9, 14)));
        place(ui, PANE_FEATURES, side);
    }
    struct area lower;
    if (ui->guest != NO_PANE || has_table(ui) || ui->view.described)
        lower = place_site(ui, DIVIDER_GUEST_ROWS, &body, tall && !has_table(ui) ? 50 : 60, tall);
    else
        lower = place_site(ui, DIVIDER_ROWS, &body, tall ? 35 : 38, tall);
    place_upper(ui, body, large);
    place_lower(ui, lower, large);
}

/* Code has no natural length, and comes late, so these take what they are given. */
static bool shows_code(enum pane_id id)
{
    return id == PANE_SOURCE || id == PANE_ASSEMBLY || id == PANE_DISASSEMBLY || id == PANE_IR ||
           id == PANE_MIR;
}

static int need_of(const struct ui *ui, enum pane_id id)
{
    if (id == PANE_CANDIDATES || id == PANE_PRIORITY)
        return clamp_cells(ui->panes[PANE_CANDIDATES].need, ui->panes[PANE_PRIORITY].need,
                           INT16_MAX);
    return shows_code(id) ? 0 : ui->panes[id].need;
}

/* The rows that the panes there could use, or 0 for any number. */
static int need_within(const struct ui *ui, struct area area)
{
    int most = 0;
    for (int id = 0; id < PANES; id++) {
        if (!is_shown(ui, id) ||
            !area_contains(area, ui->panes[id].area.left, ui->panes[id].area.top))
            continue;
        if (!need_of(ui, id))
            return 0;
        most = clamp_cells(need_of(ui, id) + BORDER_ROWS, most, INT16_MAX);
    }
    return most;
}

/* Which panes share a part is known only once they have been placed. */
static void place_by_need(struct ui *ui, struct area body)
{
    for (int id = 0; id < DIVIDERS; id++) {
        struct divider *divider = &ui->dividers.items[id];
        for (size_t part = 0; part < COUNT_OF(divider->parts); part++)
            divider->needs[part] = need_within(ui, divider->parts[part]);
    }
    place_all(ui, body);
}

bool layout_learn(struct ui *ui)
{
    bool changed = false;
    for (int id = 0; id < PANES; id++) {
        struct pane *pane = &ui->panes[id];
        int wish = clamp_cells(pane->wish, 0, ui->grid.height);
        if (!is_shown(ui, id) || wish <= pane->need)
            continue;
        pane->need = pane->need ? clamp_cells(wish, pane->need + NEED_STEP, INT16_MAX) : wish;
        changed = true;
    }
    return changed;
}

void layout_forget(struct ui *ui)
{
    for (int id = 0; id < PANES; id++)
        ui->panes[id].need = 0;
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
        ui->guest = guests[i];
        place_all(ui, body);
    }
    place_by_need(ui, body);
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
    /* Passing through these would start compiles. */
    if (id == PANE_DISASSEMBLY || id == PANE_BLAME)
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
