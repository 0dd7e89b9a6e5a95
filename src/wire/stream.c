#include "mlgodb/wire/stream.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A header, shared between a reader and its copies. */
struct shared_header {
    struct header header;
    unsigned references;
};

struct stream_reader {
    struct buffer input;
    size_t used;     /* the bytes of `input` that events have covered */
    size_t searched; /* those after them that are known to hold no newline */
    uint64_t base;   /* the offset of `input` in the stream */
    struct shared_header *shared;
    struct buffer context;
    /* STREAM_OBSERVATION or STREAM_OUTCOME between such a line and its bytes. */
    enum stream_event_kind awaited;
    int64_t number;
    bool may_score; /* the last event was an observation */
    char *damage;
};

static void drop_header(struct shared_header *shared)
{
    if (!shared || --shared->references)
        return;
    header_release(&shared->header);
    free(shared);
}

struct stream_reader *stream_reader_new(void)
{
    return memory_allocate(1, sizeof(struct stream_reader));
}

struct stream_reader *stream_reader_copy(const struct stream_reader *reader)
{
    struct stream_reader *copy = memory_copy(reader, sizeof *reader);
    copy->input = copy->context = (struct buffer){0};
    buffer_append(&copy->input, buffer_text(&reader->input) + reader->used,
                  reader->input.length - reader->used);
    copy->base += reader->used;
    copy->used = 0;
    buffer_append(&copy->context, reader->context.data, reader->context.length);
    copy->damage = string_copy(reader->damage);
    if (copy->shared)
        copy->shared->references++;
    return copy;
}

void stream_reader_free(struct stream_reader *reader)
{
    if (!reader)
        return;
    buffer_release(&reader->input);
    buffer_release(&reader->context);
    drop_header(reader->shared);
    free(reader->damage);
    free(reader);
}

void stream_reader_feed(struct stream_reader *reader, const void *bytes, size_t size)
{
    if (reader->damage)
        return;
    if (reader->used && reader->used >= reader->input.length - reader->used) {
        buffer_consume(&reader->input, reader->used);
        reader->base += reader->used;
        reader->used = 0;
    }
    buffer_append(&reader->input, bytes, size);
}

bool stream_reader_is_partial(const struct stream_reader *reader)
{
    return reader->awaited != STREAM_NEEDS_MORE || reader->used < reader->input.length;
}

/* Matches the line that LLVM writes before each tensor, which is too frequent for jansson. */
static inline bool match_numbered(const char *line, size_t length, const char *start,
                                  int64_t *number)
{
    size_t at = strlen(start);
    if (length < at + 2 || length > at + 19 || line[length - 1] != '}' ||
        memcmp(line, start, at) != 0)
        return false;
    int64_t value = 0;
    for (; at < length - 1; at++) {
        if (line[at] < '0' || line[at] > '9')
            return false;
        value = value * 10 + (line[at] - '0');
    }
    *number = value;
    return true;
}

static bool await_bytes(struct stream_reader *reader, enum stream_event_kind kind, int64_t number,
                        struct error *cause)
{
    if (!reader->shared)
        return FAIL(cause, "the stream does not start with a header");
    if (kind == STREAM_OUTCOME && !reader->shared->header.score)
        return FAIL(cause, "there is an outcome, but the header has no score");
    if (kind == STREAM_OUTCOME && (!reader->may_score || number != reader->number))
        return FAIL(cause, "outcome %" PRId64 " does not follow its observation", number);
    reader->awaited = kind;
    reader->number = number;
    return true;
}

static bool take_header(struct stream_reader *reader, const json_t *object, const char *line,
                        size_t length, struct error *cause)
{
    struct shared_header shared = {.references = 1};
    if (!header_from_json(&shared.header, object, line, length, cause))
        return false;
    drop_header(reader->shared);
    reader->shared = memory_copy(&shared, sizeof shared);
    return true;
}

/* Returns STREAM_NEEDS_MORE for a line that announces bytes. */
static enum stream_event_kind take_object(struct stream_reader *reader, const json_t *object,
                                          const char *line, size_t length, struct error *cause)
{
    if (json_object_get(object, "features"))
        return take_header(reader, object, line, length, cause) ? STREAM_HEADER : STREAM_DAMAGED;
    const char *context = json_string_value(json_object_get(object, "context"));
    const json_t *observation = json_object_get(object, "observation");
    const json_t *number = observation ? observation : json_object_get(object, "outcome");
    if (!reader->shared) {
        error_set(cause, "the stream does not start with a header");
    } else if (context) {
        buffer_assign(&reader->context, context, strlen(context));
        return STREAM_CONTEXT;
    } else if (!json_is_integer(number) || json_integer_value(number) < 0) {
        error_set(cause, "the line is not a header, context, observation or outcome");
    } else if (await_bytes(reader, observation ? STREAM_OBSERVATION : STREAM_OUTCOME,
                           json_integer_value(number), cause)) {
        return STREAM_NEEDS_MORE;
    }
    return STREAM_DAMAGED;
}

static enum stream_event_kind take_line(struct stream_reader *reader, const char *line,
                                        size_t length, struct error *cause)
{
    int64_t number = 0;
    bool observation = match_numbered(line, length, "{\"observation\":", &number);
    if (observation || match_numbered(line, length, "{\"outcome\":", &number))
        return await_bytes(reader, observation ? STREAM_OBSERVATION : STREAM_OUTCOME, number, cause)
                   ? STREAM_NEEDS_MORE
                   : STREAM_DAMAGED;
    const char *known = reader->shared ? reader->shared->header.text : NULL;
    if (known && strnlen(known, length + 1) == length && memcmp(known, line, length) == 0)
        return STREAM_HEADER;
    json_error_t problem;
    json_t *object = json_loadb(line, length, 0, &problem);
    if (!object) {
        error_set(cause, "the line is not valid JSON: %s", problem.text);
        return STREAM_DAMAGED;
    }
    enum stream_event_kind kind = take_object(reader, object, line, length, cause);
    json_decref(object);
    return kind;
}

static enum stream_event_kind read_line(struct stream_reader *reader, struct error *cause)
{
    size_t available = reader->input.length - reader->used;
    if (!available)
        return STREAM_NEEDS_MORE;
    const char *line = reader->input.data + reader->used;
    if (*line != '{') {
        error_set(cause, "expected a line of JSON, but found the byte 0x%02x",
                  (unsigned char)*line);
        return STREAM_DAMAGED;
    }
    const char *end = memchr(line + reader->searched, '\n', available - reader->searched);
    size_t length = end ? (size_t)(end - line) : available;
    if (length > WIRE_MAX_LINE) {
        error_set(cause, "the line is over the limit of %d MiB for a JSON line",
                  WIRE_MAX_LINE >> 20);
        return STREAM_DAMAGED;
    }
    reader->searched = end ? 0 : available;
    if (!end)
        return STREAM_NEEDS_MORE;
    reader->used += length + 1;
    return take_line(reader, line, length, cause);
}

static enum stream_event_kind read_bytes(struct stream_reader *reader, struct stream_event *event,
                                         struct error *cause)
{
    enum stream_event_kind kind = reader->awaited;
    const struct header *header = &reader->shared->header;
    size_t size = kind == STREAM_OUTCOME ? header->score->size : header->observation_size;
    if (reader->input.length - reader->used <= size)
        return STREAM_NEEDS_MORE;
    const char *bytes = reader->input.data + reader->used;
    event->offset = reader->base + reader->used;
    if (bytes[size] != '\n') {
        event->offset += size;
        error_set(cause, "%s %" PRId64 " does not end after the %zu bytes that its header declares",
                  kind == STREAM_OUTCOME ? "outcome" : "observation", reader->number, size);
        return STREAM_DAMAGED;
    }
    event->number = reader->number;
    event->bytes = (const uint8_t *)bytes;
    event->size = size;
    reader->used += size + 1;
    reader->awaited = STREAM_NEEDS_MORE;
    return kind;
}

enum stream_event_kind stream_reader_next(struct stream_reader *reader, struct stream_event *event,
                                          struct error *error)
{
    *event = (struct stream_event){.offset = reader->base + reader->used};
    enum stream_event_kind kind = reader->damage ? STREAM_DAMAGED : STREAM_NEEDS_MORE;
    struct error cause;
    if (!reader->damage && reader->awaited == STREAM_NEEDS_MORE)
        kind = read_line(reader, &cause);
    if (!reader->damage && reader->awaited != STREAM_NEEDS_MORE)
        kind = read_bytes(reader, event, &cause);

    if (kind == STREAM_HEADER)
        buffer_clear(&reader->context);
    if (kind != STREAM_NEEDS_MORE)
        reader->may_score = kind == STREAM_OBSERVATION;
    if (kind == STREAM_DAMAGED && !reader->damage)
        reader->damage =
            string_format("damaged at byte %" PRIu64 ": %s", event->offset, cause.message);
    if (kind == STREAM_DAMAGED)
        error_set(error, "%s", reader->damage);
    event->header = reader->shared ? &reader->shared->header : NULL;
    event->context = buffer_text(&reader->context);
    return kind;
}
