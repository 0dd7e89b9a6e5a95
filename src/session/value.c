#include "mlgodb/session/value.h"

#include <inttypes.h>
#include <string.h>

#include "mlgodb/base/text.h"

void value_format_variables(const struct variables *variables, struct buffer *out)
{
    for (size_t i = 0; i < variables->count; i++)
        buffer_printf(out, "%s%s", i ? ", " : "", variables->names[i]);
}

void value_format_name(const struct live_range *range, struct buffer *out)
{
    if (range->variables.count)
        value_format_variables(&range->variables, out);
    else
        buffer_printf(out, "%%%" PRIu32, range->number);
}

void value_format_register(const struct live_range *range, struct buffer *out)
{
    buffer_append_text(out, " (");
    if (range->variables.count)
        buffer_printf(out, "%%%" PRIu32 ", ", range->number);
    buffer_append_text(out, range->register_class);
    if (range->original != range->number)
        buffer_printf(out, ", split from %%%" PRIu32, range->original);
    buffer_append_byte(out, ')');
}

void value_format_identity(const struct live_range *range, struct buffer *out)
{
    value_format_name(range, out);
    value_format_register(range, out);
}

void value_format_lines(const struct live_range *range, struct buffer *out)
{
    for (size_t first = 0, last = 0; first < range->line_count; first = ++last) {
        while (last + 1 < range->line_count && range->lines[last + 1] == range->lines[last] + 1)
            last++;
        buffer_printf(out, "%s%" PRIu32, first ? "," : "", range->lines[first]);
        if (last > first)
            buffer_printf(out, "-%" PRIu32, range->lines[last]);
    }
}

void value_describe(const struct live_range *range, struct buffer *out)
{
    value_format_identity(range, out);
    if (range->line_count)
        buffer_printf(out, " at %s:", range->file);
    value_format_lines(range, out);
}

bool value_has_name(const struct live_range *range, const char *name)
{
    int64_t number = 0;
    if (*name == '%' && text_parse_integer(name + 1, &number))
        return number == range->number || number == range->original;
    for (size_t i = 0; i < range->variables.count; i++)
        if (strcmp(range->variables.names[i], name) == 0)
            return true;
    return false;
}

const struct register_candidate *choice_candidate(const struct decision *decision,
                                                  const struct decision_subject *subject,
                                                  const void *advice)
{
    const struct schema *schema = decision->schema;
    if (!subject || !advice || !schema->advisor->has_candidates)
        return NULL;
    size_t position = (size_t)tensor_get(schema->advice, advice, 0).integer;
    return position < schema->mask->count - 1 ? subject_at_position(subject, position) : NULL;
}

void choice_format(const struct decision *decision, const struct decision_subject *subject,
                   const void *advice, struct buffer *out)
{
    const struct schema *schema = decision->schema;
    const struct register_candidate *candidate = choice_candidate(decision, subject, advice);
    if (candidate)
        buffer_append_text(out, candidate->name);
    else if (subject && subject->is_priority && decision->default_advice &&
             !decision->default_is_stand_in &&
             memcmp(advice, decision->default_advice, schema->advice->size) == 0)
        buffer_printf(out, "%" PRIu32, subject->facts.priority);
    else
        schema->advisor->label(schema, advice, out);
}

const struct register_candidate *choice_out_of_reach(const struct decision *decision,
                                                     const struct decision_subject *subject)
{
    return subject && decision->default_is_stand_in && decision->schema->advisor->has_candidates &&
                   subject->own_position >= 0
               ? subject_at_position(subject, (size_t)subject->own_position)
               : NULL;
}

void choice_explain_stand_in(const struct decision *decision,
                             const struct decision_subject *subject, struct buffer *out)
{
    const struct register_candidate *own = choice_out_of_reach(decision, subject);
    if (own)
        buffer_printf(out, "LLVM takes %s, which %s, so no advice can name it", own->name,
                      own->position < decision->schema->mask->count - 1 ? "the table masks"
                                                                        : "lies beyond the table");
    else
        buffer_append_text(out, subject ? "no advice can name LLVM's choice" : "LLVM sends none");
}

void session_explain_no_subjects(const struct session *session, struct buffer *out)
{
    const struct recording *recording = timeline_recording(session_timeline(session));
    const struct plan *plan = session_plan(session);
    buffer_append_text(out, "no register or variable names: ");
    if (plan && plan_facts(plan)->no_plugin)
        buffer_append_text(out, plan_facts(plan)->no_plugin);
    else if (!recording)
        buffer_append_text(out, "logs lack them; run the compile under mlgodb");
    else if (recording->channel)
        buffer_append_text(out, "they need the plugin; leave out --channel");
    else if (recording->plugin)
        buffer_append_text(out, "the plugin reported none here");
    else if (session_is_live(session))
        buffer_append_text(out, "they need the plugin; leave out --no-plugin");
    else
        buffer_append_text(out, "record again with the plugin (mlgodb doctor)");
}
