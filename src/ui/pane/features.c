/* The features of the selected decision, with what the selected one means. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "../candidates.h"
#include "../screen.h"
#include "mlgodb/advisor/glossary.h"
#include "mlgodb/session/inspection.h"
#include "mlgodb/trace/recount.h"

enum {
    LEAST_NAME = 16
};

struct features {
    const struct tensor_spec **specs; /* those that say most, then in the header's order */
    size_t count;
    size_t capacity;
    int longest_name;
    struct candidates table;
    struct recount *recount; /* of the decision, as last composed; or NULL */
    /* Advisors interleave, and each keeps its place. */
    enum advisor_kind kind;
    int64_t places[ADVISOR_KINDS];
    /* Widths of the columns */
    int name;
    int value;
    int change;
    int quantile;
    int spread;
};

static void add_feature(struct features *state, const struct tensor_spec *spec)
{
    state->specs =
        memory_grow(state->specs, &state->capacity, state->count + 1, sizeof *state->specs);
    state->specs[state->count++] = spec;
    state->longest_name = clamp_cells((int64_t)strlen(spec->name), state->longest_name, 60);
}

static void order_features(struct features *state, const struct schema *schema)
{
    state->count = 0;
    state->longest_name = 0;
    for (const char *const *name = schema->advisor->leading_features; name && *name; name++) {
        const struct tensor_spec *spec = header_find(&schema->header, *name);
        if (spec && spec < schema->header.features + schema->feature_count)
            add_feature(state, spec);
    }
    size_t leading = state->count;
    for (size_t i = 0; i < schema->feature_count; i++) {
        size_t at = 0;
        while (at < leading && state->specs[at] != &schema->header.features[i])
            at++;
        if (at == leading)
            add_feature(state, &schema->header.features[i]);
    }
}

static const struct decision *follow(struct pane *pane)
{
    struct features *state = pane->state;
    const struct decision *decision = pane->ui->view.decision;
    if (!decision)
        return NULL;
    state->places[state->kind] = pane->selected;
    state->kind = decision->schema->advisor->kind;
    order_features(state, decision->schema);
    pane->selected = clamp(state->places[state->kind], 0, (int64_t)state->count - 1);
    if (pane->ui->view.has_candidates)
        candidates_update(&state->table, decision);
    return decision;
}

const struct tensor_spec *features_selected(struct ui *ui)
{
    struct pane *pane = &ui->panes[PANE_FEATURES];
    const struct features *state = pane->state;
    return follow(pane) && state->count ? state->specs[pane->selected] : NULL;
}

void features_select(struct ui *ui, const struct tensor_spec *spec)
{
    struct pane *pane = &ui->panes[PANE_FEATURES];
    const struct features *state = pane->state;
    for (size_t i = 0, count = follow(pane) ? state->count : 0; i < count; i++)
        if (state->specs[i] == spec)
            pane->selected = (int64_t)i;
}

struct candidates *features_candidates(struct ui *ui)
{
    struct pane *pane = &ui->panes[PANE_FEATURES];
    follow(pane);
    return &((struct features *)pane->state)->table;
}

static void choose_columns(struct pane *pane)
{
    struct features *state = pane->state;
    int width = pane->width;
    state->value = width >= 76 ? 13 : width >= 50 || !advisor_get(state->kind)->has_sites ? 9 : 6;
    state->change = width >= 76 ? 11 : width >= 50 ? 7 : 5;
    state->quantile = pane->ui->vocabulary ? 5 : 0;
    int rest = width - state->value - state->change - state->quantile - 1;
    int longest = clamp_cells(state->longest_name, LEAST_NAME, width);
    state->spread = clamp_cells(rest - longest, width >= 44 ? 7 : 5, 24);
    if (rest - state->spread < LEAST_NAME)
        state->spread = 0;
    state->name = clamp_cells(rest - state->spread + !state->spread, 1, longest);

    struct line *legend = &pane->legend;
    line_right(legend, STYLE_DIM, "value", 6);
    line_right(legend, STYLE_DIM, "prev", state->change);
    if (state->quantile)
        line_right(legend, STYLE_DIM, "voc", state->quantile);
    int percent = scan_percent(&pane->ui->survey.scan);
    if (state->spread)
        line_printf(legend, STYLE_DIM, " %s",
                    percent >= 0        ? figure_printf("%d%%", percent).text
                    : state->spread > 5 ? "so far"
                                        : "seen");

    /* The headings stand over their columns, so the rest of the legend is border. */
    for (bool first = true; legend->width < width - state->name - state->value + 6; first = false)
        line_add(legend, pane->ui->focus == PANE_FEATURES ? STYLE_CYAN : STYLE_DIM,
                 first ? " " : "─");
}

static void add_verdict(const struct features *state, const struct decision *decision,
                        const struct tensor_spec *spec, struct line *line)
{
    const struct recounted *item = recount_find(state->recount, spec->name);
    if (!item)
        return;
    bool stale = item->verdict == RECOUNT_DIFFERS;
    if (spec->count > 1)
        line_printf(line, stale ? STYLE_ERROR : STYLE_CYAN, "(recounted %.4g before scaling) ",
                    item->counted[candidates_element(&state->table, decision, spec)]);
    if (stale)
        line_add(line, STYLE_ERROR, "Stale: it differs from the recount. ");
    else if (item->verdict == RECOUNT_EXPLAINED && spec->count == 1)
        line_printf(line, STYLE_YELLOW, "%s. ", decision->schema->advisor->recount_definition);
}

static void add_meaning(struct pane *pane, const struct decision *decision)
{
    const struct features *state = pane->state;
    const struct tensor_spec *spec = state->specs[pane->selected];
    const struct glossary_entry *entry = glossary_find(state->kind, spec->name);
    const char *meaning = entry ? entry->meaning : NULL;
    bool focused = pane->ui->focus == PANE_FEATURES;
    struct line *line = page_add(&pane->footer);
    if (pane->ui->view.has_candidates) {
        size_t element = candidates_element(&state->table, decision, spec);
        line_printf(
            line, STYLE_CYAN, "%s = %s ", spec->name,
            figure_number(tensor_get(spec, decision->features + spec->offset, element), 20).text);
    } else if (cells_needed(spec->name) > state->name + 3 && focused) {
        line_printf(line, STYLE_CYAN, "%s: ", spec->name);
    }
    add_verdict(state, decision, spec, line);
    struct buffer type = {0};
    tensor_describe(spec, &type);
    if (spec == decision->overwritten)
        line_add(line, STYLE_YELLOW, "Overwritten: this LLVM wrote its default here.");
    else
        line_add(line, STYLE_DIM, meaning ? meaning : buffer_text(&type));
    buffer_release(&type);
    page_wrap(&pane->footer, pane->width, 0);
    int rows = pane->height >= 16 && pane->width < 100 ? 3 : pane->height >= 8 ? 2 : 1;
    if (focused && !pane->ui->view.has_candidates)
        rows = clamp_cells(pane->height / 2, rows, 4);
    /* The height stays as the selection moves; a short text leaves a gap above itself. */
    rows = pane->ui->view.has_candidates && !focused ? 1 : rows;
    int gap = rows - pane->footer.count;
    page_fit(&pane->footer, rows, pane->width);
    if (gap > 0) {
        struct line *lines = pane->footer.lines;
        memmove(lines + gap, lines, (size_t)(rows - gap) * sizeof *lines);
        memset(lines, 0, (size_t)gap * sizeof *lines);
    }
}

static void fetch_recount(struct pane *pane, const struct decision *decision)
{
    struct features *state = pane->state;
    struct ui *ui = pane->ui;
    if (!ui->view.predicted && !ui->view.past_end)
        ui->awaiting |= !session_fetch_recount(ui->session, true);
    recount_free(state->recount);
    state->recount = decision_recount(decision);
}

/* The stale ones may be out of sight. */
static void count_stale(struct pane *pane)
{
    const struct recount *recount = ((const struct features *)pane->state)->recount;
    size_t stale = 0;
    for (size_t i = 0; recount && i < recount->count; i++)
        stale += recount->items[i].verdict == RECOUNT_DIFFERS;
    if (stale)
        line_printf(&pane->title, STYLE_ERROR, ", %zu stale", stale);
}

static void compose(struct pane *pane)
{
    struct features *state = pane->state;
    const struct decision *decision = follow(pane);
    if (!decision || !state->count)
        return;
    pane->more_rows = (int64_t)state->count;
    fetch_recount(pane, decision);
    if (pane->ui->view.has_candidates)
        candidates_add_heading(&state->table, pane, state->longest_name);
    else
        choose_columns(pane);
    count_stale(pane);
    add_meaning(pane, decision);
}

/* Says whether there is room left for the histogram. */
static bool add_scalar(struct pane *pane, const struct tensor_spec *spec, struct line *line)
{
    const struct features *state = pane->state;
    struct ui *ui = pane->ui;
    const struct decision *previous = ui->view.previous;
    struct number value = tensor_get(spec, ui->view.decision->features + spec->offset, 0);
    double real = number_to_real(value);
    struct figure shown = figure_number(value, state->value + 4);
    /* The name and the value share their room, since few rows have both long. */
    int end = state->name + state->value;
    line_add_name(line, STYLE_PLAIN, spec->name, end - cells_needed(shown.text) - 1);
    line_right(line, style_of_value(real, real, real), shown.text, end - line->width);
    const struct recounted *item = recount_find(state->recount, spec->name);
    if (item && (item->verdict == RECOUNT_DIFFERS || item->verdict == RECOUNT_EXPLAINED)) {
        bool stale = item->verdict == RECOUNT_DIFFERS;
        const char *note = stale ? " recounted" : " explained";
        line_printf(line, stale ? STYLE_ERROR : STYLE_DIM, " ≠ %s",
                    figure_number(recount_number(*item->counted), 12).text);
        line_add(line, STYLE_DIM, line->width + cells_needed(note) <= pane->width ? note : "");
        return false;
    }
    struct figure change = {{0}};
    if (previous && !(previous->overwritten && previous->overwritten->offset == spec->offset))
        change = figure_change(tensor_get(spec, previous->features + spec->offset, 0), value,
                               state->change - 1);
    line_right(line, STYLE_CYAN, change.text, state->change);
    const struct buckets *buckets = vocabulary_find(ui->vocabulary, spec->name);
    double quantile = buckets ? buckets_quantile(buckets, real) : NAN;
    line_right(line, STYLE_MAGENTA,
               isnan(quantile) ? "" : figure_printf("%.0f%%", quantile * 100).text,
               state->quantile);
    return true;
}

static void row(struct pane *pane, int64_t number, struct line *line)
{
    const struct features *state = pane->state;
    struct ui *ui = pane->ui;
    const struct decision *decision = ui->view.decision;
    const struct tensor_spec *spec = state->specs[number];
    if (pane->ui->view.has_candidates) {
        candidates_add_row(&state->table, decision, spec, line);
        return;
    }
    if (spec == decision->overwritten) {
        line_add_name(line, STYLE_PLAIN, spec->name, pane->width - cells_needed(" overwritten"));
        line_pad(line, state->name);
        line_add(line, STYLE_OVERRIDE, " overwritten");
        return;
    }
    double value = NAN;
    if (spec->count == 1) {
        if (!add_scalar(pane, spec, line))
            return;
        value = number_to_real(tensor_get(spec, decision->features + spec->offset, 0));
    } else {
        line_add_name(line, STYLE_PLAIN, spec->name, state->name);
        line_pad(line, state->name);
        line_right(line, STYLE_DIM, figure_feature(spec, decision->features, 0).text, state->value);
        line_pad(line, line->width + state->change + state->quantile);
    }
    if (state->spread) {
        line_add(line, STYLE_PLAIN, " ");
        line_add_histogram(line, survey_spread(&ui->survey, state->kind, spec->name), value,
                           state->spread);
    }
}

static bool matches(struct pane *pane, int64_t number, const char *text)
{
    const struct features *state = pane->state;
    return search_matches(state->specs[number]->name, text);
}

static void sideways(struct pane *pane, int step)
{
    struct features *state = pane->state;
    if (follow(pane) && pane->ui->view.has_candidates)
        state->table.chosen = clamp_cells(state->table.chosen + step, 0, state->table.count - 1);
}

static void pick(struct pane *pane)
{
    struct features *state = pane->state;
    struct ui *ui = pane->ui;
    const struct decision *decision = follow(pane);
    if (!pane->ui->view.has_candidates)
        layout_focus(ui, PANE_TENSOR);
    else if (state->table.count && (ui->view.ahead || !ui->view.predicted) && !ui->view.past_end)
        ui_then(ui, "advise %s",
                figure_advice(decision->schema, candidates_advice(&state->table, decision)).text);
}

static void click(struct pane *pane, int column)
{
    struct features *state = pane->state;
    if (pane->ui->view.has_candidates)
        candidates_click(&state->table, column);
}

static void release(struct pane *pane)
{
    struct features *state = pane->state;
    free(state->specs);
    recount_free(state->recount);
    candidates_release(&state->table);
}

const struct pane_type pane_features = {
    .name = "features",
    .title = "Features",
    .summary = "What the advisor sees; for eviction, the table of candidates.",
    .pick_label = "inspect",
    .state_size = sizeof(struct features),
    .selects = true,
    .compose = compose,
    .row = row,
    .matches = matches,
    .sideways = sideways,
    .pick = pick,
    .click = click,
    .release = release,
};
