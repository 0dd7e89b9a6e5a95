/* The functions that decisions are about, in order: callers, or the allocator's contexts. */
#include <inttypes.h>

#include "../screen.h"

struct contexts {
    int64_t current; /* the stretch of the selected decision */
    int name_width;
    int number_width;
    int overrides_width;
};

static void compose(struct pane *pane)
{
    struct contexts *state = pane->state;
    const struct survey *survey = &pane->ui->survey;
    const struct view *view = &pane->ui->view;
    if (!survey->count)
        return;
    int64_t current = survey_find(survey, view->index);
    if (current != state->current || pane->ui->focus != PANE_CONTEXTS)
        pane->selected = current;
    state->current = current;
    state->number_width = clamp_cells(cells_needed(figure_count(view->count).text), 6, 20);
    const char *overrides = pane->width >= 50 ? "overrides" : "over";
    state->overrides_width = cells_needed(overrides) + 1;
    state->name_width =
        clamp_cells(pane->width - 1 - 2 * state->number_width - state->overrides_width, 4, 100);
    pane->more_rows = (int64_t)survey->count;
    int percent = scan_percent(&survey->scan);
    if (percent >= 0)
        line_printf(&pane->legend, STYLE_CYAN, " %d%% ", percent);
    struct line *line = page_add(&pane->heading);
    line_left(line, STYLE_DIM, survey->stretches[current].is_caller ? " caller" : " function",
              1 + state->name_width);
    line_right(line, STYLE_DIM, "first", state->number_width);
    line_right(line, STYLE_DIM, "count", state->number_width);
    line_right(line, STYLE_DIM, overrides, state->overrides_width);
}

static void row(struct pane *pane, int64_t number, struct line *line)
{
    const struct contexts *state = pane->state;
    const struct stretch *stretch = &pane->ui->survey.stretches[number];
    line_add(line, STYLE_ACCENT, number == state->current ? "▶" : " ");
    if (*stretch->name)
        spellings_add_fullest(&pane->ui->spellings, line, STYLE_PLAIN, stretch->name,
                              state->name_width);
    else
        line_printf(line, STYLE_DIM, "(module %" PRId64 ")", stretch->module);
    line_pad(line, 1 + state->name_width);
    line_right(line, STYLE_DIM, figure_printf("%" PRId64, stretch->first).text,
               state->number_width);
    line_right(line, STYLE_PLAIN, figure_printf("%" PRId64, stretch->count).text,
               state->number_width);
    if (stretch->overrides)
        line_right(line, STYLE_OVERRIDE, figure_printf("%" PRId64, stretch->overrides).text,
                   state->overrides_width);
}

static bool matches(struct pane *pane, int64_t number, const char *text)
{
    struct ui *ui = pane->ui;
    return search_matches(spellings_get(&ui->spellings, ui->survey.stretches[number].name).full,
                          text);
}

static void pick(struct pane *pane)
{
    view_select(pane->ui, pane->ui->survey.stretches[pane->selected].first);
}

const struct pane_type pane_contexts = {
    .name = "contexts",
    .title = "Contexts",
    .summary = "The callers, or the allocator's functions, in order.",
    .pick_label = "go there",
    .state_size = sizeof(struct contexts),
    .selects = true,
    .compose = compose,
    .row = row,
    .matches = matches,
    .pick = pick,
};
