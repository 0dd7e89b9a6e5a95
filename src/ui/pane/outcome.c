/* What the advice does to the output, beside the baseline. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "../screen.h"
#include "mlgodb/build/merging.h"
#include "mlgodb/session/whatif.h"

enum {
    LONGEST_LABEL = 26,
    SCORE_CELLS = 8,
    /* From this height on, warnings leave room for the table of spills. */
    ROOMY = 9,
    LEAST_NAME = 8,
    LONGEST_NAME = 48,
};

/* The columns that pair our count with the plain build's. The last give way first. */
static const char *const pair_names[] = {"spills", "reloads", "copies"};
enum {
    PAIRS = COUNT_OF(pair_names)
};

struct functions {
    const char *
        *names; /* those with a score, spills, reloads or copies; the selected decision's first */
    size_t count;
    size_t capacity;
    const struct outcome *outcome;
    int name_width;
    int pair_widths[PAIRS];
    size_t pairs; /* for which there is room */
    bool has_scores;

    /* Finding the caveat reads every decision, so it is kept for the outcomes that it concerns. */
    struct buffer caveat;
    uint64_t caveat_key;
};

static int label_width(const struct pane *pane)
{
    return clamp_cells(pane->width - OUTCOME_CELLS - DIFFERENCE_CELLS, 6, LONGEST_LABEL);
}

static void add_size(struct pane *pane, unsigned style, const char *label,
                     const struct outcome *outcome, bool compared)
{
    const struct session_status *status = &pane->ui->view.status;
    struct line *line = page_add(&pane->body);
    line_left(line, style, label, label_width(pane));
    if (outcome)
        line_right(line, outcome_succeeded(outcome) ? style : STYLE_RED,
                   figure_outcome(outcome).text, OUTCOME_CELLS);
    else
        line_right(line, STYLE_DIM,
                   status->background || status->state == SESSION_WORKING ? "…" : "unknown",
                   OUTCOME_CELLS);
    if (compared)
        line_add_outcome_difference(line, outcome, status->baseline, DIFFERENCE_CELLS);
}

static double find_score(const struct outcome *outcome, const char *function)
{
    if (!outcome_succeeded(outcome) || !outcome_has_allocation(outcome))
        return NAN;
    if (!function)
        return outcome_allocation(outcome);
    const struct measure *measure = outcome_find(outcome, function);
    return measure && measure->has_allocation ? measure->allocation : NAN;
}

/* A NULL function stands for all. */
static void add_score(const struct ui *ui, const struct outcome *outcome, const char *function,
                      struct line *line, int width)
{
    double score = find_score(outcome, function);
    double difference = score - find_score(ui->view.status.baseline, function);
    line_right(line, STYLE_BOLD, isnan(score) ? "?" : figure_score(score).text, width);
    if (isnan(difference))
        line_pad(line, line->width + DIFFERENCE_CELLS);
    else
        line_add_score_difference(line, difference, DIFFERENCE_CELLS);
}

void outcome_add_score(struct ui *ui, struct line *line)
{
    const struct view *view = &ui->view;
    double score = find_score(view->status.projected, view->decision->context);
    double plain = find_score(view->status.baseline, view->decision->context);
    if (isnan(score))
        return;
    line_add(line, STYLE_DIM, " score ");
    line_printf(line,
                score < plain   ? STYLE_GREEN
                : score > plain ? STYLE_RED
                                : STYLE_PLAIN,
                "%s", figure_score(score).text);
    line_printf(line, STYLE_DIM, isnan(plain) ? " " : ", plain %s ", figure_score(plain).text);
}

static void add_total_score(struct pane *pane, const struct outcome *outcome)
{
    double plain = find_score(pane->ui->view.status.baseline, NULL);
    if (isnan(find_score(outcome, NULL)))
        return;
    struct line *line = page_add(&pane->body);
    line_left(line, STYLE_PLAIN, "plain allocation score", label_width(pane));
    line_right(line, STYLE_PLAIN, isnan(plain) ? "unknown" : figure_score(plain).text,
               OUTCOME_CELLS);
    line = page_add(&pane->body);
    line_left(line, STYLE_BOLD, "your allocation score", label_width(pane));
    add_score(pane->ui, outcome, NULL, line, OUTCOME_CELLS);
}

static void add_frame(struct pane *pane, const struct outcome *outcome)
{
    const char *function = NULL;
    int64_t largest = outcome_largest_frame(outcome, &function);
    int64_t plain = outcome_largest_frame(pane->ui->view.status.baseline, NULL);
    if (!function || (pane->ui->view.allocating && pane->height <= ROOMY))
        return;
    struct line *line = page_add(&pane->body);
    line_left(line, STYLE_PLAIN, "largest frame", label_width(pane));
    line_right(line, STYLE_PLAIN,
               figure_printf("%s%s", outcome_find(outcome, function)->dynamic_frame ? ">" : "",
                             text_size(largest, false).text)
                   .text,
               OUTCOME_CELLS);
    if (plain >= 0)
        line_add_difference(line, (double)(largest - plain), DIFFERENCE_CELLS);
    if (pane->width - line->width < 2 + LEAST_NAME)
        return;
    line_add(line, STYLE_PLAIN, "  ");
    spellings_add_brief(&pane->ui->spellings, line, STYLE_DIM, function, pane->width - line->width);
}

static void add_merging(struct pane *pane, const struct outcome *outcome)
{
    struct merging merging = merging_between(outcome, pane->ui->view.status.baseline);
    if ((!merging.gains && !merging.losses) || pane->ui->view.allocating)
        return;
    struct line *line = page_add(&pane->body);
    line_left(line, STYLE_PLAIN, "of that, mergeable", label_width(pane) + OUTCOME_CELLS);
    line_add_difference(line, (double)(merging.losses - merging.gains), DIFFERENCE_CELLS);
    if (merging_could_turn(merging))
        page_add_text(&pane->footer, STYLE_YELLOW, "Linking could turn this; see --link.",
                      pane->width);
}

static const char *legend_of(const struct pane *pane)
{
    const struct recording *recording = timeline_recording(ui_timeline(pane->ui));
    if (recording->link.command)
        return " linked sizes ";
    if (recording->objective == OBJECTIVE_FRAME)
        return " largest frames ";
    return pane->width >= 36 ? " against the plain build " : " against plain ";
}

/* Of many alternatives only the best is shown; the what-if pane has them all. */
static void add_alternative(struct pane *pane)
{
    const struct whatif_result *result = session_whatif(pane->ui->session);
    const struct alternative *best = NULL;
    double lowest = INFINITY;
    if (result && result->by_allocation)
        return;
    for (size_t i = 0; result && !pane->ui->view.ahead && i < result->count; i++) {
        const struct alternative *alternative = &result->alternatives[i];
        double cost = fmin(outcome_cost(alternative->outcome), INFINITY);
        if (!alternative->reference && (!best || cost < lowest)) {
            best = alternative;
            lowest = cost;
        }
    }
    if (!best)
        return;
    /* The last column is against the plain build, which hides what this one answer does. */
    double own = outcome_cost(result->alternatives[0].outcome);
    double change = outcome_cost(best->outcome) - own;
    bool is_hidden = own != outcome_cost(pane->ui->view.status.baseline);
    struct figure remark = {{0}};
    if (result->count > 2 && !pane->ui->view.decision->schema->advisor->has_sites)
        remark = figure_printf(", best other");
    else if (change == 0 && is_hidden)
        remark = figure_printf(", no change");
    else if (!isnan(change) && is_hidden)
        remark = figure_printf(", %s %s", figure_real(fabs(change), 5).text,
                               change < 0 ? "less" : "more");
    add_size(pane, STYLE_PLAIN, figure_printf("if %s%s", best->label, remark.text).text,
             best->outcome, true);
}

static void add_function(struct functions *functions, const char *name)
{
    functions->names = memory_grow(functions->names, &functions->capacity, functions->count + 1,
                                   sizeof *functions->names);
    functions->names[functions->count++] = name;
}

static const struct measure *find_spills(const struct outcome *outcome, const char *name)
{
    const struct measure *measure = outcome ? outcome_find(outcome, name) : NULL;
    return measure && (measure->has_spills || measure->has_allocation) ? measure : NULL;
}

static void list_functions(struct functions *functions, const struct outcome *outcome,
                           const struct outcome *listed, const char *first)
{
    for (size_t i = 0; outcome && i < outcome->names.count; i++) {
        const char *name = outcome->names.items[i].text;
        if (find_spills(outcome, name) && strcmp(name, first) != 0 && !find_spills(listed, name))
            add_function(functions, name);
    }
}

static int64_t count_of(const struct outcome *outcome, const char *name, size_t pair)
{
    const struct measure *measure = find_spills(outcome, name);
    if (!measure || pair >= PAIRS)
        return 0;
    const int64_t counts[PAIRS] = {measure->spills, measure->reloads, measure->copies};
    return counts[pair];
}

static void add_pair(const struct pane *pane, const char *name, size_t pair, struct line *line,
                     int width)
{
    const struct functions *functions = pane->state;
    const struct outcome *baseline = pane->ui->view.status.baseline;
    bool known = outcome_succeeded(baseline);
    int64_t mine = count_of(functions->outcome, name, pair);
    int64_t plain = count_of(baseline, name, pair);
    unsigned style = !known || mine == plain ? STYLE_PLAIN : mine < plain ? STYLE_GREEN : STYLE_RED;
    struct figure first = figure_printf(" %" PRId64, mine);
    struct figure second = known ? figure_printf("/%" PRId64, plain) : figure_printf("/?");
    line_pad(line, line->width + width - cells_needed(first.text) - cells_needed(second.text));
    line_add(line, style, first.text);
    line_add(line, STYLE_DIM, second.text);
}

static int measure_column(const struct pane *pane, size_t pair)
{
    const struct functions *functions = pane->state;
    int64_t mine = 0;
    int64_t plain = 0;
    for (size_t i = 0; i < functions->count; i++) {
        mine = clamp(count_of(functions->outcome, functions->names[i], pair), mine, INT64_MAX);
        plain = clamp(count_of(pane->ui->view.status.baseline, functions->names[i], pair), plain,
                      INT64_MAX);
    }
    int widest = cells_needed(figure_printf("%" PRId64 "/%" PRId64, mine, plain).text);
    return 1 + clamp_cells(widest, cells_needed(pair_names[pair]), INT16_MAX);
}

/* A column is as wide as its numbers, or else is left out. */
static void choose_columns(struct pane *pane)
{
    struct functions *functions = pane->state;
    int room = pane->width - (functions->has_scores ? SCORE_CELLS + DIFFERENCE_CELLS : 0);
    for (functions->pairs = 0; functions->pairs < PAIRS; functions->pairs++) {
        int width = measure_column(pane, functions->pairs);
        if (room - width < LEAST_NAME)
            break;
        functions->pair_widths[functions->pairs] = width;
        room -= width;
    }
    functions->name_width = clamp_cells(room, 1, LONGEST_NAME);
}

static void add_spills(struct pane *pane, const struct outcome *outcome)
{
    struct functions *functions = pane->state;
    const struct view *view = &pane->ui->view;
    const char *first = view->allocating ? view->decision->context : "";
    functions->count = 0;
    functions->outcome = outcome;
    if (!outcome_succeeded(outcome) ||
        !(session_advisors(pane->ui->session) & advisors_at(STAGE_ALLOCATOR)))
        return;
    if (find_spills(outcome, first) || find_spills(view->status.baseline, first))
        add_function(functions, first);
    list_functions(functions, outcome, NULL, first);
    list_functions(functions, view->status.baseline, outcome, first);
    if (!functions->count)
        return;
    functions->has_scores = outcome_has_allocation(outcome);
    choose_columns(pane);
    line_add(page_add(&pane->body), STYLE_DIM, "yours/plain, a static proxy for speed");
    struct line *line = page_add(&pane->body);
    line_pad(line, functions->name_width);
    if (functions->has_scores) {
        line_right(line, STYLE_DIM, "score", SCORE_CELLS);
        line_right(line, STYLE_DIM, "change", DIFFERENCE_CELLS);
    }
    for (size_t pair = 0; pair < functions->pairs; pair++)
        line_right(line, STYLE_DIM, pair_names[pair], functions->pair_widths[pair]);
    pane->more_rows = (int64_t)functions->count;
}

static void add_caveat(struct pane *pane, const struct outcome *outcome)
{
    struct functions *state = pane->state;
    const struct session_status *status = &pane->ui->view.status;
    const uint64_t parts[] = {(uintptr_t)outcome, (uintptr_t)status->baseline, status->revision,
                              outcome ? hash_bytes(0, &outcome->digest, sizeof outcome->digest)
                                      : 0};
    uint64_t key = hash_bytes(0, parts, sizeof parts);
    if (key != state->caveat_key) {
        buffer_clear(&state->caveat);
        session_describe_baseline(pane->ui->session, &state->caveat);
        state->caveat_key = key;
    }
    if (state->caveat.length && (!pane->ui->view.allocating || pane->height >= ROOMY))
        page_add_text(&pane->body, STYLE_YELLOW, text_trim(state->caveat.data), pane->width);
}

/* A replay runs nothing unasked, so it lacks what the recording did not measure. */
static void offer_baseline(struct pane *pane, const struct outcome *outcome)
{
    struct ui *ui = pane->ui;
    if (!ui->view.status.baseline && !ui->view.status.missing && !session_plan(ui->session) &&
        !session_has_consent(ui->session) && outcome_succeeded(outcome) && outcome->size >= 0 &&
        ui->view.decision && !ui->view.past_end)
        line_printf(page_add(&pane->footer), STYLE_DIM, "%s compiles the plain build too.",
                    keymap_way(&ui->keymap, "pane whatif").text);
}

static void compose(struct pane *pane)
{
    const struct session_status *status = &pane->ui->view.status;
    struct timeline *timeline = ui_timeline(pane->ui);
    if (!pane->ui->view.traced) {
        pane_explain(pane, "Only a trace records sizes.");
        return;
    }
    bool running = status->state == SESSION_PAUSED || status->state == SESSION_WORKING;
    const struct outcome *outcome = running ? status->projected : timeline_outcome(timeline);
    const char *projected =
        label_width(pane) < 24 ? "yours, projected" : "yours, rest as suggested";
    line_add(&pane->legend, STYLE_DIM, legend_of(pane));
    add_size(pane, STYLE_PLAIN, "plain build", status->baseline, false);
    add_size(pane, STYLE_BOLD, running ? projected : "yours", outcome, true);
    add_merging(pane, outcome);
    double reward = outcome_reward_over(outcome, status->baseline);
    if (!running && !isnan(reward)) {
        struct line *line = page_add(&pane->body);
        line_left(line, STYLE_PLAIN, "reward", label_width(pane));
        line_right(line,
                   reward > 0   ? STYLE_GREEN
                   : reward < 0 ? STYLE_RED
                                : STYLE_PLAIN,
                   figure_printf(reward == 0 ? "0" : "%+.6f", reward).text, OUTCOME_CELLS);
    }
    add_total_score(pane, outcome);
    if (outcome && outcome->capped)
        page_add_text(&pane->body, STYLE_OVERRIDE, "Size cap reached: LLVM stops inlining there.",
                      pane->width);
    add_alternative(pane);
    add_frame(pane, outcome);
    add_caveat(pane, outcome);
    /* Where the table of spills needs the room, the line of messages still says it. */
    if (status->missing && (!pane->ui->view.allocating || pane->height >= ROOMY))
        page_add_text(&pane->body, STYLE_YELLOW, status->missing, pane->width);
    add_spills(pane, outcome);
    offer_baseline(pane, outcome);
    /* The first function is the one on show, and the others can wait for a zoom. */
    if (pane->ui->view.allocating && !pane->ui->view.past_end)
        pane->wish = clamp_cells(pane->body.count + 1, ROOMY, INT16_MAX);
}

static void row(struct pane *pane, int64_t number, struct line *line)
{
    const struct functions *functions = pane->state;
    const char *name = functions->names[number];
    spellings_add_brief(&pane->ui->spellings, line, STYLE_PLAIN, name, functions->name_width);
    line_pad(line, functions->name_width);
    if (functions->has_scores)
        add_score(pane->ui, functions->outcome, name, line, SCORE_CELLS);
    for (size_t pair = 0; pair < functions->pairs; pair++)
        add_pair(pane, name, pair, line, functions->pair_widths[pair]);
}

static void release(struct pane *pane)
{
    struct functions *functions = pane->state;
    free(functions->names);
    buffer_release(&functions->caveat);
}

const struct pane_type pane_outcome = {
    .name = "outcome",
    .title = "Outcome",
    .summary = "The size and largest frame beside a plain build's; the allocator's spills.",
    .state_size = sizeof(struct functions),
    .compose = compose,
    .row = row,
    .release = release,
};
