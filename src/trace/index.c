/* The index at the end of a closed trace, which saves reading the records of every decision. */
#include "private.h"

enum {
    END_PAYLOAD_SIZE = 8,
    END_SIZE = RECORD_OVERHEAD + END_PAYLOAD_SIZE,
};

/* Each offset is given as the distance from the last of its kind, and 0 stands for none. */
static void put_offset(struct buffer *out, uint64_t offset, uint64_t *last)
{
    put_signed(out, offset ? (int64_t)(offset - *last) : 0);
    if (offset)
        *last = offset;
}

static inline uint64_t take_offset(struct fields *fields, uint64_t *last)
{
    int64_t distance = take_signed(fields);
    *last += (uint64_t)distance;
    return distance ? *last : 0;
}

static void put_segment(struct buffer *out, const struct segment *segment)
{
    uint64_t last[PARTS] = {0};
    put_unsigned(out, (uint64_t)(segment->count - segment->start));
    for (int64_t i = 0; i < segment->count - segment->start; i++)
        for (enum part part = PART_OBSERVATION; part < PARTS; part++)
            put_offset(out, segment->entries[i].offsets[part], &last[part]);
}

bool index_write(struct timeline *timeline, struct error *error)
{
    if (!marks_write(timeline, error))
        return false;
    struct buffer *out = timeline_begin(timeline, RECORD_INDEX);
    put_unsigned(out, (uint64_t)timeline->current->number);
    put_unsigned(out, timeline->touched);
    put_unsigned(out, timeline->general_count);
    uint64_t last = 0;
    for (size_t i = 0; i < timeline->general_count; i++)
        put_offset(out, timeline->general[i], &last);
    for (size_t i = 0; i < timeline->segment_count; i++)
        put_segment(out, timeline->segments[i]);

    char offset[END_PAYLOAD_SIZE];
    fixed_store(offset, sizeof offset, timeline->storage.size);
    if (!timeline_commit(timeline, false, error))
        return false;
    buffer_append(timeline_begin(timeline, RECORD_END), offset, sizeof offset);
    return timeline_commit(timeline, false, error);
}

static bool take_general(struct timeline *timeline, struct fields *fields)
{
    uint64_t last = 0;
    struct record record = {0};
    for (uint64_t count = take_unsigned(fields); count; count--) {
        uint64_t offset = take_offset(fields, &last);
        if (fields->bad || offset < record.end ||
            record_read(&timeline->storage, offset, &timeline->reading, &record, NULL) !=
                RECORD_WHOLE ||
            !timeline_apply(timeline, &record, true))
            return false;
    }
    return timeline->has_recording;
}

static bool take_segment(struct segment *segment, struct fields *fields)
{
    int64_t count = take_below(fields, (int64_t)(fields->left / PARTS) + 1);
    if (fields->bad || segment->start + count < segment->first_observed ||
        (segment->parent && segment->start >= segment->parent->count))
        return false;
    segment_extend(segment, segment->start + count);
    uint64_t last[PARTS] = {0};
    struct fields rest = *fields; /* a copy can stay in registers */
    for (int64_t i = 0; i < count; i++) {
        struct entry *entry = &segment->entries[i];
        for (enum part part = PART_OBSERVATION; part < PARTS; part++)
            entry->offsets[part] = take_offset(&rest, &last[part]);
        if (!entry->offsets[PART_ADVICE] && i + 1 < count)
            return false;
    }
    *fields = rest;
    return !fields->bad;
}

static bool take_index(struct timeline *timeline, struct fields *fields)
{
    uint64_t current = take_unsigned(fields);
    timeline->touched = take_below(fields, 2);
    if (!take_general(timeline, fields) || current >= timeline->segment_count)
        return false;
    for (size_t i = 0; i < timeline->segment_count; i++)
        if (!take_segment(timeline->segments[i], fields))
            return false;
    timeline->current = timeline->segments[current];
    timeline->closed_branch = (int)current;
    timeline->closed = true;
    return true;
}

bool index_load(struct timeline *timeline)
{
    struct storage *storage = &timeline->storage;
    struct buffer bytes = {0};
    struct record end;
    struct record index;
    bool loaded =
        storage->size >= TRACE_PREAMBLE_SIZE + END_SIZE &&
        record_read(storage, storage->size - END_SIZE, &bytes, &end, NULL) == RECORD_WHOLE &&
        end.type == RECORD_END && end.end == storage->size &&
        record_read(storage, fixed_load(end.fields.at, END_PAYLOAD_SIZE), &bytes, &index, NULL) ==
            RECORD_WHOLE &&
        index.type == RECORD_INDEX && index.end == end.offset &&
        take_index(timeline, &index.fields);
    buffer_release(&bytes);
    if (!loaded)
        timeline_reset(timeline);
    return loaded;
}
