#include "mlgodb/wire/writer.h"

#include <inttypes.h>

#include "mlgodb/wire/json.h"

static void write_spec(struct buffer *out, const char *before, const struct tensor_spec *spec)
{
    buffer_printf(out, "%s{\"name\":", before);
    json_append_string(out, spec->name);
    buffer_printf(out, ",\"type\":\"%s\",\"port\":%d,\"shape\":[", element_type_name(spec->type),
                  spec->port);
    for (size_t i = 0; i < spec->rank; i++)
        buffer_printf(out, "%s%" PRId64, i ? "," : "", spec->shape[i]);
    buffer_append_text(out, "]}");
}

void stream_write_header(struct buffer *out, const struct tensor_spec *features, size_t count,
                         const struct tensor_spec *advice, const struct tensor_spec *score)
{
    buffer_append_text(out, "{\"features\":[");
    for (size_t i = 0; i < count; i++)
        write_spec(out, i ? "," : "", &features[i]);
    buffer_append_byte(out, ']');
    if (score)
        write_spec(out, ",\"score\":", score);
    if (advice)
        write_spec(out, ",\"advice\":", advice);
    buffer_append_text(out, "}\n");
}

void stream_write_context(struct buffer *out, const char *context)
{
    buffer_append_text(out, "{\"context\":");
    json_append_string(out, context);
    buffer_append_text(out, "}\n");
}

static void write_numbered(struct buffer *out, const char *start, int64_t number, const void *bytes,
                           size_t size)
{
    buffer_append_text(out, start);
    number_format(number_from_integer(number), out);
    buffer_append_text(out, "}\n");
    buffer_append(out, bytes, size);
    buffer_append_byte(out, '\n');
}

void stream_write_observation(struct buffer *out, int64_t number, const void *bytes, size_t size)
{
    write_numbered(out, "{\"observation\":", number, bytes, size);
}

void stream_write_outcome(struct buffer *out, int64_t number, const void *bytes, size_t size)
{
    write_numbered(out, "{\"outcome\":", number, bytes, size);
}
