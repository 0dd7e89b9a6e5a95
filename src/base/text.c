#include "mlgodb/base/text.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

#include "mlgodb/base/cxxfilt.h"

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

size_t text_mark_length(const char *text)
{
    static const char mark[] = "\xef\xbb\xbf";
    return text_starts_with(text, mark) ? strlen(mark) : 0;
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

struct size_text text_size(int64_t bytes, bool as_change)
{
    struct size_text result;
    snprintf(result.text, sizeof result.text, as_change ? "%+lld B" : "%lld B", (long long)bytes);
    return result;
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

const char *text_symbol_suffix(const char *symbol)
{
    /* Rust's older scheme has dots of its own, between dollar signs. */
    const char *dollar = strrchr(symbol, '$');
    const char *from = dollar ? dollar : symbol;
    return from + strcspn(from, ".");
}

size_t text_stem_length(const char *symbol)
{
    const char *promoted = strstr(symbol, ".llvm.");
    return promoted ? (size_t)(promoted - symbol) : strlen(symbol);
}

/* The name with the symbol's suffix, less any ".llvm.N", which marks no clone. */
static char *name_clone(const char *name, const char *symbol)
{
    const char *suffix = text_symbol_suffix(symbol);
    return string_format("%s%.*s", name, (int)text_stem_length(suffix), suffix);
}

char *text_demangle(const char *symbol, bool with_parameters)
{
    char *name =
        cplus_demangle(symbol, DMGL_AUTO | DMGL_ANSI | (with_parameters ? DMGL_PARAMS : 0));
    if (!name) {
        const char *modern = cxxfilt_read(symbol, with_parameters);
        return modern ? name_clone(modern, symbol) : string_copy(symbol);
    }
    /* libiberty names a clone only after the parameters, and never in Rust. */
    if (strstr(name, " [clone ."))
        return name;
    char *clone = name_clone(name, symbol);
    free(name);
    return clone;
}

static size_t smaller(size_t left, size_t right)
{
    return left < right ? left : right;
}

size_t text_distance(const char *left, const char *right)
{
    size_t height = strlen(left);
    size_t width = strlen(right) + 1;
    size_t *rows = memory_allocate(3 * width, sizeof *rows);
    for (size_t i = 0; i <= height; i++) {
        size_t *row = rows + i % 3 * width;
        const size_t *above = rows + (i + 2) % 3 * width;
        const size_t *two_above = rows + (i + 1) % 3 * width;
        for (size_t j = 0; j < width; j++) {
            if (!i || !j) {
                row[j] = i + j;
                continue;
            }
            row[j] = smaller(smaller(above[j], row[j - 1]) + 1,
                             above[j - 1] + (left[i - 1] != right[j - 1]));
            if (i > 1 && j > 1 && left[i - 1] == right[j - 2] && left[i - 2] == right[j - 1])
                row[j] = smaller(row[j], two_above[j - 2] + 1);
        }
    }
    size_t distance = rows[height % 3 * width + width - 1];
    free(rows);
    return distance;
}

void text_append_symbol(struct buffer *out, const char *symbol, const char *absent)
{
    char *name = text_demangle(symbol ? symbol : absent, false);
    text_append_safe(out, name);
    free(name);
}
