#include "mlgodb/trace/site.h"

#include <inttypes.h>
#include <stdio.h>

#include "mlgodb/wire/json.h"
#include "mlgodb/wire/tensor.h"
#include "subject_reader.h"

static void read_stack(struct subject_reader *reader, struct site *site)
{
    json_t *list = subject_read_array(reader, reader->root, "stack", KEY_OPTIONAL);
    size_t depth = json_array_size(list);
    if (!depth)
        return;
    struct frame *stack = subject_reader_allocate(reader, depth, sizeof *stack);
    for (size_t i = 0; i < depth; i++) {
        json_t *object = json_array_get(list, i);
        stack[i].function = subject_read_text(reader, object, "function", KEY_REQUIRED);
        stack[i].file = subject_read_text(reader, object, "file", KEY_REQUIRED);
        stack[i].line = subject_read_count(reader, object, "line", KEY_REQUIRED);
        stack[i].column = subject_read_count(reader, object, "column", KEY_REQUIRED);
    }
    site->stack = stack;
    site->depth = depth;
    site->file = stack->file;
    site->line = stack->line;
    site->column = stack->column;
}

static const char *read_reason(struct subject_reader *reader, const struct site *site)
{
    if (!site->has_cost)
        return subject_read_text(reader, reader->root, "verdict", KEY_OPTIONAL);
    bool gave_up = subject_read_flag(reader, reader->root, "gave_up");
    if (site->cost < site->threshold && !gave_up)
        return "it would make its caller too costly";
    char text[128];
    snprintf(text, sizeof text, "cost %" PRId64 ", threshold %" PRId64 "%s", site->cost,
             site->threshold, gave_up ? ": LLVM stopped counting before it came to a bonus" : "");
    return subject_reader_keep(reader, text);
}

struct subject_storage *site_parse(const char *text, size_t length, bool by_default,
                                   struct site *site, struct error *error)
{
    struct subject_reader reader = subject_reader_start(text, length, error);
    json_t *root = reader.root;
    *site = (struct site){0};
    site->caller = subject_read_text(&reader, root, "caller", KEY_REQUIRED);
    site->callee = subject_read_text(&reader, root, "callee", KEY_REQUIRED);
    site->folder = subject_read_text(&reader, root, "folder", KEY_OPTIONAL);
    site->location = subject_read_text(&reader, root, "location", KEY_OPTIONAL);
    site->source = subject_read_text(&reader, root, "source", KEY_OPTIONAL);
    site->at_link = subject_read_flag(&reader, root, "at_link");
    site->callee_file = subject_read_text(&reader, root, "callee_file", KEY_OPTIONAL);
    site->callee_line = subject_read_count(&reader, root, "callee_line", KEY_OPTIONAL);
    site->inliner = subject_read_text(&reader, root, "inliner", KEY_OPTIONAL);
    site->has_threshold = subject_read_integer(&reader, root, "threshold", &site->threshold);
    site->has_cost = subject_read_integer(&reader, root, "cost", &site->cost);
    read_stack(&reader, site);
    if (!by_default)
        site->reason = read_reason(&reader, site);
    return subject_reader_finish(&reader);
}

bool site_replay_key(const struct site *site, struct buffer *key)
{
    buffer_clear(key);
    if (site->location)
        buffer_printf(key, "%s%s", site->callee, site->location);
    return site->location != NULL;
}

static void append_string(struct buffer *out, const char *key, const char *value)
{
    buffer_append_text(out, key);
    json_append_string(out, value);
}

static void append_integer(struct buffer *out, const char *key, bool known, int64_t value)
{
    buffer_append_text(out, key);
    if (known)
        number_format(number_from_integer(value), out);
    else
        buffer_append_text(out, "null");
}

static void append_place(struct buffer *out, const char *file, int64_t line, int64_t column)
{
    append_string(out, ",\"file\":", file);
    append_integer(out, ",\"line\":", file, line);
    append_integer(out, ",\"column\":", file, column);
}

void site_format_json(const struct site *site, struct buffer *out)
{
    append_string(out, "{\"caller\":", site->caller);
    append_string(out, ",\"callee\":", site->callee);
    append_place(out, site->file, site->line, site->column);
    if (site->reason)
        append_string(out, ",\"reason\":", site->reason);
    append_integer(out, ",\"cost\":", site->has_cost, site->cost);
    append_integer(out, ",\"threshold\":", site->has_threshold, site->threshold);
    buffer_append_text(out, site->depth ? ",\"stack\":[" : ",\"stack\":null");
    for (size_t i = 0; i < site->depth; i++) {
        const struct frame *frame = &site->stack[i];
        append_string(out, "{\"function\":", frame->function);
        append_place(out, frame->file, frame->line, frame->column);
        buffer_append_text(out, i + 1 < site->depth ? "}," : "}]");
    }
    if (site->inliner)
        append_string(out, ",\"inliner\":", site->inliner);
    buffer_append_byte(out, '}');
}
