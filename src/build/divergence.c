#include "mlgodb/build/divergence.h"

#include <inttypes.h>
#include <string.h>

#include "mlgodb/base/text.h"

static bool same_shape(const struct tensor_spec *left, const struct tensor_spec *right)
{
    return left->type == right->type && left->rank == right->rank &&
           memcmp(left->shape, right->shape, left->rank * sizeof *left->shape) == 0;
}

/* Of a tensor with several elements, only those that differ are worth reading. */
static void append_values(const struct tensor_spec *spec, const uint8_t *recorded,
                          const uint8_t *now, struct buffer *lines)
{
    enum {
        MOST_SHOWN = 4
    };
    size_t width = element_type_size(spec->type);
    size_t differing = 0;
    for (size_t i = 0; i < spec->count; i++) {
        if (memcmp(recorded + i * width, now + i * width, width) == 0 || ++differing > MOST_SHOWN)
            continue;
        if (differing > 1)
            buffer_append_text(lines, "; ");
        if (spec->count > 1)
            buffer_printf(lines, "[%zu] ", i);
        buffer_append_text(lines, "recorded ");
        number_format(tensor_get(spec, recorded, i), lines);
        buffer_append_text(lines, ", now ");
        number_format(tensor_get(spec, now, i), lines);
    }
    if (differing > MOST_SHOWN)
        buffer_printf(lines, "; and %zu more", differing - MOST_SHOWN);
}

static void begin_feature(const char *name, struct strings *features, struct buffer *lines)
{
    strings_add(features, name);
    buffer_append_text(lines, "  ");
    text_append_safe(lines, name);
    buffer_append_text(lines, ": ");
}

static void compare_feature(const struct decision *recorded, const struct tensor_spec *spec,
                            const struct decision *now, struct strings *features,
                            struct buffer *lines)
{
    const struct tensor_spec *other = header_find(&now->schema->header, spec->name);
    const uint8_t *value = recorded->features + spec->offset;
    if (other && same_shape(spec, other) &&
        (spec == recorded->overwritten || other == now->overwritten ||
         memcmp(value, now->features + other->offset, spec->size) == 0))
        return;
    begin_feature(spec->name, features, lines);
    if (!other) {
        buffer_append_text(lines, "recorded, now absent");
    } else if (same_shape(spec, other)) {
        append_values(spec, value, now->features + other->offset, lines);
    } else {
        buffer_append_text(lines, "recorded as ");
        tensor_describe(spec, lines);
        buffer_append_text(lines, ", now ");
        tensor_describe(other, lines);
    }
    buffer_append_byte(lines, '\n');
}

static void append_place(const struct decision *decision, struct buffer *lines)
{
    buffer_printf(lines, "%s observation %" PRId64 " of module %" PRId64 ", context '",
                  decision->schema->advisor->name, decision->observation, decision->module);
    text_append_safe(lines, decision->context);
    buffer_append_byte(lines, '\'');
}

bool divergence_find(const struct decision *recorded, const struct decision *now,
                     struct strings *features, struct buffer *lines)
{
    size_t before = lines->length;
    bool same_advisor = recorded->schema->advisor == now->schema->advisor;
    if (!same_advisor || recorded->module != now->module ||
        recorded->observation != now->observation || strcmp(recorded->context, now->context) != 0) {
        buffer_append_text(lines, "  recorded ");
        append_place(recorded, lines);
        buffer_append_text(lines, "; now ");
        append_place(now, lines);
        buffer_append_byte(lines, '\n');
    }
    if (!same_advisor)
        return true;
    const struct header *old = &recorded->schema->header;
    for (size_t i = 0; i < recorded->schema->feature_count; i++)
        compare_feature(recorded, &old->features[i], now, features, lines);
    for (size_t i = 0; i < now->schema->feature_count; i++) {
        const char *name = now->schema->header.features[i].name;
        if (!header_find(old, name)) {
            begin_feature(name, features, lines);
            buffer_append_text(lines, "not recorded, now present\n");
        }
    }
    return lines->length > before;
}

bool divergence_exists(const struct decision *recorded, const struct decision *now)
{
    struct strings features = {0};
    struct buffer lines = {0};
    bool differ = divergence_find(recorded, now, &features, &lines);
    strings_release(&features);
    buffer_release(&lines);
    return differ;
}
