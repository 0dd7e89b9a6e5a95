/* Training logs and saved streams. Their observations lie at even distances, so the index keeps
 * only where each such stretch starts. */
#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/text.h"
#include "mlgodb/wire/stream.h"
#include "private.h"

enum {
    PART_SIZE = 128 << 10
};

/* Decisions of one context, with consecutive numbers, that are `stride` bytes apart. */
struct stretch {
    int64_t first;
    int64_t number;  /* of the first */
    uint64_t offset; /* of the first one's tensors */
    const char *context;
    uint32_t stride;         /* 0 while it has one decision */
    uint32_t score_distance; /* from the tensors to the score; 0 without scores */
    uint32_t schema;
    uint32_t module;
};

/* The stretch that was read last, with all that reading needs at hand: most readers go in order,
 * and for small observations following pointers would take longer than the rest. */
struct reading {
    struct stretch stretch;
    int64_t end;
    const struct schema *schema;
    size_t size;      /* from the tensors to the end of the score */
    size_t room;      /* with a default */
    ptrdiff_t advice; /* its offset, or -1 */
};

struct log {
    struct stream_reader *reader;
    struct buffer part;
    struct stretch *stretches;
    size_t count;
    size_t capacity;
    struct reading reading;
    bool next_has_advice;
    uint32_t modules;
    bool starts_like_header;
    int64_t answered;
    struct stretch next; /* what is known of the next decision */
    bool lacks_score;    /* it has been observed, and waits for its score */
};

struct log *log_new(void)
{
    struct log *log = memory_allocate(1, sizeof *log);
    log->reader = stream_reader_new();
    return log;
}

void log_free(struct log *log)
{
    if (!log)
        return;
    stream_reader_free(log->reader);
    buffer_release(&log->part);
    free(log->stretches);
    free(log);
}

int64_t log_answered(const struct log *log)
{
    return log->answered;
}

static bool continue_stretch(struct stretch *last, const struct stretch *next)
{
    uint64_t length = (uint64_t)(next->first - last->first);
    uint64_t distance = next->offset - last->offset;
    if (next->context != last->context || next->module != last->module ||
        next->score_distance != last->score_distance ||
        next->number - last->number != next->first - last->first)
        return false;
    if (length == 1 && distance <= UINT32_MAX)
        last->stride = (uint32_t)distance;
    return distance == length * last->stride;
}

static bool has_advice(const struct schema *schema)
{
    return schema->advice && !schema->header.advice;
}

static void add_decision(struct timeline *timeline)
{
    struct log *log = timeline->log;
    log->next.first = timeline->current->count++;
    log->answered += log->next_has_advice;
    log->lacks_score = false;
    if (log->count && continue_stretch(&log->stretches[log->count - 1], &log->next))
        return;
    log->stretches = memory_grow(log->stretches, &log->capacity, log->count + 1, sizeof log->next);
    log->stretches[log->count++] = log->next;
}

static bool start_module(struct timeline *timeline, const struct header *header,
                         struct error *error)
{
    struct log *log = timeline->log;
    ptrdiff_t number = timeline_find_schema(timeline, header->text);
    if (number < 0) {
        struct schema *schema = schema_new(header->text, strlen(header->text), error);
        if (!schema)
            return false;
        number = (ptrdiff_t)timeline_add_schema(timeline, schema);
    }
    if (!log->modules && header->advice)
        timeline->kind = TIMELINE_STREAM;
    log->next.schema = (uint32_t)number;
    log->next_has_advice = has_advice(timeline->schemas[number]);
    log->next.module = log->modules++;
    log->next.context = "";
    return true;
}

static bool take_event(struct timeline *timeline, enum stream_event_kind kind,
                       const struct stream_event *event, struct error *error)
{
    struct log *log = timeline->log;
    if (kind == STREAM_OUTCOME)
        log->next.score_distance = (uint32_t)(event->offset - log->next.offset);
    if (log->lacks_score)
        add_decision(timeline);
    if (kind == STREAM_HEADER)
        return start_module(timeline, event->header, error);
    if (kind == STREAM_CONTEXT)
        log->next.context = names_intern(&timeline->strings, event->context);
    if (kind == STREAM_OBSERVATION) {
        log->next.number = event->number;
        log->next.offset = event->offset;
        log->next.score_distance = 0;
        log->lacks_score = true;
        if (!event->header->score)
            add_decision(timeline);
    }
    return kind != STREAM_DAMAGED;
}

bool log_index_more(struct timeline *timeline, struct error *error)
{
    struct log *log = timeline->log;
    uint64_t rest = timeline->storage.size - timeline->scanned;
    buffer_clear(&log->part);
    if (!storage_read(&timeline->storage, timeline->scanned, rest < PART_SIZE ? rest : PART_SIZE,
                      &log->part, error))
        return false;
    if (!timeline->scanned)
        log->starts_like_header = text_starts_with(buffer_text(&log->part), "{\"features\"");
    timeline->scanned += log->part.length;
    stream_reader_feed(log->reader, log->part.data, log->part.length);
    for (;;) {
        struct stream_event event;
        enum stream_event_kind kind = stream_reader_next(log->reader, &event, error);
        if (kind == STREAM_NEEDS_MORE)
            return true;
        if (take_event(timeline, kind, &event, error))
            continue;
        if (!log->modules && !log->starts_like_header)
            return FAIL_PREFIX(error, "%s is not a trace, a training log or a saved stream",
                               timeline->storage.name);
        return FAIL_PREFIX(error, "%s", timeline->storage.name);
    }
}

bool log_finish(struct timeline *timeline)
{
    struct log *log = timeline->log;
    bool whole = !log->lacks_score && !stream_reader_is_partial(log->reader);
    if (log->lacks_score)
        add_decision(timeline);
    return whole;
}

static size_t find_stretch(const struct log *log, int64_t index)
{
    size_t low = 0;
    for (size_t high = log->count; high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        if (log->stretches[middle].first <= index)
            low = middle;
        else
            high = middle;
    }
    return low;
}

static struct reading start_reading(const struct timeline *timeline, int64_t index)
{
    const struct log *log = timeline->log;
    size_t number = find_stretch(log, index);
    const struct stretch *stretch = &log->stretches[number];
    const struct schema *schema = timeline->schemas[stretch->schema];
    size_t size = stretch->score_distance ? stretch->score_distance + schema->header.score->size
                                          : schema->header.observation_size;
    return (struct reading){
        .stretch = *stretch,
        .end = number + 1 < log->count ? stretch[1].first : timeline->current->count,
        .schema = schema,
        .size = size,
        .room = size + (schema->advice ? schema->advice->size : 0),
        .advice = has_advice(schema) ? (ptrdiff_t)schema->advice->offset : -1,
    };
}

bool log_get(struct timeline *timeline, int64_t index, struct decision *decision,
             struct error *error)
{
    struct reading *reading = &timeline->log->reading;
    const struct stretch *stretch = &reading->stretch;
    if (index < stretch->first || index >= reading->end)
        *reading = start_reading(timeline, index);
    uint64_t offset = stretch->offset + (uint64_t)(index - stretch->first) * stretch->stride;
    const uint8_t *bytes = (const uint8_t *)buffer_reserve(&decision->storage, reading->room);
    decision->schema = reading->schema;
    decision->module = stretch->module;
    decision->context = stretch->context;
    decision->observation = stretch->number + (index - stretch->first);
    decision->raw = decision->features = bytes;
    decision->advice = reading->advice < 0 ? NULL : bytes + reading->advice;
    decision->score = stretch->score_distance ? bytes + stretch->score_distance : NULL;
    return storage_read(&timeline->storage, offset, reading->size, &decision->storage, error);
}
