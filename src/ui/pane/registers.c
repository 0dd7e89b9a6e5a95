/* The candidates of an eviction, a row for each register. The choice among them is shared with the
 * table in the features pane. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "../candidates.h"
#include "../ranges.h"
#include "../screen.h"
#include "mlgodb/base/file.h"
#include "mlgodb/session/whatif.h"

enum {
    WEIGHT_CELLS = 8,
    USES_CELLS = 5,
    SCORE_CELLS = 8,
    ROOM_FOR_FIGURES = 63,
};

/* Widths of the columns */
struct registers {
    int name;
    int values;
    int bar;
    bool has_figures;
};

static const char *mark_of(const struct decision *decision)
{
    return decision->default_is_stand_in ? " stand-in" : " ←LLVM";
}

static void choose_columns(struct pane *pane)
{
    struct registers *state = pane->state;
    const struct decision_subject *subject = pane->ui->view.subject;
    state->name = cells_needed(" needs ");
    for (size_t i = 0; i < subject->candidate_count; i++)
        state->name = clamp_cells(cells_needed(subject->candidates[i].name) + 2, state->name, 20);
    state->has_figures = pane->width >= ROOM_FOR_FIGURES;
    int rest =
        pane->width - state->name - cells_needed(mark_of(pane->ui->view.decision)) -
        (state->has_figures ? WEIGHT_CELLS + USES_CELLS + SCORE_CELLS + DIFFERENCE_CELLS : 0);
    state->bar = clamp_cells(rest * 3 / 5, 0, LIVE_RANGE_CELLS);
    state->values = clamp_cells(rest - state->bar, 2, 48);
}

/* The allocator compares weights, and those of long ranges are all far below a thousandth. */
static struct figure figure_weight(double weight)
{
    if (weight >= 10)
        return figure_real(weight, WEIGHT_CELLS - 1);
    return figure_printf(weight > 0 && weight < 1e-4 ? "%.1e" : "%.5f", weight);
}

static void add_ranges(const struct pane *pane, const struct live_range *ranges, size_t count,
                       struct line *line)
{
    const struct registers *state = pane->state;
    const struct live_range *needing = &pane->ui->view.subject->range;
    double weight = 0;
    int64_t uses = 0;
    line_add(line, STYLE_DIM, count ? "" : "free");
    for (size_t i = 0; i < count; i++) {
        line_add(line, STYLE_DIM, i ? " + " : "");
        line_add_range(line, ranges == needing ? STYLE_BOLD : STYLE_PLAIN, value_format_name,
                       &ranges[i]);
        weight = fmax(weight, ranges[i].weight);
        uses += ranges[i].uses;
    }
    line_end_at(line, state->name + state->values - 1);
    line_add(line, STYLE_PLAIN, " ");
    line_add_liveness(line, ranges, count, needing->live, state->bar);
    if (!state->has_figures)
        return;
    line_right(line, STYLE_PLAIN, figure_weight(weight).text, WEIGHT_CELLS);
    line_right(line, STYLE_PLAIN, figure_printf("%" PRId64, uses).text, USES_CELLS);
}

/* The row with the lowest score may be out of sight. */
static void add_best(const struct pane *pane, struct line *line)
{
    const struct whatif_result *result = session_whatif(pane->ui->session);
    int width = SCORE_CELLS + DIFFERENCE_CELLS;
    if (!result) {
        struct figure way = keymap_way(&pane->ui->keymap, "pane whatif");
        line_right(line, STYLE_DIM, figure_printf("%s finds out", way.text).text, width);
    } else if (result->finished && result->by_allocation && result->count) {
        const struct alternative *best = &result->alternatives[result->ranking[0]];
        if (best->cost.score < result->alternatives[0].cost.score)
            line_right(line, STYLE_GREEN, figure_printf("best: %s", best->label).text, width);
    }
}

static void add_heading(struct pane *pane)
{
    const struct registers *state = pane->state;
    struct line *line = page_add(&pane->heading);
    line_pad(line, state->name);
    line_left(line, STYLE_DIM, "evicts", state->values);
    line_left(line, STYLE_DIM, state->bar >= 22 ? "live over the function" : "live", state->bar);
    if (state->has_figures) {
        line_right(line, STYLE_DIM, "weight", WEIGHT_CELLS);
        line_right(line, STYLE_DIM, "uses", USES_CELLS);
        line_right(line, STYLE_DIM, "score if chosen", SCORE_CELLS + DIFFERENCE_CELLS);
    }
    line = page_add(&pane->heading);
    line_left(line, STYLE_DIM, " needs", state->name);
    add_ranges(pane, &pane->ui->view.subject->range, 1, line);
    if (state->has_figures && !pane->ui->view.predicted)
        add_best(pane, line);
}

static void add_footer(struct pane *pane, const struct candidates *table)
{
    const struct view *view = &pane->ui->view;
    const struct decision_subject *subject = view->subject;
    size_t left_out = subject_count_left_out(subject, view->decision->schema->mask->count);
    if (left_out)
        line_printf(page_add(&pane->footer), STYLE_YELLOW,
                    "%zu of %" PRIu32
                    " registers are left out: LLVM's table has no column for them.",
                    left_out, subject->order_count);
    if (view->decision->default_is_stand_in) {
        struct buffer reason = {0};
        choice_explain_stand_in(view->decision, subject, &reason);
        line_printf(page_add(&pane->footer), STYLE_YELLOW, "%s.", reason.data);
        buffer_release(&reason);
    }
    const struct register_candidate *chosen =
        choice_candidate(view->decision, subject, candidates_advice(table, view->decision));
    struct line *line = page_add(&pane->footer);
    if (!chosen) {
        line_add(line, STYLE_DIM,
                 "Nothing is evicted, and LLVM defers, splits or spills the value.");
        return;
    }
    line_printf(line, STYLE_CYAN, "%s %s", chosen->name,
                chosen->evict_count ? "evicts " : "is free");
    for (size_t i = 0; i < chosen->evict_count; i++) {
        line_add(line, STYLE_DIM, i ? "; " : "");
        line_add_identity(line, STYLE_DIM, &chosen->evicts[i], pane->width / 4);
    }
    if (chosen->evict_count == 1 && chosen->evicts->line_count) {
        line_printf(line, STYLE_DIM, " at %s:", path_base(chosen->evicts->file));
        line_add_range(line, STYLE_DIM, value_format_lines, chosen->evicts);
    }
}

static void compose(struct pane *pane)
{
    const struct view *view = &pane->ui->view;
    if (!view->subject || !view->has_candidates) {
        view_explain_absence(pane, "Only an eviction has candidates.");
        return;
    }
    const struct candidates *table = features_candidates(pane->ui);
    line_add(&pane->title, STYLE_PLAIN, " for ");
    outcome_add_score(pane->ui, &pane->legend);
    /* The site has the register and its class, just above. */
    line_add_range(&pane->title, STYLE_PLAIN, value_format_name, &view->subject->range);
    line_cut(&pane->title, pane->width / 2);
    choose_columns(pane);
    add_heading(pane);
    add_footer(pane, table);
    pane->more_rows = table->count;
    pane->selected = table->chosen;
}

static bool is_same(const struct decision *decision, const void *advice, const void *other)
{
    return other && memcmp(advice, other, decision->schema->advice->size) == 0;
}

static void add_score(const struct pane *pane, const void *advice, struct line *line)
{
    const struct view *view = &pane->ui->view;
    const struct whatif_result *result = view->ahead ? NULL : session_whatif(pane->ui->session);
    for (size_t i = 0; result && i < result->count; i++)
        if (is_same(view->decision, advice, result->alternatives[i].advice))
            whatif_add_score(result, i, line, SCORE_CELLS, DIFFERENCE_CELLS);
}

static void row(struct pane *pane, int64_t number, struct line *line)
{
    const struct registers *state = pane->state;
    const struct view *view = &pane->ui->view;
    const struct decision *decision = view->decision;
    const struct candidates *table = features_candidates(pane->ui);
    const void *advice = table->advices.data + (size_t)number * decision->schema->advice->size;
    const struct register_candidate *candidate = choice_candidate(decision, view->subject, advice);
    bool overrides = decision_is_override(decision) && is_same(decision, advice, decision->advice);
    line_add(line, STYLE_ACCENT, number == table->chosen ? "▶" : overrides ? "*" : " ");
    line_left(line, overrides ? STYLE_OVERRIDE : STYLE_BOLD,
              figure_choice(decision, view->subject, advice).text, state->name - 1);
    if (candidate) {
        add_ranges(pane, candidate->evicts, candidate->evict_count, line);
    } else {
        line_add_range(line, STYLE_DIM, value_format_name, &view->subject->range);
        line_cut(line, state->name + state->values);
        line_add(line, STYLE_DIM, " is split or spilled");
    }
    int end = state->name + state->values + state->bar;
    if (state->has_figures) {
        line_end_at(line, end += WEIGHT_CELLS + USES_CELLS);
        add_score(pane, advice, line);
        end += SCORE_CELLS + DIFFERENCE_CELLS;
    }
    line_end_at(line, end);
    if (is_same(decision, advice, decision->default_advice))
        line_add(line, STYLE_GREEN, mark_of(decision));
}

static void select_row(struct pane *pane, int64_t number)
{
    features_candidates(pane->ui)->chosen = (int)number;
}

static void sideways(struct pane *pane, int step)
{
    pane_features.sideways(&pane->ui->panes[PANE_FEATURES], step);
}

static void pick(struct pane *pane)
{
    pane_features.pick(&pane->ui->panes[PANE_FEATURES]);
}

const struct pane_type pane_candidates = {
    .name = "candidates",
    .title = "Candidates",
    .summary = "The registers that an eviction can take, and the values in them.",
    .state_size = sizeof(struct registers),
    .selects = true,
    .compose = compose,
    .row = row,
    .select = select_row,
    .sideways = sideways,
    .pick = pick,
};
