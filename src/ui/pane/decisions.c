/* The list of decisions, with the predictions after it. Under a filter it shows the rows that
 * pass, and always the selected one. Otherwise it can also show the calls that are no decisions. */
#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "../ranges.h"
#include "../screen.h"
#include "../unasked.h"
#include "mlgodb/base/file.h"

enum {
    NARROW_SUBJECT = 36,
    ADVISOR_CELLS = 6,
    /* The heading, the end, and a footer */
    FRAME_ROWS = 4,
};

struct decisions {
    struct decision decision;
    bool filtered;
    struct unasked unasked;
    const char *caller_above; /* of the row drawn last in this frame, or NULL */
    int arrow_above;
    int longest_register;           /* so far, so that the columns stay put */
    struct decision_subject *value; /* of the row that is being drawn, or NULL */
    int64_t intruder; /* the row of a selected decision that fails the filter, or -1 */
    /* Widths of the columns; 0 for one that is left out */
    int index;
    int subject;
    int place;
    int advice;
    int suggested;
    int by;
};

int64_t decisions_index(const struct ui *ui, int64_t row)
{
    const struct decisions *state = ui->panes[PANE_DECISIONS].state;
    if (!state->filtered)
        return unasked_decision(&state->unasked, row);
    if (row == state->intruder)
        return ui->view.index;
    return ui->sieve.matches[row - (state->intruder >= 0 && row > state->intruder)];
}

const struct fate *decisions_unasked(struct ui *ui)
{
    struct decisions *state = ui->panes[PANE_DECISIONS].state;
    return ui->sieve.filter ? NULL : unasked_selected(&state->unasked, ui->session);
}

static void choose_columns(struct pane *pane)
{
    struct decisions *state = pane->state;
    const struct view *view = &pane->ui->view;
    bool numbers = view->decision && !view->decision->schema->advisor->has_sites;
    state->index =
        clamp_cells(cells_needed(figure_printf("%" PRId64, view->status.rows).text), 3, 20);
    state->advice = pane->width >= 64 ? 8 : numbers ? 6 : 4;
    state->suggested = pane->width >= 76 ? 10 : 0;
    if (view->described) {
        for (size_t i = 0; view->subject && i < view->subject->candidate_count; i++)
            state->longest_register = clamp_cells(cells_needed(view->subject->candidates[i].name),
                                                  state->longest_register, 12);
        state->advice = clamp_cells(state->longest_register + cells_needed(" ()"),
                                    pane->width >= 76 ? 11 : 7, pane->width >= 40 ? 11 : 7);
        state->suggested = pane->width >= 110 ? 11 : 0;
    }
    state->by = pane->width >= 120 ? 9 : 0;
    state->place = pane->width >= 100 && view->decision && view->decision->has_site ? 24 : 0;
    state->subject = pane->width - 3 - state->index - state->place - 2 * state->advice -
                     state->suggested - state->by;
}

/* The parts of the subject's column, for a value. */
struct value_columns {
    int advisor;
    int function;
    int name;
    int lines;
};

static struct value_columns divide_subject(const struct pane *pane)
{
    const struct decisions *state = pane->state;
    unsigned advisors = session_advisors(pane->ui->session);
    struct value_columns columns = {.advisor = advisors & (advisors - 1) ? ADVISOR_CELLS : 0};
    int rest = state->subject - columns.advisor;
    columns.function = rest >= 40 ? clamp_cells(rest / 3, 0, 32) : 0;
    rest -= columns.function;
    columns.name = clamp_cells(rest / 2, 1, 32);
    columns.lines = rest - columns.name;
    return columns;
}

static void add_value_heading(const struct pane *pane, struct line *line)
{
    struct value_columns columns = divide_subject(pane);
    line_pad(line, line->width + columns.advisor);
    if (columns.function)
        line_left(line, STYLE_DIM, "function", columns.function);
    line_left(line, STYLE_DIM, "value", columns.name);
    line_left(line, STYLE_DIM, "line", columns.lines);
}

static void add_heading(struct pane *pane)
{
    const struct decisions *state = pane->state;
    const struct view *view = &pane->ui->view;
    bool roomy = state->advice >= 8;
    struct line *line = page_add(&pane->heading);
    line_right(line, STYLE_DIM, "#", 2 + state->index);
    line_add(line, STYLE_DIM, " ");
    const char *standard = view->allocating && roomy ? "stand-in" : "default";
    if (view->described)
        standard = "LLVM";
    int borrowed = clamp_cells(cells_needed(standard) + 1 - state->advice, 0, 8);
    const char *subject = view->allocating ? "function" : "caller → callee";
    if (view->decision && !view->allocating &&
        (!view->traced || !view->decision->schema->advisor->has_sites))
        subject = "context";
    if (view->described)
        add_value_heading(pane, line);
    else
        line_left(line, STYLE_DIM, subject, state->subject - (state->place ? 0 : borrowed));
    if (state->place)
        line_left(line, STYLE_DIM, " at", state->place - borrowed);
    line_right(line, STYLE_DIM, standard, state->advice + borrowed);
    if (state->suggested)
        line_right(line, STYLE_DIM, "suggested", state->suggested);
    line_right(line, STYLE_DIM,
               roomy && !view->described ? "advice"
               : view->traced            ? "you"
                                         : "adv",
               state->advice);
    if (state->by)
        line_add(line, STYLE_DIM, " by");
}

static void apply_filter(struct pane *pane)
{
    struct decisions *state = pane->state;
    const struct sieve *sieve = &pane->ui->sieve;
    int64_t index = pane->ui->view.index;
    pane->selected = sieve_find(sieve, index);
    bool passes = pane->selected < (int64_t)sieve->count && sieve->matches[pane->selected] == index;
    state->intruder = passes ? -1 : pane->selected;
    pane->more_rows = (int64_t)sieve->count + !passes;
    pane->landmark = -1;
    if (cells_needed(sieve->filter) + 24 > pane->width)
        line_release(&pane->title);
    line_printf(&pane->title, STYLE_MAGENTA, "%sif %s", pane->title.width ? " " : "",
                sieve->filter);
    line_release(&pane->legend);
    int percent = scan_percent(&sieve->scan);
    if (percent >= 0)
        line_printf(&pane->legend, STYLE_CYAN, " %d%% ", percent);
    else
        line_printf(&pane->legend, STYLE_DIM, " %s pass ",
                    figure_count((int64_t)sieve->count).text);
    line_cut(&pane->title, pane->width - pane->legend.width - 2);
    if (sieve->failure)
        line_add(page_add(&pane->footer), STYLE_RED, sieve->failure);
}

static void explain_emptiness(struct pane *pane, bool running)
{
    struct timeline *timeline = ui_timeline(pane->ui);
    const struct recording *recording = timeline_recording(timeline);
    const struct plan *plan = session_plan(pane->ui->session);
    struct buffer text = {0};
    if (timeline_progress(timeline) < 1 || (running && !recording))
        buffer_append_text(&text, "Reading…");
    else if (running && recording->channel && !recording->command.count)
        buffer_printf(&text, "Waiting for you to start a compiler whose channel base is %s",
                      recording->channel);
    else
        buffer_append_text(&text, running ? "Waiting for the compiler's first decision…"
                                          : "There are no decisions.\n\n");
    if (!running && plan && timeline_outcome(timeline))
        plan_explain_silence(plan, timeline_outcome(timeline),
                             buffer_text(timeline_output(timeline)), &text);
    pane_explain(pane, buffer_text(&text));
    buffer_release(&text);
}

static void add_unasked_rows(struct pane *pane)
{
    struct decisions *state = pane->state;
    const struct census_result *census = session_census(pane->ui->session);
    const struct fate *selected = decisions_unasked(pane->ui);
    pane->more_rows += (int64_t)state->unasked.count;
    pane->landmark = unasked_row_of(&state->unasked, pane->landmark);
    pane->selected =
        selected ? state->unasked.selected_row : unasked_row_of(&state->unasked, pane->selected);
    line_add(&pane->title, STYLE_MAGENTA,
             census && census->finished ? " and unasked calls" : " and unasked calls…");
    if (pane->title.width + pane->legend.width + 2 > pane->width)
        line_release(&pane->legend);
    struct buffer text = {0};
    if (selected)
        fate_describe(selected, &text);
    else if (census && census->failure)
        buffer_append_text(&text, census->failure);
    if (text.length)
        page_add_text(&pane->footer, STYLE_YELLOW, text.data, pane->width);
    buffer_release(&text);
}

static void compose(struct pane *pane)
{
    struct decisions *state = pane->state;
    const struct view *view = &pane->ui->view;
    bool running = view->status.state == SESSION_PAUSED || view->status.state == SESSION_WORKING;
    pane->wish = 0;
    state->filtered = false;
    state->caller_above = NULL;
    unasked_refresh(&state->unasked, pane->ui->session);
    if (!view->status.rows && !state->unasked.count) {
        explain_emptiness(pane, running);
        return;
    }
    choose_columns(pane);
    add_heading(pane);
    pane->more_rows = view->status.rows + (view->past_end || !running);
    pane->selected = view->index;
    pane->landmark = view->count - 1;
    if (running ? view->status.projected != NULL : timeline_progress(ui_timeline(pane->ui)) >= 1) {
        line_printf(&pane->legend, STYLE_DIM, " %s%s ", figure_count(view->status.rows).text,
                    running ? " expected" : " in all");
        pane->wish = clamp_cells(view->status.rows + (int64_t)state->unasked.count + FRAME_ROWS, 0,
                                 INT16_MAX);
    }
    state->filtered = pane->ui->sieve.filter != NULL;
    if (state->filtered)
        apply_filter(pane);
    else if (session_shows_unasked(pane->ui->session))
        add_unasked_rows(pane);
}

static void add_marks(struct ui *ui, const struct decision *decision, struct line *line)
{
    if (ui->compared && diff_marks(ui, decision))
        line_add(line, STYLE_ERROR, "≠");
    else if (view_note(ui, decision->index))
        line_add(line, STYLE_MAGENTA, "◆");
    else if (breakpoints_mark(session_breakpoints(ui->session), decision))
        line_add(line, STYLE_RED, "●");
    else if (!ui->compared && audit_find_stale(ui_timeline(ui), decision))
        line_add(line, STYLE_RED, "≠");
    else
        line_add(line, STYLE_PLAIN, " ");
    if (decision->index == ui->view.status.cursor)
        line_add(line, STYLE_ACCENT, "▶");
    else
        line_add(line, STYLE_OVERRIDE, decision_is_override(decision) ? "*" : " ");
}

/* In a narrow pane, a caller that repeats the row above gives way to the callee. Otherwise its room
 * does not depend on the callee, so that it looks the same in every row. */
static void add_call(struct pane *pane, const struct site *site, struct line *line, int width)
{
    struct decisions *state = pane->state;
    struct spellings *spellings = &pane->ui->spellings;
    const char *caller = spellings_get(spellings, site->caller).brief;
    bool repeated = caller == state->caller_above;
    state->caller_above = caller;
    int room = width - cells_needed(" → ");
    int end = line->width + width;
    int spare = room - spellings_brief_width(spellings, site->callee);
    if (repeated && width < NARROW_SUBJECT &&
        spellings_brief_width(spellings, site->caller) > spare)
        line_pad(line, line->width + clamp_cells(spare, 1, state->arrow_above - line->width));
    else
        spellings_add_brief(spellings, line, STYLE_PLAIN, site->caller, (room + 1) / 2);
    state->arrow_above = line->width;
    line_add(line, STYLE_DIM, " → ");
    spellings_add_brief(spellings, line, STYLE_PLAIN, site->callee, end - line->width);
}

static void add_advisor(const struct advisor *advisor, struct line *line)
{
    line_left(line, STYLE_DIM,
              figure_printf("%.*s", strlen(advisor->name) > ADVISOR_CELLS ? 4 : ADVISOR_CELLS,
                            advisor->name)
                  .text,
              ADVISOR_CELLS);
}

static void add_value(struct pane *pane, const struct decision *decision, struct line *line)
{
    const struct decisions *state = pane->state;
    struct value_columns columns = divide_subject(pane);
    if (columns.advisor)
        add_advisor(decision->schema->advisor, line);
    int end = line->width + columns.function;
    if (columns.function)
        spellings_add_brief(&pane->ui->spellings, line, STYLE_DIM, decision->context,
                            columns.function - 1);
    line_pad(line, end);
    line_add_range(line, STYLE_PLAIN, value_format_name, &state->value->range);
    line_end_at(line, end + columns.name - 1);
    line_add(line, STYLE_PLAIN, " ");
    line_add_lines(line, STYLE_DIM, &state->value->range, columns.lines);
}

static void add_subject(struct pane *pane, const struct decision *decision, struct line *line,
                        int width)
{
    struct ui *ui = pane->ui;
    const struct decisions *state = pane->state;
    int end = line->width + width;
    if (decision->has_site) {
        add_call(pane, &decision->site, line, width);
    } else if (state->value) {
        add_value(pane, decision, line);
    } else if (*decision->context) {
        unsigned advisors = session_advisors(ui->session);
        if (advisors & (advisors - 1))
            add_advisor(decision->schema->advisor, line);
        spellings_add_brief(&ui->spellings, line, STYLE_PLAIN, decision->context,
                            end - line->width);
    } else if (decision->index < ui->view.count && !(ui->view.traced && ui->long_at_work)) {
        line_printf(line, STYLE_DIM, "%s %" PRId64, decision->schema->advisor->name,
                    decision->observation);
    } else {
        line_add(line, STYLE_DIM, "…");
    }
    line_end_at(line, end);
}

static void add_place(const struct site *site, struct line *line, int width)
{
    int end = line->width + width;
    if (width && site && site->file) {
        struct figure number = figure_printf(":%" PRId64, site->line);
        line_add(line, STYLE_DIM, " ");
        line_add_name(line, STYLE_DIM, path_base(site->file),
                      width - 1 - cells_needed(number.text));
        line_add(line, STYLE_DIM, number.text);
    }
    line_pad(line, end);
}

static void add_label(struct line *line, unsigned style, const char *label, int width)
{
    double real = 0;
    line_add(line, style, " ");
    if (cells_needed(label) >= width && text_parse_real(label, &real))
        line_right(line, style, figure_real(real, width - 1).text, width - 1);
    else
        line_right(line, style, label, width - 1);
}

static void add_advice(const struct pane *pane, const struct decision *decision, struct line *line)
{
    const struct decisions *state = pane->state;
    const struct schema *schema = decision->schema;
    struct figure standard = figure_choice(decision, state->value, decision->default_advice);
    struct figure suggested = figure_choice(decision, state->value, decision->suggested);
    struct figure advice = figure_choice(decision, state->value, decision->advice);
    bool dissents = *suggested.text && strcmp(suggested.text, standard.text) != 0;
    if (pane->ui->view.described && decision->default_is_stand_in) {
        /* The column is headed "LLVM", so the stand-in has no place in it. */
        const struct register_candidate *own = choice_out_of_reach(decision, state->value);
        standard = own ? figure_printf("(%s)", own->name) : figure_printf("?");
        suggested = figure_printf("%s%s", dissents || !*suggested.text ? "" : "~", suggested.text);
        advice = figure_printf("%s%s", decision_is_override(decision) ? "" : "~", advice.text);
    }
    add_label(line, STYLE_PLAIN, standard.text, state->advice);
    if (state->suggested)
        add_label(line, dissents ? STYLE_YELLOW : STYLE_DIM, suggested.text, state->suggested);
    if (decision_is_override(decision)) {
        for (char *at = advice.text; *at && schema->advisor->has_sites; at++)
            *at = (char)toupper((unsigned char)*at);
        add_label(line, STYLE_OVERRIDE, advice.text, state->advice);
    } else if (decision->advice) {
        add_label(line, STYLE_PLAIN, advice.text, state->advice);
    } else if (decision->index < pane->ui->view.count) {
        add_label(line, STYLE_ACCENT, pane->ui->view.traced ? "?" : "", state->advice);
    } else {
        add_label(line, dissents ? STYLE_YELLOW : STYLE_PLAIN,
                  dissents && !state->suggested ? suggested.text : "·", state->advice);
    }
    if (state->by && decision->by)
        line_printf(line, STYLE_DIM, " %s", decision->by);
}

static void add_end(const struct pane *pane, struct line *line)
{
    const struct decisions *state = pane->state;
    const struct view *view = &pane->ui->view;
    line_add(line, STYLE_ACCENT, view->past_end ? " ▶" : "");
    line_pad(line, 3 + state->index);
    line_add(line, STYLE_DIM, view->status.state == SESSION_WORKING ? "…" : "(the end)");
}

static const struct fate *unasked_in(const struct pane *pane, int64_t number)
{
    const struct decisions *state = pane->state;
    return state->filtered ? NULL : unasked_at(&state->unasked, number);
}

/* The reason takes the place of the columns of advice; the footer has it in full. */
static void add_unasked(struct pane *pane, const struct fate *fate, struct line *line)
{
    const struct decisions *state = pane->state;
    struct site site = fate->site;
    site.callee = site.callee ? site.callee : "(a pointer)";
    line_right(line, STYLE_DIM, "-", 2 + state->index);
    line_add(line, STYLE_PLAIN, " ");
    int end = line->width + state->subject;
    add_call(pane, &site, line, state->subject);
    line_end_at(line, end);
    add_place(&site, line, state->place);
    line_printf(line, STYLE_DIM, " %s", unasked_label(fate));
    line_restyle(line, 0, STYLE_DIM);
}

static void row(struct pane *pane, int64_t number, struct line *line)
{
    struct decisions *state = pane->state;
    struct ui *ui = pane->ui;
    struct decision *decision = &state->decision;
    struct error error;
    int64_t index = decisions_index(ui, number);
    if (unasked_in(pane, number)) {
        add_unasked(pane, unasked_in(pane, number), line);
        return;
    }
    if (index >= ui->view.status.rows) {
        add_end(pane, line);
        return;
    }
    if (!session_row(ui->session, index, decision, &error)) {
        line_add(line, STYLE_RED, error.message);
        return;
    }
    add_marks(ui, decision, line);
    line_right(line, decision_is_override(decision) ? STYLE_OVERRIDE : STYLE_DIM,
               figure_printf("%" PRId64, index).text, state->index);
    line_add(line, STYLE_PLAIN, " ");
    state->value = decision_subject(decision);
    add_subject(pane, decision, line, state->subject);
    add_place(decision->has_site ? &decision->site : NULL, line, state->place);
    add_advice(pane, decision, line);
    subject_free(state->value);
    state->value = NULL;
    if (index >= ui->view.count)
        line_restyle(line, 2, STYLE_PREDICTED);
}

static bool symbol_holds(struct spellings *spellings, const char *mangled, const char *text)
{
    return search_matches(spellings_get(spellings, mangled).full, text) ||
           (mangled && strcmp(mangled, text) == 0);
}

/* A register is matched whole, and so is a variable by a text of one or two letters. */
static bool value_holds(const struct decision *decision, const char *text)
{
    /* Parsing is slow, and most subjects do not hold the text at all. */
    bool likely = decision->subject && strcasestr(decision->subject, text + (*text == '%'));
    struct decision_subject *subject = likely ? decision_subject(decision) : NULL;
    if (!subject)
        return false;
    const struct live_range *range = &subject->range;
    const void *choices[] = {decision->default_advice, decision->advice, decision->suggested};
    bool holds = value_has_name(range, text);
    for (size_t i = 0; i < range->variables.count && strlen(text) > 2; i++)
        holds |= search_matches(range->variables.names[i], text);
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        const struct register_candidate *taken = choice_candidate(decision, subject, choices[i]);
        holds |= taken && taken == subject_find_register(subject, text);
    }
    subject_free(subject);
    return holds;
}

static bool site_holds(struct ui *ui, const struct site *site, const char *text)
{
    struct figure place =
        figure_printf("%s:%" PRId64, site->file ? path_base(site->file) : "", site->line);
    return symbol_holds(&ui->spellings, site->caller, text) ||
           (site->callee && symbol_holds(&ui->spellings, site->callee, text)) ||
           (site->file && search_matches(place.text, text));
}

static bool matches(struct pane *pane, int64_t number, const char *text)
{
    struct decisions *state = pane->state;
    struct ui *ui = pane->ui;
    struct decision *decision = &state->decision;
    int64_t index = decisions_index(ui, number);
    const struct fate *fate = unasked_in(pane, number);
    if (fate)
        return site_holds(ui, &fate->site, text) || search_matches(fate->site.reason, text);
    if (!(index < ui->view.count ? timeline_get(ui_timeline(ui), index, decision, NULL)
                                 : session_row(ui->session, index, decision, NULL)))
        return false;
    if (search_matches(view_note(ui, index), text) || value_holds(decision, text))
        return true;
    /* Or a short variable would be lost among the rows of a function that has those letters. */
    if (decision->subject && strlen(text) <= 2)
        return strcmp(decision->context, text) == 0;
    if (!decision->has_site)
        return symbol_holds(&ui->spellings, decision->context, text);
    return site_holds(ui, &decision->site, text);
}

static void select_row(struct pane *pane, int64_t number)
{
    struct decisions *state = pane->state;
    if (!unasked_in(pane, number))
        view_select(pane->ui, decisions_index(pane->ui, number));
    unasked_select(&state->unasked, pane->ui->session, unasked_in(pane, number) ? number : -1);
}

static void sideways(struct pane *pane, int step)
{
    pane_features.sideways(&pane->ui->panes[PANE_FEATURES], step);
}

static void pick(struct pane *pane)
{
    struct ui *ui = pane->ui;
    if (decisions_unasked(ui))
        return;
    if (ui->view.ahead)
        ui_then(ui, "goto %" PRId64, ui->view.ahead);
    else if (ui->view.has_candidates)
        pane_features.pick(&ui->panes[PANE_FEATURES]);
}

static void release(struct pane *pane)
{
    struct decisions *state = pane->state;
    decision_release(&state->decision);
    unasked_release(&state->unasked);
}

const struct pane_type pane_decisions = {
    .name = "decisions",
    .title = "Decisions",
    .summary = "Every decision, then the predicted ones.",
    .state_size = sizeof(struct decisions),
    .selects = true,
    .compose = compose,
    .row = row,
    .matches = matches,
    .select = select_row,
    .sideways = sideways,
    .pick = pick,
    .release = release,
};
