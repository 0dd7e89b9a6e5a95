#include "remark_fields.h"

#include <math.h>
#include <string.h>
#include <yaml.h>

#include "mlgodb/base/text.h"

enum {
    /* A remark nests three deep, and libyaml takes quadratic time over deep nesting. */
    MOST_DEPTH = 8
};

/* Adds every key that has a scalar value, at any depth, and then that value. */
static bool read_fields(const char *yaml, struct strings *fields)
{
    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser))
        return false;
    yaml_parser_set_input_string(&parser, (const unsigned char *)yaml, strlen(yaml));
    bool ended = false;
    int depth = 0;
    for (yaml_event_t event; !ended && depth <= MOST_DEPTH && yaml_parser_parse(&parser, &event);
         yaml_event_delete(&event)) {
        if (event.type == YAML_SCALAR_EVENT)
            strings_add(fields, (const char *)event.data.scalar.value);
        else if (fields->count % 2)
            strings_remove(fields, fields->count - 1);
        depth += event.type == YAML_MAPPING_START_EVENT || event.type == YAML_SEQUENCE_START_EVENT;
        depth -= event.type == YAML_MAPPING_END_EVENT || event.type == YAML_SEQUENCE_END_EVENT;
        ended = event.type == YAML_STREAM_END_EVENT;
    }
    yaml_parser_delete(&parser);
    return ended;
}

static const char *field(const struct strings *fields, const char *key)
{
    for (size_t i = 0; i + 1 < fields->count; i += 2)
        if (strcmp(fields->items[i], key) == 0)
            return fields->items[i + 1];
    return NULL;
}

static int64_t count_field(const struct strings *fields, const char *key)
{
    const char *text = field(fields, key);
    int64_t count = 0;
    return text && text_parse_integer(text, &count) && count > 0 && count <= UINT32_MAX ? count : 0;
}

static const char *add_reason(struct strings *fields)
{
    const char *cost = field(fields, "Cost");
    const char *threshold = field(fields, "Threshold");
    const char *words = field(fields, "Reason");
    if (!cost || !threshold)
        return words;
    strings_add_format(fields, "cost %s, threshold %s%s%s", cost, threshold, words ? ": " : "",
                       words ? words : "");
    return fields->items[fields->count - 1];
}

bool remark_parse_site(const char *yaml, struct strings *storage, struct site *site)
{
    strings_release(storage);
    if (!read_fields(yaml, storage))
        return false;
    *site = (struct site){
        .caller = field(storage, "Function"),
        .callee = field(storage, "Callee"),
        .file = field(storage, "File"),
        .line = count_field(storage, "Line"),
        .column = count_field(storage, "Column"),
    };
    site->reason = add_reason(storage);
    /* LLVM marks a name that must not be mangled, and takes the mark off only the caller's. */
    if (site->callee && *site->callee == '\1')
        site->callee++;
    return site->caller && site->callee;
}

void remark_parse_spills(const char *yaml, struct outcome *outcome)
{
    struct strings fields = {0};
    const char *function = read_fields(yaml, &fields) ? field(&fields, "Function") : NULL;
    if (function) {
        struct measure *measure = outcome_measure(outcome, function);
        measure->has_spills = true;
        measure->spills +=
            count_field(&fields, "NumSpills") + count_field(&fields, "NumFoldedSpills");
        measure->reloads += count_field(&fields, "NumReloads") +
                            count_field(&fields, "NumFoldedReloads") +
                            count_field(&fields, "NumZeroCostFoldedReloads");
        measure->copies += count_field(&fields, "NumVRCopies");
        double cost = 0;
        for (size_t i = 0; i + 1 < fields.count; i += 2)
            if (text_starts_with(fields.items[i], "Total") &&
                text_parse_real(fields.items[i + 1], &cost) && isfinite(cost))
                measure->spill_cost += cost;
    }
    strings_release(&fields);
}
