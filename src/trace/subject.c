/* Reading a decision's subject, and finding its candidates. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "subject_reader.h"

static uint64_t read_live(struct subject_reader *reader, json_t *object)
{
    const char *text = json_string_value(json_object_get(object, "live"));
    size_t digits = text ? strspn(text, "0123456789abcdef") : 0;
    if (digits && digits <= LIVE_RANGE_CELLS / 4 && !text[digits])
        return strtoull(text, NULL, 16);
    subject_reader_fail(reader, "live", "a mask in hexadecimal");
    return 0;
}

static void read_lines(struct subject_reader *reader, json_t *object, struct live_range *range)
{
    json_t *lines = subject_read_array(reader, object, "lines", KEY_OPTIONAL);
    range->line_count = json_array_size(lines);
    range->file =
        subject_read_text(reader, object, "file", range->line_count ? KEY_REQUIRED : KEY_OPTIONAL);
    if (range->line_count)
        range->lines = subject_reader_allocate(reader, range->line_count, sizeof *range->lines);
    for (size_t i = 0; i < range->line_count; i++) {
        json_int_t line = json_integer_value(json_array_get(lines, i));
        if (line <= (i ? range->lines[i - 1] : 0) || line > UINT32_MAX)
            subject_reader_fail(reader, "lines", "a list of ascending lines");
        range->lines[i] = (uint32_t)line;
    }
}

static struct live_range read_range(struct subject_reader *reader, json_t *object)
{
    struct live_range range = {0};
    range.number = subject_read_count(reader, object, "register", KEY_REQUIRED);
    int64_t original = subject_read_index(reader, object, "original");
    range.original = original < 0 ? range.number : (uint32_t)original;
    range.register_class = subject_read_text(reader, object, "class", KEY_REQUIRED);
    range.weight = json_is_null(json_object_get(object, "weight"))
                       ? INFINITY
                       : subject_read_real(reader, object, "weight");
    range.uses = subject_read_count(reader, object, "uses", KEY_REQUIRED);
    range.live = read_live(reader, object);
    range.variables = subject_read_variables(reader, object);
    read_lines(reader, object, &range);
    return range;
}

static struct register_candidate read_candidate(struct subject_reader *reader, json_t *object)
{
    struct register_candidate candidate = {0};
    candidate.position = subject_read_count(reader, object, "position", KEY_REQUIRED);
    candidate.name = subject_read_text(reader, object, "register", KEY_REQUIRED);
    json_t *evicts = subject_read_array(reader, object, "evicts", KEY_REQUIRED);
    candidate.evict_count = json_array_size(evicts);
    candidate.evicts =
        subject_reader_allocate(reader, candidate.evict_count, sizeof *candidate.evicts);
    for (size_t i = 0; i < candidate.evict_count && !reader->failed; i++)
        candidate.evicts[i] = read_range(reader, json_array_get(evicts, i));
    return candidate;
}

static void read_eviction(struct subject_reader *reader, struct decision_subject *subject)
{
    json_t *list = subject_read_array(reader, reader->root, "candidates", KEY_REQUIRED);
    subject->order_count = subject_read_count(reader, reader->root, "order", KEY_REQUIRED);
    subject->own_position = subject_read_index(reader, reader->root, "own");
    if (subject->own_position >= subject->order_count)
        subject_reader_fail(reader, "own", "a position of the order");
    subject->candidate_count = json_array_size(list);
    struct register_candidate *candidates =
        subject_reader_allocate(reader, subject->candidate_count, sizeof *candidates);
    for (size_t i = 0; i < subject->candidate_count && !reader->failed; i++) {
        candidates[i] = read_candidate(reader, json_array_get(list, i));
        if (candidates[i].position >= subject->order_count ||
            (i && candidates[i].position <= candidates[i - 1].position))
            subject_reader_fail(reader, "position", "a later position of the order");
    }
    subject->candidates = candidates;
}

static void read_facts(struct subject_reader *reader, struct priority_facts *facts)
{
    json_t *root = reader->root;
    facts->priority = subject_read_count(reader, root, "priority", KEY_REQUIRED);
    facts->size = subject_read_count(reader, root, "size", KEY_REQUIRED);
    facts->class_priority = subject_read_count(reader, root, "class_priority", KEY_OPTIONAL);
    facts->hinted = subject_read_flag(reader, root, "hinted");
    facts->class_first = subject_read_flag(reader, root, "class_first");
    facts->bottom_up = subject_read_flag(reader, root, "bottom_up");
}

struct decision_subject *subject_parse(const char *text, size_t length, struct error *error)
{
    struct subject_reader reader = subject_reader_start(text, length, error);
    struct decision_subject subject = {.own_position = -1};
    json_t *range = json_object_get(reader.root, "range");
    if (!json_is_object(range))
        subject_reader_fail(&reader, "range", "an object");
    subject.range = read_range(&reader, range);
    subject.is_eviction = json_object_get(reader.root, "candidates") != NULL;
    subject.is_priority = json_object_get(reader.root, "priority") != NULL;
    if (subject.is_eviction)
        read_eviction(&reader, &subject);
    if (subject.is_priority)
        read_facts(&reader, &subject.facts);
    subject.storage = subject_reader_finish(&reader);
    return subject.storage ? memory_copy(&subject, sizeof subject) : NULL;
}

void subject_free(struct decision_subject *subject)
{
    if (subject)
        subject_storage_free(subject->storage);
    free(subject);
}

const struct register_candidate *subject_at_position(const struct decision_subject *subject,
                                                     size_t position)
{
    for (size_t i = 0; i < subject->candidate_count; i++)
        if (subject->candidates[i].position == position)
            return &subject->candidates[i];
    return NULL;
}

const struct register_candidate *subject_find_register(const struct decision_subject *subject,
                                                       const char *name)
{
    name += *name == '%' || *name == '$';
    for (size_t i = 0; i < subject->candidate_count; i++)
        if (strcasecmp(subject->candidates[i].name, name) == 0)
            return &subject->candidates[i];
    return NULL;
}

size_t subject_count_left_out(const struct decision_subject *subject, size_t width)
{
    size_t columns = width ? width - 1 : 0;
    return subject->order_count > columns ? subject->order_count - columns : 0;
}
