/* Adds records to a trace. */
#include <inttypes.h>
#include <string.h>

#include "private.h"

struct buffer *timeline_begin(struct timeline *timeline, enum record_type type)
{
    record_begin(&timeline->writing, type);
    return &timeline->writing;
}

static bool check_writable(const struct timeline *timeline, struct error *error)
{
    return timeline->writable || FAIL(error, "%s is open only for reading", timeline->storage.name);
}

bool timeline_commit(struct timeline *timeline, bool flush, struct error *error)
{
    struct storage *storage = &timeline->storage;
    struct record record;
    if (!check_writable(timeline, error) ||
        !record_append(storage, &timeline->writing, &record, error))
        return false;
    if (!(flush ? timeline_flush(timeline, error) : storage_relieve(storage, error))) {
        storage_retract(storage, record.offset);
        return false;
    }
    return timeline_apply(timeline, &record, false) || record_refuse(storage, record.offset, error);
}

bool timeline_flush(struct timeline *timeline, struct error *error)
{
    return timeline->durable ? storage_flush(&timeline->storage, error)
                             : storage_relieve(&timeline->storage, error);
}

static struct buffer *begin_on_branch(struct segment *segment, enum record_type type)
{
    struct buffer *out = timeline_begin(segment->timeline, type);
    put_unsigned(out, (uint64_t)segment->number);
    return out;
}

static struct buffer *begin_part(struct segment *segment, int64_t index, enum record_type type)
{
    struct buffer *out = begin_on_branch(segment, type);
    put_unsigned(out, (uint64_t)index);
    return out;
}

static bool record_schema(struct timeline *timeline, const struct schema *schema, size_t *number,
                          struct error *error)
{
    ptrdiff_t known = timeline_find_schema(timeline, schema->header.text);
    *number = known < 0 ? timeline->schema_count : (size_t)known;
    if (known >= 0)
        return true;
    if (timeline->parent) {
        /* Nobody reads a derived timeline's file, so parsing the line again can be saved. */
        timeline_add_schema(timeline, schema_hold(schema));
        return true;
    }
    put_text(timeline_begin(timeline, RECORD_HEADER), schema->header.text);
    return timeline_commit(timeline, false, error);
}

bool timeline_observe(struct timeline *timeline, const struct observation *observation,
                      struct error *error)
{
    int64_t index = timeline_count(timeline);
    size_t schema = 0;
    if (!check_writable(timeline, error))
        return false;
    if (timeline_answered(timeline) != index)
        return FAIL(error, "decision %" PRId64 " has not been answered", index - 1);
    if (!record_schema(timeline, observation->schema, &schema, error))
        return false;
    struct buffer *out = begin_part(timeline->current, index, RECORD_OBSERVATION);
    put_unsigned(out, schema);
    put_unsigned(out, (uint64_t)observation->module);
    put_text(out, observation->context ? observation->context : "");
    put_signed(out, observation->number);
    put_unsigned(out, observation->default_misplaced);
    put_bytes(out, observation->bytes, observation->schema->header.observation_size);
    if (observation->own_advice)
        put_bytes(out, observation->own_advice, observation->schema->advice->size);
    if (!timeline_commit(timeline, false, error))
        return false;
    timeline->current->waiting = timeline->schemas[schema];
    return true;
}

bool timeline_advise(struct timeline *timeline, const void *advice, const void *suggested,
                     const char *by, struct error *error)
{
    struct segment *segment = timeline->current;
    int64_t index = segment->count - 1;
    if (!check_writable(timeline, error))
        return false;
    if (segment_answered(segment) != index)
        return FAIL(error, "no decision is waiting for advice");
    if (!segment->waiting && !timeline_get(timeline, index, &timeline->scratch, error))
        return false;
    const struct schema *schema = segment->waiting ? segment->waiting : timeline->scratch.schema;
    if (!schema->advice)
        return FAIL(error, "the header of decision %" PRId64 " names no advice", index);
    struct buffer *out = begin_part(segment, index, RECORD_ADVICE);
    put_text(out, by);
    put_bytes(out, advice, schema->advice->size);
    put_bytes(out, suggested, suggested ? schema->advice->size : 0);
    return timeline_commit(timeline, true, error);
}

static bool check_index(const struct timeline *timeline, int64_t index, struct error *error)
{
    return check_writable(timeline, error) && ((index >= 0 && index < timeline_count(timeline)) ||
                                               FAIL(error, "there is no decision %" PRId64, index));
}

static bool is_same_call(const struct site *left, const struct site *right)
{
    return !strcmp(left->caller, right->caller ? right->caller : "") &&
           !strcmp(left->callee, right->callee ? right->callee : "");
}

/* Fills the gaps in `site` from what is known, and says whether it adds anything. */
static bool merge_site(struct site *site, const struct site *known)
{
    bool adds_details =
        (site->depth && !known->depth) || (site_has_details(site) && !site_has_details(known));
    bool adds_reason = site->reason && !known->reason;
    bool adds_place = site->file && !known->file;
    struct site merged = adds_details ? *site : *known;
    const struct site *placed = known->file ? known : site;
    merged.file = placed->file;
    merged.line = placed->line;
    merged.column = placed->column;
    if (!merged.reason)
        merged.reason = known->reason ? known->reason : site->reason;
    *site = merged;
    return adds_details || adds_reason || adds_place;
}

bool timeline_set_site(struct timeline *timeline, int64_t index, const struct site *site,
                       struct error *error)
{
    if (!check_index(timeline, index, error))
        return false;
    struct segment *owner = segment_owner(timeline->current, index, PART_SITE);
    if (owner->timeline != timeline)
        return true;
    struct site merged = *site;
    bool is_first = !*segment_slot(owner, index, PART_SITE);
    if (!is_first) {
        struct fields fields;
        if (!segment_read(owner, index, PART_SITE, &fields, error))
            return false;
        struct site known = take_site(&fields, &timeline->strings);
        if (!is_same_call(&known, site))
            keys_forget(owner);
        else if (!merge_site(&merged, &known))
            return true;
    }
    put_site(begin_part(owner, index, RECORD_SITE), &merged);
    if (!timeline_commit(timeline, false, error))
        return false;
    marks_note_site(timeline, &merged);
    if (is_first)
        keys_add_site(owner, index);
    return true;
}

/* Leaves `*owner` NULL where the details are a parent timeline's. */
static bool read_details(struct timeline *timeline, int64_t index, struct segment **owner,
                         struct details *details, struct error *error)
{
    *owner = NULL;
    *details = (struct details){0};
    if (!check_index(timeline, index, error))
        return false;
    struct segment *found = segment_owner(timeline->current, index, PART_DETAILS);
    if (found->timeline != timeline)
        return true;
    *owner = found;
    struct fields fields;
    if (!*segment_slot(found, index, PART_DETAILS))
        return true;
    if (!segment_read(found, index, PART_DETAILS, &fields, error))
        return false;
    *details = take_details(&fields);
    return true;
}

static bool write_details(struct segment *owner, int64_t index, const struct details *details,
                          struct error *error)
{
    put_details(begin_part(owner, index, RECORD_DETAILS), details);
    return timeline_commit(owner->timeline, false, error);
}

bool timeline_set_block_count(struct timeline *timeline, int64_t index, int64_t count,
                              struct error *error)
{
    struct segment *owner;
    struct details details;
    if (!read_details(timeline, index, &owner, &details, error))
        return false;
    if (!owner || details.number)
        return true;
    details.number = count;
    return write_details(owner, index, &details, error);
}

bool timeline_set_subject(struct timeline *timeline, int64_t index, const char *subject,
                          bool nameless, struct error *error)
{
    struct segment *owner;
    struct details details;
    if (!read_details(timeline, index, &owner, &details, error))
        return false;
    if (!owner || (details.subject && (nameless || !details.number)))
        return true;
    details.number = nameless;
    details.subject = subject;
    return write_details(owner, index, &details, error);
}

bool timeline_set_recount(struct timeline *timeline, int64_t index, const char *recount,
                          struct error *error)
{
    struct segment *owner;
    struct details details;
    if (!read_details(timeline, index, &owner, &details, error))
        return false;
    if (!owner || (details.recount && strlen(details.recount) >= strlen(recount)))
        return true;
    details.recount = recount;
    return write_details(owner, index, &details, error);
}

bool timeline_set_instructions(struct timeline *timeline, int64_t index, const char *text,
                               struct error *error)
{
    if (!check_index(timeline, index, error))
        return false;
    struct segment *owner = segment_owner(timeline->current, index, PART_DETAILS);
    if (owner->timeline != timeline || timeline_instructions(timeline, index))
        return true;
    put_text(begin_part(owner, index, RECORD_INSTRUCTIONS), text);
    return timeline_commit(timeline, true, error);
}

bool timeline_start_branch(struct timeline *timeline, int64_t index, struct error *error)
{
    if (!check_index(timeline, index, error))
        return false;
    begin_part(timeline->current, index, RECORD_BRANCH);
    return timeline_commit(timeline, false, error);
}

bool timeline_add_inputs(struct timeline *timeline, const struct inputs *inputs,
                         struct error *error)
{
    struct timeline *root = timeline_root(timeline);
    /* A pack has all its inputs, and runs would name their unpacked copies. */
    if ((root != timeline && !root->writable) || root->packing.present)
        return true;
    for (size_t i = 0; i < inputs->paths.count; i++) {
        const struct name *path = &inputs->paths.items[i];
        if (names_find(&root->inputs.paths, path->text, path->length) >= 0)
            continue;
        struct buffer *out = timeline_begin(root, RECORD_INPUT);
        put_text(out, path->text);
        put_text(out, inputs->items[i].digest.text);
        if (!timeline_commit(root, false, error))
            return false;
    }
    return true;
}

bool timeline_add_output(struct timeline *timeline, const void *bytes, size_t size,
                         struct error *error)
{
    if (!size)
        return true;
    put_bytes(begin_on_branch(timeline->current, RECORD_OUTPUT), bytes, size);
    return timeline_commit(timeline, false, error);
}

bool timeline_set_outcome(struct timeline *timeline, const struct outcome *outcome,
                          struct error *error)
{
    put_outcome(begin_on_branch(timeline->current, RECORD_OUTCOME), outcome);
    return timeline_commit(timeline, true, error);
}

bool timeline_set_baseline(struct timeline *timeline, const struct outcome *outcome,
                           struct error *error)
{
    put_outcome(timeline_begin(timeline, RECORD_BASELINE), outcome);
    return timeline_commit(timeline, true, error);
}
