/* Writes one branch as a trace of its own. */
#include "mlgodb/trace/branch_names.h"
#include "mlgodb/trace/transcribe.h"
#include "private.h"

/* Those of the branch itself, and those on decisions that it shares. */
static bool copy_notes(struct timeline *to, const struct segment *segment, struct error *error)
{
    const struct segment *own = segment;
    for (int64_t end = INT64_MAX; segment; segment = segment->parent) {
        for (size_t i = 0; i < timeline_note_count(segment->timeline); i++) {
            const struct note *note = timeline_note(segment->timeline, i);
            if (note->branch == segment->number && note->index < end &&
                (note->index != BRANCH_NAME_INDEX || segment == own) &&
                !timeline_add_note(to, note->index, note->text, error))
                return false;
        }
        end = end < segment->first_observed ? end : segment->first_observed;
    }
    return true;
}

static bool copy_instructions(struct timeline *to, struct timeline *from, struct error *error)
{
    for (int64_t i = 0; i < timeline_count(from); i++) {
        const char *text = timeline_instructions(from, i);
        if (text && !timeline_set_instructions(to, i, text, error))
            return false;
    }
    return true;
}

static bool copy_branch(struct timeline *to, struct timeline *from, struct error *error)
{
    bool copied =
        timeline_add_inputs(to, timeline_inputs(from), error) && transcribe_rest(to, from, error);
    const struct buffer *output = timeline_output(from);
    const struct outcome *outcome = timeline_outcome(from);
    const struct outcome *baseline = timeline_baseline(from);
    return copied && copy_instructions(to, from, error) && copy_notes(to, from->current, error) &&
           timeline_add_output(to, output->data, output->length, error) &&
           (!outcome || timeline_set_outcome(to, outcome, error)) &&
           (!baseline || timeline_set_baseline(to, baseline, error));
}

static bool save_branch(struct timeline *timeline, int descriptor, const char *name,
                        struct error *error)
{
    struct timeline *copy = timeline_new_trace(name, descriptor);
    copy->durable = false;
    put_recording(timeline_begin(copy, RECORD_RECORDING), timeline_recording(timeline));
    bool saved = timeline_commit(copy, false, error) && copy_branch(copy, timeline, error) &&
                 index_write(copy, error) && storage_flush(&copy->storage, error);
    timeline_free(copy);
    return saved;
}

bool timeline_save(struct timeline *timeline, const char *path, bool force, struct error *error)
{
    if (!timeline_recording(timeline))
        return FAIL(error, "%s is not a trace", timeline->storage.name);
    return timeline_index_all(timeline, error) &&
           trace_write_atomically(timeline, path, force, save_branch, error);
}
