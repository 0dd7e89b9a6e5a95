/* Numbers as text. A real gets the fewest digits that read back as the same double, and among
 * those the nearest, which is what Python prints. */
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "mlgodb/wire/tensor.h"

__extension__ typedef unsigned __int128 wide;

enum {
    FRACTION_BITS = 52,
    EXPONENT_BIAS = 1023,
    MOST_DIGITS = 20,
    LARGEST_SCALE = 31, /* five to this power, times a significand, fits in 128 bits */
};

/* digits * 10^exponent */
struct decimal {
    uint64_t digits;
    int exponent;
};

struct number number_from_integer(int64_t integer)
{
    return (struct number){.kind = NUMBER_INTEGER, .integer = integer};
}

struct number number_from_real(double real)
{
    return (struct number){.kind = NUMBER_REAL, .real = real};
}

double number_to_real(struct number number)
{
    if (number.kind == NUMBER_REAL)
        return number.real;
    return number.kind == NUMBER_LARGE ? (double)number.large : (double)number.integer;
}

/* Writes backwards from `end`, and returns the first digit. */
static char *spell_backwards(uint64_t value, char *end)
{
    for (; value >= 100; value /= 100) {
        unsigned pair = (unsigned)(value % 100);
        *--end = (char)('0' + pair % 10);
        *--end = (char)('0' + pair / 10);
    }
    *--end = (char)('0' + value % 10);
    if (value >= 10)
        *--end = (char)('0' + value / 10);
    return end;
}

static char *write_unsigned(uint64_t value, char *at)
{
    size_t length = 1;
    for (uint64_t bound = 10; length < MOST_DIGITS && value >= bound; bound *= 10)
        length++;
    spell_backwards(value, at + length);
    return at + length;
}

static wide power_of_five(int exponent)
{
    static const uint32_t small[] = {1, 5, 25, 125, 625, 3125, 15625, 78125, 390625};
    wide power = small[exponent % 8];
    for (; exponent >= 8; exponent -= 8)
        power *= small[8];
    return power;
}

/* Scales the value and the midpoints to its two neighbours to integers of 17 or 18 digits, exactly,
 * then drops digits while some integer remains between the midpoints. It covers the magnitudes from
 * about 1e-15 to 1e15, for which 128 bits are enough. */
static bool shorten_exactly(double value, struct decimal *decimal)
{
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    uint64_t fraction = bits & ((UINT64_C(1) << FRACTION_BITS) - 1);
    int power = (int)(bits >> FRACTION_BITS) - EXPONENT_BIAS;
    int scale = DBL_DECIMAL_DIG - 1 - (power * 30103 - (power < 0 ? 99999 : 0)) / 100000;
    int shift = FRACTION_BITS + 2 - power - scale;
    if (scale < 1 || scale > LARGEST_SCALE || shift < 1)
        return false;

    wide quarter = power_of_five(scale); /* of the distance between neighbouring doubles */
    wide exact = quarter * 4 * (fraction | UINT64_C(1) << FRACTION_BITS);
    unsigned open = fraction & 1; /* a midpoint reads back as its even neighbour */
    uint64_t low = (uint64_t)((exact - quarter * (fraction ? 2 : 1) + open - 1) >> shift) + 1;
    uint64_t high = (uint64_t)((exact + quarter * 2 - open) >> shift);
    uint64_t digits = (uint64_t)(exact >> shift);
    wide unit = (wide)1 << shift;
    for (decimal->exponent = -scale; (low + 9) / 10 <= high / 10; decimal->exponent++) {
        low = (low + 9) / 10;
        high /= 10;
        digits /= 10;
        unit *= 10;
    }
    wide rest = exact - unit * digits;
    digits += rest > unit - rest || (rest == unit - rest && digits % 2);
    decimal->digits = digits < low ? low : digits > high ? high : digits;
    return true;
}

static bool reads_back(struct decimal decimal, double value)
{
    char text[NUMBER_MAX_TEXT + 8];
    snprintf(text, sizeof text, "%" PRIu64 "e%d", decimal.digits, decimal.exponent);
    return strtod(text, NULL) == value;
}

static struct decimal round_to(double value, int precision)
{
    char text[NUMBER_MAX_TEXT * 2];
    snprintf(text, sizeof text, "%.*e", precision - 1, value);
    struct decimal decimal = {0};
    const char *at = text;
    for (; *at != 'e'; at++)
        if (*at >= '0' && *at <= '9')
            decimal.digits = decimal.digits * 10 + (uint64_t)(*at - '0');
    decimal.exponent = (int)strtol(at + 1, NULL, 10) - (precision - 1);
    return decimal;
}

static struct decimal shorten_by_trial(double value)
{
    for (int precision = isnormal(value) ? DBL_DIG : 1; precision < DBL_DECIMAL_DIG; precision++) {
        struct decimal decimal = round_to(value, precision);
        if (reads_back(decimal, value))
            return decimal;
        /* A power of two has more room above than below. */
        decimal.digits++;
        if (reads_back(decimal, value))
            return decimal;
    }
    return round_to(value, DBL_DECIMAL_DIG);
}

static char *write_zeros(int count, char *at)
{
    for (; count > 0; count--)
        *at++ = '0';
    return at;
}

static char *write_scientific(const char *digits, int count, int exponent, char *at)
{
    *at++ = *digits;
    if (count > 1) {
        *at++ = '.';
        at = mempcpy(at, digits + 1, (size_t)count - 1);
    }
    at = mempcpy(at, exponent < 0 ? "e-" : "e+", 2);
    return write_unsigned((uint64_t)abs(exponent), write_zeros(abs(exponent) < 10, at));
}

static char *write_decimal(struct decimal decimal, char *at)
{
    for (; decimal.digits % 10 == 0; decimal.digits /= 10)
        decimal.exponent++;
    char room[MOST_DIGITS];
    const char *digits = spell_backwards(decimal.digits, room + sizeof room);
    int count = (int)(room + sizeof room - digits);
    int point = count + decimal.exponent;
    if (point < -3 || point > 16)
        return write_scientific(digits, count, point - 1, at);
    if (point <= 0)
        return mempcpy(write_zeros(-point, mempcpy(at, "0.", 2)), digits, (size_t)count);
    if (point >= count)
        return mempcpy(write_zeros(point - count, mempcpy(at, digits, (size_t)count)), ".0", 2);
    at = mempcpy(at, digits, (size_t)point);
    *at++ = '.';
    return mempcpy(at, digits + point, (size_t)(count - point));
}

static char *write_real(double value, char *at)
{
    if (isnan(value))
        return mempcpy(at, "nan", 3);
    if (signbit(value)) {
        *at++ = '-';
        value = -value;
    }
    if (isinf(value))
        return mempcpy(at, "inf", 3);
    if (value < 1e15 && value == (double)(int64_t)value)
        return mempcpy(write_unsigned((uint64_t)(int64_t)value, at), ".0", 2);
    struct decimal decimal;
    if (!shorten_exactly(value, &decimal))
        decimal = shorten_by_trial(value);
    return write_decimal(decimal, at);
}

char *number_write(struct number number, char *room)
{
    if (number.kind == NUMBER_REAL)
        return write_real(number.real, room);
    if (number.large < 10) {
        *room = (char)('0' + number.large);
        return room + 1;
    }
    if (number.kind == NUMBER_LARGE || number.integer >= 0)
        return write_unsigned(number.large, room);
    *room = '-';
    return write_unsigned(-number.large, room + 1);
}

void number_format(struct number number, struct buffer *out)
{
    char *room = buffer_reserve(out, NUMBER_MAX_TEXT);
    buffer_commit(out, (size_t)(number_write(number, room) - room));
}
