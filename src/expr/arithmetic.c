#include "arithmetic.h"

#include <math.h>

/* Holds every int64 and every uint64, and their sums. */
__extension__ typedef __int128 wide;

static wide widen(struct number number)
{
    return number.kind == NUMBER_LARGE ? (wide)number.large : (wide)number.integer;
}

/* A long double holds any 64-bit integer, so that 2^53 + 1 does not equal the real 2^53. */
static long double exact(struct number number)
{
    return number.kind == NUMBER_REAL    ? (long double)number.real
           : number.kind == NUMBER_LARGE ? (long double)number.large
                                         : (long double)number.integer;
}

static bool is_nan(struct number number)
{
    return number.kind == NUMBER_REAL && isnan(number.real);
}

size_t arithmetic_arity(enum operation operation)
{
    return operation < OPERATION_MULTIPLY ? 1 : operation < OPERATION_SELECT ? 2 : 3;
}

bool arithmetic_is_true(struct number number)
{
    return number.kind == NUMBER_REAL ? number.real != 0 : number.integer != 0;
}

bool arithmetic_beats(enum operation operation, struct number challenger, struct number holder)
{
    if (is_nan(holder))
        return !is_nan(challenger);
    return operation == OPERATION_MIN ? exact(challenger) < exact(holder)
                                      : exact(challenger) > exact(holder);
}

/* 0 or 1; or -1 if the operation gives no truth value. */
static int decide(enum operation operation, struct number left, struct number right)
{
    switch (operation) {
    case OPERATION_NOT:
        return !arithmetic_is_true(left);
    case OPERATION_ISNAN:
        return is_nan(left);
    case OPERATION_LESS:
        return exact(left) < exact(right);
    case OPERATION_LESS_EQUAL:
        return exact(left) <= exact(right);
    case OPERATION_GREATER:
        return exact(left) > exact(right);
    case OPERATION_GREATER_EQUAL:
        return exact(left) >= exact(right);
    case OPERATION_EQUAL:
        return exact(left) == exact(right);
    case OPERATION_NOT_EQUAL:
        return exact(left) != exact(right);
    case OPERATION_AND:
        return arithmetic_is_true(left) && arithmetic_is_true(right);
    case OPERATION_OR:
        return arithmetic_is_true(left) || arithmetic_is_true(right);
    default:
        return -1;
    }
}

static bool apply_real(enum operation operation, double left, double right, struct number *result,
                       struct error *error)
{
    *result = number_from_real(left);
    switch (operation) {
    case OPERATION_PLUS:
        return true;
    case OPERATION_NEGATE:
        result->real = -left;
        return true;
    case OPERATION_ABS:
        result->real = fabs(left);
        return true;
    case OPERATION_MULTIPLY:
        result->real = left * right;
        return true;
    case OPERATION_DIVIDE:
        result->real = left / right;
        return true;
    case OPERATION_REMAINDER:
        result->real = fmod(left, right);
        return true;
    case OPERATION_ADD:
        result->real = left + right;
        return true;
    case OPERATION_SUBTRACT:
        result->real = left - right;
        return true;
    default:
        return FAIL(error, "bit operators need integers");
    }
}

/* False on overflow. */
static bool apply_wide(enum operation operation, wide left, wide right, wide *result)
{
    switch (operation) {
    case OPERATION_NEGATE:
        *result = -left;
        return true;
    case OPERATION_COMPLEMENT:
        *result = left > INT64_MAX ? UINT64_MAX - left : ~left;
        return true;
    case OPERATION_ABS:
        *result = left < 0 ? -left : left;
        return true;
    case OPERATION_MULTIPLY:
        return !__builtin_mul_overflow(left, right, result);
    case OPERATION_DIVIDE:
        *result = left / right;
        return true;
    case OPERATION_REMAINDER:
        *result = left % right;
        return true;
    case OPERATION_ADD:
        *result = left + right;
        return true;
    case OPERATION_SUBTRACT:
        *result = left - right;
        return true;
    case OPERATION_SHIFT_LEFT:
        *result = left * ((wide)1 << right);
        return true;
    case OPERATION_SHIFT_RIGHT:
        *result = left >> right;
        return true;
    case OPERATION_BIT_AND:
        *result = left & right;
        return true;
    case OPERATION_BIT_XOR:
        *result = left ^ right;
        return true;
    case OPERATION_BIT_OR:
        *result = left | right;
        return true;
    default:
        *result = left;
        return true;
    }
}

static bool apply_integer(enum operation operation, struct number left, struct number right,
                          struct number *result, struct error *error)
{
    if ((operation == OPERATION_SHIFT_LEFT || operation == OPERATION_SHIFT_RIGHT) &&
        (widen(right) < 0 || widen(right) > 63))
        return FAIL(error, "a shift must be by 0 to 63");
    /* Only what starts above int64 may end there. */
    wide most = left.kind == NUMBER_LARGE || right.kind == NUMBER_LARGE ? (wide)UINT64_MAX
                                                                        : (wide)INT64_MAX;
    wide value = 0;
    if (!apply_wide(operation, widen(left), widen(right), &value) || value < INT64_MIN ||
        value > most)
        return FAIL(error, "integer overflow");
    *result = value > INT64_MAX ? (struct number){.kind = NUMBER_LARGE, .large = (uint64_t)value}
                                : number_from_integer((int64_t)value);
    return true;
}

bool arithmetic_apply(enum operation operation, const struct number *operands,
                      struct number *result, struct error *error)
{
    struct number left = operands[0];
    struct number right = operands[arithmetic_arity(operation) > 1];
    int truth = decide(operation, left, right);
    if (truth >= 0)
        *result = number_from_integer(truth);
    else if (operation == OPERATION_SELECT)
        *result = operands[arithmetic_is_true(left) ? 1 : 2];
    else if (operation == OPERATION_MIN || operation == OPERATION_MAX)
        *result = arithmetic_beats(operation, right, left) ? right : left;
    else if ((operation == OPERATION_DIVIDE || operation == OPERATION_REMAINDER) &&
             !arithmetic_is_true(right))
        return FAIL(error, "division by zero");
    else if (left.kind == NUMBER_REAL || right.kind == NUMBER_REAL)
        return apply_real(operation, number_to_real(left), number_to_real(right), result, error);
    else
        return apply_integer(operation, left, right, result, error);
    return true;
}
