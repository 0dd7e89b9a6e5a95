/* Every element of the selected feature, whatever its rank. A row runs along the last dimension. */
#include <inttypes.h>
#include <math.h>

#include "../screen.h"

struct inspector {
    const struct tensor_spec *spec;
    size_t last;     /* the last dimension */
    size_t across;   /* elements in a row */
    size_t per_line; /* rows for one run of the last dimension */
    int label_width;
    int cell_width;
    /* The range, which is found again only for another tensor */
    uint64_t ranged;
    double least;
    double most;
    int64_t not_finite;
};

static struct number element_of(const struct pane *pane, size_t element)
{
    const struct inspector *state = pane->state;
    return tensor_get(state->spec, pane->ui->view.decision->features + state->spec->offset,
                      element);
}

static void find_range(struct pane *pane)
{
    struct inspector *state = pane->state;
    const struct view *view = &pane->ui->view;
    uint64_t key = hash_mix(hash_mix(view->status.revision) + (uint64_t)view->decision->index) +
                   (uintptr_t)state->spec;
    if (key == state->ranged)
        return;
    state->ranged = key;
    state->least = INFINITY;
    state->most = -INFINITY;
    state->not_finite = 0;
    for (size_t i = 0; i < state->spec->count; i++) {
        double value = number_to_real(element_of(pane, i));
        state->not_finite += !isfinite(value);
        state->least = isfinite(value) ? fmin(state->least, value) : state->least;
        state->most = isfinite(value) ? fmax(state->most, value) : state->most;
    }
}

static void add_subscript(const struct tensor_spec *spec, size_t element, struct line *line)
{
    size_t stride = spec->count;
    line_add(line, STYLE_DIM, "[");
    for (size_t axis = 0; axis < spec->rank; axis++) {
        stride /= (size_t)spec->shape[axis];
        line_printf(line, STYLE_DIM, "%s%zu", axis ? "," : "", element / stride);
        element %= stride;
    }
    line_add(line, STYLE_DIM, "]");
}

static void choose_columns(struct pane *pane)
{
    struct inspector *state = pane->state;
    const struct tensor_spec *spec = state->spec;
    struct line label = {0};
    add_subscript(spec, spec->count - 1, &label);
    state->label_width = label.width;
    line_release(&label);
    int digits = (int)ceil(log10(fmax(fmax(fabs(state->least), fabs(state->most)), 1) + 1));
    state->cell_width = element_type_is_real(spec->type) ? 14 : clamp_cells(digits + 2, 3, 22);
    state->last = spec->rank ? (size_t)spec->shape[spec->rank - 1] : 1;
    int across = clamp_cells((pane->width - state->label_width) / state->cell_width, 1, 100);
    state->across = (size_t)(across > 10 ? across / 10 * 10 : across);
    state->per_line = (state->last + state->across - 1) / state->across;
    pane->more_rows = (int64_t)(spec->count / state->last * state->per_line);
}

static void compose(struct pane *pane)
{
    struct inspector *state = pane->state;
    const struct tensor_spec *spec = state->spec = features_selected(pane->ui);
    if (!spec)
        return;
    struct buffer type = {0};
    tensor_describe(spec, &type);
    line_printf(&pane->title, STYLE_PLAIN, " %s: %s", spec->name, buffer_text(&type));
    buffer_release(&type);
    if (spec == pane->ui->view.decision->overwritten || !spec->count) {
        pane_explain(pane, spec->count ? "Its value was overwritten." : "It has no elements.");
        return;
    }
    find_range(pane);
    choose_columns(pane);
    struct line *line = page_add(&pane->footer);
    if (spec->count > 1 && state->least <= state->most)
        line_printf(line, STYLE_DIM, "%zu values from %s to %s  ", spec->count,
                    figure_real(state->least, 14).text, figure_real(state->most, 14).text);
    if (state->not_finite)
        line_printf(line, STYLE_ERROR, "%" PRId64 " not finite", state->not_finite);
}

static void row(struct pane *pane, int64_t number, struct line *line)
{
    const struct inspector *state = pane->state;
    size_t run = (size_t)number / state->per_line * state->last;
    size_t start = (size_t)number % state->per_line * state->across;
    add_subscript(state->spec, run + start, line);
    line_pad(line, state->label_width);
    for (size_t i = start; i < start + state->across && i < state->last; i++) {
        struct number value = element_of(pane, run + i);
        line_right(line, style_of_value(number_to_real(value), state->least, state->most),
                   figure_number(value, state->cell_width - 1).text, state->cell_width);
    }
}

static void sideways(struct pane *pane, int step)
{
    pane->ui->panes[PANE_FEATURES].selected += step;
    pane->top = 0;
}

const struct pane_type pane_tensor = {
    .name = "tensor",
    .title = "Tensor",
    .summary = "Every element of the selected feature; left and right change it.",
    .state_size = sizeof(struct inspector),
    .compose = compose,
    .row = row,
    .sideways = sideways,
};
