/* A timeline's lifetime, and what it knows without reading. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "private.h"

struct timeline *timeline_new(const char *name, struct timeline *parent, int64_t start)
{
    struct timeline *timeline = memory_allocate(1, sizeof *timeline);
    timeline->storage = (struct storage){.descriptor = -1, .name = string_copy(name)};
    /* Not the view through which a branch was reached, which need not last. */
    timeline->parent = parent ? parent->current->timeline : NULL;
    segment_add(timeline, parent ? parent->current : NULL, start);
    for (size_t i = 0; parent && i < parent->schema_count; i++)
        timeline_add_schema(timeline, schema_hold(parent->schemas[i]));
    return timeline;
}

static void release_content(struct timeline *timeline)
{
    while (timeline->segment_count)
        segment_free(timeline->segments[--timeline->segment_count]);
    while (timeline->schema_count)
        schema_drop(timeline->schemas[--timeline->schema_count]);
    while (timeline->outcome_count)
        outcome_free(timeline->outcomes[--timeline->outcome_count]);
    recording_release(&timeline->recording);
    inputs_release(&timeline->inputs);
    names_release(&timeline->header_lines);
    marked_files_release(&timeline->marked);
    names_release(&timeline->packing.paths);
    free(timeline->packing.offsets);
    free(timeline->packing.obstacle);
    strings_release(&timeline->packing.command);
    inputs_release(&timeline->packing.originals);
}

void timeline_reset(struct timeline *timeline)
{
    release_content(timeline);
    timeline->packing = (struct packing){0};
    timeline->notes.count = timeline->general_count = 0;
    timeline->has_recording = timeline->touched = timeline->closed = false;
    timeline->baseline = NULL;
    segment_add(timeline, NULL, 0);
}

void timeline_free(struct timeline *timeline)
{
    release_content(timeline);
    storage_release(&timeline->storage);
    spool_free(timeline->spool);
    log_free(timeline->log);
    names_release(&timeline->strings);
    sources_release(&timeline->sources);
    buffer_release(&timeline->reading);
    buffer_release(&timeline->writing);
    decision_release(&timeline->scratch);
    free(timeline->segments);
    free(timeline->schemas);
    free(timeline->outcomes);
    free(timeline->notes.items);
    free(timeline->side_notes.items);
    free(timeline->side_name);
    free(timeline->general);
    free(timeline->path);
    free(timeline->warning);
    free(timeline);
}

struct timeline *timeline_derive(struct timeline *parent, int64_t count, struct error *error)
{
    if (parent->log) {
        error_set(error, "%s is not a trace, so it has no command to run", parent->storage.name);
        return NULL;
    }
    if (count < 0 || count > timeline_answered(parent)) {
        error_set(error, "cannot go on from decision %" PRId64 ": only %" PRId64 " are answered",
                  count, timeline_answered(parent));
        return NULL;
    }
    struct timeline *timeline = timeline_new("a side run's temporary trace", parent, count);
    timeline->writable = true;
    /* No record may have the offset 0. */
    storage_append(&timeline->storage, TRACE_MAGIC, TRACE_MAGIC_SIZE);
    return timeline;
}

struct timeline *timeline_view(struct timeline *timeline, int branch)
{
    struct timeline *view = timeline_new(timeline->storage.name, timeline, 0);
    view->current = timeline->segments[branch];
    return view;
}

struct timeline *timeline_root(const struct timeline *timeline)
{
    struct timeline *root = timeline->current->timeline;
    while (root->parent)
        root = root->parent;
    return root;
}

ptrdiff_t timeline_find_schema(const struct timeline *timeline, const char *line)
{
    return names_find(&timeline->header_lines, line, strlen(line));
}

size_t timeline_add_schema(struct timeline *timeline, struct schema *schema)
{
    timeline->schemas = memory_grow(timeline->schemas, &timeline->schema_capacity,
                                    timeline->schema_count + 1, sizeof *timeline->schemas);
    timeline->schemas[timeline->schema_count] = schema;
    names_intern(&timeline->header_lines, schema->header.text);
    return timeline->schema_count++;
}

enum timeline_kind timeline_kind(const struct timeline *timeline)
{
    return timeline->kind;
}

const char *timeline_path(const struct timeline *timeline)
{
    return timeline->path;
}

const char *timeline_warning(const struct timeline *timeline)
{
    return timeline->warning;
}

bool timeline_is_damaged(const struct timeline *timeline)
{
    return timeline->damaged;
}

const struct recording *timeline_recording(const struct timeline *timeline)
{
    const struct timeline *root = timeline_root(timeline);
    return root->has_recording ? &root->recording : NULL;
}

struct inputs *timeline_inputs(struct timeline *timeline)
{
    return &timeline_root(timeline)->inputs;
}

int64_t timeline_count(const struct timeline *timeline)
{
    return timeline->current->count;
}

int64_t timeline_answered(const struct timeline *timeline)
{
    return segment_answered(timeline->current);
}

size_t timeline_schema_count(const struct timeline *timeline)
{
    return timeline->schema_count;
}

const struct schema *timeline_schema(const struct timeline *timeline, size_t number)
{
    return timeline->schemas[number];
}

const struct schema *const *timeline_schemas(const struct timeline *timeline)
{
    return (const struct schema *const *)timeline->schemas;
}

unsigned timeline_advisors(const struct timeline *timeline)
{
    unsigned advisors = 0;
    for (size_t i = 0; i < timeline->schema_count; i++)
        advisors |= ADVISOR_BIT(timeline->schemas[i]->advisor->kind);
    return advisors;
}

const struct buffer *timeline_output(struct timeline *timeline)
{
    return &timeline->current->output;
}

const struct outcome *timeline_outcome(const struct timeline *timeline)
{
    return segment_outcome(timeline->current);
}

const struct outcome *timeline_baseline(const struct timeline *timeline)
{
    while (!timeline->baseline && timeline->parent)
        timeline = timeline->parent;
    return timeline->baseline;
}

int timeline_branch_count(const struct timeline *timeline)
{
    return (int)timeline->segment_count;
}

int timeline_current_branch(const struct timeline *timeline)
{
    return timeline->current->number;
}

struct branch timeline_branch(const struct timeline *timeline, int number)
{
    const struct segment *segment = timeline->segments[number];
    return (struct branch){
        .parent = number ? segment->parent->number : -1,
        .start = segment->start,
        .count = segment->count,
        .outcome = segment_outcome(segment),
    };
}

void timeline_select_branch(struct timeline *timeline, int number)
{
    if (number >= 0 && number < timeline_branch_count(timeline))
        timeline->current = timeline->segments[number];
}
