#include "literal.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/text.h"

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"

static bool is_among(char character, const char *set)
{
    return character && strchr(set, character);
}

bool literal_starts_number(const char *cursor)
{
    return is_among(cursor[*cursor == '.'], DIGITS);
}

bool literal_starts_name(const char *cursor)
{
    return is_among(*cursor, LETTERS);
}

static bool convert_integer(const char *word, struct number *number, struct error *error)
{
    char *end = NULL;
    errno = 0;
    uint64_t value = strtoull(word, &end, 0);
    if (*end)
        return FAIL(error, "'%.40s' is not a number", word);
    if (errno)
        return FAIL(error, "%.40s does not fit in 64 bits", word);
    *number = value > INT64_MAX ? (struct number){.kind = NUMBER_LARGE, .large = value}
                                : number_from_integer((int64_t)value);
    return true;
}

static bool convert_real(const char *word, struct number *number, struct error *error)
{
    double real = 0;
    if (!text_parse_real(word, &real))
        return FAIL(error, "'%.40s' is not a number", word);
    *number = number_from_real(real);
    return isfinite(real) || FAIL(error, "%.40s is too large; write inf", word);
}

bool literal_read_number(const char **cursor, struct number *number, struct error *error)
{
    const char *start = *cursor;
    bool hexadecimal = start[0] == '0' && is_among(start[1], "xX");
    size_t length = strspn(start, DIGITS LETTERS ".");
    if (!hexadecimal && is_among(start[length - 1], "eE") && is_among(start[length], "+-"))
        length += 1 + strspn(start + length + 1, DIGITS LETTERS ".");
    char *word = string_copy_part(start, length);
    bool read = !hexadecimal && strpbrk(word, ".eE") ? convert_real(word, number, error)
                                                     : convert_integer(word, number, error);
    free(word);
    if (read)
        *cursor += length;
    return read;
}

char *literal_read_name(const char **cursor)
{
    const char *start = *cursor;
    size_t length = strspn(start, DIGITS LETTERS);
    *cursor += length;
    return string_copy_part(start, length);
}

char *literal_read_quoted(const char **cursor, struct error *error)
{
    char quote = **cursor;
    struct buffer text = {0};
    for (const char *at = *cursor + 1; *at; at++) {
        if (*at == quote) {
            *cursor = at + 1;
            return buffer_take(&text);
        }
        /* Any other backslash stays, for a glob to read. */
        if (*at == '\\' && (at[1] == quote || at[1] == '\\'))
            at++;
        buffer_append_byte(&text, *at);
    }
    buffer_release(&text);
    error_set(error, "the closing %c is missing", quote);
    return NULL;
}
