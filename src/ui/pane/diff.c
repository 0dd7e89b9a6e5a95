/* The selected decision beside its partner in a second recording, and the functions whose sizes
 * differ between the two. */
#include "diff.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "mlgodb/analysis/diff.h"
#include "mlgodb/base/file.h"
#include "mlgodb/session/changes.h"

struct comparison {
    struct alignment *alignment;
    int branch; /* and the count, for which it was made */
    int64_t count;
    struct error failure;
    struct decision partner;
    int name_width;
    int side_width;
};

const struct decision *diff_partner(struct ui *ui, int64_t index)
{
    struct comparison *state = ui->panes[PANE_DIFF].state;
    struct timeline *timeline = ui_timeline(ui);
    bool stale = state->count != timeline_count(timeline) ||
                 state->branch != timeline_current_branch(timeline);
    if (stale && timeline_progress(timeline) >= 1 && ui->view.status.state != SESSION_WORKING) {
        if (state->alignment)
            alignment_free(state->alignment);
        state->alignment = alignment_new(timeline, ui->compared, &state->failure);
        state->count = timeline_count(timeline);
        state->branch = timeline_current_branch(timeline);
        stale = false;
    }
    if (stale || !state->alignment || index >= state->count)
        return NULL;
    int64_t partner = alignment_partner(state->alignment, DIFF_LEFT, index);
    return partner >= 0 && timeline_get(ui->compared, partner, &state->partner, NULL)
               ? &state->partner
               : NULL;
}

/* The other side's feature of that name, which is most often in the same place. */
static const struct tensor_spec *find_counterpart(const struct schema *schema, size_t number,
                                                  const struct schema *other)
{
    const char *name = schema->header.features[number].name;
    const struct tensor_spec *features = other->header.features;
    if (number < other->feature_count && strcmp(features[number].name, name) == 0)
        return &features[number];
    const struct tensor_spec *spec = header_find(&other->header, name);
    return spec && spec < features + other->feature_count ? spec : NULL;
}

static bool features_differ(const struct decision *left, const struct tensor_spec *left_spec,
                            const struct decision *right, const struct tensor_spec *right_spec)
{
    return left_spec != left->overwritten && right_spec != right->overwritten &&
           diff_tensors(left_spec, left->features + left_spec->offset, right_spec,
                        right->features + right_spec->offset, 0);
}

static bool advice_differs(const struct decision *left, const struct decision *right)
{
    return left->advice && right->advice &&
           diff_tensors(left->schema->advice, left->advice, right->schema->advice, right->advice,
                        0);
}

bool diff_marks(struct ui *ui, const struct decision *decision)
{
    const struct decision *partner = diff_partner(ui, decision->index);
    if (!partner)
        return decision->index < ((struct comparison *)ui->panes[PANE_DIFF].state)->count;
    const struct schema *schema = decision->schema;
    for (size_t i = 0; i < schema->feature_count; i++) {
        const struct tensor_spec *other = find_counterpart(schema, i, partner->schema);
        if (other && features_differ(decision, &schema->header.features[i], partner, other))
            return true;
    }
    return advice_differs(decision, partner);
}

static struct line *add_row(struct pane *pane, struct page *page, bool differs, const char *name)
{
    const struct comparison *state = pane->state;
    struct line *line = page_add(page);
    line_add(line, STYLE_ERROR, differs ? "≠" : " ");
    line_add_name(line, differs ? STYLE_BOLD : STYLE_PLAIN, name, state->name_width);
    line_pad(line, 1 + state->name_width);
    return line;
}

/* A larger tensor is shown by the first element that differs. */
static size_t first_difference(const struct decision *left, const struct tensor_spec *left_spec,
                               const struct decision *right, const struct tensor_spec *right_spec)
{
    for (size_t i = 0; i < left_spec->count && i < right_spec->count; i++) {
        struct number ours = tensor_get(left_spec, left->features + left_spec->offset, i);
        struct number theirs = tensor_get(right_spec, right->features + right_spec->offset, i);
        if (strcmp(figure_number(ours, 24).text, figure_number(theirs, 24).text) != 0)
            return i;
    }
    return SIZE_MAX;
}

static void add_value(struct line *line, unsigned style, const struct decision *decision,
                      const struct tensor_spec *spec, size_t element, int width)
{
    struct figure value = figure_printf("absent");
    if (spec && spec == decision->overwritten)
        value = figure_printf("overwritten");
    else if (spec && spec->count > 1 && element < spec->count)
        value = figure_printf(
            "[%zu] %s", element,
            figure_number(tensor_get(spec, decision->features + spec->offset, element), 13).text);
    else if (spec)
        value = figure_feature(spec, decision->features, width - 1);
    line_right(line, style, value.text, width);
}

static void add_features(struct pane *pane, const struct decision *left,
                         const struct decision *right, bool differing)
{
    const struct comparison *state = pane->state;
    unsigned style = differing ? STYLE_OVERRIDE : STYLE_PLAIN;
    for (size_t i = 0; i < left->schema->feature_count; i++) {
        const struct tensor_spec *ours = &left->schema->header.features[i];
        const struct tensor_spec *theirs = find_counterpart(left->schema, i, right->schema);
        if (differing != (!theirs || features_differ(left, ours, right, theirs)))
            continue;
        size_t element =
            theirs && differing ? first_difference(left, ours, right, theirs) : SIZE_MAX;
        struct line *line = add_row(pane, &pane->body, differing, ours->name);
        add_value(line, style, left, ours, element, state->side_width);
        add_value(line, style, right, theirs, element, state->side_width);
    }
    for (size_t i = 0; differing && i < right->schema->feature_count; i++) {
        const struct tensor_spec *theirs = &right->schema->header.features[i];
        if (find_counterpart(right->schema, i, left->schema))
            continue;
        struct line *line = add_row(pane, &pane->body, true, theirs->name);
        add_value(line, style, left, NULL, SIZE_MAX, state->side_width);
        add_value(line, style, right, theirs, SIZE_MAX, state->side_width);
    }
}

static void add_side(struct line *line, const struct timeline *timeline, int64_t index, int width)
{
    const char *path = timeline_path(timeline);
    struct figure number = figure_printf(" #%" PRId64, index);
    struct line name = {0};
    line_add_name(&name, STYLE_ACCENT, path ? path_base(path) : "-",
                  width - 1 - cells_needed(number.text));
    line_add(&name, STYLE_DIM, number.text);
    line_pad(line, line->width + width - name.width);
    line_add_line(line, &name);
    line_release(&name);
}

static void add_size(struct pane *pane, struct line *line, int64_t size)
{
    const struct comparison *state = pane->state;
    line_right(line, size < 0 ? STYLE_DIM : STYLE_PLAIN,
               size < 0 ? "absent" : figure_printf("%" PRId64 " B", size).text, state->side_width);
}

static void add_sizes(struct pane *pane)
{
    const struct comparison *state = pane->state;
    const struct outcome *ours = timeline_outcome(ui_timeline(pane->ui));
    const struct outcome *theirs = timeline_outcome(pane->ui->compared);
    if (!outcome_succeeded(ours) || !outcome_succeeded(theirs) || ours->size < 0 ||
        theirs->size < 0)
        return;
    struct line *line =
        add_row(pane, &pane->body, ours->size != theirs->size, "size of the output");
    add_size(pane, line, ours->size);
    add_size(pane, line, theirs->size);
    size_t count = 0;
    struct function_change *changes = changes_between(ours, theirs, &count);
    for (size_t i = 0; i < count && changes[i].before != changes[i].after; i++) {
        line = page_add(&pane->body);
        line_add(line, STYLE_PLAIN, "   ");
        spellings_add_brief(&pane->ui->spellings, line, STYLE_PLAIN, changes[i].name,
                            state->name_width - 2);
        line_pad(line, 1 + state->name_width);
        add_size(pane, line, changes[i].before);
        add_size(pane, line, changes[i].after);
    }
    free(changes);
}

static void compose(struct pane *pane)
{
    struct comparison *state = pane->state;
    struct ui *ui = pane->ui;
    const struct decision *left = ui->view.decision;
    const struct decision *right = ui->compared && left ? diff_partner(ui, left->index) : NULL;
    if (!right) {
        pane_explain(pane, !ui->compared             ? "Only one recording is open."
                           : *state->failure.message ? state->failure.message
                                                     : "The other recording has no such decision.");
        return;
    }
    state->name_width = clamp_cells(pane->width * 2 / 5, 4, 37);
    state->side_width = clamp_cells((pane->width - 1 - state->name_width) / 2, 4, 32);
    struct line *line = add_row(pane, &pane->heading, false, "");
    add_side(line, ui_timeline(ui), left->index, state->side_width);
    add_side(line, ui->compared, right->index, state->side_width);
    bool differs = advice_differs(left, right);
    unsigned style = differs ? STYLE_OVERRIDE : STYLE_PLAIN;
    line = add_row(pane, &pane->body, differs, "advice");
    line_right(line, style, figure_advice(left->schema, left->advice).text, state->side_width);
    line_right(line, style, figure_advice(right->schema, right->advice).text, state->side_width);
    add_features(pane, left, right, true);
    line_printf(&pane->legend, STYLE_DIM, " differing features: %d ", pane->body.count - 1);
    add_sizes(pane);
    add_features(pane, left, right, false);
}

static void pick(struct pane *pane)
{
    ui_then(pane->ui, "pane ir");
}

static void release(struct pane *pane)
{
    struct comparison *state = pane->state;
    if (state->alignment)
        alignment_free(state->alignment);
    decision_release(&state->partner);
}

const struct pane_type pane_diff = {
    .name = "diff",
    .title = "Side by side",
    .summary = "The decision beside its partner in a second recording.",
    .pick_label = "IR of both",
    .state_size = sizeof(struct comparison),
    .compose = compose,
    .pick = pick,
    .release = release,
};
