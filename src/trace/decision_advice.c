/* Advice for one decision, as people read and type it. */
#include <string.h>

#include "mlgodb/base/text.h"
#include "mlgodb/trace/decision.h"

struct decision_subject *decision_subject(const struct decision *decision)
{
    const char *text = decision->subject;
    return text ? subject_parse(text, strlen(text), NULL) : NULL;
}

/* The plugin writes the range first, and an eviction's "order" next. */
struct decision_subject *decision_range(const struct decision *decision)
{
    const char *rest = decision->subject ? strstr(decision->subject, "},\"order\":") : NULL;
    struct decision_subject *subject = NULL;
    if (rest) {
        struct buffer start = {0};
        buffer_append(&start, decision->subject, (size_t)(rest - decision->subject));
        buffer_append_text(&start, "}}");
        subject = subject_parse(start.data, start.length, NULL);
        buffer_release(&start);
    }
    return subject ? subject : decision_subject(decision);
}

static struct decision_subject *with_registers(const struct decision *decision)
{
    return decision->schema->advisor->has_candidates ? decision_subject(decision) : NULL;
}

/* The last column evicts nothing, whichever register comes at that place in the order. */
static bool has_column(const struct schema *schema, int64_t position)
{
    return position >= 0 && (size_t)position + 1 < schema->mask->count;
}

static bool append_register(const struct decision *decision, const void *advice, struct buffer *out)
{
    struct decision_subject *subject = with_registers(decision);
    int64_t position = subject ? tensor_get(decision->schema->advice, advice, 0).integer : -1;
    const struct register_candidate *candidate =
        subject && has_column(decision->schema, position)
            ? subject_at_position(subject, (size_t)position)
            : NULL;
    if (candidate)
        text_append_safe(out, candidate->name);
    subject_free(subject);
    return candidate != NULL;
}

void decision_label(const struct decision *decision, const void *advice, struct buffer *out)
{
    if (!append_register(decision, advice, out))
        decision->schema->advisor->label(decision->schema, advice, out);
}

void decision_spell(const struct decision *decision, const void *advice, struct buffer *out)
{
    struct buffer name = {0};
    decision->schema->advisor->label(decision->schema, advice, out);
    if (append_register(decision, advice, &name))
        buffer_printf(out, " (%s)", buffer_text(&name));
    buffer_release(&name);
}

size_t decision_alternatives(const struct decision *decision, struct buffer *advices)
{
    const struct schema *schema = decision->schema;
    return schema->advisor->alternatives(schema, decision->features, decision->default_advice,
                                         advices);
}

static bool refuse_register(const struct decision *decision, const char *text, struct error *error)
{
    struct buffer advices = {0};
    struct buffer legal = {0};
    size_t count = decision_alternatives(decision, &advices);
    for (size_t i = 0; i < count; i++) {
        buffer_append_text(&legal, i ? ", " : "");
        decision_spell(decision, advices.data + i * decision->schema->advice->size, &legal);
    }
    error_set(error, "'%s' is no register that can be had here; the legal choices are %s", text,
              buffer_text(&legal));
    buffer_release(&advices);
    buffer_release(&legal);
    return false;
}

static bool parse_register(const struct decision *decision, const struct decision_subject *subject,
                           const char *text, struct buffer *advice, struct error *error)
{
    const struct schema *schema = decision->schema;
    const struct register_candidate *candidate = subject_find_register(subject, text);
    if (!candidate)
        return refuse_register(decision, text, error);
    int64_t position = candidate->position;
    if (!has_column(schema, position))
        return FAIL(error, "%s lies beyond the columns of LLVM's table, so no advice can name it",
                    text);
    buffer_assign(advice, &position, sizeof position);
    return schema->advisor->check(schema, decision->features, advice->data, NULL) ||
           refuse_register(decision, text, error);
}

bool decision_parse_advice(const struct decision *decision, const char *text, struct buffer *advice,
                           struct error *error)
{
    const struct schema *schema = decision->schema;
    if (schema->advisor->parse(schema, text, advice, error))
        return schema->advisor->check(schema, decision->features, advice->data, error);
    struct decision_subject *subject = with_registers(decision);
    bool parsed = subject && parse_register(decision, subject, text, advice, error);
    subject_free(subject);
    return parsed;
}
