/* The question itself: which call or function, what LLVM would do, and what is suggested. */
#include <inttypes.h>
#include <string.h>

#include "../ranges.h"
#include "../screen.h"
#include "mlgodb/base/file.h"
#include "mlgodb/policy/model_policy.h"

enum {
    LABEL = 9,
    SCORES_SHOWN = 6,
    LONG_NAME_ROWS = 2,
    LEAST_PLACE = 9, /* besides the file's name */
};

static struct policy *policy_on_show(const struct ui *ui)
{
    const struct decision *decision = ui->view.decision;
    const struct policies *policies = session_policies(ui->session);
    return decision ? policies_get(policies, decision->schema->advisor->kind, false)
                    : policies_for_sites(policies, false);
}

int site_rows(const struct ui *ui)
{
    return (ui->view.allocating ? 2 : 3) + policy_is_model(policy_on_show(ui));
}

static struct line *add_labelled(struct pane *pane, const char *label)
{
    struct line *line = page_add(&pane->body);
    line_left(line, STYLE_DIM, label, LABEL);
    return line;
}

static bool is_whole(const struct pane *pane)
{
    return pane->ui->focus == PANE_SITE;
}

/* The name gets `rows` lines, less the cells that are reserved at the end of its last. */
static void add_symbol(struct pane *pane, const char *label, const char *mangled, int rows,
                       int reserved)
{
    struct spellings *spellings = &pane->ui->spellings;
    struct line *line = add_labelled(pane, label);
    int limit = pane->body.count - 1 + rows;
    if (cells_needed(spellings_get(spellings, mangled).full) > pane->width - LABEL - reserved)
        pane->wish = site_rows(pane->ui) + LONG_NAME_ROWS;
    if (is_whole(pane))
        line_add(line, STYLE_BOLD, spellings_get(spellings, mangled).full);
    else
        spellings_add_fullest(spellings, line, STYLE_BOLD, mangled,
                              (pane->width - LABEL) * rows - reserved);
    page_wrap(&pane->body, pane->width, LABEL);
    if (!is_whole(pane)) {
        page_fit(&pane->body, clamp_cells(pane->body.count, 0, limit), pane->width);
    } else if (strcmp(mangled, spellings_get(spellings, mangled).full) != 0) {
        line_add(add_labelled(pane, ""), STYLE_DIM, mangled);
        page_wrap(&pane->body, pane->width, LABEL);
    }
}

static void add_stack(struct pane *pane, const struct site *site)
{
    for (size_t i = 1; i < site->depth; i++) {
        const struct frame *frame = &site->stack[i];
        struct line *line = add_labelled(pane, "in");
        line_add(line, STYLE_PLAIN, spellings_get(&pane->ui->spellings, frame[-1].function).full);
        line_add(line, STYLE_DIM, ", inlined at ");
        line_printf(line, STYLE_CYAN, "%s:%" PRId64 ":%" PRId64, frame->file, frame->line,
                    frame->column);
        page_wrap(&pane->body, pane->width, LABEL);
    }
}

static void add_call(struct pane *pane, const struct site *site)
{
    int spare = pane->height - site_rows(pane->ui);
    struct line place = {0};
    if (site->file) {
        line_add(&place, STYLE_DIM, is_whole(pane) ? "" : "  at ");
        line_add_name(&place, STYLE_CYAN, is_whole(pane) ? site->file : path_base(site->file),
                      is_whole(pane) ? pane->width * 4 : pane->width / 3);
        line_printf(&place, STYLE_CYAN, ":%" PRId64 ":%" PRId64, site->line, site->column);
    }
    if (site->depth > 1 && !is_whole(pane)) {
        line_add(&place, STYLE_DIM, " in inlined ");
        spellings_add_brief(&pane->ui->spellings, &place, STYLE_PLAIN, site->stack->function,
                            pane->width / 5);
    }
    add_symbol(pane, "caller", site->caller, 1 + spare / 2, place.width);
    if (is_whole(pane) && site->file)
        add_labelled(pane, "at");
    line_add_line(&pane->body.lines[pane->body.count - 1], &place);
    page_wrap(&pane->body, pane->width, LABEL);
    line_release(&place);
    if (is_whole(pane))
        add_stack(pane, site);
    add_symbol(pane, "callee", site->callee,
               clamp_cells(3 + spare - 1 - pane->body.count, 1, pane->height), 0);
}

static void add_value(struct pane *pane, const struct decision *decision)
{
    const struct live_range *range = &pane->ui->view.subject->range;
    if (is_whole(pane))
        add_symbol(pane, "function", decision->context, 1, 0);
    struct line *line = add_labelled(pane, "value");
    line_add_identity(line, STYLE_BOLD, range, is_whole(pane) ? INT16_MAX : pane->width / 5);
    if (!is_whole(pane)) {
        line_add(line, STYLE_DIM, " in ");
        spellings_add_fullest(&pane->ui->spellings, line, STYLE_PLAIN, decision->context,
                              pane->width / 4);
    }
    /* The source pane's title has the place too. */
    if (range->line_count &&
        (is_whole(pane) ||
         line->width + cells_needed(path_base(range->file)) + LEAST_PLACE <= pane->width)) {
        line_add(line, STYLE_DIM, "  at ");
        line_printf(line, STYLE_CYAN, "%s:", is_whole(pane) ? range->file : path_base(range->file));
        line_add_lines(line, STYLE_CYAN, range,
                       is_whole(pane) ? INT16_MAX : pane->width - line->width);
    }
    if (is_whole(pane))
        page_wrap(&pane->body, pane->width, LABEL);
}

static void add_subject(struct pane *pane, const struct decision *decision)
{
    const struct view *view = &pane->ui->view;
    if (decision->has_site) {
        add_call(pane, &decision->site);
    } else if (view->subject) {
        add_value(pane, decision);
    } else if (*decision->context) {
        struct figure number =
            figure_printf("  %s %" PRId64, decision->schema->advisor->name, decision->observation);
        add_symbol(pane, view->allocating ? "function" : "context", decision->context, 1,
                   cells_needed(number.text));
        line_add(&pane->body.lines[pane->body.count - 1], STYLE_DIM, number.text);
    } else if (decision_lacks_site(decision)) {
        line_add(add_labelled(pane, "call"), STYLE_DIM,
                 view->traced && view->status.background && !view->status.missing
                     ? "finding the call site…"
                     : "its site is not known");
    }
}

static void add_default(struct line *line, const struct view *view, bool briefly)
{
    const struct decision *decision = view->decision;
    if (!decision->default_advice) {
        line_add(line, STYLE_DIM, "not sent");
        return;
    }
    line_add(line, STYLE_BOLD,
             figure_choice(decision, view->subject, decision->default_advice).text);
    if (view->subject && !decision->default_is_stand_in)
        line_add(line, STYLE_DIM, " (LLVM's choice)");
    else if (decision->default_is_stand_in)
        line_add(line, STYLE_DIM,
                 briefly ? " (stand-in)" : " (mlgodb's stand-in, not LLVM's choice)");
    else if (decision->has_site && decision->site.reason)
        line_printf(line, STYLE_PLAIN, " (%s)", decision->site.reason);
    else if (decision->has_site && decision->site.has_cost)
        line_printf(line, STYLE_PLAIN, " (cost %" PRId64 ", threshold %" PRId64 ")",
                    decision->site.cost, decision->site.threshold);
}

static void add_given(struct line *line, const struct view *view)
{
    const struct decision *decision = view->decision;
    const struct schema *schema = decision->schema;
    struct figure suggested = figure_choice(decision, view->subject, decision->suggested);
    bool dissents =
        strcmp(suggested.text,
               figure_choice(decision, view->subject, decision->default_advice).text) != 0;
    if (decision->suggested && (!decision->advice || dissents)) {
        line_add(line, STYLE_DIM, view->predicted ? "  predicted " : "  suggested ");
        line_add(line, dissents ? STYLE_OVERRIDE : STYLE_BOLD, suggested.text);
    }
    if (decision->advice) {
        line_add(line, STYLE_DIM, "  advice ");
        line_add(line, decision_is_override(decision) ? STYLE_OVERRIDE : STYLE_BOLD,
                 figure_choice(decision, view->subject, decision->advice).text);
        if (decision->by)
            line_printf(line, STYLE_DIM, " by %s", decision->by);
    }
    if (decision->score && schema->header.score) {
        line_printf(line, STYLE_DIM, "  %s ", schema->header.score->name);
        line_add(line, STYLE_BOLD,
                 figure_number(tensor_get(schema->header.score, decision->score, 0), 10).text);
    }
}

static void add_verdicts(struct pane *pane)
{
    struct line given = {0};
    add_given(&given, &pane->ui->view);
    struct line *line = add_labelled(pane, "default");
    add_default(line, &pane->ui->view, pane->width - given.width < 56);
    if (!is_whole(pane))
        line_cut(line, pane->width - given.width);
    line_add_line(line, &given);
    line_release(&given);
    if (is_whole(pane))
        page_wrap(&pane->body, pane->width, LABEL);
}

static void add_scores(struct pane *pane, const struct decision *decision)
{
    struct policy *policy = policy_on_show(pane->ui);
    if (!policy_is_model(policy))
        return;
    struct model_scores *scores = pane->state;
    struct error error;
    struct buffer text = {0};
    bool scored = model_policy_scores(policy, decision, scores, &error);
    if (scored)
        model_scores_format(scores, decision, is_whole(pane) ? SIZE_MAX : SCORES_SHOWN, &text);
    line_add(add_labelled(pane, "scores"), scored ? STYLE_MAGENTA : STYLE_RED,
             scored ? buffer_text(&text) : error.message);
    buffer_release(&text);
    if (is_whole(pane))
        page_wrap(&pane->body, pane->width, LABEL);
}

static void add_ending(struct pane *pane)
{
    const struct plan *plan = session_plan(pane->ui->session);
    const struct outcome *outcome = timeline_outcome(ui_timeline(pane->ui));
    int64_t count = pane->ui->view.count;
    struct line *line = page_add(&pane->body);
    if (outcome_succeeded(outcome))
        line_add(line, STYLE_GREEN | STYLE_BOLD, "The compile finished");
    else if (outcome && outcome->ending != ENDING_ABANDONED)
        line_printf(line, STYLE_ERROR, "The compile ended with status %d", outcome->status);
    else
        line_add(line, STYLE_BOLD, "The recording ends");
    line_printf(line, STYLE_PLAIN, " after %s decision%s.", figure_count(count).text,
                count == 1 ? "" : "s");
    if (outcome && outcome->message)
        page_add_text(&pane->body, STYLE_PLAIN, outcome->message, pane->width);
    else if (count && outcome_succeeded(outcome) && !(plan && plan_facts(plan)->no_side_runs))
        line_add(page_add(&pane->body), STYLE_DIM,
                 "Go back and change any of them to start a branch.");
}

static void compose(struct pane *pane)
{
    const struct view *view = &pane->ui->view;
    pane->wish = 0;
    if (view->status.state != SESSION_WORKING && view->past_end) {
        add_ending(pane);
    } else if (view->past_end || !view->decision) {
        pane_explain(pane, "The compiler is on its way to the next decision…");
    } else {
        line_printf(&pane->title, STYLE_PLAIN, " %" PRId64 "%s", view->index,
                    view->predicted ? ", predicted" : "");
        if (view->decision->has_site && view->decision->site.inliner)
            line_printf(&pane->title, STYLE_PLAIN, ", %s inliner", view->decision->site.inliner);
        add_subject(pane, view->decision);
        add_verdicts(pane);
        add_scores(pane, view->decision);
    }
    if (!is_whole(pane))
        pane->top = 0;
}

static void release(struct pane *pane)
{
    model_scores_release(pane->state);
}

const struct pane_type pane_site = {
    .name = "site",
    .title = "Decision",
    .summary = "The call, the default and the suggestion, with names in full.",
    .state_size = sizeof(struct model_scores),
    .whole = true,
    .compose = compose,
    .release = release,
};
