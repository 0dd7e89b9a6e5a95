/* The range that is being queued, and what LLVM's priority for it is made of. */
#include <inttypes.h>

#include "../ranges.h"
#include "../screen.h"

enum {
    LABEL_CELLS = 10,
    NUMBER_CELLS = 10,
};

static struct line *add_labelled(struct pane *pane, const char *label)
{
    struct line *line = page_add(&pane->body);
    line_left(line, STYLE_DIM, label, LABEL_CELLS);
    return line;
}

static void add_parts(struct pane *pane, const struct decision_subject *subject)
{
    struct priority_part parts[PRIORITY_MOST_PARTS];
    size_t count = subject_split_priority(subject, parts);
    struct line *line = add_labelled(pane, "LLVM's");
    line_right(line, STYLE_BOLD, figure_printf("%" PRIu32, subject->facts.priority).text,
               NUMBER_CELLS);
    line_printf(line, STYLE_DIM, "  0x%08" PRIx32 "; the highest is allocated first",
                subject->facts.priority);
    for (size_t i = 0; i < count; i++) {
        line = add_labelled(pane, figure_printf(" %s", parts[i].label).text);
        line_right(line, parts[i].value ? STYLE_BOLD : STYLE_DIM,
                   figure_printf("%" PRIu32, parts[i].value).text, NUMBER_CELLS);
        line_printf(line, STYLE_DIM, " << %-2u  ", parts[i].shift);
        line_add(line, STYLE_PLAIN, parts[i].meaning);
    }
    if (!count)
        pane_explain(pane, "This LLVM lays its priority out in a way that mlgodb does not know.");
}

static void add_features(struct pane *pane, const struct decision *decision)
{
    struct line *line = add_labelled(pane, "features");
    for (size_t i = 0; i < decision->schema->feature_count; i++) {
        const struct tensor_spec *spec = &decision->schema->header.features[i];
        line_printf(line, STYLE_DIM, "%s ", spec->name);
        line_printf(line, STYLE_PLAIN, "%s  ", figure_feature(spec, decision->features, 9).text);
    }
}

static void compose(struct pane *pane)
{
    const struct view *view = &pane->ui->view;
    if (!view->subject || !view->subject->is_priority) {
        view_explain_absence(pane, "This decision is no priority.");
        return;
    }
    const struct live_range *range = &view->subject->range;
    line_add(&pane->title, STYLE_PLAIN, " of ");
    line_add_identity(&pane->title, STYLE_PLAIN, range, pane->width / 5);
    outcome_add_score(pane->ui, &pane->legend);
    struct figure uses =
        figure_printf("  %" PRIu32 " use%s, weight %s", range->uses, range->uses == 1 ? "" : "s",
                      figure_real(range->weight, 6).text);
    struct line *line = add_labelled(pane, "live");
    line_add_liveness(line, range, 1, 0,
                      clamp_cells(pane->width - LABEL_CELLS - 28, 8, LIVE_RANGE_CELLS));
    line_add(line, STYLE_PLAIN, uses.text);
    add_features(pane, view->decision);
    add_parts(pane, view->subject);
}

const struct pane_type pane_priority = {
    .name = "priority",
    .title = "Priority",
    .summary = "Where the queued value is live, and LLVM's priority taken apart.",
    .compose = compose,
};
