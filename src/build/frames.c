#include "mlgodb/build/frames.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/table.h"
#include "mlgodb/base/text.h"
#include "mlgodb/expr/expression.h"

struct row {
    const char *symbol;
    const struct measure *sides[2]; /* ours and the plain build's; NULL where there is no frame */
};

static const struct measure *find_frame(const struct outcome *outcome, const char *function)
{
    const struct measure *measure =
        outcome_has_frames(outcome) ? outcome_find(outcome, function) : NULL;
    return measure && measure->has_frame ? measure : NULL;
}

/* Appends "1336 B", with "+dynamic" for a frame that grows at run time. */
static void append_frame(const struct measure *measure, struct buffer *out)
{
    buffer_printf(out, "%s%s", text_size(measure->frame, false).text,
                  measure->dynamic_frame ? "+dynamic" : "");
}

void frames_format_largest(const struct outcome *outcome, const struct outcome *reference,
                           struct buffer *out)
{
    const char *symbol = NULL;
    int64_t largest = outcome_largest_frame(outcome, &symbol);
    int64_t before = outcome_largest_frame(reference, NULL);
    if (!symbol) {
        buffer_append_text(out, largest < 0 ? "unknown" : "0 B");
        return;
    }
    char *name = text_demangle(symbol, false);
    append_frame(outcome_find(outcome, symbol), out);
    buffer_append_text(out, " in ");
    text_append_safe(out, name);
    if (before >= 0)
        buffer_printf(out, " (%+" PRId64 ")", largest - before);
    free(name);
}

bool frames_differ(const struct outcome *before, const struct outcome *after, const char *function)
{
    const struct measure *left = find_frame(before, function);
    const struct measure *right = find_frame(after, function);
    if (right && !left)
        return outcome_has_frames(before) && (right->frame || right->dynamic_frame);
    return right && (left->frame != right->frame || left->dynamic_frame != right->dynamic_frame);
}

void frames_format_change(const struct outcome *before, const struct outcome *after,
                          const char *function, struct buffer *out)
{
    const struct measure *left = find_frame(before, function);
    if (left) {
        append_frame(left, out);
        buffer_append_text(out, " -> ");
    }
    append_frame(find_frame(after, function), out);
}

static int compare_rows(const void *left, const void *right)
{
    const struct row *rows[] = {left, right};
    for (size_t side = 0; side < 2; side++) {
        int64_t first = rows[0]->sides[side] ? rows[0]->sides[side]->frame : -1;
        int64_t second = rows[1]->sides[side] ? rows[1]->sides[side]->frame : -1;
        if (first != second)
            return first > second ? -1 : 1;
    }
    return strcmp(rows[0]->symbol, rows[1]->symbol);
}

static void add_row(struct table *table, const struct row *row,
                    const struct outcome *const outcomes[2])
{
    for (size_t side = 0; side < 2; side++) {
        struct buffer text = {0};
        if (row->sides[side])
            append_frame(row->sides[side], &text);
        else
            buffer_append_text(&text, outcome_has_frames(outcomes[side]) ? "-" : "unknown");
        table_add(table, "%s", text.data);
        buffer_release(&text);
    }
    if (row->sides[0] && row->sides[1] && row->sides[0]->frame != row->sides[1]->frame)
        table_add(table, "%+" PRId64, row->sides[0]->frame - row->sides[1]->frame);
    else
        strings_add(&table->cells, "");
    char *name = text_demangle(row->symbol, true);
    table_add(table, "%s", name);
    free(name);
}

bool frames_report(const struct outcome *outcome, const struct outcome *baseline, const char *glob,
                   struct buffer *out)
{
    const struct outcome *const outcomes[] = {outcome, baseline};
    struct row *rows = NULL;
    size_t count = 0;
    size_t capacity = 0;
    for (size_t side = 0; side < 2; side++) {
        for (size_t i = 0; outcomes[side] && i < outcomes[side]->names.count; i++) {
            const char *symbol = outcomes[side]->names.items[i].text;
            struct row row = {symbol, {find_frame(outcome, symbol), find_frame(baseline, symbol)}};
            if (!row.sides[side] || (side && row.sides[0]) || !symbol_matches(glob, symbol))
                continue;
            rows = memory_grow(rows, &capacity, count + 1, sizeof *rows);
            rows[count++] = row;
        }
    }
    if (!count)
        return false;
    qsort(rows, count, sizeof *rows, compare_rows);
    struct table table = {.layout = "rrrl"};
    strings_split(&table.cells, "yours plain change function", NULL);
    for (size_t i = 0; i < count; i++)
        add_row(&table, &rows[i], outcomes);
    table_take(&table, out);
    free(rows);
    return true;
}
