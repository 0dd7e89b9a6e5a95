#include "diff_report.h"

#include <inttypes.h>
#include <stdio.h>

#include "mlgodb/base/text.h"
#include "mlgodb/cli/subcommand.h"

enum {
    MOST_ELEMENTS = 3 /* that are shown of one tensor */
};

static void append_layout(struct buffer *out, const struct diff_feature *feature)
{
    const struct tensor_spec *left = feature->specs[DIFF_LEFT];
    const struct tensor_spec *right = feature->specs[DIFF_RIGHT];
    buffer_printf(out, "%s: ", diff_feature_change(feature));
    text_append_safe(out, diff_feature_name(feature));
    buffer_append_byte(out, ' ');
    tensor_describe(left ? left : right, out);
    if (left && right) {
        buffer_append_text(out, " -> ");
        tensor_describe(right, out);
    }
    buffer_append_byte(out, '\n');
}

static void append_decision(struct buffer *out, const struct diff_report *report,
                            enum diff_side side, int64_t index)
{
    struct decision decision = {0};
    if (timeline_get(report->timelines[side], index, &decision, NULL))
        decision_describe(&decision, out);
    decision_release(&decision);
}

static void append_unpaired(struct buffer *out, const struct diff_report *report,
                            enum diff_side side)
{
    struct diff_count unpaired = report->diff->unpaired[side];
    if (unpaired.count == 0)
        return;
    buffer_append_text(out, "only in ");
    text_append_safe(out, report->names[side]);
    buffer_append_text(out, ": ");
    text_append_grouped(out, unpaired.count);
    buffer_append_text(out, ", from ");
    append_decision(out, report, side, unpaired.first);
    buffer_append_byte(out, '\n');
}

static void add_number(struct table *table, struct number number)
{
    char text[NUMBER_MAX_TEXT];
    table_add(table, "%.*s", (int)(number_write(number, text) - text), text);
}

static void add_elements(struct table *table, const struct tensor_spec *specs[DIFF_SIDES],
                         const uint8_t *bytes[DIFF_SIDES], double tolerance)
{
    size_t different = 0;
    for (size_t i = 0; i < specs[DIFF_LEFT]->count && i < specs[DIFF_RIGHT]->count; i++) {
        struct number left = tensor_get(specs[DIFF_LEFT], bytes[DIFF_LEFT], i);
        struct number right = tensor_get(specs[DIFF_RIGHT], bytes[DIFF_RIGHT], i);
        if (!diff_numbers(left, right, tolerance) || different++ >= MOST_ELEMENTS)
            continue;
        if (specs[DIFF_LEFT]->count == 1)
            table_add(table, "  %s", specs[DIFF_LEFT]->name);
        else
            table_add(table, "  %s[%zu]", specs[DIFF_LEFT]->name, i);
        add_number(table, left);
        add_number(table, right);
    }
    if (different > MOST_ELEMENTS) {
        table_add(table, "    and %zu more", different - MOST_ELEMENTS);
        table_add(table, "%s", "");
        table_add(table, "%s", "");
    }
}

static void add_feature(struct table *table, const struct decision decisions[DIFF_SIDES],
                        const char *name, double tolerance)
{
    const struct tensor_spec *specs[DIFF_SIDES];
    const uint8_t *bytes[DIFF_SIDES];
    for (size_t side = 0; side < DIFF_SIDES; side++) {
        const struct header *header = &decisions[side].schema->header;
        const struct tensor_spec *feature = header_find(header, name);
        specs[side] = feature ? feature : header->score;
        bytes[side] = feature ? decisions[side].features + feature->offset : decisions[side].score;
        if (!bytes[side])
            return;
    }
    add_elements(table, specs, bytes, tolerance);
}

static void add_advice(struct table *table, const struct decision decisions[DIFF_SIDES])
{
    struct buffer label = {0};
    table_add(table, "  advice");
    for (size_t side = 0; side < DIFF_SIDES; side++) {
        buffer_clear(&label);
        decision_spell(&decisions[side], decisions[side].advice, &label);
        table_add(table, "%s", buffer_text(&label));
    }
    buffer_release(&label);
}

static void print_first_pair(const struct diff_report *report)
{
    const struct diff *diff = report->diff;
    struct decision decisions[DIFF_SIDES] = {0};
    struct table table = {.layout = "lrr"};
    bool read = true;
    table_add(&table, "%s", "");
    for (size_t side = 0; side < DIFF_SIDES; side++) {
        table_add(&table, "%s", report->names[side]);
        read &= timeline_get(report->timelines[side], diff->first[side], &decisions[side], NULL);
    }
    for (size_t i = 0; read && i < diff->first_features.count; i++)
        add_feature(&table, decisions, diff->first_features.items[i], report->tolerance);
    if (read && diff->first_advice_differs)
        add_advice(&table, decisions);
    cli_print_table(&table);
    for (size_t side = 0; side < DIFF_SIDES; side++)
        decision_release(&decisions[side]);
}

static void print_first(const struct diff_report *report)
{
    const int64_t *first = report->diff->first;
    enum diff_side side = first[DIFF_LEFT] >= 0 ? DIFF_LEFT : DIFF_RIGHT;
    if (first[side] < 0)
        return;
    struct buffer line = {0};
    append_decision(&line, report, side, first[side]);
    if (first[!side] < 0) {
        buffer_append_text(&line, ", which is only in ");
        text_append_safe(&line, report->names[side]);
    } else if (first[!side] != first[side]) {
        buffer_printf(&line, ", which is %" PRId64 " in ", first[!side]);
        text_append_safe(&line, report->names[!side]);
    }
    printf("\nfirst divergence: %s\n", buffer_text(&line));
    buffer_release(&line);
    if (first[!side] >= 0)
        print_first_pair(report);
}

static void add_frequency(struct table *table, const char *name, struct diff_count count,
                          int64_t pairs)
{
    if (count.count == 0)
        return;
    table_add(table, "%s", name);
    table_add(table, "%" PRId64, count.count);
    table_add(table, "%.3g%%", 100 * (double)count.count / (double)pairs);
    table_add(table, "%" PRId64, count.first);
}

static void print_frequencies(const struct diff *diff)
{
    struct table table = {.layout = "lrrr"};
    strings_split(&table.cells, "differs pairs share first", NULL);
    for (size_t i = 0; i < diff->feature_count; i++)
        add_frequency(&table, diff_feature_name(&diff->features[i]), diff->features[i].different,
                      diff->pairs);
    add_frequency(&table, "advice", diff->advice, diff->pairs);
    putchar('\n');
    cli_print_table(&table);
}

static void append_summary(struct buffer *out, const struct diff *diff)
{
    buffer_append_text(out, diff->same ? "same: " : "different: ");
    text_append_grouped(out, diff->pairs);
    buffer_printf(out, " decision%s paired by %s", diff->pairs == 1 ? "" : "s",
                  diff->pairs_by_site == 0             ? "context and number"
                  : diff->pairs_by_site == diff->pairs ? "site"
                                                       : "site, or context and number");
    if (!diff->same) {
        buffer_append_text(out, "; pairs that differ: ");
        text_append_grouped(out, diff->different_pairs);
    }
    buffer_append_byte(out, '\n');
}

void diff_print_text(const struct diff_report *report)
{
    const struct diff *diff = report->diff;
    struct buffer out = {0};
    append_summary(&out, diff);
    append_unpaired(&out, report, DIFF_LEFT);
    append_unpaired(&out, report, DIFF_RIGHT);
    for (size_t i = 0; i < diff->feature_count; i++) {
        const struct diff_feature *feature = &diff->features[i];
        if (diff_feature_change(feature))
            append_layout(&out, feature);
        if (feature->unknown > 0) {
            buffer_append_text(&out, "not compared: ");
            text_append_safe(&out, diff_feature_name(feature));
            buffer_printf(&out, ", whose value is not known in %" PRId64 " of the pairs\n",
                          feature->unknown);
        }
    }
    fputs(out.data, stdout);
    buffer_release(&out);
    print_first(report);
    if (diff->different_pairs > 0)
        print_frequencies(diff);
}
