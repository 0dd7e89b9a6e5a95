#include <stdlib.h>
#include <string.h>

#include "advisors.h"

bool spec_is_scalar(const struct tensor_spec *spec, const char *name, enum element_type type)
{
    return spec && spec->type == type && spec->count == 1 && strcmp(spec->name, name) == 0;
}

const struct tensor_spec *schema_find_integer(const struct schema *schema, const char *name)
{
    const struct tensor_spec *spec = header_find(&schema->header, name);
    return spec_is_scalar(spec, name, ELEMENT_INT64) ? spec : NULL;
}

struct schema *schema_new(const char *line, size_t length, struct error *error)
{
    struct schema *schema = memory_allocate(1, sizeof *schema);
    struct header *header = &schema->header;
    if (!header_parse(header, line, length, error)) {
        free(schema);
        return NULL;
    }
    schema->references = 1;
    schema->feature_count = header->feature_count;
    schema->mask = header_find(header, "mask");
    schema->advice = header->advice;
    if (!header->advice && header->feature_count > 0)
        schema->advice = &header->features[header->feature_count - 1];

    enum advisor_kind kind = ADVISOR_INLINE;
    while (!advisor_get(kind)->recognise(schema))
        kind++;
    schema->advisor = advisor_get(kind);
    if (kind != ADVISOR_UNKNOWN && !header->advice)
        schema->feature_count--;
    return schema;
}

struct schema *schema_hold(const struct schema *schema)
{
    /* The count is the one thing that changes after parsing. */
    struct schema *held = (struct schema *)schema;
    held->references++;
    return held;
}

void schema_drop(struct schema *schema)
{
    if (!schema || --schema->references > 0)
        return;
    header_release(&schema->header);
    free(schema);
}

bool schema_advice_is_separate(const struct schema *schema)
{
    return schema->header.advice || schema->feature_count < schema->header.feature_count;
}

bool position_is_legal(const struct schema *schema, const void *features, size_t position)
{
    const struct tensor_spec *mask = schema->mask;
    if (mask->type != ELEMENT_INT64)
        return number_to_real(feature_get(mask, features, position)) != 0;
    int64_t value;
    memcpy(&value, (const char *)features + mask->offset + position * sizeof value, sizeof value);
    return value != 0;
}

size_t schema_legal_positions(const struct schema *schema, const void *features,
                              uint32_t *positions)
{
    size_t count = 0;
    for (size_t position = 0; position < schema->mask->count; position++) {
        positions[count] = (uint32_t)position;
        count += position_is_legal(schema, features, position);
    }
    return count;
}
