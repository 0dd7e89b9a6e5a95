/* The part of the plugin's records that a host reads at every decision. */
#include "mlgodb/compiler/tool/plugin.h"

#include <string.h>

/* A record that precedes an observation is named after its advisor. */
static const char *const kinds[PLUGIN_RECORD_OTHER] = {
    [PLUGIN_RECORD_INLINE] = PLUGIN_KIND_INLINE,
    [PLUGIN_RECORD_EVICT] = PLUGIN_KIND_EVICT,
    [PLUGIN_RECORD_TAKEN] = PLUGIN_KIND_TAKEN,
    [PLUGIN_RECORD_PRIORITY] = PLUGIN_KIND_PRIORITY,
    [PLUGIN_RECORD_INSTRUCTIONS] = PLUGIN_KIND_INSTRUCTIONS,
    [PLUGIN_RECORD_RECOUNT] = PLUGIN_KIND_RECOUNT,
    [PLUGIN_RECORD_FUNCTION] = PLUGIN_KIND_FUNCTION,
    [PLUGIN_RECORD_CAPPED] = PLUGIN_KIND_CAPPED,
};

static bool equals(const char *start, const char *end, const char *text)
{
    return (size_t)(end - start) == strlen(text) && memcmp(start, text, strlen(text)) == 0;
}

static bool read_field(const char *start, const char *end, int64_t *field)
{
    *field = equals(start, end, PLUGIN_FIELD_NONE)      ? PLUGIN_NONE
             : equals(start, end, PLUGIN_FIELD_UNKNOWN) ? PLUGIN_UNKNOWN
                                                        : 0;
    for (const char *at = start; *field >= 0 && at < end; at++) {
        *field = *field * 10 + (*at - '0');
        if (*at < '0' || *at > '9' || *field > UINT32_MAX)
            return false;
    }
    return start < end;
}

bool plugin_record_split(const char *line, size_t length, struct plugin_record *record)
{
    const char *end = line + length;
    const char *first = memchr(line, ' ', length);
    const char *second = first ? memchr(first + 1, ' ', (size_t)(end - first - 1)) : NULL;
    if (!second || !read_field(first + 1, second, &record->field))
        return false;
    record->kind = 0;
    while (record->kind < PLUGIN_RECORD_OTHER && !equals(line, first, kinds[record->kind]))
        record->kind++;
    record->json = second + 1;
    record->json_length = (size_t)(end - record->json);
    return true;
}

bool plugin_record_precedes(const struct plugin_record *record, const struct schema *schema)
{
    return record->kind < PLUGIN_RECORD_OTHER &&
           strcmp(kinds[record->kind], schema->advisor->name) == 0;
}

static int64_t position_of_none(const struct schema *schema)
{
    return (int64_t)schema->mask->count - 1;
}

bool plugin_record_choice(const struct plugin_record *record, const struct schema *schema,
                          const void *features, struct buffer *advice)
{
    if (!plugin_record_precedes(record, schema))
        return false;
    if (record->kind == PLUGIN_RECORD_PRIORITY) {
        float priority = plugin_carry_priority((uint32_t)record->field);
        buffer_assign(advice, &priority, sizeof priority);
        return record->field >= 0;
    }
    if (record->kind == PLUGIN_RECORD_INLINE) {
        buffer_assign(advice, &record->field, sizeof record->field);
        return schema->advisor->check(schema, features, advice->data, NULL);
    }
    int64_t position = record->field == PLUGIN_NONE ? position_of_none(schema) : record->field;
    buffer_assign(advice, &position, sizeof position);
    return record->field < position_of_none(schema) &&
           schema->advisor->check(schema, features, advice->data, NULL);
}

int64_t plugin_expect_taken(const struct schema *schema, const void *advice)
{
    int64_t position;
    memcpy(&position, advice, sizeof position);
    return position == position_of_none(schema) ? PLUGIN_NONE : position;
}
