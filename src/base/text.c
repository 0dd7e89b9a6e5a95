#include "mlgodb/base/text.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

bool text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text);
    size_t tail = strlen(suffix);
    return length >= tail && strcmp(text + length - tail, suffix) == 0;
}

char *text_trim(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    for (size_t end = strlen(text); end && isspace((unsigned char)text[end - 1]); end--)
        text[end - 1] = '\0';
    return text;
}

size_t text_decode(const char *bytes, size_t size, uint32_t *character)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    if (!size)
        return 0;
    unsigned char first = (unsigned char)bytes[0];
    *character = first;
    if (first < 0x80)
        return 1;
    size_t length = first >= 0xf0 ? 4 : first >= 0xe0 ? 3 : 2;
    if (first < 0xc0 || first > 0xf4 || length > size)
        return 0;
    uint32_t value = first & (0xffU >> (length + 1));
    for (size_t i = 1; i < length; i++) {
        if (((unsigned char)bytes[i] & 0xc0) != 0x80)
            return 0;
        value = value << 6 | ((unsigned char)bytes[i] & 0x3f);
    }
    if (value < smallest[length] || value > 0x10ffff || (value >= 0xd800 && value < 0xe000))
        return 0;
    *character = value;
    return length;
}

/* C0 and C1 codes, and the marks that reorder the text around them. */
static bool is_control(uint32_t character)
{
    return character < 0x20 || (character >= 0x7f && character < 0xa0) ||
           (character >= 0x202a && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

static void append_safe(struct buffer *out, const char *bytes, size_t size, bool keep_lines)
{
    size_t clean = 0;
    for (size_t at = 0; at < size;) {
        uint32_t character = 0;
        size_t length = text_decode(bytes + at, size - at, &character);
        bool kept = keep_lines && (character == '\n' || character == '\t');
        if (length && (kept || !is_control(character))) {
            at += length;
            continue;
        }
        buffer_append(out, bytes + clean, at - clean);
        buffer_printf(out, "\\x%02x", (unsigned char)bytes[at++]);
        clean = at;
    }
    if (size > clean)
        buffer_append(out, bytes + clean, size - clean);
}

void text_append_safe(struct buffer *out, const char *text)
{
    append_safe(out, text, strlen(text), false);
}

void text_append_safe_lines(struct buffer *out, const char *bytes, size_t size)
{
    append_safe(out, bytes, size, true);
}

void text_append_last_lines(struct buffer *out, const char *bytes, size_t size, size_t count)
{
    while (size && bytes[size - 1] == '\n')
        size--;
    size_t start = size;
    while (start && count && (bytes[start - 1] != '\n' || --count))
        start--;
    if (size > start)
        append_safe(out, bytes + start, size - start, true);
}

void text_append_grouped(struct buffer *out, int64_t number)
{
    char digits[24];
    int length = snprintf(digits, sizeof digits, "%" PRId64, number);
    for (int i = 0; i < length; i++) {
        if (i && digits[i - 1] != '-' && (length - i) % 3 == 0)
            buffer_append_byte(out, ',');
        buffer_append_byte(out, digits[i]);
    }
}

bool text_parse_integer(const char *text, int64_t *number)
{
    char *end = NULL;
    errno = 0;
    *number = strtoll(text, &end, 10);
    return end != text && !*end && !errno && !isspace((unsigned char)*text);
}

bool text_parse_real(const char *text, double *number)
{
    char *end = NULL;
    *number = strtod(text, &end);
    return end != text && !*end && !isspace((unsigned char)*text);
}

char *text_demangle(const char *symbol, bool with_parameters)
{
    char *name =
        cplus_demangle(symbol, DMGL_AUTO | DMGL_ANSI | (with_parameters ? DMGL_PARAMS : 0));
    return name ? name : string_copy_part(symbol, strlen(symbol));
}

size_t text_distance(const char *left, const char *right)
{
    size_t width = strlen(right);
    size_t *row = memory_allocate(width + 1, sizeof *row);
    for (size_t j = 0; j <= width; j++)
        row[j] = j;
    for (; *left; left++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= width; j++) {
            size_t replaced = diagonal + (*left != right[j - 1]);
            size_t shifted = (row[j] < row[j - 1] ? row[j] : row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = replaced < shifted ? replaced : shifted;
        }
    }
    size_t distance = row[width];
    free(row);
    return distance;
}
