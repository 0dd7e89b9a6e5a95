/* Each alternative of the selected decision, with the functions that it would change. */
#include <inttypes.h>
#include <math.h>

#include "../screen.h"
#include "mlgodb/build/frames.h"
#include "mlgodb/build/merging.h"
#include "mlgodb/session/changes.h"

enum {
    SCORE_CELLS = 8,
    SPILLS_CELLS = 7,
    RELOADS_CELLS = 8,
    BYTES_CELLS = 7,
};

struct whatif_view {
    struct demand demand;
    int64_t placed; /* one more than the decision for which the first change was selected */
};

/* A row is an alternative, or one of its changes or parts, or their sum. */
struct place {
    const struct alternative *alternative;
    const struct function_change *change;
    const struct part_change *part;
    bool is_sum;
};

/* Where the alternative's own row gives a score or a linked size, the bytes below it need their own
 * total. */
static int64_t count_rows(const struct alternative *alternative)
{
    int64_t below = (int64_t)(alternative->change_count + alternative->part_count);
    return 1 + below +
           (below &&
            (outcome_is_scored(alternative->outcome) || alternative->outcome->linked_size >= 0));
}

static struct place locate_within(const struct alternative *alternative, size_t row)
{
    struct place place = {.alternative = alternative};
    if (row > alternative->change_count + alternative->part_count)
        place.is_sum = true;
    else if (row > alternative->change_count)
        place.part = &alternative->parts[row - 1 - alternative->change_count];
    else if (row)
        place.change = &alternative->changes[row - 1];
    return place;
}

static struct place locate(const struct whatif_result *result, int64_t row)
{
    if (result && result->by_allocation)
        return (struct place){.alternative = row >= 0 && (size_t)row < result->count
                                                 ? &result->alternatives[result->ranking[row]]
                                                 : NULL};
    for (size_t i = 0; result && i < result->count; i++) {
        const struct alternative *alternative = &result->alternatives[i];
        if (row >= 0 && row < count_rows(alternative))
            return locate_within(alternative, (size_t)row);
        row -= count_rows(alternative);
    }
    return (struct place){0};
}

bool whatif_selected(struct ui *ui, size_t *alternative, const char **function)
{
    const struct pane *pane = &ui->panes[PANE_WHATIF];
    const struct whatif_result *result = session_whatif(ui->session);
    struct place place = locate(result, pane->selected);
    if (ui->view.ahead || !place.alternative || !place.alternative->change_count)
        return false;
    *alternative = (size_t)(place.alternative - result->alternatives);
    *function = (place.change ? place.change : place.alternative->changes)->name;
    return true;
}

static bool has_own_score(const struct pane *pane)
{
    const struct recording *recording = timeline_recording(ui_timeline(pane->ui));
    return recording->score || recording->link.command || recording->objective == OBJECTIVE_FRAME;
}

static int label_width(const struct pane *pane)
{
    return clamp_cells(pane->width - (has_own_score(pane) ? OUTCOME_CELLS : 0) - SCORE_CELLS -
                           DIFFERENCE_CELLS - SPILLS_CELLS - RELOADS_CELLS - BYTES_CELLS,
                       6, 20);
}

static void add_cost_heading(struct pane *pane)
{
    if (!pane->legend.width)
        line_add(&pane->legend, STYLE_DIM,
                 pane->ui->view.decision->advice ? " ▶ given " : " ▶ suggested ");
    struct line *line = page_add(&pane->heading);
    line_right(line, STYLE_DIM, "allocation score",
               label_width(pane) + SCORE_CELLS + DIFFERENCE_CELLS);
    line_right(line, STYLE_DIM, "spills", SPILLS_CELLS);
    line_right(line, STYLE_DIM, "reloads", RELOADS_CELLS);
    line_right(line, STYLE_DIM, "bytes", BYTES_CELLS);
    const struct recording *recording = timeline_recording(ui_timeline(pane->ui));
    if (has_own_score(pane))
        line_right(line, STYLE_DIM,
                   recording->score          ? "--score"
                   : recording->link.command ? "linked"
                                             : "frame",
                   OUTCOME_CELLS);
}

static void offer_never(struct pane *pane, int64_t later)
{
    struct line *line = page_add(&pane->footer);
    line_printf(line, STYLE_YELLOW,
                "If no, #%" PRId64 " inlines the same call. %s says never, for this call.", later,
                keymap_way(&pane->ui->keymap, "never").text);
    page_wrap(&pane->footer, pane->width, 0);
}

/* What the rows' bytes leave out: the selected function's frame, and what a link may undo. */
static void add_notes(struct pane *pane, const struct whatif_result *result, struct place place)
{
    const struct outcome *reference = result->alternatives[0].outcome;
    const struct outcome *outcome = place.alternative->outcome;
    struct buffer text = {0};
    if (place.change && frames_differ(reference, outcome, place.change->name)) {
        buffer_append_text(&text, "its frame ");
        frames_format_change(reference, outcome, place.change->name, &text);
        line_add(page_add(&pane->footer), STYLE_DIM, text.data);
    }
    buffer_release(&text);
    int64_t before = outcome_largest_frame(reference, NULL);
    int64_t after = outcome_largest_frame(outcome, NULL);
    if (before >= 0 && after >= 0 && before != after)
        line_printf(page_add(&pane->footer), STYLE_DIM, "largest frame %s -> %s",
                    text_size(before, false).text, text_size(after, false).text);
    struct merging merging = merging_between(outcome, reference);
    bool turns = merging_could_turn(merging);
    if (merging.gains || merging.losses)
        line_printf(page_add(&pane->footer), turns ? STYLE_YELLOW : STYLE_DIM,
                    "mergeable %+" PRId64 "%s", merging.losses - merging.gains,
                    turns ? "; a link may turn this" : "");
}

static void compose(struct pane *pane)
{
    struct whatif_view *state = pane->state;
    struct ui *ui = pane->ui;
    const char *failure =
        ui->guest == PANE_WHATIF ? view_demand(ui, &state->demand, session_start_whatif) : NULL;
    const struct whatif_result *result = ui->view.ahead ? NULL : session_whatif(ui->session);
    if (!result) {
        if (failure)
            pane_explain(pane, failure);
        else if (ui->view.decision && !ui->view.past_end && !ui->view.predicted)
            ui_offer(pane, "finish the compile under each alternative");
        return;
    }
    if (!result->finished)
        line_add(&pane->legend, STYLE_CYAN, " compiling… ");
    else if (!result->by_allocation && result->count)
        line_printf(&pane->legend, STYLE_DIM, " against %s ", result->alternatives[0].label);
    if (result->by_allocation) {
        add_cost_heading(pane);
        pane->more_rows = (int64_t)result->count;
        if (state->placed != result->index + 1)
            pane->selected = 0;
        state->placed = result->index + 1;
    }
    for (size_t i = 0; !result->by_allocation && i < result->count; i++) {
        if (result->alternatives[i].change_count && state->placed != result->index + 1) {
            pane->selected = pane->more_rows + 1;
            state->placed = result->index + 1;
        }
        pane->more_rows += count_rows(&result->alternatives[i]);
    }
    const struct alternative *selected = locate(result, pane->selected).alternative;
    if (selected && selected->outcome && selected->outcome->message)
        page_add_text(&pane->footer, STYLE_RED, selected->outcome->message, pane->width);
    if (selected && !result->by_allocation)
        add_notes(pane, result, locate(result, pane->selected));
    for (size_t i = 0; i < result->count; i++)
        if (result->alternatives[i].inlined_later)
            offer_never(pane, result->alternatives[i].inlined_later);
}

static void add_change(struct pane *pane, const struct function_change *change, struct line *line)
{
    const char *fate = change->before < 0 ? " appears" : change->after < 0 ? " vanishes" : "";
    int end = clamp_cells(pane->width - DIFFERENCE_CELLS, 4, 80);
    line_add(line, STYLE_PLAIN, "  ");
    spellings_add_brief(&pane->ui->spellings, line, STYLE_PLAIN, change->name,
                        end - 2 - cells_needed(fate));
    line_pad(line, end - cells_needed(fate));
    line_add(line, STYLE_MAGENTA, fate);
    line_add_difference(line, (double)change_difference(change), DIFFERENCE_CELLS);
}

static void add_part(const struct pane *pane, const char *name, int64_t difference,
                     struct line *line)
{
    line_left(line, STYLE_DIM, figure_printf("  %s", name).text,
              clamp_cells(pane->width - DIFFERENCE_CELLS, 4, 80));
    line_add_difference(line, (double)difference, DIFFERENCE_CELLS);
}

void whatif_add_score(const struct whatif_result *result, size_t number, struct line *line,
                      int score_width, int difference_width)
{
    const struct alternative *alternative = &result->alternatives[number];
    double difference = alternative->cost.score - result->alternatives[0].cost.score;
    if (!isnan(alternative->cost.score))
        line_right(line, STYLE_BOLD, figure_score(alternative->cost.score).text, score_width);
    else
        line_right(line, STYLE_DIM,
                   !alternative->outcome                     ? "…"
                   : outcome_succeeded(alternative->outcome) ? "unknown"
                                                             : "failed",
                   score_width);
    if (!alternative->reference && !isnan(difference))
        line_add_score_difference(line, difference, difference_width);
    else
        line_pad(line, line->width + difference_width);
}

static void add_costs(const struct pane *pane, const struct whatif_result *result,
                      const struct alternative *alternative, struct line *line)
{
    const struct allocation_cost *cost = &alternative->cost;
    line_left(line, STYLE_BOLD,
              figure_printf("%s%s", alternative->reference ? "▶" : " ", alternative->label).text,
              label_width(pane));
    whatif_add_score(result, (size_t)(alternative - result->alternatives), line, SCORE_CELLS,
                     DIFFERENCE_CELLS);
    if (isnan(cost->score))
        return;
    int64_t size = alternative->outcome->size;
    line_right(line, STYLE_PLAIN, figure_printf("%" PRId64, cost->spills).text, SPILLS_CELLS);
    line_right(line, STYLE_PLAIN, figure_printf("%" PRId64, cost->reloads).text, RELOADS_CELLS);
    line_right(line, STYLE_PLAIN,
               size < 0 ? "?" : figure_number(number_from_integer(size), BYTES_CELLS - 1).text,
               BYTES_CELLS);
    if (has_own_score(pane))
        line_right(line, STYLE_PLAIN, figure_outcome(alternative->outcome).text, OUTCOME_CELLS);
}

static void row(struct pane *pane, int64_t number, struct line *line)
{
    const struct whatif_result *result = session_whatif(pane->ui->session);
    struct place place = locate(result, number);
    const struct alternative *alternative = place.alternative;
    if (!alternative)
        return;
    if (result->by_allocation) {
        add_costs(pane, result, alternative, line);
        return;
    }
    if (place.change) {
        add_change(pane, place.change, line);
        return;
    }
    if (place.part) {
        add_part(pane, place.part->name, place.part->difference, line);
        return;
    }
    if (place.is_sum) {
        add_part(pane,
                 alternative->outcome->linked_size >= 0 ? "the object in all" : "bytes in all",
                 alternative->outcome->size - result->alternatives[0].outcome->size, line);
        return;
    }
    const char *role = !alternative->reference           ? ""
                       : pane->ui->view.decision->advice ? " (given)"
                                                         : " (suggested)";
    line_left(line, STYLE_BOLD,
              figure_printf("%s%s%s", *role ? "" : "if ", alternative->label, role).text,
              clamp_cells(pane->width - DIFFERENCE_CELLS, 4, 80) - OUTCOME_CELLS);
    line_right(line, STYLE_BOLD,
               alternative->outcome ? figure_outcome(alternative->outcome).text : "…",
               OUTCOME_CELLS);
    if (!alternative->reference)
        line_add_outcome_difference(line, alternative->outcome, result->alternatives[0].outcome,
                                    DIFFERENCE_CELLS);
}

static void open_pane(struct pane *pane)
{
    struct whatif_view *state = pane->state;
    state->demand.wanted = true;
}

static void pick(struct pane *pane)
{
    layout_focus(pane->ui, PANE_ASSEMBLY);
}

const struct pane_type pane_whatif = {
    .name = "whatif",
    .title = "What if",
    .summary = "The size or allocation score under each alternative, and what changes.",
    .pick_label = "assembly",
    .state_size = sizeof(struct whatif_view),
    .selects = true,
    .compose = compose,
    .row = row,
    .open = open_pane,
    .pick = pick,
};
