#include <stdlib.h>
#include <string.h>

#include "private.h"

struct segment *segment_add(struct timeline *timeline, struct segment *parent, int64_t start)
{
    struct segment *segment = memory_allocate(1, sizeof *segment);
    segment->timeline = timeline;
    segment->parent = parent;
    segment->number = (int)timeline->segment_count;
    segment->start = segment->count = start;
    segment->first_observed = start + (segment->number > 0);
    segment_extend(segment, segment->first_observed);
    timeline->segments = memory_grow(timeline->segments, &timeline->segment_capacity,
                                     timeline->segment_count + 1, sizeof *timeline->segments);
    timeline->segments[timeline->segment_count++] = segment;
    timeline->current = segment;
    return segment;
}

void segment_free(struct segment *segment)
{
    keys_forget(segment);
    free(segment->entries);
    free(segment->hashes);
    names_release(&segment->inspected);
    free(segment->instructions);
    buffer_release(&segment->output);
    free(segment);
}

void segment_extend(struct segment *segment, int64_t count)
{
    size_t had = (size_t)(segment->count - segment->start);
    size_t needed = (size_t)(count - segment->start);
    segment->entries =
        memory_grow(segment->entries, &segment->entry_capacity, needed, sizeof *segment->entries);
    memset(segment->entries + had, 0, (needed - had) * sizeof *segment->entries);
    segment->count = count;
}

struct segment *segment_owner(struct segment *segment, int64_t index, enum part part)
{
    while (segment->parent &&
           index < (part == PART_ADVICE ? segment->start : segment->first_observed))
        segment = segment->parent;
    return segment;
}

uint64_t *segment_slot(const struct segment *owner, int64_t index, enum part part)
{
    return &owner->entries[index - owner->start].offsets[part];
}

int64_t segment_answered(const struct segment *segment)
{
    if (segment->timeline->log)
        return log_answered(segment->timeline->log);
    bool waits =
        segment->count > segment->start && !*segment_slot(segment, segment->count - 1, PART_ADVICE);
    return segment->count - waits;
}

const struct outcome *segment_outcome(const struct segment *segment)
{
    if (segment->outcome && segment->count > segment->start)
        for (enum part part = PART_OBSERVATION; part <= PART_ADVICE; part++)
            if (*segment_slot(segment, segment->count - 1, part) > segment->outcome_offset)
                return NULL;
    return segment->outcome;
}
