#include "mlgodb/wire/json.h"

#include <string.h>

#include "mlgodb/base/text.h"

enum {
    REPLACEMENT_CHARACTER = 0xfffd
};

static bool is_plain(char byte)
{
    return byte >= ' ' && byte < 0x7f && byte != '"' && byte != '\\';
}

/* Appends the first character of `text`, and returns how many bytes it took. */
static size_t append_special(struct buffer *out, const char *text)
{
    uint32_t character = 0;
    size_t length = text_decode(text, strnlen(text, 4), &character);
    if (!length)
        buffer_printf(out, "\\u%04x", (unsigned)REPLACEMENT_CHARACTER);
    else if (character == '"' || character == '\\')
        buffer_printf(out, "\\%c", *text);
    else if (character < 0xa0 || (character >= 0x2028 && character <= 0x2069))
        buffer_printf(out, "\\u%04x", (unsigned)character);
    else
        buffer_append(out, text, length);
    return length ? length : 1;
}

void json_append_string(struct buffer *out, const char *text)
{
    if (!text) {
        buffer_append_text(out, "null");
        return;
    }
    buffer_append_byte(out, '"');
    while (*text) {
        size_t plain = 0;
        while (is_plain(text[plain]))
            plain++;
        buffer_append(out, text, plain);
        text += plain;
        if (*text)
            text += append_special(out, text);
    }
    buffer_append_byte(out, '"');
}

json_t *json_from_text(const char *text)
{
    struct buffer quoted = {0};
    json_append_string(&quoted, text);
    json_t *value = json_loads(buffer_text(&quoted), JSON_DECODE_ANY, NULL);
    buffer_release(&quoted);
    return value;
}
