/* What identifies a decision across compiles, and a compiler's state within one. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "private.h"

/* The decisions of one segment that share a call, or that each start a visit of one context. */
struct group {
    int64_t *indexes; /* ascending */
    size_t count;
    size_t capacity;
};

/* Occurrences are counted when they are asked for, since an earlier site may still arrive. */
struct catalog {
    struct names names;
    struct group *groups;
    int64_t end; /* the first decision that it does not cover */
    struct buffer name;
};

void keys_forget(struct segment *segment)
{
    struct catalog *catalog = segment->catalog;
    if (!catalog)
        return;
    for (size_t i = 0; i < catalog->names.count; i++)
        free(catalog->groups[i].indexes);
    free(catalog->groups);
    names_release(&catalog->names);
    buffer_release(&catalog->name);
    free(catalog);
    segment->catalog = NULL;
}

static void append_number(struct buffer *key, int64_t number)
{
    buffer_append_byte(key, ' ');
    number_format(number_from_integer(number), key);
}

/* The length goes first, since a name can hold any separator. */
static void append_name(struct buffer *key, const char *name, size_t length)
{
    append_number(key, (int64_t)length);
    buffer_append_byte(key, ':');
    buffer_append(key, name, length);
}

/* ThinLTO adds .llvm.N, a hash of the module, to the local symbols that it promotes. */
static void append_symbol(struct buffer *key, const char *symbol)
{
    static const char mark[] = ".llvm.";
    for (const char *at = strstr(symbol, mark); at; at = strstr(at + 1, mark)) {
        const char *digits = at + strlen(mark);
        const char *rest = digits + strspn(digits, "0123456789");
        if (rest > digits && (!*rest || *rest == '.')) {
            append_number(key, (at - symbol) + (int64_t)strlen(rest));
            buffer_append_byte(key, ':');
            buffer_append(key, symbol, (size_t)(at - symbol));
            buffer_append_text(key, rest);
            return;
        }
    }
    append_name(key, symbol, strlen(symbol));
}

static void name_call(const struct decision *decision, struct buffer *key)
{
    buffer_assign(key, "call", strlen("call"));
    append_number(key, decision->module);
    append_symbol(key, decision->site.caller);
    append_symbol(key, decision->site.callee);
}

static void name_context(const struct decision *decision, struct buffer *key)
{
    const char *advisor = decision->schema->advisor->name;
    buffer_assign(key, advisor, strlen(advisor));
    append_number(key, decision->module);
    append_name(key, decision->context, strlen(decision->context));
}

static size_t count_before(const struct group *group, int64_t index)
{
    return memory_count_below(group->indexes, group->count, sizeof index, index);
}

/* Puts the decision in the group that `name` names. */
static void enter(struct catalog *catalog, int64_t index)
{
    struct group *group =
        NAMES_ENTRY(&catalog->names, catalog->groups, catalog->name.data, catalog->name.length);
    size_t at = count_before(group, index);
    group->indexes = memory_grow(group->indexes, &group->capacity, group->count + 1, sizeof index);
    memmove(group->indexes + at + 1, group->indexes + at, (group->count++ - at) * sizeof index);
    group->indexes[at] = index;
}

/* NULL for a damaged decision, which whoever asks for it hears of from timeline_get. */
static const struct decision *peek(struct segment *segment, int64_t index)
{
    struct timeline *timeline = segment->timeline;
    return segment_get(segment, index, timeline, &timeline->scratch, NULL) ? &timeline->scratch
                                                                           : NULL;
}

static void enter_call(struct catalog *catalog, const struct decision *decision)
{
    if (!decision || !decision->has_site)
        return;
    name_call(decision, &catalog->name);
    enter(catalog, decision->index);
}

void keys_add_site(struct segment *owner, int64_t index)
{
    if (owner->catalog && index < owner->catalog->end)
        enter_call(owner->catalog, peek(owner, index));
}

static const struct catalog *catalog_up_to(struct segment *segment, int64_t end)
{
    if (!segment->catalog) {
        segment->catalog = memory_allocate(1, sizeof *segment->catalog);
        segment->catalog->end = segment->first_observed;
    }
    struct catalog *catalog = segment->catalog;
    for (; catalog->end < end; catalog->end++) {
        const struct decision *decision = peek(segment, catalog->end);
        enter_call(catalog, decision);
        if (decision && decision->observation == 0) {
            name_context(decision, &catalog->name);
            enter(catalog, catalog->end);
        }
    }
    return catalog;
}

struct members {
    int64_t count;
    int64_t last; /* -1 if there are none */
};

/* Those of the first `end` decisions that are in the group of that name. */
static struct members find_members(struct segment *segment, int64_t end, const struct buffer *name)
{
    struct members members = {.last = -1};
    for (; segment; segment = segment->parent) {
        if (end <= segment->first_observed)
            continue;
        const struct catalog *catalog = catalog_up_to(segment, end);
        ptrdiff_t number = names_find(&catalog->names, name->data, name->length);
        size_t count = number < 0 ? 0 : count_before(&catalog->groups[number], end);
        if (count && !members.count)
            members.last = catalog->groups[number].indexes[count - 1];
        members.count += (int64_t)count;
        end = segment->first_observed;
    }
    return members;
}

int64_t timeline_earlier_call(struct timeline *timeline, int64_t index)
{
    const struct decision *decision = peek(timeline->current, index);
    if (!decision || !decision->has_site)
        return -1;
    struct buffer name = {0};
    name_call(decision, &name);
    int64_t last = find_members(timeline->current, index, &name).last;
    buffer_release(&name);
    return last;
}

void timeline_position_key(struct timeline *timeline, const struct decision *decision,
                           struct buffer *key)
{
    /* Counting the visits may reuse the decision's storage. */
    int64_t number = decision->observation;
    name_context(decision, key);
    int64_t visits = find_members(timeline->current, decision->index + 1, key).count;
    append_number(key, visits ? visits - 1 : 0);
    append_number(key, number);
}

bool timeline_key(struct timeline *timeline, int64_t index, struct buffer *key)
{
    struct segment *segment = timeline->current;
    const struct decision *decision =
        index >= 0 && index < segment->count ? peek(segment, index) : NULL;
    buffer_clear(key);
    if (!decision) {
        buffer_printf(key, "unreadable %" PRId64, index);
        return false;
    }
    if (decision->has_site) {
        name_call(decision, key);
        append_number(key, find_members(segment, index, key).count);
        return true;
    }
    bool lacks_site = decision_lacks_site(decision);
    timeline_position_key(timeline, decision, key);
    return !lacks_site;
}

static uint64_t hash_advice(struct segment *segment, int64_t index, uint64_t hash)
{
    if (segment->timeline->log) {
        const struct decision *decision = peek(segment, index);
        if (decision && decision->advice)
            return hash_bytes(hash, decision->advice, decision->schema->advice->size);
        return hash_mix(hash);
    }
    struct fields fields;
    if (!segment_read(segment, index, PART_ADVICE, &fields, NULL))
        return hash_mix(hash);
    size_t size = 0;
    take_optional_text(&fields);
    const uint8_t *advice = take_bytes(&fields, &size);
    return hash_bytes(hash, advice, size);
}

static uint64_t path_hash(struct segment *segment, int64_t count)
{
    if (count <= 0)
        return 0;
    segment = segment_owner(segment, count - 1, PART_ADVICE);
    size_t needed = (size_t)(count - segment->start);
    segment->hashes =
        memory_grow(segment->hashes, &segment->hash_capacity, needed, sizeof *segment->hashes);
    for (size_t i = segment->hash_count; i < needed; segment->hash_count = ++i) {
        uint64_t before = i ? segment->hashes[i - 1] : path_hash(segment, segment->start);
        segment->hashes[i] = hash_advice(segment, segment->start + (int64_t)i, before);
    }
    return segment->hashes[needed - 1];
}

uint64_t timeline_path_hash(struct timeline *timeline, int64_t count)
{
    int64_t answered = timeline_answered(timeline);
    return path_hash(timeline->current, count < answered ? count : answered);
}
