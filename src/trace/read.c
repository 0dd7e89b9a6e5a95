/* Puts a decision together from its records. */
#include <inttypes.h>
#include <string.h>

#include "private.h"

bool segment_read(struct segment *owner, int64_t index, enum part part, struct fields *fields,
                  struct error *error)
{
    struct timeline *timeline = owner->timeline;
    uint64_t offset = *segment_slot(owner, index, part);
    struct record record;
    if (record_read(&timeline->storage, offset, &timeline->reading, &record, error) != RECORD_WHOLE)
        return false;
    *fields = record.fields;
    return (record.type == RECORD_OBSERVATION + part &&
            take_unsigned(fields) == (uint64_t)owner->number &&
            take_unsigned(fields) == (uint64_t)index) ||
           record_refuse(&timeline->storage, offset, error);
}

/* The storage has its full size from the start, so earlier pointers stay valid. */
static uint8_t *keep(struct decision *decision, const void *bytes, size_t size)
{
    size_t at = decision->storage.length;
    buffer_append(&decision->storage, bytes, size);
    return (uint8_t *)decision->storage.data + at;
}

static void store_integer(const struct tensor_spec *spec, uint8_t *features, int64_t value)
{
    memcpy(features + spec->offset, &value, sizeof value);
}

static void move_default(struct decision *decision)
{
    const struct schema *schema = decision->schema;
    if (!decision->default_misplaced || !schema->block_count || !schema->default_feature)
        return;
    uint8_t *features = keep(decision, decision->raw, schema->header.observation_size);
    store_integer(
        schema->default_feature, features,
        tensor_get(schema->block_count, features + schema->block_count->offset, 0).integer);
    store_integer(schema->block_count, features, 0);
    decision->features = features;
    decision->overwritten = schema->block_count;
}

static const uint8_t *take_advice_tensor(struct fields *fields, struct decision *decision)
{
    size_t size = 0;
    const uint8_t *bytes = take_bytes(fields, &size);
    if (decision->schema->advice && size == decision->schema->advice->size)
        return keep(decision, bytes, size);
    fields->bad |= size > 0;
    return NULL;
}

static void take_observation(struct fields *fields, const struct timeline *owner,
                             struct names *strings, struct decision *decision)
{
    int64_t number = take_below(fields, (int64_t)owner->schema_count);
    decision->module = take_below(fields, INT64_MAX);
    decision->context = names_intern(strings, take_text(fields));
    decision->observation = take_signed(fields);
    decision->default_misplaced = take_below(fields, 2);
    size_t size = 0;
    const uint8_t *bytes = take_bytes(fields, &size);
    fields->bad = fields->bad || size != owner->schemas[number]->header.observation_size;
    if (fields->bad)
        return;
    const struct schema *schema = decision->schema = owner->schemas[number];
    /* The observation as sent and as corrected; the advice, the suggestion and the default. */
    buffer_reserve(&decision->storage, 2 * size + 3 * (schema->advice ? schema->advice->size : 0));
    decision->raw = decision->features = keep(decision, bytes, size);
    move_default(decision);
    if (fields->left)
        decision->default_advice = take_advice_tensor(fields, decision);
}

static void take_advice(struct fields *fields, struct names *strings, struct decision *decision)
{
    decision->by = names_intern(strings, take_optional_text(fields));
    decision->advice = take_advice_tensor(fields, decision);
    decision->suggested = take_advice_tensor(fields, decision);
    fields->bad |= !decision->advice;
}

static const char *keep_text(struct buffer *storage, const char *text)
{
    if (text)
        buffer_assign(storage, text, strlen(text));
    return text ? buffer_text(storage) : NULL;
}

static void apply_details(struct details details, struct decision *decision)
{
    decision->subject = keep_text(&decision->subject_storage, details.subject);
    decision->subject_is_nameless = details.subject && details.number;
    decision->recount = keep_text(&decision->recount_storage, details.recount);
    if (!decision->overwritten || !details.number)
        return;
    uint8_t *features = (uint8_t *)decision->storage.data + (decision->features - decision->raw);
    store_integer(decision->overwritten, features, details.number);
    decision->overwritten = NULL;
}

static bool get_recorded(struct segment *segment, int64_t index, struct names *strings,
                         struct decision *decision, struct error *error)
{
    for (enum part part = PART_OBSERVATION; part < PARTS; part++) {
        struct segment *owner = segment_owner(segment, index, part);
        uint64_t offset = *segment_slot(owner, index, part);
        if (!offset && part != PART_OBSERVATION)
            continue;
        struct fields fields;
        if (!segment_read(owner, index, part, &fields, error))
            return false;
        if (part == PART_OBSERVATION)
            take_observation(&fields, owner->timeline, strings, decision);
        else if (part == PART_ADVICE)
            take_advice(&fields, strings, decision);
        else if (part == PART_SITE)
            decision->site = take_site(&fields, strings);
        else
            apply_details(take_details(&fields), decision);
        decision->has_site |= part == PART_SITE;
        if (fields.bad)
            return record_refuse(&owner->timeline->storage, offset, error);
    }
    return true;
}

bool segment_get(struct segment *segment, int64_t index, struct timeline *reader,
                 struct decision *decision, struct error *error)
{
    /* Copying a blank is several times quicker than the compiler's way to zero this much. */
    static const struct decision blank;
    memcpy(decision, &blank, offsetof(struct decision, storage));
    decision->index = index;
    buffer_clear(&decision->storage);
    if (!(segment->timeline->log ? log_get(segment->timeline, index, decision, error)
                                 : get_recorded(segment, index, &reader->strings, decision, error)))
        return FAIL_PREFIX(error, "cannot read decision %" PRId64, index);
    const struct schema *schema = decision->schema;
    if (!decision->default_advice &&
        schema->advisor->default_advice(schema, decision->features, &reader->reading)) {
        decision->default_advice = keep(decision, reader->reading.data, reader->reading.length);
        decision->default_is_stand_in = schema->advisor->has_stand_in;
    }
    return true;
}

bool timeline_get(struct timeline *timeline, int64_t index, struct decision *decision,
                  struct error *error)
{
    if (index < 0 || index >= timeline->current->count)
        return FAIL(error,
                    "there is no decision %" PRId64 ": there are %" PRId64 ", numbered from 0",
                    index, timeline->current->count);
    return segment_get(timeline->current, index, timeline, decision, error);
}

const char *timeline_instructions(const struct timeline *timeline, int64_t index)
{
    const struct segment *owner = segment_owner(timeline->current, index, PART_DETAILS);
    ptrdiff_t number = names_find(&owner->inspected, &index, sizeof index);
    return number < 0 ? NULL : owner->instructions[number];
}
