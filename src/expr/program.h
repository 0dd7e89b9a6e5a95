/* An expression as the parser leaves it: steps for a stack machine. Neither running nor freeing
 * one recurses, so a long flat chain cannot overflow the C stack. */
#ifndef MLGODB_EXPR_PROGRAM_H
#define MLGODB_EXPR_PROGRAM_H

#include "arithmetic.h"
#include "mlgodb/expr/expression.h"

enum step_kind {
    STEP_NUMBER,
    STEP_TEXT,
    STEP_VARIABLE,
    STEP_FEATURE,
    STEP_LIST, /* joins `count` operands */
    STEP_INDEX,
    STEP_APPLY,    /* the operation, element by element */
    STEP_MATCH,    /* a glob */
    STEP_REDUCE,   /* folds a tensor with the operation */
    STEP_POSITION, /* argmin or argmax */
    /* These three skip to `target` when the operand that follows them is not needed, and push an
     * unknown value in its place. */
    STEP_SHORTCUT, /* after the left side of && or || */
    STEP_THEN,
    STEP_ELSE,
};

#define NAME_SEPARATOR ", "

struct variable {
    const char *name;
    unsigned uses;
    bool is_text;
    bool yields; /* to a feature of its name, which is what released expressions meant by it */
    /* All but `margin` have one of these. The second is for a value that has to be made. */
    struct value (*read)(const struct decision *decision);
    struct value (*make)(const struct decision *decision, struct buffer *storage);
};

struct step {
    enum step_kind kind;
    enum operation operation;
    size_t offset; /* in the expression's text */
    struct number number;
    char *text;     /* a string, or a feature's name */
    bool quoted;    /* the name stood in backquotes */
    bool recounted; /* it stood in recount() */
    const struct variable *variable;
    size_t count;
    size_t target;
    size_t position; /* where in its header the feature was last found */
};

/* A place on the stack. It owns the elements of a computed tensor. */
struct operand {
    struct value value;
    const struct step *origin; /* the literal or name that gave the value, or NULL */
    struct tensor_spec spec;
    struct buffer storage;
};

struct expression {
    char *text;
    unsigned uses;
    struct step *steps;
    size_t step_count;
    size_t step_capacity;
    struct operand *stack; /* as deep as there are steps */
    size_t depth;
    struct number *elements; /* of the tensor being computed */
    size_t element_capacity;
    struct symbols symbols;
    struct margin_source *margins;
};

/* Puts the column of that offset in front of the error. Returns false. */
bool expression_locate(const struct expression *expression, size_t offset, struct error *error);

/* NULL for a name that is not built in. */
const struct variable *variable_find(const char *name);
bool constant_find(const char *name, struct number *number);

/* A tensor of one element becomes a number; NULL bytes give an unknown value. */
struct value value_from_tensor(const struct tensor_spec *spec, const uint8_t *bytes);

#endif
