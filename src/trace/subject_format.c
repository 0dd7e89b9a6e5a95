/* A subject as the JSON of a decision shows it. Scripts read these keys, which the plugin's own
 * are not bound to. */
#include <inttypes.h>

#include "mlgodb/trace/subject.h"
#include "mlgodb/wire/json.h"

static void format_range(const struct live_range *range, struct buffer *out)
{
    buffer_printf(out, "{\"register\":\"%%%" PRIu32 "\",\"original\":\"%%%" PRIu32 "\",\"class\":",
                  range->number, range->original);
    json_append_string(out, range->register_class);
    buffer_append_text(out, ",\"variables\":[");
    for (size_t i = 0; i < range->variables.count; i++) {
        buffer_append_text(out, i ? "," : "");
        json_append_string(out, range->variables.names[i]);
    }
    buffer_append_text(out, "],\"file\":");
    json_append_string(out, range->file);
    buffer_append_text(out, ",\"lines\":[");
    for (size_t i = 0; i < range->line_count; i++)
        buffer_printf(out, "%s%" PRIu32, i ? "," : "", range->lines[i]);
    buffer_append_text(out, "]}");
}

void subject_format_range(const struct decision_subject *subject, struct buffer *out)
{
    if (subject)
        format_range(&subject->range, out);
    else
        buffer_append_text(out, "null");
}

static void format_candidate(uint32_t position, const struct register_candidate *candidate,
                             struct buffer *out)
{
    buffer_printf(out, "{\"position\":%" PRIu32 ",\"register\":", position);
    if (!candidate) {
        buffer_append_text(out, "null,\"evicts\":null}");
        return;
    }
    json_append_string(out, candidate->name);
    buffer_append_text(out, ",\"evicts\":[");
    for (size_t i = 0; i < candidate->evict_count; i++) {
        buffer_append_text(out, i ? "," : "");
        format_range(&candidate->evicts[i], out);
    }
    buffer_append_text(out, "]}");
}

void subject_format_candidates(const struct decision_subject *subject, const uint32_t *legal,
                               size_t legal_count, size_t width, struct buffer *out)
{
    if (!subject || !subject->is_eviction) {
        buffer_append_text(out, "null");
        return;
    }
    buffer_append_byte(out, '[');
    for (size_t i = 0; i < legal_count && (size_t)legal[i] + 1 < width; i++) {
        buffer_append_text(out, i ? "," : "");
        format_candidate(legal[i], subject_at_position(subject, legal[i]), out);
    }
    buffer_append_byte(out, ']');
}
