/* What came of an export, and the words for it. */
#include "mlgodb/build/export.h"

#include <inttypes.h>
#include <stdlib.h>

#include "mlgodb/base/text.h"

enum {
    MOST_LISTED = 20
};

struct omission omission_of(const struct decision *decision, const char *trace)
{
    struct buffer text = {0};
    decision_describe(decision, &text);
    if (trace) {
        buffer_append_text(&text, " of ");
        text_append_safe(&text, trace);
    }
    return (struct omission){
        .index = decision->index, .trace = string_copy(trace), .description = buffer_take(&text)};
}

void omission_release(struct omission *omission)
{
    free(omission->trace);
    free(omission->description);
    free(omission->reason);
}

void export_omit(struct export_result *result, struct omission omission, const char *reason)
{
    omission.reason = string_copy(reason);
    result->left_out = memory_grow(result->left_out, &result->left_out_capacity,
                                   result->left_out_count + 1, sizeof omission);
    result->left_out[result->left_out_count++] = omission;
}

bool export_takes(struct export_result *result, const struct decision *decision, const char *trace)
{
    result->overrides += decision_is_override(decision);
    if (!decision->has_site && decision_is_override(decision))
        export_omit(result, omission_of(decision, trace),
                    decision_lacks_site(decision)
                        ? "its call site is not known"
                        : "only inlining can be exported; --policy trace:FILE repeats the rest");
    return decision->has_site;
}

void export_result_release(struct export_result *result)
{
    for (size_t i = 0; i < result->left_out_count; i++)
        omission_release(&result->left_out[i]);
    free(result->left_out);
    buffer_release(&result->text);
    strings_release(&result->flags);
    strings_release(&result->unlike);
}

bool export_is_whole(const struct export_result *result)
{
    return !result->left_out_count && !result->unlike.count;
}

static void append_more(size_t count, struct buffer *out)
{
    if (count > MOST_LISTED)
        buffer_printf(out, "  and %zu more\n", count - MOST_LISTED);
}

static void describe_check(const struct export_result *result, struct buffer *out)
{
    for (size_t i = 0; i < result->unlike.count && i < MOST_LISTED; i++) {
        buffer_append_text(out, "not the same: ");
        text_append_safe(out, result->unlike.items[i]);
        buffer_append_byte(out, '\n');
    }
    append_more(result->unlike.count, out);
    if (result->checked && !result->unlike.count)
        buffer_printf(out, "with these flags, the compiler alone builds %s %s\n",
                      result->checked == 1 ? "an output" : "outputs",
                      result->by_size        ? "of the same size; the bytes cannot be compared"
                      : result->checked == 1 ? "that is identical"
                                             : "that are identical");
}

void export_describe(const struct export_options *options, const struct export_result *result,
                     struct buffer *out)
{
    int64_t written = result->overrides - (int64_t)result->left_out_count;
    if (options->path) {
        buffer_printf(out, "wrote %" PRId64 " override%s to ", written, written == 1 ? "" : "s");
        text_append_safe(out, options->path);
        buffer_append_byte(out, '\n');
    }
    for (size_t i = 0; i < result->left_out_count && i < MOST_LISTED; i++)
        buffer_printf(out, "left out %s: %s\n", result->left_out[i].description,
                      result->left_out[i].reason);
    append_more(result->left_out_count, out);
    if (result->capped)
        buffer_append_text(out,
                           options->format == EXPORT_ADVICE
                               ? "the compile reached the size cap, so apply this with --size-cap\n"
                               : "the compile reached the size cap, which a replay file lacks\n");
    describe_check(result, out);
}
