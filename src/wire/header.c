#include "mlgodb/wire/header.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/names.h"
#include "mlgodb/wire/json.h"

static bool parse_type(struct tensor_spec *spec, const char *name, struct error *error)
{
    if (!name)
        return FAIL(error, "tensor %s has no type", spec->name);
    for (spec->type = ELEMENT_FLOAT; spec->type <= ELEMENT_UINT64; spec->type++)
        if (strcmp(name, element_type_name(spec->type)) == 0)
            return true;
    return FAIL(error, "tensor %s has the unknown type '%.80s'", spec->name, name);
}

static bool parse_shape(struct tensor_spec *spec, const json_t *shape, struct error *error)
{
    if (!json_is_array(shape))
        return FAIL(error, "tensor %s has no shape", spec->name);
    spec->rank = json_array_size(shape);
    if (spec->rank > TENSOR_MAX_RANK)
        return FAIL(error, "tensor %s has rank %zu, over the limit of rank %d", spec->name,
                    spec->rank, TENSOR_MAX_RANK);
    spec->size = element_type_size(spec->type);
    for (size_t i = 0; i < spec->rank; i++) {
        spec->shape[i] = json_integer_value(json_array_get(shape, i));
        if (spec->shape[i] < 1)
            return FAIL(error, "the shape of tensor %s must hold positive integers", spec->name);
        if ((uint64_t)spec->shape[i] > WIRE_MAX_OBSERVATION / spec->size)
            return FAIL(error, "tensor %s is over the limit of %d MiB for an observation",
                        spec->name, WIRE_MAX_OBSERVATION >> 20);
        spec->size *= (size_t)spec->shape[i];
    }
    spec->count = spec->size / element_type_size(spec->type);
    return true;
}

static bool parse_spec(struct tensor_spec *spec, const json_t *object, struct error *error)
{
    spec->name = string_copy(json_string_value(json_object_get(object, "name")));
    if (!spec->name)
        return FAIL(error, "a tensor has no name");
    const json_t *port = json_object_get(object, "port");
    if (port && (!json_is_integer(port) || json_integer_value(port) < INT_MIN ||
                 json_integer_value(port) > INT_MAX))
        return FAIL(error, "tensor %s has an invalid port", spec->name);
    spec->port = (int)json_integer_value(port);
    return parse_type(spec, json_string_value(json_object_get(object, "type")), error) &&
           parse_shape(spec, json_object_get(object, "shape"), error);
}

static bool parse_optional(struct tensor_spec **spec, const json_t *object, struct error *error)
{
    if (!object || json_is_null(object))
        return true;
    *spec = memory_allocate(1, sizeof **spec);
    return parse_spec(*spec, object, error);
}

static void make_json_key(struct tensor_spec *spec)
{
    struct buffer key = {0};
    buffer_append_byte(&key, ',');
    json_append_string(&key, spec->name);
    buffer_append_byte(&key, ':');
    spec->json_key_length = key.length;
    spec->json_key = buffer_take(&key);
}

/* Features are found by name everywhere, so one whose name is taken gets its position too. */
static void make_name_unique(struct tensor_spec *spec, struct names *taken, size_t position)
{
    while (names_find(taken, spec->name, strlen(spec->name)) >= 0) {
        char *name = string_format("%s#%zu", spec->name, position);
        free(spec->name);
        spec->name = name;
    }
    names_intern(taken, spec->name);
}

static bool parse_features(struct header *header, const json_t *features, struct names *taken,
                           struct error *error)
{
    if (!json_is_array(features))
        return FAIL(error, "the header has no list of features");
    size_t count = json_array_size(features);
    if (count > WIRE_MAX_TENSORS)
        return FAIL(error, "the header has %zu features, over the limit of 4,096 tensors", count);
    header->features = memory_allocate(count, sizeof *header->features);
    header->feature_count = count;
    for (size_t i = 0; i < count; i++) {
        struct tensor_spec *spec = &header->features[i];
        if (!parse_spec(spec, json_array_get(features, i), error))
            return false;
        make_name_unique(spec, taken, i);
        make_json_key(spec);
        spec->offset = header->observation_size;
        header->observation_size += spec->size;
        if (header->observation_size > WIRE_MAX_OBSERVATION)
            return FAIL(error, "the features are over the limit of %d MiB for an observation",
                        WIRE_MAX_OBSERVATION >> 20);
    }
    return true;
}

bool header_from_json(struct header *header, const json_t *object, const char *line, size_t length,
                      struct error *error)
{
    *header = (struct header){.text = string_copy_part(line, length)};
    struct names taken = {0};
    bool parsed = parse_features(header, json_object_get(object, "features"), &taken, error) &&
                  parse_optional(&header->advice, json_object_get(object, "advice"), error) &&
                  parse_optional(&header->score, json_object_get(object, "score"), error);
    names_release(&taken);
    if (!parsed)
        header_release(header);
    return parsed;
}

bool header_parse(struct header *header, const char *line, size_t length, struct error *error)
{
    *header = (struct header){0};
    if (length > WIRE_MAX_LINE)
        return FAIL(error, "the header is over the limit of %d MiB for a JSON line",
                    WIRE_MAX_LINE >> 20);
    json_error_t problem;
    json_t *object = json_loadb(line, length, 0, &problem);
    if (!object)
        return FAIL(error, "the header is not valid JSON: %s", problem.text);
    bool parsed = header_from_json(header, object, line, length, error);
    json_decref(object);
    return parsed;
}

static void free_optional(struct tensor_spec *spec)
{
    if (spec)
        free(spec->name);
    free(spec);
}

void header_release(struct header *header)
{
    for (size_t i = 0; i < header->feature_count; i++) {
        free(header->features[i].name);
        free(header->features[i].json_key);
    }
    free(header->features);
    free_optional(header->advice);
    free_optional(header->score);
    free(header->text);
    *header = (struct header){0};
}

const struct tensor_spec *header_find(const struct header *header, const char *name)
{
    for (size_t i = 0; i < header->feature_count; i++)
        if (strcmp(header->features[i].name, name) == 0)
            return &header->features[i];
    return NULL;
}
