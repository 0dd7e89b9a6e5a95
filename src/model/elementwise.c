/* Operators that work element by element, with broadcasting. */
#include <float.h>
#include <math.h>

#include "operators.h"

/* Each defines a kind's arithmetic as an expression over `left` and `right`. */
#define REAL(name, value)                                                                          \
    float real_##name(float left, float right)                                                     \
    {                                                                                              \
        (void)right;                                                                               \
        return (value);                                                                            \
    }
#define INTEGER(name, value)                                                                       \
    int64_t integer_##name(int64_t left, int64_t right)                                            \
    {                                                                                              \
        (void)right;                                                                               \
        return (int64_t)(value);                                                                   \
    }

/* clang-format off */
REAL(add, left + right)
REAL(maximum, left > right ? left : right)
REAL(minimum, left < right ? left : right)
static REAL(subtract, left - right)
static REAL(multiply, left * right)
static REAL(divide, left / right)
static REAL(squared_difference, (left - right) * (left - right))
static REAL(equal, (float)(left == right))
static REAL(not_equal, (float)(left != right))
static REAL(less, (float)(left < right))
static REAL(less_equal, (float)(left <= right))
static REAL(greater, (float)(left > right))
static REAL(greater_equal, (float)(left >= right))
static REAL(negate, -left)
static REAL(absolute, fabsf(left))
static REAL(square, left * left)
static REAL(root, sqrtf(left))
static REAL(inverse_root, 1 / sqrtf(left))
static REAL(logarithm, logf(left))
static REAL(exponential, expf(left))
static REAL(tanh, tanhf(left))
static REAL(logistic, 1 / (1 + expf(-left)))
static REAL(relu, left < 0 ? 0 : left)
static REAL(relu6, left < 0 ? 0 : left > 6 ? 6 : left)

INTEGER(add, (uint64_t)left + (uint64_t)right)
INTEGER(maximum, left > right ? left : right)
INTEGER(minimum, left < right ? left : right)
static INTEGER(subtract, (uint64_t)left - (uint64_t)right)
static INTEGER(multiply, (uint64_t)left * (uint64_t)right)
static INTEGER(divide, right == -1 ? integer_subtract(0, left) : left / right)
static INTEGER(equal, left == right)
static INTEGER(not_equal, left != right)
static INTEGER(less, left < right)
static INTEGER(less_equal, left <= right)
static INTEGER(greater, left > right)
static INTEGER(greater_equal, left >= right)
static INTEGER(both, left && right)
static INTEGER(either, left || right)
static INTEGER(invert, !left)
static INTEGER(negate, integer_subtract(0, left))
static INTEGER(absolute, left < 0 ? integer_subtract(0, left) : left)
static INTEGER(square, integer_multiply(left, left))

static bool widen(struct shape *shape, const struct shape *other, struct error *error)
/* clang-format on */
{
    size_t rank = shape->rank > other->rank ? shape->rank : other->rank;
    struct shape result = {0};
    for (size_t back = rank; back; back--) {
        size_t left = back <= shape->rank ? shape->sizes[shape->rank - back] : 1;
        size_t right = back <= other->rank ? other->sizes[other->rank - back] : 1;
        if (left != right && left != 1 && right != 1)
            return FAIL(error, "dimensions of %zu and %zu cannot be broadcast", left, right);
        if (!shape_append(&result, (int64_t)(left == 1 ? right : left), error))
            return false;
    }
    *shape = result;
    return true;
}

/* `first` stands in for the shape of the first input. An input that needs no map gets none. */
static bool broadcast(struct model *model, struct node *node, enum data_type type,
                      const struct shape *first, struct error *error)
{
    struct shape shape = *first;
    for (size_t i = 1; i < node->input_count; i++)
        if (!widen(&shape, &node->inputs[i]->shape, error))
            return false;
    if (!node_define(model, node, type, &shape, error))
        return false;
    for (size_t i = 0; i < node->input_count; i++) {
        if (node->inputs[i]->count == node->output->count)
            continue;
        node->maps[i] = broadcast_map(model, i ? &node->inputs[i]->shape : first, &shape, error);
        if (!node->maps[i])
            return false;
    }
    return true;
}

static size_t source(const struct node *node, size_t input, size_t element)
{
    return node->maps[input] ? node->maps[input][element] : element;
}

static bool prepare_with_type(struct model *model, struct node *node, enum data_type type,
                              struct error *error)
{
    const struct tensor *left = node->inputs[0];
    if (left->type != node->inputs[node->input_count - 1]->type)
        return FAIL(error, "its inputs differ in type");
    if (tensor_is_real(left) ? !node->kind->real : !node->kind->integer)
        return FAIL(error, "it does not take %s", tensor_is_real(left) ? "floats" : "integers");
    node->least = -INFINITY;
    node->most = INFINITY;
    return broadcast(model, node, type, &left->shape, error);
}

static bool prepare_plain(struct model *model, struct node *node, struct error *error)
{
    return prepare_with_type(model, node, node->inputs[0]->type, error);
}

static bool prepare_fused(struct model *model, struct node *node, struct error *error)
{
    return prepare_plain(model, node, error) && node_read_activation(node, 0, error);
}

static bool prepare_test(struct model *model, struct node *node, struct error *error)
{
    return prepare_with_type(model, node, TYPE_BOOL, error);
}

static int64_t activate_integer(const struct node *node, int64_t value)
{
    if (node->least > -FLT_MAX && value < (int64_t)node->least)
        return (int64_t)node->least;
    return node->most < FLT_MAX && value > (int64_t)node->most ? (int64_t)node->most : value;
}

/* An operator of one input gets it on both sides. */
static bool run_elements(const struct node *node, struct error *error)
{
    size_t last = node->input_count - 1;
    const struct tensor *left = node->inputs[0];
    const struct tensor *right = node->inputs[last];
    const struct tensor *output = node->output;
    for (size_t i = 0; i < output->count; i++) {
        size_t from_left = source(node, 0, i);
        size_t from_right = source(node, last, i);
        if (left->type == TYPE_FLOAT32) {
            float value = node->kind->real(left->reals[from_left], right->reals[from_right]);
            if (output->type == TYPE_FLOAT32)
                output->reals[i] = node_activate(node, value);
            else
                output->integers[i] = value != 0;
            continue;
        }
        if (node->kind->divides && !right->integers[from_right])
            return FAIL(error, "division by zero");
        int64_t value = node->kind->integer(left->integers[from_left], right->integers[from_right]);
        output->integers[i] = activate_integer(node, type_narrow(output->type, value));
    }
    return true;
}

static bool prepare_choice(struct model *model, struct node *node, const struct shape *condition,
                           struct error *error)
{
    if (node->inputs[0]->type != TYPE_BOOL || node->inputs[1]->type != node->inputs[2]->type)
        return FAIL(error, "it needs a condition and two inputs of one type");
    return broadcast(model, node, node->inputs[1]->type, condition, error);
}

static bool prepare_select_v2(struct model *model, struct node *node, struct error *error)
{
    return prepare_choice(model, node, &node->inputs[0]->shape, error);
}

/* In the older operator, a condition of rank 1 runs along the first axis, not the last. */
static bool prepare_select(struct model *model, struct node *node, struct error *error)
{
    struct shape condition = node->inputs[0]->shape;
    if (condition.rank == 1)
        while (condition.rank < node->inputs[1]->shape.rank)
            condition.sizes[condition.rank++] = 1;
    return prepare_choice(model, node, &condition, error);
}

static bool run_select(const struct node *node, struct error *error)
{
    (void)error;
    const struct tensor *output = node->output;
    for (size_t i = 0; i < output->count; i++) {
        size_t side = node->inputs[0]->integers[source(node, 0, i)] ? 1 : 2;
        if (output->type == TYPE_FLOAT32)
            output->reals[i] = node->inputs[side]->reals[source(node, side, i)];
        else
            output->integers[i] = node->inputs[side]->integers[source(node, side, i)];
    }
    return true;
}

static bool prepare_cast(struct model *model, struct node *node, struct error *error)
{
    return node_define(model, node, node->output->type, &node->inputs[0]->shape, error);
}

/* C leaves a float that does not fit undefined; this gives what x86 gives TensorFlow Lite. */
static int64_t truncate_real(enum data_type type, float value)
{
    if (type == TYPE_BOOL)
        return value != 0;
    if (type == TYPE_INT32 && !(fabsf(value) < 0x1p31F))
        return INT32_MIN;
    return type_narrow(type, fabsf(value) < 0x1p63F ? (int64_t)value : INT64_MIN);
}

static bool run_cast(const struct node *node, struct error *error)
{
    (void)error;
    const struct tensor *input = node->inputs[0];
    const struct tensor *output = node->output;
    bool from_real = input->type == TYPE_FLOAT32;
    for (size_t i = 0; i < output->count; i++) {
        if (output->type == TYPE_FLOAT32)
            output->reals[i] = from_real ? input->reals[i] : (float)input->integers[i];
        else
            output->integers[i] = from_real ? truncate_real(output->type, input->reals[i])
                                            : type_narrow(output->type, input->integers[i]);
    }
    return true;
}

#define REALS(name) .run = run_elements, .real = real_##name
#define INTEGERS(name) .run = run_elements, .integer = integer_##name
#define BOTH(name) REALS(name), .integer = integer_##name

const struct operator_kind elementwise_operators[] = {
    KIND("ADD", 2, 2, prepare_fused, BOTH(add)),
    KIND("SUB", 2, 2, prepare_fused, BOTH(subtract)),
    KIND("MUL", 2, 2, prepare_fused, BOTH(multiply)),
    KIND("DIV", 2, 2, prepare_fused, BOTH(divide), .divides = true),
    KIND("MAXIMUM", 2, 2, prepare_plain, BOTH(maximum), .keeps_position = true),
    KIND("MINIMUM", 2, 2, prepare_plain, BOTH(minimum), .keeps_position = true),
    KIND("SQUARED_DIFFERENCE", 2, 2, prepare_plain, REALS(squared_difference)),
    KIND("EQUAL", 2, 2, prepare_test, BOTH(equal)),
    KIND("NOT_EQUAL", 2, 2, prepare_test, BOTH(not_equal)),
    KIND("LESS", 2, 2, prepare_test, BOTH(less)),
    KIND("LESS_EQUAL", 2, 2, prepare_test, BOTH(less_equal)),
    KIND("GREATER", 2, 2, prepare_test, BOTH(greater)),
    KIND("GREATER_EQUAL", 2, 2, prepare_test, BOTH(greater_equal)),
    KIND("LOGICAL_AND", 2, 2, prepare_test, INTEGERS(both)),
    KIND("LOGICAL_OR", 2, 2, prepare_test, INTEGERS(either)),
    KIND("LOGICAL_NOT", 1, 1, prepare_test, INTEGERS(invert)),
    KIND("NEG", 1, 1, prepare_plain, BOTH(negate)),
    KIND("ABS", 1, 1, prepare_plain, BOTH(absolute)),
    KIND("SQUARE", 1, 1, prepare_plain, BOTH(square)),
    KIND("SQRT", 1, 1, prepare_plain, REALS(root)),
    KIND("RSQRT", 1, 1, prepare_plain, REALS(inverse_root)),
    KIND("LOG", 1, 1, prepare_plain, REALS(logarithm)),
    KIND("EXP", 1, 1, prepare_plain, REALS(exponential)),
    KIND("TANH", 1, 1, prepare_plain, REALS(tanh)),
    KIND("LOGISTIC", 1, 1, prepare_plain, REALS(logistic)),
    KIND("RELU", 1, 1, prepare_plain, REALS(relu)),
    KIND("RELU6", 1, 1, prepare_plain, REALS(relu6)),
    KIND("SELECT", 3, 3, prepare_select, .run = run_select),
    KIND("SELECT_V2", 3, 3, prepare_select_v2, .run = run_select),
    KIND("CAST", 1, 1, prepare_cast, .run = run_cast, .keeps_position = true),
    {0},
};
