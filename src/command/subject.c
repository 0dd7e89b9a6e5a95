#include "subject.h"

#include <inttypes.h>
#include <string.h>

#include "mlgodb/base/table.h"
#include "mlgodb/session/value.h"

static void append_range(const struct live_range *range, struct buffer *out)
{
    value_describe(range, out);
    buffer_printf(out, ", weight %.4g, %" PRIu32 " use%s", range->weight, range->uses,
                  range->uses == 1 ? "" : "s");
}

static void append_candidate(const struct decision *decision,
                             const struct decision_subject *subject, const void *advice,
                             struct buffer *out)
{
    const struct register_candidate *candidate = choice_candidate(decision, subject, advice);
    buffer_append_text(out, "candidate ");
    decision_spell(decision, advice, out);
    if (decision->default_advice &&
        memcmp(advice, decision->default_advice, decision->schema->advice->size) == 0)
        buffer_append_text(out, decision->default_is_stand_in ? ", the stand-in's choice"
                                                              : ", LLVM's choice");
    buffer_append_text(out, !candidate               ? ": the value is split or spilled"
                            : candidate->evict_count ? ": evicts "
                                                     : ": is free");
    for (size_t i = 0; candidate && i < candidate->evict_count; i++) {
        buffer_append_text(out, i ? "; " : "");
        append_range(&candidate->evicts[i], out);
    }
    buffer_append_byte(out, '\n');
}

static void append_candidates(const struct decision *decision,
                              const struct decision_subject *subject, struct buffer *out)
{
    const struct schema *schema = decision->schema;
    struct buffer advices = {0};
    size_t count = decision_alternatives(decision, &advices);
    for (size_t i = 0; i < count; i++)
        append_candidate(decision, subject, advices.data + i * schema->advice->size, out);
    buffer_release(&advices);
    size_t left_out = subject_count_left_out(subject, schema->mask->count);
    if (left_out)
        buffer_printf(out, "left out: %zu of %" PRIu32 " registers have no column in the table\n",
                      left_out, subject->order_count);
}

static void append_priority(const struct decision_subject *subject, struct buffer *out)
{
    struct priority_part parts[PRIORITY_MOST_PARTS];
    size_t count = subject_split_priority(subject, parts);
    struct table table = {.layout = "lrll", .indent = "    "};
    buffer_printf(out, "LLVM's priority: %" PRIu32 " (0x%08" PRIx32 ")%s\n",
                  subject->facts.priority, subject->facts.priority,
                  count ? "" : ", in a layout that mlgodb does not know");
    for (size_t i = 0; i < count; i++) {
        table_add(&table, "%s", parts[i].label);
        table_add(&table, "%" PRIu32, parts[i].value);
        table_add(&table, "<< %u", parts[i].shift);
        table_add(&table, "%s", parts[i].meaning);
    }
    table_take(&table, out);
}

void describe_subject(const struct decision *decision, const struct decision_subject *subject,
                      struct buffer *out)
{
    buffer_append_text(out, "range: ");
    append_range(&subject->range, out);
    buffer_append_byte(out, '\n');
    if (decision->schema->advisor->has_candidates)
        append_candidates(decision, subject, out);
    else if (subject->is_priority)
        append_priority(subject, out);
}
