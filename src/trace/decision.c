#include "mlgodb/trace/decision.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/text.h"
#include "mlgodb/trace/recount.h"
#include "mlgodb/wire/json.h"

#define APPEND_LITERAL(out, text) buffer_append(out, text, sizeof(text) - 1)

void decision_release(struct decision *decision)
{
    buffer_release(&decision->storage);
    buffer_release(&decision->subject_storage);
    buffer_release(&decision->recount_storage);
    *decision = (struct decision){0};
}

bool decision_is_by_hand(const struct decision *decision)
{
    return decision->by && strcmp(decision->by, DECISION_BY_HAND) == 0;
}

bool decision_is_override(const struct decision *decision)
{
    return decision->advice && decision->default_advice &&
           memcmp(decision->advice, decision->default_advice, decision->schema->advice->size) != 0;
}

bool advice_inlines(const struct decision *decision, const void *advice)
{
    return advice && decision->schema->advisor->has_sites &&
           number_to_real(tensor_get(decision->schema->advice, advice, 0)) != 0;
}

bool decision_inlines(const struct decision *decision)
{
    return advice_inlines(decision, decision->advice);
}

bool decision_lacks_site(const struct decision *decision)
{
    return decision->schema->advisor->has_sites && !decision->has_site;
}

const char *decision_function(const struct decision *decision)
{
    return decision->has_site ? decision->site.caller : decision->context;
}

void decision_describe(const struct decision *decision, struct buffer *out)
{
    const struct site *site = &decision->site;
    buffer_printf(out, "decision %" PRId64 " (", decision->index);
    if (decision->has_site) {
        text_append_symbol(out, site->caller, "?");
        buffer_append_text(out, " -> ");
        text_append_symbol(out, site->callee, "?");
        if (site->file) {
            buffer_append_text(out, " at ");
            text_append_safe(out, site->file);
            buffer_printf(out, ":%" PRId64 ":%" PRId64, site->line, site->column);
        }
    } else {
        buffer_append_text(out, decision->schema->advisor->name);
        if (decision->context && *decision->context) {
            buffer_append_text(out, " in ");
            text_append_symbol(out, decision->context, "?");
        }
    }
    buffer_append_byte(out, ')');
}

bool decision_blame(const struct decision *decision, struct error *error)
{
    struct buffer name = {0};
    decision_describe(decision, &name);
    error_prefix(error, "%s", buffer_text(&name));
    buffer_release(&name);
    return false;
}

static void append_integer(struct buffer *out, const char *key, int64_t value)
{
    buffer_append_text(out, key);
    number_format(number_from_integer(value), out);
}

static void append_string(struct buffer *out, const char *key, const char *value)
{
    buffer_append_text(out, key);
    json_append_string(out, value);
}

static void append_tensor(struct buffer *out, const char *key, const struct tensor_spec *spec,
                          const void *bytes)
{
    buffer_append_text(out, key);
    if (bytes)
        tensor_format_json(spec, bytes, out);
    else
        APPEND_LITERAL(out, "null");
}

void decision_format_features(const struct decision *decision, struct buffer *out)
{
    buffer_append_byte(out, '{');
    for (size_t i = 0; i < decision->schema->feature_count; i++) {
        const struct tensor_spec *spec = &decision->schema->header.features[i];
        buffer_append(out, spec->json_key + !i, spec->json_key_length - !i);
        if (spec == decision->overwritten)
            APPEND_LITERAL(out, "null");
        else
            tensor_format_json(spec, decision->features + spec->offset, out);
    }
    buffer_append_byte(out, '}');
}

void decision_format_subject(const struct decision *decision, struct buffer *out)
{
    const struct schema *schema = decision->schema;
    struct decision_subject *subject = decision_subject(decision);
    const char *author = decision->default_is_stand_in ? "stand-in" : "llvm";
    append_string(out, ",\"default_by\":", decision->default_advice ? author : NULL);
    APPEND_LITERAL(out, ",\"range\":");
    subject_format_range(subject, out);
    if (schema->advisor->has_candidates) {
        size_t width = schema->mask->count;
        uint32_t *legal = subject ? memory_allocate(width, sizeof *legal) : NULL;
        size_t count = legal ? schema_legal_positions(schema, decision->features, legal) : 0;
        APPEND_LITERAL(out, ",\"candidates\":");
        subject_format_candidates(subject, legal, count, width, out);
        free(legal);
    }
    subject_free(subject);
}

void decision_format_json(const struct decision *decision, struct buffer *out)
{
    const struct schema *schema = decision->schema;
    append_integer(out, "{\"index\":", decision->index);
    append_string(out, ",\"advisor\":", schema->advisor->name);
    append_integer(out, ",\"module\":", decision->module);
    append_string(out, ",\"context\":", decision->context);
    append_integer(out, ",\"observation\":", decision->observation);
    APPEND_LITERAL(out, ",\"site\":");
    if (decision->has_site)
        site_format_json(&decision->site, out);
    else
        APPEND_LITERAL(out, "null");
    APPEND_LITERAL(out, ",\"features\":");
    decision_format_features(decision, out);
    append_tensor(out, ",\"default\":", schema->advice, decision->default_advice);
    append_tensor(out, ",\"advice\":", schema->advice, decision->advice);
    append_string(out, ",\"by\":", decision->by);
    if (schema->advisor->stage == STAGE_ALLOCATOR)
        decision_format_subject(decision, out);
    if (decision->suggested)
        append_tensor(out, ",\"suggested\":", schema->advice, decision->suggested);
    if (decision->score)
        append_tensor(out, ",\"score\":", schema->header.score, decision->score);
    if (schema->advisor->stage != STAGE_UNKNOWN) {
        APPEND_LITERAL(out, ",\"recount\":");
        recount_format_json(decision, out);
    }
    if (decision->overwritten) {
        append_string(out, ",\"overwritten\":[", decision->overwritten->name);
        buffer_append_byte(out, ']');
    }
    buffer_append_byte(out, '}');
}
