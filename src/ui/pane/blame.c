/* Where the bytes went: one of blame's four tables at a time. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "../screen.h"

enum tab {
    TAB_OVERRIDES,
    TAB_CALLEES,
    TAB_FUNCTIONS,
    TAB_SECTIONS,
    TABS,
};

enum {
    CHANGE_CELLS = 9,
    SHARE_CELLS = 7,
    COUNT_CELLS = 10,
};

static const char *const tab_names[TABS] = {"overrides", "callees", "functions", "sections"};

struct blame_view {
    enum tab tab;
    struct ledger_row *rows; /* of a ledger's tab, as last composed */
};

static bool shows_charges(const struct pane *pane)
{
    const struct blame_view *state = pane->state;
    return state->tab <= TAB_CALLEES;
}

static const struct charges *charges_of(const struct pane *pane)
{
    const struct blame_view *state = pane->state;
    const struct blame_report *report = &pane->ui->blaming.report;
    return state->tab == TAB_OVERRIDES ? &report->overrides : &report->callees;
}

static void add_tabs(struct pane *pane)
{
    const struct blame_view *state = pane->state;
    line_add(&pane->legend, STYLE_DIM, " ←");
    for (enum tab tab = 0; tab < TABS; tab++)
        line_printf(&pane->legend, tab == state->tab ? STYLE_ACCENT : STYLE_DIM, " %s",
                    tab_names[tab]);
    line_add(&pane->legend, STYLE_DIM, " → ");
}

static void add_heading(struct pane *pane)
{
    static const char *const words[TABS][4] = {
        {"saves", "decision", NULL, "if this one is undone"},
        {"saves", "overrides", NULL, "if all of these are undone"},
        {"change", "size", "plain", "function"},
        {"change", "size", "plain", "section"}};
    const struct blame_view *state = pane->state;
    const char *const *word = words[state->tab];
    bool sized = pane->ui->blaming.report.ledger.unit == UNIT_BYTES;
    struct line *line = page_add(&pane->heading);
    line_right(line, STYLE_DIM, word[0], CHANGE_CELLS);
    line_right(line, STYLE_DIM, "share", SHARE_CELLS);
    line_right(line, STYLE_DIM, word[2] && !sized ? "now" : word[1], COUNT_CELLS);
    if (word[2])
        line_right(line, STYLE_DIM, word[2], COUNT_CELLS);
    line_printf(line, STYLE_DIM, "  %s", word[3]);
}

static void add_footer(struct pane *pane)
{
    const struct blaming *blaming = &pane->ui->blaming;
    const struct blame_report *report = &blaming->report;
    struct timeline *timeline = ui_timeline(pane->ui);
    struct buffer text = {0};
    if (report->has_ledger) {
        blame_describe_total(report, &text);
        buffer_append_byte(&text, '\n');
    }
    if (blaming->decisions < timeline_count(timeline))
        buffer_printf(&text, "with the default from decision %" PRId64 " on\n", blaming->decisions);
    if (*blaming->failure.message)
        buffer_printf(&text, "%s\n", blaming->failure.message);
    else if (blaming_is_running(blaming))
        buffer_printf(&text, "measuring… %zu of %zu overrides so far; Ctrl-C stops\n",
                      report->overrides.measured, report->overrides.count);
    else
        blame_describe_limits(report, &text);
    if (text.length)
        page_add_text(&pane->footer, STYLE_DIM, text_trim(text.data), pane->width);
    buffer_release(&text);
}

static void explain_absence(struct pane *pane)
{
    const struct blaming *blaming = &pane->ui->blaming;
    if (blaming_is_running(blaming))
        pane_explain(pane, "Compiling…");
    else if (!blaming->search && !*blaming->failure.message)
        ui_offer(pane, "measure what the overrides cost");
    else if (!*blaming->failure.message)
        pane_explain(pane, shows_charges(pane) ? "There are no overrides." : "There are none.");
}

static void compose(struct pane *pane)
{
    struct blame_view *state = pane->state;
    struct ui *ui = pane->ui;
    const struct blame_report *report = &ui->blaming.report;
    ui->awaiting |= !ui->has_terminal && blaming_is_running(&ui->blaming);
    if (!blaming_is_current(&ui->blaming, ui->session)) {
        ui_offer(pane, "measure this advice");
        return;
    }
    const struct ledger_table *table =
        state->tab == TAB_SECTIONS ? &report->ledger.sections : &report->ledger.functions;
    free(state->rows);
    state->rows = shows_charges(pane) ? NULL : ledger_rank(table);
    pane->more_rows = (int64_t)(state->rows ? table->names.count : charges_of(pane)->count);
    add_tabs(pane);
    if (pane->more_rows)
        add_heading(pane);
    else
        explain_absence(pane);
    add_footer(pane);
}

static void add_share(const struct pane *pane, struct line *line, double change)
{
    line_right(line, STYLE_PLAIN,
               blame_format_share(blame_share(&pane->ui->blaming.report, change)).text,
               SHARE_CELLS);
}

static struct figure figure_cost(double cost)
{
    return cost == trunc(cost) && fabs(cost) < 1e7 ? figure_count((int64_t)cost)
                                                   : figure_real(cost, CHANGE_CELLS - 1);
}

static void add_symbol(struct pane *pane, struct line *line, const char *symbol, int width)
{
    if (*symbol)
        spellings_add_brief(&pane->ui->spellings, line, STYLE_PLAIN, symbol, width);
    else
        line_add(line, STYLE_DIM, "(not known)");
}

static void add_charge(struct pane *pane, const struct charge *charge, struct line *line)
{
    if (isnan(charge->change))
        line_right(line, STYLE_DIM, "?", CHANGE_CELLS);
    else
        line_right(line, STYLE_BOLD, figure_cost(charge->change).text, CHANGE_CELLS);
    add_share(pane, line, charge->change);
    int64_t number = charge->advice ? charge->index : (int64_t)charge->overrides;
    line_right(line, charge->advice ? STYLE_ACCENT : STYLE_PLAIN,
               figure_printf("%" PRId64, number).text, COUNT_CELLS);
    line_add(line, STYLE_PLAIN, "  ");
    if (charge->advice)
        line_printf(line, STYLE_OVERRIDE, "%-3s ", charge->advice);
    if (charge->advice && charge->is_callee && *charge->name) {
        add_symbol(pane, line, charge->function, (pane->width - line->width) / 2);
        line_add(line, STYLE_DIM, " → ");
    }
    add_symbol(pane, line, charge->name, pane->width - line->width);
    if (charge->place && line->width + 2 + cells_needed(charge->place) <= pane->width)
        line_printf(line, STYLE_DIM, "  %s", charge->place);
}

static void row(struct pane *pane, int64_t number, struct line *line)
{
    const struct blame_view *state = pane->state;
    if (shows_charges(pane)) {
        add_charge(pane, &charges_of(pane)->items[number], line);
        return;
    }
    const struct ledger_row *entry = &state->rows[number];
    bool adds_up = pane->ui->blaming.report.ledger.unit != UNIT_FRAME;
    line_add_difference(line, ledger_growth(entry), CHANGE_CELLS);
    add_share(pane, line, adds_up ? ledger_growth(entry) : NAN);
    for (enum side side = 0; side < SIDES; side++)
        line_right(line, STYLE_PLAIN, figure_cost(entry->cost[side]).text, COUNT_CELLS);
    line_add(line, STYLE_PLAIN, "  ");
    if (entry->is_remainder || state->tab == TAB_SECTIONS)
        line_add(line, entry->is_remainder ? STYLE_DIM : STYLE_PLAIN, entry->name);
    else
        add_symbol(pane, line, entry->name, pane->width - line->width);
}

static void open_pane(struct pane *pane)
{
    blaming_request(&pane->ui->blaming, pane->ui->session);
}

static void sideways(struct pane *pane, int step)
{
    struct blame_view *state = pane->state;
    state->tab = (enum tab)(((int)state->tab + TABS + step) % TABS);
    pane->selected = pane->top = 0;
}

/* The costliest override of that callee, or if `as_caller`, first of those in that function. */
static const struct charge *find_override(const struct charges *overrides, const char *symbol,
                                          bool as_caller)
{
    for (size_t i = 0; as_caller && i < overrides->count; i++)
        if (strcmp(overrides->items[i].function, symbol) == 0)
            return &overrides->items[i];
    for (size_t i = 0; i < overrides->count; i++)
        if (strcmp(overrides->items[i].name, symbol) == 0)
            return &overrides->items[i];
    return NULL;
}

static void pick(struct pane *pane)
{
    const struct blame_view *state = pane->state;
    struct ui *ui = pane->ui;
    const struct charges *overrides = &ui->blaming.report.overrides;
    if (!pane->more_rows)
        return;
    const struct charge *charge = NULL;
    if (state->tab == TAB_OVERRIDES) {
        charge = &overrides->items[pane->selected];
    } else if (state->tab == TAB_CALLEES) {
        charge = find_override(overrides, charges_of(pane)->items[pane->selected].name, false);
    } else {
        charge = find_override(overrides, state->rows[pane->selected].name, true);
    }
    if (charge)
        ui_go_to(ui, charge->index);
    else
        ui_say(ui, false, "No override is known to concern this row.");
}

static void release(struct pane *pane)
{
    const struct blame_view *state = pane->state;
    free(state->rows);
}

const struct pane_type pane_blame = {
    .name = "blame",
    .title = "Blame",
    .summary = "Where the bytes went, by override, callee, function and section.",
    .pick_label = "go to the decision",
    .state_size = sizeof(struct blame_view),
    .selects = true,
    .compose = compose,
    .row = row,
    .open = open_pane,
    .sideways = sideways,
    .pick = pick,
    .release = release,
};
