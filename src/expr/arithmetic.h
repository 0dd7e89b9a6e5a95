/* The operations of the expression language on single numbers. Integers stay exact, or fail. */
#ifndef MLGODB_EXPR_ARITHMETIC_H
#define MLGODB_EXPR_ARITHMETIC_H

#include "mlgodb/wire/tensor.h"

enum operation {
    /* Of one operand */
    OPERATION_PLUS,
    OPERATION_NEGATE,
    OPERATION_NOT,
    OPERATION_COMPLEMENT,
    OPERATION_ABS,
    OPERATION_ISNAN,
    /* Of two */
    OPERATION_MULTIPLY,
    OPERATION_DIVIDE,
    OPERATION_REMAINDER,
    OPERATION_ADD,
    OPERATION_SUBTRACT,
    OPERATION_SHIFT_LEFT,
    OPERATION_SHIFT_RIGHT,
    OPERATION_BIT_AND,
    OPERATION_BIT_XOR,
    OPERATION_BIT_OR,
    OPERATION_LESS,
    OPERATION_LESS_EQUAL,
    OPERATION_GREATER,
    OPERATION_GREATER_EQUAL,
    OPERATION_EQUAL,
    OPERATION_NOT_EQUAL,
    OPERATION_AND,
    OPERATION_OR,
    OPERATION_MIN,
    OPERATION_MAX,
    /* Of three */
    OPERATION_SELECT,
};

enum {
    MOST_OPERANDS = 3
};

size_t arithmetic_arity(enum operation operation);
bool arithmetic_apply(enum operation operation, const struct number *operands,
                      struct number *result, struct error *error);
bool arithmetic_is_true(struct number number);
/* For OPERATION_MIN or OPERATION_MAX: whether the challenger is strictly better. NaN is worst. */
bool arithmetic_beats(enum operation operation, struct number challenger, struct number holder);

#endif
