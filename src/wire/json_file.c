#include "mlgodb/wire/json_file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "mlgodb/base/file.h"
#include "mlgodb/base/text.h"
#include "mlgodb/wire/json.h"

enum {
    MOST_MIB = 1024,
    MOST_MIB_UNSEEN = 256, /* of a pipe, whose size shows only as the memory goes */
};

struct reading {
    FILE *file;
    size_t room;
    bool started;
    bool too_large;
    bool is_utf16;
};

/* The parser pulls, so what is not JSON fails at its first bytes. */
static size_t read_more(void *bytes, size_t size, void *data)
{
    struct reading *reading = data;
    char *text = bytes;
    size_t got = fread(text, 1, size - 1, reading->file);
    text[got] = '\0';
    reading->too_large |= got > reading->room;
    reading->room -= got;
    size_t mark = reading->started ? 0 : text_mark_length(text);
    reading->is_utf16 |= !reading->started &&
                         (text_starts_with(text, "\xff\xfe") || text_starts_with(text, "\xfe\xff"));
    reading->started = true;
    memmove(text, text + mark, got - mark);
    return reading->too_large ? 0 : got - mark;
}

json_t *json_file_read(const char *path, struct error *error)
{
    struct reading reading = {.file = fopen(path, "re")};
    struct stat status;
    if (!reading.file) {
        error_set_errno(error, "cannot open %s", path);
        return NULL;
    }
    bool is_regular = fstat(fileno(reading.file), &status) == 0 && S_ISREG(status.st_mode);
    size_t limit = is_regular ? MOST_MIB : MOST_MIB_UNSEEN;
    reading.room = limit << 20;
    reading.too_large = is_regular && (size_t)status.st_size > reading.room;
    json_error_t fault;
    json_t *value = json_load_callback(read_more, &reading, 0, &fault);
    if (ferror(reading.file))
        error_set_errno(error, "cannot read %s", path);
    else if (reading.too_large)
        error_set(error, "%s is larger than the limit of %zu MiB", path, limit);
    else if (reading.is_utf16)
        error_set(error, "%s is in UTF-16; save it as UTF-8", path);
    else if (!value)
        error_set(error, "%s:%d:%d: not valid JSON: %s", path, fault.line, fault.column,
                  json_error_code(&fault) == json_error_null_character ? "a string holds a NUL"
                                                                       : fault.text);
    if (ferror(reading.file) || reading.too_large) {
        json_decref(value);
        value = NULL;
    }
    fclose(reading.file);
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
