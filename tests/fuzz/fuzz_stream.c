/* The stream reader must survive any input, and give the same events however that is split. */
#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/hash.h"
#include "mlgodb/wire/stream.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void describe_event(enum stream_event_kind kind, const struct stream_event *event,
                           struct buffer *out)
{
    buffer_printf(out, "\n%d %llu %lld %s ", (int)kind, (unsigned long long)event->offset,
                  (long long)event->number, event->context);
    if (kind == STREAM_OUTCOME)
        tensor_format(event->header->score, event->bytes, out);
    for (size_t i = 0; kind == STREAM_OBSERVATION && i < event->header->feature_count; i++) {
        const struct tensor_spec *spec = &event->header->features[i];
        tensor_format_json(spec, event->bytes + spec->offset, out);
    }
}

static void read_in_parts(const uint8_t *data, size_t size, size_t step, struct buffer *out)
{
    struct stream_reader *reader = stream_reader_new();
    enum stream_event_kind kind = STREAM_NEEDS_MORE;
    struct error error;
    for (size_t at = 0; at < size && kind != STREAM_DAMAGED; at += step) {
        stream_reader_feed(reader, data + at, size - at < step ? size - at : step);
        struct stream_event event;
        while ((kind = stream_reader_next(reader, &event, &error)) != STREAM_NEEDS_MORE &&
               kind != STREAM_DAMAGED)
            describe_event(kind, &event, out);
        struct stream_reader *copy = stream_reader_copy(reader);
        stream_reader_free(reader);
        reader = copy;
    }
    if (kind == STREAM_DAMAGED)
        buffer_append_text(out, error.message);
    else
        buffer_append_text(out, stream_reader_is_partial(reader) ? "partial" : "whole");
    stream_reader_free(reader);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct buffer whole = {0};
    struct buffer split = {0};
    read_in_parts(data, size, size, &whole);
    read_in_parts(data, size, 1 + size / 200 + hash_bytes(0, data, size) % 40, &split);
    if (strcmp(buffer_text(&whole), buffer_text(&split)) != 0)
        abort();
    buffer_release(&whole);
    buffer_release(&split);
    return 0;
}
