/* What each record means for a timeline. Writing and reading share this, so they cannot disagree.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "private.h"

static struct segment *take_segment(struct timeline *timeline, struct fields *fields)
{
    return timeline->segments[take_below(fields, (int64_t)timeline->segment_count)];
}

static bool apply_part(struct timeline *timeline, enum part part, struct fields *fields,
                       uint64_t offset)
{
    struct segment *segment = take_segment(timeline, fields);
    int64_t index = take_below(fields, segment->count + (part == PART_OBSERVATION));
    bool in_turn = index == segment_answered(segment);
    if (fields->bad || (part <= PART_ADVICE ? !in_turn : index < segment->first_observed))
        return false;
    if (part == PART_OBSERVATION) {
        if (index != segment->count)
            return false;
        segment_extend(segment, index + 1);
    }
    if (part == PART_ADVICE) {
        const char *by = take_optional_text(fields);
        timeline->touched |= by && strcmp(by, DECISION_BY_HAND) == 0;
    }
    if (part <= PART_ADVICE)
        timeline->current = segment;
    *segment_slot(segment, index, part) = offset;
    return true;
}

static bool apply_recording(struct timeline *timeline, struct fields *fields)
{
    take_recording(fields, &timeline->recording);
    timeline->has_recording = !fields->bad;
    return timeline->has_recording;
}

static bool apply_header(struct timeline *timeline, struct fields *fields)
{
    const char *line = take_text(fields);
    if (timeline_find_schema(timeline, line) >= 0)
        return false;
    struct schema *schema = schema_new(line, strlen(line), NULL);
    if (schema)
        timeline_add_schema(timeline, schema);
    return schema != NULL;
}

/* The index lists branches before it gives their lengths, so it checks the start itself. */
static bool apply_branch(struct timeline *timeline, struct fields *fields, bool from_index)
{
    struct segment *parent = take_segment(timeline, fields);
    int64_t start = take_below(fields, from_index ? INT64_MAX / 2 : parent->count);
    if (!fields->bad)
        segment_add(timeline, parent, start);
    return !fields->bad;
}

static bool apply_input(struct timeline *timeline, struct fields *fields)
{
    const char *path = take_text(fields);
    struct digest digest = {0};
    snprintf(digest.text, sizeof digest.text, "%s", take_text(fields));
    if (!fields->bad)
        inputs_add(&timeline->inputs, path, &digest);
    return !fields->bad;
}

static bool apply_output(struct timeline *timeline, struct fields *fields)
{
    struct segment *segment = take_segment(timeline, fields);
    size_t size = 0;
    const uint8_t *bytes = take_bytes(fields, &size);
    if (!fields->bad)
        buffer_append(&segment->output, bytes, size);
    return !fields->bad;
}

static bool apply_note(struct timeline *timeline, struct fields *fields)
{
    struct note note = {.branch = take_segment(timeline, fields)->number};
    note.index = take_signed(fields);
    note.text = names_intern(&timeline->strings, take_text(fields));
    if (fields->bad)
        return false;
    notes_add(&timeline->notes, note);
    timeline->touched = true;
    return true;
}

static bool apply_outcome(struct timeline *timeline, const struct record *record,
                          struct fields *fields)
{
    struct segment *segment =
        record->type == RECORD_OUTCOME ? take_segment(timeline, fields) : NULL;
    struct outcome *outcome = take_outcome(fields);
    timeline->outcomes = memory_grow(timeline->outcomes, &timeline->outcome_capacity,
                                     timeline->outcome_count + 1, sizeof *timeline->outcomes);
    timeline->outcomes[timeline->outcome_count++] = outcome;
    if (fields->bad)
        return false;
    if (segment) {
        segment->outcome = outcome;
        segment->outcome_offset = record->offset;
    } else {
        timeline->baseline = outcome;
    }
    return true;
}

static bool apply_instructions(struct timeline *timeline, struct fields *fields)
{
    struct segment *segment = take_segment(timeline, fields);
    int64_t index = take_below(fields, INT64_MAX);
    const char *text = names_intern(&timeline->strings, take_text(fields));
    if (!fields->bad)
        *NAMES_ENTRY(&segment->inspected, segment->instructions, &index, sizeof index) = text;
    return !fields->bad;
}

static bool apply_file(struct packing *packing, struct fields *fields, uint64_t offset)
{
    const char *path = take_text(fields);
    if (fields->bad)
        return false;
    *NAMES_ENTRY(&packing->paths, packing->offsets, path, strlen(path)) = offset;
    return true;
}

static bool apply_pack(struct packing *packing, struct fields *fields)
{
    free(packing->obstacle);
    packing->obstacle = string_copy(take_optional_text(fields));
    strings_release(&packing->command);
    take_strings(fields, &packing->command);
    packing->present = !fields->bad;
    return packing->present;
}

static bool apply_general(struct timeline *timeline, const struct record *record, bool from_index)
{
    struct fields fields = record->fields;
    switch (record->type) {
    case RECORD_RECORDING:
        return apply_recording(timeline, &fields);
    case RECORD_HEADER:
        return apply_header(timeline, &fields);
    case RECORD_BRANCH:
        return apply_branch(timeline, &fields, from_index);
    case RECORD_INPUT:
        return apply_input(timeline, &fields);
    case RECORD_OUTPUT:
        return apply_output(timeline, &fields);
    case RECORD_NOTE:
        return apply_note(timeline, &fields);
    case RECORD_OUTCOME:
    case RECORD_BASELINE:
        return apply_outcome(timeline, record, &fields);
    case RECORD_FILE:
        return apply_file(&timeline->packing, &fields, record->offset);
    case RECORD_PACK:
        return apply_pack(&timeline->packing, &fields);
    case RECORD_MARKS:
        return marks_apply(timeline, &fields);
    case RECORD_INSTRUCTIONS:
        return apply_instructions(timeline, &fields);
    default:
        /* A later release may add records that this one can do without. */
        return record->type > RECORD_END;
    }
}

bool timeline_apply(struct timeline *timeline, const struct record *record, bool from_index)
{
    bool is_first = !timeline->has_recording && !timeline->parent;
    if (is_first != (record->type == RECORD_RECORDING))
        return false;
    struct fields fields = record->fields;
    timeline->closed = false;
    if (!from_index && record->type >= RECORD_OBSERVATION && record->type <= RECORD_DETAILS)
        return apply_part(timeline, (enum part)(record->type - RECORD_OBSERVATION), &fields,
                          record->offset);
    if (!from_index && record->type == RECORD_INDEX) {
        timeline->current = take_segment(timeline, &fields);
        timeline->closed_branch = timeline->current->number;
        return !fields.bad;
    }
    if (!from_index && record->type == RECORD_END) {
        timeline->closed = true;
        return true;
    }
    if (!apply_general(timeline, record, from_index))
        return false;
    timeline->general = memory_grow(timeline->general, &timeline->general_capacity,
                                    timeline->general_count + 1, sizeof *timeline->general);
    timeline->general[timeline->general_count++] = record->offset;
    return true;
}
