#include "candidates.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "screen.h"

enum {
    NARROW_CELL = 5,
    WIDE_CELL = 7,
    WIDEST_CELL = 16,
    LEAST_NAME = 17,
};

void candidates_release(struct candidates *table)
{
    buffer_release(&table->advices);
    model_scores_release(&table->scores);
}

static const uint8_t *advice_at(const struct candidates *table, const struct decision *decision,
                                int column)
{
    return (const uint8_t *)table->advices.data + (size_t)column * decision->schema->advice->size;
}

static size_t position_at(const struct candidates *table, const struct decision *decision,
                          int column)
{
    return (size_t)tensor_get(decision->schema->advice, advice_at(table, decision, column), 0)
        .integer;
}

static bool is_at(const struct candidates *table, const struct decision *decision, int column,
                  const uint8_t *advice)
{
    return advice &&
           memcmp(advice, advice_at(table, decision, column), decision->schema->advice->size) == 0;
}

void candidates_update(struct candidates *table, const struct decision *decision)
{
    const struct schema *schema = decision->schema;
    const uint8_t *start = decision->advice      ? decision->advice
                           : decision->suggested ? decision->suggested
                                                 : decision->default_advice;
    table->count = (int)decision_alternatives(decision, &table->advices);
    uint64_t key =
        hash_bytes((uint64_t)decision->index, decision->features, schema->header.observation_size);
    key = start ? hash_bytes(key, start, schema->advice->size) : key;
    for (int column = 0; key != table->decision && column < table->count; column++)
        if (!column || is_at(table, decision, column, start))
            table->chosen = column;
    table->decision = key;
    table->chosen = clamp_cells(table->chosen, 0, table->count - 1);
}

const uint8_t *candidates_advice(const struct candidates *table, const struct decision *decision)
{
    return table->count ? advice_at(table, decision, table->chosen) : NULL;
}

size_t candidates_element(const struct candidates *table, const struct decision *decision,
                          const struct tensor_spec *spec)
{
    bool wide = table->count && spec->count == decision->schema->mask->count;
    return wide ? position_at(table, decision, table->chosen) : 0;
}

/* Room for the longest register's name and the arrow. */
static int narrowest_cell(const struct decision_subject *subject)
{
    int width = NARROW_CELL;
    for (size_t i = 0; subject && i < subject->candidate_count; i++)
        width = clamp_cells(cells_needed(subject->candidates[i].name) + 1, width, WIDEST_CELL);
    return width;
}

static void choose_columns(struct candidates *table, int width, int longest_name, int narrowest)
{
    int count = table->count ? table->count : 1;
    table->name_width = clamp_cells(width - count * narrowest - 1,
                                    clamp_cells(LEAST_NAME, 1, width / 2), longest_name + 1);
    int room = width - table->name_width - 1;
    table->cell_width = clamp_cells(room / count, narrowest, narrowest + WIDE_CELL - NARROW_CELL);
    table->visible = clamp_cells(room / table->cell_width, table->count > 0, table->count);
    table->first = clamp_cells(table->first, table->chosen + 1 - table->visible, table->chosen);
    table->first = clamp_cells(table->first, 0, table->count - table->visible);
}

static void add_scores(struct candidates *table, struct pane *pane)
{
    const struct decision *decision = pane->ui->view.decision;
    struct policy *policy =
        policies_get(session_policies(pane->ui->session), decision->schema->advisor->kind, false);
    if (!policy_is_model(policy) || !model_policy_scores(policy, decision, &table->scores, NULL) ||
        table->scores.count != decision->schema->mask->count)
        return;
    struct line *line = page_add(&pane->heading);
    line_left(line, STYLE_MAGENTA, "model's score", table->name_width);
    for (int column = table->first; column < table->first + table->visible; column++) {
        size_t position = position_at(table, decision, column);
        line_right(line,
                   STYLE_MAGENTA | ((ptrdiff_t)position == table->scores.chosen ? STYLE_BOLD : 0),
                   figure_real(table->scores.values[position], table->cell_width - 1).text,
                   table->cell_width);
    }
}

void candidates_add_heading(struct candidates *table, struct pane *pane, int longest_name)
{
    const struct decision *decision = pane->ui->view.decision;
    choose_columns(table, pane->width, longest_name, narrowest_cell(pane->ui->view.subject));
    line_release(&pane->title);
    line_add(&pane->title, STYLE_PLAIN, pane->ui->view.described ? "Features" : "Candidates");
    line_printf(&pane->legend, STYLE_DIM, " %d of %zu are legal ", table->count,
                decision->schema->mask->count);
    const struct decision_subject *subject = pane->ui->view.subject;
    size_t left_out = subject ? subject_count_left_out(subject, decision->schema->mask->count) : 0;
    if (left_out)
        line_printf(&pane->legend, STYLE_YELLOW, "· %zu registers are left out ", left_out);
    struct line *line = page_add(&pane->heading);
    line_left(line, STYLE_DIM, decision->schema->advisor->name, table->name_width - 1);
    line_add(line, STYLE_ACCENT, table->first ? "←" : " ");
    for (int column = table->first; column < table->first + table->visible; column++) {
        struct figure label =
            figure_choice(decision, pane->ui->view.subject, advice_at(table, decision, column));
        bool chosen = column == table->chosen;
        bool override =
            decision_is_override(decision) && is_at(table, decision, column, decision->advice);
        int start = line->width;
        line_right(line, override ? STYLE_OVERRIDE : STYLE_BOLD,
                   figure_printf("%s%s", chosen ? "▶" : "", label.text).text, table->cell_width);
        line_restyle(line, start, chosen ? STYLE_SELECTED : 0);
    }
    line_add(line, STYLE_ACCENT, table->first + table->visible < table->count ? "→" : "");
    add_scores(table, pane);
}

static double value_at(const struct candidates *table, const struct decision *decision,
                       const struct tensor_spec *spec, int column)
{
    return number_to_real(
        tensor_get(spec, decision->features + spec->offset, position_at(table, decision, column)));
}

/* Most features are shares of a maximum, which compare best with the same number of decimals. */
static struct figure figure_cell(double value, int width)
{
    if (value < 0.005 || value >= 0.995 || isnan(value))
        return figure_real(value, clamp_cells(width, 1, NARROW_CELL));
    return figure_printf("%.2f", value);
}

void candidates_add_row(const struct candidates *table, const struct decision *decision,
                        const struct tensor_spec *spec, struct line *line)
{
    size_t length = strlen(spec->name);
    if (length >= (size_t)table->name_width && text_ends_with(spec->name, "_by_max"))
        length -= strlen("_by_max");
    char *name = string_copy_part(spec->name, length);
    line_add_name(line, STYLE_PLAIN, name, table->name_width - 1);
    free(name);
    line_pad(line, table->name_width);
    if (spec->count != decision->schema->mask->count) {
        line_printf(line, STYLE_PLAIN, " %s", figure_feature(spec, decision->features, 9).text);
        return;
    }
    double least = INFINITY;
    double most = -INFINITY;
    for (int column = 0; column < table->count; column++) {
        least = fmin(least, value_at(table, decision, spec, column));
        most = fmax(most, value_at(table, decision, spec, column));
    }
    for (int column = table->first; column < table->first + table->visible; column++) {
        double value = value_at(table, decision, spec, column);
        unsigned style = style_of_value(value, least, most);
        line_right(line, column == table->chosen ? (style & ~STYLE_DIM) | STYLE_BOLD : style,
                   figure_cell(value, table->cell_width - 1).text, table->cell_width);
    }
}

void candidates_click(struct candidates *table, int column)
{
    int place = (column - table->name_width) / table->cell_width;
    if (column >= table->name_width && place < table->visible)
        table->chosen = table->first + place;
}
