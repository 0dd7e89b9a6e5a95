/* Reading the records about machine code: a range's instructions, and a function's allocation. */
#include <stdlib.h>
#include <string.h>

#include "subject_reader.h"

/* What LLVM charges for each kind of instruction, unless its hidden options say otherwise. */
static const struct {
    const char *key;
    double weight;
} costs[] = {
    {"copies", 0.2},    {"loads", 4},          {"stores", 1},
    {"load_stores", 5}, {"cheap_remats", 0.2}, {"expensive_remats", 1},
};

static struct machine_place read_place(struct subject_reader *reader, json_t *object)
{
    struct machine_place place = {0};
    place.block = subject_read_count(reader, object, "block", KEY_REQUIRED);
    place.frequency = subject_read_real(reader, object, "frequency");
    place.depth = subject_read_count(reader, object, "depth", KEY_REQUIRED);
    place.loop_line = subject_read_count(reader, object, "loop_line", KEY_OPTIONAL);
    place.loop_file = subject_read_text(reader, object, "loop_file",
                                        place.loop_line ? KEY_REQUIRED : KEY_OPTIONAL);
    place.line = subject_read_count(reader, object, "line", KEY_OPTIONAL);
    place.file =
        subject_read_text(reader, object, "file", place.line ? KEY_REQUIRED : KEY_OPTIONAL);
    return place;
}

struct range_instructions *range_instructions_parse(const char *text, size_t length,
                                                    struct error *error)
{
    struct subject_reader reader = subject_reader_start(text, length, error);
    struct range_instructions all = {0};
    all.number = subject_read_count(&reader, reader.root, "register", KEY_REQUIRED);
    json_t *list = subject_read_array(&reader, reader.root, "instructions", KEY_REQUIRED);
    all.count = json_array_size(list);
    all.items = subject_reader_allocate(&reader, all.count, sizeof *all.items);
    for (size_t i = 0; i < all.count && !reader.failed; i++) {
        json_t *object = json_array_get(list, i);
        all.items[i].text = subject_read_text(&reader, object, "text", KEY_REQUIRED);
        all.items[i].defines = subject_read_flag(&reader, object, "defines");
        all.items[i].place = read_place(&reader, object);
    }
    all.storage = subject_reader_finish(&reader);
    return all.storage ? memory_copy(&all, sizeof all) : NULL;
}

void range_instructions_free(struct range_instructions *instructions)
{
    if (instructions)
        subject_storage_free(instructions->storage);
    free(instructions);
}

const char *spill_kind_name(enum spill_kind kind)
{
    static const char *const names[SPILL_KINDS] = {"spill", "reload", "folded spill",
                                                   "folded reload"};
    return names[kind];
}

static enum spill_kind read_kind(struct subject_reader *reader, json_t *object)
{
    const char *name = json_string_value(json_object_get(object, "kind"));
    for (enum spill_kind kind = 0; name && kind < SPILL_KINDS; kind++)
        if (strcmp(name, spill_kind_name(kind)) == 0)
            return kind;
    subject_reader_fail(reader, "kind", "a kind of spill or reload");
    return SPILL_STORE;
}

struct allocation *allocation_parse(const char *text, size_t length, struct error *error)
{
    struct subject_reader reader = subject_reader_start(text, length, error);
    struct allocation allocation = {0};
    allocation.function = subject_read_text(&reader, reader.root, "name", KEY_REQUIRED);
    json_t *counts = json_object_get(reader.root, "counts");
    for (size_t i = 0; i < COUNT_OF(costs); i++)
        allocation.score += costs[i].weight * subject_read_real(&reader, counts, costs[i].key);
    json_t *list = subject_read_array(&reader, reader.root, "spills", KEY_REQUIRED);
    allocation.spill_count = json_array_size(list);
    allocation.spills =
        subject_reader_allocate(&reader, allocation.spill_count, sizeof *allocation.spills);
    for (size_t i = 0; i < allocation.spill_count && !reader.failed; i++) {
        json_t *object = json_array_get(list, i);
        struct spill *spill = &allocation.spills[i];
        spill->kind = read_kind(&reader, object);
        spill->place = read_place(&reader, object);
        spill->original = subject_read_index(&reader, object, "original");
        spill->variables = subject_read_variables(&reader, object);
    }
    allocation.storage = subject_reader_finish(&reader);
    return allocation.storage ? memory_copy(&allocation, sizeof allocation) : NULL;
}

void allocation_free(struct allocation *allocation)
{
    if (allocation)
        subject_storage_free(allocation->storage);
    free(allocation);
}
