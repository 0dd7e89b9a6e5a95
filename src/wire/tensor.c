#include "mlgodb/wire/tensor.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static const struct {
    const char *name;
    size_t size;
    int64_t least;
    uint64_t most;
} types[] = {
    [ELEMENT_FLOAT] = {.name = "float", .size = 4},
    [ELEMENT_DOUBLE] = {.name = "double", .size = 8},
    [ELEMENT_INT8] = {.name = "int8_t", .size = 1, .least = INT8_MIN, .most = INT8_MAX},
    [ELEMENT_UINT8] = {.name = "uint8_t", .size = 1, .most = UINT8_MAX},
    [ELEMENT_INT16] = {.name = "int16_t", .size = 2, .least = INT16_MIN, .most = INT16_MAX},
    [ELEMENT_UINT16] = {.name = "uint16_t", .size = 2, .most = UINT16_MAX},
    [ELEMENT_INT32] = {.name = "int32_t", .size = 4, .least = INT32_MIN, .most = INT32_MAX},
    [ELEMENT_UINT32] = {.name = "uint32_t", .size = 4, .most = UINT32_MAX},
    [ELEMENT_INT64] = {.name = "int64_t", .size = 8, .least = INT64_MIN, .most = INT64_MAX},
    [ELEMENT_UINT64] = {.name = "uint64_t", .size = 8, .most = UINT64_MAX},
};

const char *element_type_name(enum element_type type)
{
    return types[type].name;
}

size_t element_type_size(enum element_type type)
{
    return types[type].size;
}

bool element_type_is_real(enum element_type type)
{
    return type == ELEMENT_FLOAT || type == ELEMENT_DOUBLE;
}

/* An element of an array that may be misaligned. */
#define LOAD(type, bytes, element)                                                                 \
    (*(type *)memcpy(&(type){0}, (const char *)(bytes) + (element) * sizeof(type), sizeof(type)))
#define STORE(type, bytes, element, value)                                                         \
    memcpy((char *)(bytes) + (element) * sizeof(type), &(type){(type)(value)}, sizeof(type))

static inline struct number load(enum element_type type, const void *bytes, size_t element)
{
    switch (type) {
    case ELEMENT_FLOAT:
        return (struct number){.kind = NUMBER_REAL, .real = LOAD(float, bytes, element)};
    case ELEMENT_DOUBLE:
        return (struct number){.kind = NUMBER_REAL, .real = LOAD(double, bytes, element)};
    case ELEMENT_INT8:
        return (struct number){.integer = (int64_t)LOAD(int8_t, bytes, element)};
    case ELEMENT_UINT8:
        return (struct number){.integer = LOAD(uint8_t, bytes, element)};
    case ELEMENT_INT16:
        return (struct number){.integer = LOAD(int16_t, bytes, element)};
    case ELEMENT_UINT16:
        return (struct number){.integer = LOAD(uint16_t, bytes, element)};
    case ELEMENT_INT32:
        return (struct number){.integer = LOAD(int32_t, bytes, element)};
    case ELEMENT_UINT32:
        return (struct number){.integer = LOAD(uint32_t, bytes, element)};
    case ELEMENT_INT64:
        return (struct number){.integer = LOAD(int64_t, bytes, element)};
    case ELEMENT_UINT64:
        break;
    }
    uint64_t large = LOAD(uint64_t, bytes, element);
    return (struct number){.kind = large > INT64_MAX ? NUMBER_LARGE : NUMBER_INTEGER,
                           .large = large};
}

struct number tensor_get(const struct tensor_spec *spec, const void *bytes, size_t element)
{
    return load(spec->type, bytes, element);
}

/* Turns a whole real into an integer, and says whether the type holds the result. */
static bool fit_integer(enum element_type type, struct number *value)
{
    if (value->kind == NUMBER_REAL) {
        double real = value->real;
        if (real != floor(real) || real < -0x1p63 || real >= 0x1p64)
            return false;
        *value = real < 0x1p63 ? number_from_integer((int64_t)real)
                               : (struct number){.kind = NUMBER_LARGE, .large = (uint64_t)real};
    }
    if (value->kind == NUMBER_INTEGER && value->integer < 0)
        return value->integer >= types[type].least;
    return value->large <= types[type].most;
}

bool tensor_set(const struct tensor_spec *spec, void *bytes, size_t element, struct number value,
                struct error *error)
{
    double real = number_to_real(value);
    struct number whole = value;
    bool fits = element_type_is_real(spec->type)
                    ? spec->type == ELEMENT_DOUBLE || !isfinite(real) || isfinite((float)real)
                    : fit_integer(spec->type, &whole);
    if (!fits) {
        char text[NUMBER_MAX_TEXT];
        return FAIL(error, "%.*s does not fit %s, which is of type %s",
                    (int)(number_write(value, text) - text), text, spec->name,
                    element_type_name(spec->type));
    }
    if (spec->type == ELEMENT_FLOAT)
        STORE(float, bytes, element, real);
    else if (spec->type == ELEMENT_DOUBLE)
        STORE(double, bytes, element, real);
    else if (types[spec->type].size == sizeof(uint8_t))
        STORE(uint8_t, bytes, element, whole.large);
    else if (types[spec->type].size == sizeof(uint16_t))
        STORE(uint16_t, bytes, element, whole.large);
    else if (types[spec->type].size == sizeof(uint32_t))
        STORE(uint32_t, bytes, element, whole.large);
    else
        STORE(uint64_t, bytes, element, whole.large);
    return true;
}

static void format_elements(const struct tensor_spec *spec, const void *bytes, bool as_json,
                            struct buffer *out)
{
    enum {
        BATCH = 64
    };
    for (size_t i = 0; i < spec->count;) {
        size_t end = spec->count - i < BATCH ? spec->count : i + BATCH;
        char *room = buffer_reserve(out, (end - i) * (NUMBER_MAX_TEXT + 1));
        char *at = room;
        for (; i < end; i++) {
            struct number number = load(spec->type, bytes, i);
            bool quoted = as_json && number.kind == NUMBER_REAL && !isfinite(number.real);
            if (i)
                *at++ = ',';
            if (quoted)
                *at++ = '"';
            at = number_write(number, at);
            if (quoted)
                *at++ = '"';
        }
        buffer_commit(out, (size_t)(at - room));
    }
}

void tensor_format(const struct tensor_spec *spec, const void *bytes, struct buffer *out)
{
    format_elements(spec, bytes, false, out);
}

void tensor_format_json(const struct tensor_spec *spec, const void *bytes, struct buffer *out)
{
    if (spec->count != 1)
        buffer_append_byte(out, '[');
    format_elements(spec, bytes, true, out);
    if (spec->count != 1)
        buffer_append_byte(out, ']');
}

void tensor_describe(const struct tensor_spec *spec, struct buffer *out)
{
    buffer_printf(out, "%s[", element_type_name(spec->type));
    for (size_t i = 0; i < spec->rank; i++)
        buffer_printf(out, "%s%" PRId64, i ? "," : "", spec->shape[i]);
    buffer_append_byte(out, ']');
}
