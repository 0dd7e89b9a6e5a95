#include "document.h"

#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/text.h"

void document_release(struct document *document)
{
    free(document->starts);
    *document = (struct document){0};
}

/* The most cells that a character can take once it is made safe. */
static int widest(uint32_t character, size_t length)
{
    if (!length || character < ' ' || character == 0x7f)
        return character == '\r' ? 0 : 4;
    return character < 0x1100 || (character >= 0x2010 && character < 0x2300) ? 1 : 2;
}

/* Moves a break out of a number, unless that fills the row. */
static size_t before_number(const char *text, size_t start, size_t end)
{
    size_t at = end;
    while (at > start && text[at] && strchr("0123456789.,", text[at]) && text[at - 1] &&
           strchr("0123456789.,+-", text[at - 1]))
        at--;
    return at > start ? at : end;
}

static size_t next_row(const struct buffer *text, size_t start, int width)
{
    if (!width) {
        const char *newline = memchr(text->data + start, '\n', text->length - start);
        return newline ? (size_t)(newline - text->data) + 1 : text->length;
    }
    size_t after_space = 0;
    int used = 0;
    for (size_t at = start; at < text->length;) {
        uint32_t character = 0;
        size_t length = text_decode(text->data + at, text->length - at, &character);
        if (character == '\n')
            return at + 1;
        used += widest(character, length);
        if (used > width && at > start)
            return after_space ? after_space : before_number(text->data, start, at);
        at += length ? length : 1;
        if (character == ' ' && used > width / 2)
            after_space = at;
    }
    return text->length;
}

void document_update(struct document *document, const struct buffer *text, int width)
{
    if (width != document->width || text->length < document->length)
        document_release(document);
    document->width = width;
    if (text->length == document->length)
        return;
    size_t at = document->count ? document->starts[--document->count] : 0;
    for (; at < text->length; at = next_row(text, at, width)) {
        document->starts = memory_grow(document->starts, &document->capacity, document->count + 1,
                                       sizeof *document->starts);
        document->starts[document->count++] = at;
    }
    document->length = text->length;
}

const char *document_row(const struct document *document, const struct buffer *text, int64_t row,
                         size_t *size)
{
    size_t start = document->starts[row];
    size_t end = (size_t)row + 1 < document->count ? document->starts[row + 1] : document->length;
    while (end > start && (text->data[end - 1] == '\n' || text->data[end - 1] == '\r'))
        end--;
    *size = end - start;
    return text->data + start;
}
