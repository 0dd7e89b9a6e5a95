/* The values of expressions. */
#include "mlgodb/base/text.h"
#include "program.h"

struct value value_from_tensor(const struct tensor_spec *spec, const uint8_t *bytes)
{
    if (!spec || !bytes)
        return (struct value){.kind = VALUE_UNKNOWN};
    if (spec->count == 1)
        return (struct value){.kind = VALUE_NUMBER, .number = tensor_get(spec, bytes, 0)};
    return (struct value){.kind = VALUE_TENSOR, .spec = spec, .bytes = bytes};
}

size_t value_count(const struct value *value)
{
    return value->kind == VALUE_TENSOR ? value->spec->count : 1;
}

struct number value_element(const struct value *value, size_t element)
{
    return value->kind == VALUE_TENSOR ? tensor_get(value->spec, value->bytes, element)
                                       : value->number;
}

void value_format(const struct value *value, struct buffer *out)
{
    switch (value->kind) {
    case VALUE_UNKNOWN:
        buffer_append_text(out, "null");
        break;
    case VALUE_NUMBER:
        number_format(value->number, out);
        break;
    case VALUE_TEXT:
        text_append_safe(out, value->text);
        break;
    case VALUE_TENSOR:
        tensor_format(value->spec, value->bytes, out);
        break;
    }
}
