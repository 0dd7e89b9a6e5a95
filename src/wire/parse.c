/* Whole tensors from what a person typed or a program replied. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/text.h"
#include "mlgodb/wire/tensor.h"

static const char separators[] = ", \t\r\n[]";

static bool parse_number(const struct tensor_spec *spec, const char *word, struct number *number,
                         struct error *error)
{
    *number = number_from_integer(0);
    bool is_real = element_type_is_real(spec->type);
    if (!is_real && text_parse_integer(word, &number->integer))
        return true;
    const char *digits = word + (*word == '-' || *word == '+');
    errno = 0;
    if (!is_real && *digits && !digits[strspn(digits, "0123456789")]) {
        /* As a real it could round into range. */
        *number = (struct number){.kind = NUMBER_LARGE, .large = strtoull(digits, NULL, 10)};
        if (!errno && *word != '-')
            return true;
    } else {
        number->kind = NUMBER_REAL;
        if (!text_parse_real(word, &number->real))
            return FAIL(error, "'%.80s' is not a number", word);
        if (errno != ERANGE || isfinite(number->real))
            return true;
    }
    return FAIL(error, "%.80s does not fit %s, which is of type %s", word, spec->name,
                element_type_name(spec->type));
}

static bool start_tensor(const struct tensor_spec *spec, size_t given, struct buffer *bytes,
                         struct error *error)
{
    if (given != spec->count)
        return FAIL(error, "%s takes %zu value%s, not %zu", spec->name, spec->count,
                    spec->count == 1 ? "" : "s", given);
    buffer_clear(bytes);
    memset(buffer_reserve(bytes, spec->size), 0, spec->size);
    buffer_commit(bytes, spec->size);
    return true;
}

bool tensor_parse(const struct tensor_spec *spec, const char *text, struct buffer *bytes,
                  struct error *error)
{
    size_t given = 0;
    for (const char *at = text; *(at += strspn(at, separators)); at += strcspn(at, separators))
        given++;
    bool parsed = start_tensor(spec, given, bytes, error);
    for (size_t i = 0; parsed && i < given; i++) {
        text += strspn(text, separators);
        char *word = string_copy_part(text, strcspn(text, separators));
        struct number number;
        parsed = parse_number(spec, word, &number, error) &&
                 tensor_set(spec, bytes->data, i, number, error);
        text += strlen(word);
        free(word);
    }
    return parsed;
}

static bool number_from_json(const struct tensor_spec *spec, const json_t *value,
                             struct number *number, struct error *error)
{
    const char *text = json_string_value(value);
    if (json_is_integer(value))
        *number = number_from_integer(json_integer_value(value));
    else if (json_is_real(value))
        *number = number_from_real(json_real_value(value));
    else if (json_is_boolean(value))
        *number = number_from_integer(json_is_true(value));
    else if (text && (!strcmp(text, "nan") || !strcmp(text, "inf") || !strcmp(text, "-inf")))
        *number = number_from_real(strtod(text, NULL));
    else
        return FAIL(error, "%s takes %s", spec->name,
                    spec->count == 1 ? "a number" : "a flat array of numbers");
    return true;
}

bool tensor_from_json(const struct tensor_spec *spec, const json_t *value, struct buffer *bytes,
                      struct error *error)
{
    bool is_array = json_is_array(value);
    bool parsed = start_tensor(spec, is_array ? json_array_size(value) : 1, bytes, error);
    for (size_t i = 0; parsed && i < spec->count; i++) {
        struct number number;
        parsed =
            number_from_json(spec, is_array ? json_array_get(value, i) : value, &number, error) &&
            tensor_set(spec, bytes->data, i, number, error);
    }
    return parsed;
}
