#include "mlgodb/wire/json_file.h"

#include <stdlib.h>

#include "mlgodb/base/file.h"
#include "mlgodb/base/text.h"
#include "mlgodb/wire/json.h"

enum {
    MOST_BYTES = 1 << 30
};

static json_t *parse(const char *path, const struct buffer *content, struct error *error)
{
    const char *text = buffer_text(content);
    if (text_starts_with(text, "\xff\xfe") || text_starts_with(text, "\xfe\xff")) {
        error_set(error, "%s is in UTF-16; save it as UTF-8", path);
        return NULL;
    }
    size_t mark = text_mark_length(text);
    json_error_t fault;
    json_t *value = json_loadb(text + mark, content->length - mark, 0, &fault);
    if (!value)
        error_set(error, "%s:%d:%d: not valid JSON: %s", path, fault.line, fault.column,
                  json_error_code(&fault) == json_error_null_character ? "a string holds a NUL"
                                                                       : fault.text);
    return value;
}

json_t *json_file_read(const char *path, struct error *error)
{
    struct buffer content = {0};
    json_t *value =
        file_read(path, MOST_BYTES, &content, error) ? parse(path, &content, error) : NULL;
    buffer_release(&content);
    return value;
}

bool json_file_write(const char *path, json_t *value, struct error *error)
{
    char *text = json_dumps(value, JSON_INDENT(1));
    struct buffer content = {0};
    buffer_printf(&content, "%s\n", text ? text : "");
    bool written = text ? file_replace(path, content.data, content.length, error)
                        : FAIL(error, "cannot put %s into JSON", path);
    buffer_release(&content);
    free(text);
    json_decref(value);
    return written;
}

bool json_to_strings(const json_t *array, struct strings *list)
{
    for (size_t i = 0; i < json_array_size(array); i++) {
        const char *text = json_string_value(json_array_get(array, i));
        if (!text)
            return false;
        strings_add(list, text);
    }
    return json_is_array(array);
}

json_t *json_from_strings(const struct strings *list)
{
    json_t *array = json_array();
    for (size_t i = 0; i < list->count; i++)
        json_array_append_new(array, json_from_text(list->items[i]));
    return array;
}
