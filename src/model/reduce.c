/* Operators that fold a tensor along some of its axes. */
#include <float.h>

#include "operators.h"

static bool prepare_fold(struct model *model, struct node *node, struct error *error)
{
    const struct tensor *input = node->inputs[0];
    const struct tensor *axes = node_parameter(node, 1, error);
    if (!axes)
        return false;
    struct shape kept = input->shape;
    bool folded[TENSOR_MAX_RANK] = {0};
    for (size_t i = 0; input->shape.rank && i < axes->count; i++) {
        size_t axis = 0;
        if (!shape_axis(axes->integers[i], input->shape.rank, &axis, error))
            return false;
        folded[axis] = true;
        kept.sizes[axis] = 1;
    }
    bool keeps_rank = flat_integer(node->options, 0, 1);
    struct shape shape = {0};
    for (size_t axis = 0; axis < kept.rank; axis++)
        if (keeps_rank || !folded[axis])
            shape.sizes[shape.rank++] = kept.sizes[axis];
    /* Folding is broadcasting in reverse: the map says where each input element goes. */
    node->maps[0] = broadcast_map(model, &kept, &input->shape, error);
    return node->maps[0] && node_define(model, node, input->type, &shape, error);
}

static void fold(const struct node *node, float real_start, int64_t integer_start)
{
    const struct tensor *input = node->inputs[0];
    const struct tensor *output = node->output;
    const uint32_t *map = node->maps[0];
    if (tensor_is_real(input)) {
        for (size_t i = 0; i < output->count; i++)
            output->reals[i] = real_start;
        for (size_t i = 0; i < input->count; i++)
            output->reals[map[i]] = node->kind->real(input->reals[i], output->reals[map[i]]);
        return;
    }
    for (size_t i = 0; i < output->count; i++)
        output->integers[i] = integer_start;
    for (size_t i = 0; i < input->count; i++)
        output->integers[map[i]] =
            node->kind->integer(input->integers[i], output->integers[map[i]]);
}

static bool run_sum(const struct node *node, struct error *error)
{
    (void)error;
    const struct tensor *output = node->output;
    fold(node, 0, 0);
    for (size_t i = 0; !tensor_is_real(output) && i < output->count; i++)
        output->integers[i] = type_narrow(output->type, output->integers[i]);
    return true;
}

static bool run_mean(const struct node *node, struct error *error)
{
    (void)error;
    const struct tensor *output = node->output;
    fold(node, 0, 0);
    for (size_t i = 0; node->inputs[0]->count && i < output->count; i++) {
        size_t terms = node->inputs[0]->count / output->count;
        if (tensor_is_real(output))
            output->reals[i] /= (float)terms;
        else
            output->integers[i] /= (int64_t)terms;
    }
    return true;
}

static bool run_maximum(const struct node *node, struct error *error)
{
    (void)error;
    fold(node, -FLT_MAX, INT64_MIN);
    return true;
}

static bool run_minimum(const struct node *node, struct error *error)
{
    (void)error;
    fold(node, FLT_MAX, INT64_MAX);
    return true;
}

static bool prepare_position(struct model *model, struct node *node, struct error *error)
{
    const struct shape *from = &node->inputs[0]->shape;
    const struct tensor *axes = node_parameter(node, 1, error);
    if (!axes)
        return false;
    if (axes->count != 1)
        return FAIL(error, "it takes one axis");
    size_t axis = 0;
    if (!shape_axis(axes->integers[0], from->rank, &axis, error))
        return false;
    node->split = shape_split(from, axis);
    if (!node->split.along)
        return FAIL(error, "its axis is empty");
    struct shape shape = {0};
    for (size_t i = 0; i < from->rank; i++)
        if (i != axis)
            shape.sizes[shape.rank++] = from->sizes[i];
    if (node->split.outer * node->split.inner == 1)
        node->output->ranking = node;
    enum data_type type = node->output->type == TYPE_INT32 ? TYPE_INT32 : TYPE_INT64;
    return node_define(model, node, type, &shape, error);
}

static bool exceeds(const struct tensor *tensor, size_t left, size_t right)
{
    return tensor->type == TYPE_FLOAT32 ? tensor->reals[left] > tensor->reals[right]
                                        : tensor->integers[left] > tensor->integers[right];
}

/* The first of equals wins. */
static bool run_position(const struct node *node, struct error *error)
{
    (void)error;
    const struct tensor *input = node->inputs[0];
    struct split split = node->split;
    for (size_t i = 0; i < node->output->count; i++) {
        size_t first = i / split.inner * split.along * split.inner + i % split.inner;
        size_t best = first;
        for (size_t step = 1; step < split.along; step++) {
            size_t at = first + step * split.inner;
            if (node->kind->lowest_wins ? exceeds(input, best, at) : exceeds(input, at, best))
                best = at;
        }
        node->output->integers[i] = (int64_t)((best - first) / split.inner);
    }
    return true;
}

#define FOLDS(name) .real = real_##name, .integer = integer_##name

const struct operator_kind reducing_operators[] = {
    KIND("SUM", 2, 2, prepare_fold, .run = run_sum, FOLDS(add)),
    KIND("MEAN", 2, 2, prepare_fold, .run = run_mean, FOLDS(add)),
    KIND("REDUCE_MAX", 2, 2, prepare_fold, .run = run_maximum, FOLDS(maximum)),
    KIND("REDUCE_MIN", 2, 2, prepare_fold, .run = run_minimum, FOLDS(minimum)),
    KIND("ARG_MAX", 2, 2, prepare_position, .run = run_position),
    KIND("ARG_MIN", 2, 2, prepare_position, .run = run_position, .lowest_wins = true),
    {0},
};
