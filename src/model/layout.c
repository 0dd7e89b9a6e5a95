/* Operators that rearrange elements without looking at them. */
#include <string.h>

#include "operators.h"

/* The output shares the input's data, so nothing is left to run. */
static bool alias(struct node *node, const struct shape *shape, struct error *error)
{
    const struct tensor *input = node->inputs[0];
    size_t count = shape_product(shape, 0, shape->rank);
    if (count != input->count || node->output->type != input->type)
        return FAIL(error, "%zu elements cannot become %zu%s", input->count, count,
                    count == input->count ? " of another type" : "");
    node->output->shape = *shape;
    node->output->count = count;
    node->output->data = input->data;
    return true;
}

static bool prepare_reshape(struct model *model, struct node *node, struct error *error)
{
    (void)model;
    struct flat_vector option = flat_vector(node->options, 0, 4);
    const struct tensor *given = NULL;
    if (node->input_count == 2 && node->inputs[1]->shape.rank == 1) {
        given = node_parameter(node, 1, error);
        if (!given)
            return false;
    }
    struct shape shape = {0};
    size_t open = SIZE_MAX;
    for (size_t i = 0; i < (given ? given->count : option.count); i++) {
        int64_t size = given ? given->integers[i] : flat_integer_at(option, i);
        if (size == -1 && open == SIZE_MAX)
            open = i;
        if (!shape_append(&shape, open == i ? 1 : size, error))
            return false;
    }
    size_t known = shape_product(&shape, 0, shape.rank);
    if (open != SIZE_MAX && known)
        shape.sizes[open] = node->inputs[0]->count / known;
    return alias(node, &shape, error);
}

static bool prepare_squeeze(struct model *model, struct node *node, struct error *error)
{
    (void)model;
    const struct shape *from = &node->inputs[0]->shape;
    struct flat_vector axes = flat_vector(node->options, 0, 4);
    bool listed[TENSOR_MAX_RANK] = {0};
    if (axes.count > TENSOR_MAX_RANK)
        return FAIL(error, "it has too many axes");
    for (size_t i = 0; i < axes.count; i++) {
        size_t axis = 0;
        if (!shape_axis(flat_integer_at(axes, i), from->rank, &axis, error))
            return false;
        listed[axis] = true;
    }
    struct shape shape = {0};
    for (size_t axis = 0; axis < from->rank; axis++)
        if (axes.count ? !listed[axis] : from->sizes[axis] != 1)
            shape.sizes[shape.rank++] = from->sizes[axis];
    return alias(node, &shape, error);
}

static bool insert_axis(const struct shape *from, int64_t where, size_t size, struct shape *shape,
                        size_t *axis, struct error *error)
{
    *shape = (struct shape){0};
    if (!shape_axis(where, from->rank + 1, axis, error))
        return false;
    for (size_t i = 0; i <= from->rank; i++)
        if (!shape_append(shape, (int64_t)(i == *axis ? size : from->sizes[i - (i > *axis)]),
                          error))
            return false;
    return true;
}

static bool prepare_expand(struct model *model, struct node *node, struct error *error)
{
    (void)model;
    const struct tensor *where = node_parameter(node, 1, error);
    if (!where)
        return false;
    if (where->count != 1)
        return FAIL(error, "it takes one axis");
    struct shape shape;
    size_t axis = 0;
    return insert_axis(&node->inputs[0]->shape, where->integers[0], 1, &shape, &axis, error) &&
           alias(node, &shape, error);
}

static bool prepare_shape(struct model *model, struct node *node, struct error *error)
{
    const struct shape *from = &node->inputs[0]->shape;
    struct shape shape = {.rank = 1, .sizes = {from->rank}};
    enum data_type type = node->output->type == TYPE_INT64 ? TYPE_INT64 : TYPE_INT32;
    if (!node_define(model, node, type, &shape, error))
        return false;
    for (size_t i = 0; i < from->rank; i++)
        node->output->integers[i] = (int64_t)from->sizes[i];
    node->output->is_constant = true;
    return true;
}

static bool prepare_pack(struct model *model, struct node *node, struct error *error)
{
    const struct tensor *first = node->inputs[0];
    for (size_t i = 1; i < node->input_count; i++)
        if (node->inputs[i]->type != first->type ||
            !shape_equal(&node->inputs[i]->shape, &first->shape))
            return FAIL(error, "its inputs differ in type or shape");
    struct shape shape;
    size_t axis = 0;
    if (!insert_axis(&first->shape, flat_integer(node->options, 1, 4), node->input_count, &shape,
                     &axis, error))
        return false;
    node->split = shape_split(&shape, axis);
    return graph_spend(model, (uint64_t)node->split.outer * node->input_count, error) &&
           node_define(model, node, first->type, &shape, error);
}

static bool prepare_concatenation(struct model *model, struct node *node, struct error *error)
{
    const struct tensor *first = node->inputs[0];
    size_t axis = 0;
    if (!shape_axis(flat_integer(node->options, 0, 4), first->shape.rank, &axis, error))
        return false;
    if (flat_integer(node->options, 1, 1))
        return FAIL(error, "it takes no fused activation");
    int64_t total = 0;
    for (size_t i = 0; i < node->input_count; i++) {
        struct shape other = node->inputs[i]->shape;
        total += (int64_t)other.sizes[axis];
        other.sizes[axis] = first->shape.sizes[axis];
        if (node->inputs[i]->type != first->type || !shape_equal(&other, &first->shape))
            return FAIL(error, "its inputs differ in type or shape");
    }
    struct shape shape = {0};
    for (size_t i = 0; i < first->shape.rank; i++)
        if (!shape_append(&shape, i == axis ? total : (int64_t)first->shape.sizes[i], error))
            return false;
    node->split = shape_split(&shape, axis);
    return graph_spend(model, (uint64_t)node->split.outer * node->input_count, error) &&
           node_define(model, node, first->type, &shape, error);
}

static bool run_join(const struct node *node, struct error *error)
{
    (void)error;
    char *next = node->output->data;
    size_t width = tensor_width(node->output);
    size_t outer = node->split.outer;
    for (size_t row = 0; row < outer; row++) {
        for (size_t i = 0; i < node->input_count; i++) {
            size_t size = node->inputs[i]->count / outer * width;
            memcpy(next, (const char *)node->inputs[i]->data + row * size, size);
            next += size;
        }
    }
    return true;
}

static const struct tensor *one_for_each_axis(const struct node *node, struct error *error)
{
    const struct tensor *given = node_parameter(node, 1, error);
    if (!given || given->count == node->inputs[0]->shape.rank)
        return given;
    error_set(error, "it needs one number for each axis");
    return NULL;
}

static bool prepare_tile(struct model *model, struct node *node, struct error *error)
{
    const struct shape *from = &node->inputs[0]->shape;
    const struct tensor *repeats = one_for_each_axis(node, error);
    if (!repeats)
        return false;
    struct shape shape = {0};
    struct walk walk = {0};
    for (size_t axis = 0; axis < from->rank; axis++) {
        int64_t times = repeats->integers[axis];
        if (times < 0 || times > INT32_MAX)
            return FAIL(error, "a number of repeats is out of range");
        if (!shape_append(&shape, times * (int64_t)from->sizes[axis], error))
            return false;
        walk_add(&walk, (size_t)times, 0);
        walk_add(&walk, from->sizes[axis], (int64_t)shape_split(from, axis).inner);
    }
    return node_define_walk(model, node, &shape, &walk, error);
}

static bool prepare_transpose(struct model *model, struct node *node, struct error *error)
{
    const struct shape *from = &node->inputs[0]->shape;
    const struct tensor *order = one_for_each_axis(node, error);
    if (!order)
        return false;
    struct shape shape = {0};
    struct walk walk = {0};
    bool taken[TENSOR_MAX_RANK] = {0};
    for (size_t i = 0; i < from->rank; i++) {
        size_t axis = 0;
        if (!shape_axis(order->integers[i], from->rank, &axis, error))
            return false;
        if (taken[axis])
            return FAIL(error, "it names axis %zu twice", axis);
        taken[axis] = true;
        shape.sizes[shape.rank++] = from->sizes[axis];
        walk_add(&walk, from->sizes[axis], (int64_t)shape_split(from, axis).inner);
    }
    return node_define_walk(model, node, &shape, &walk, error);
}

bool node_define_walk(struct model *model, struct node *node, const struct shape *shape,
                      const struct walk *walk, struct error *error)
{
    node->maps[0] = walk_map(model, walk, error);
    return node->maps[0] && node_define(model, node, node->inputs[0]->type, shape, error);
}

bool run_walk(const struct node *node, struct error *error)
{
    (void)error;
    const struct tensor *input = node->inputs[0];
    const struct tensor *output = node->output;
    for (size_t i = 0; i < output->count; i++) {
        if (output->type == TYPE_FLOAT32)
            output->reals[i] = input->reals[node->maps[0][i]];
        else
            output->integers[i] = input->integers[node->maps[0][i]];
    }
    return true;
}

const struct operator_kind layout_operators[] = {
    KIND("RESHAPE", 1, 2, prepare_reshape, .keeps_position = true),
    KIND("SQUEEZE", 1, 1, prepare_squeeze, .keeps_position = true),
    KIND("EXPAND_DIMS", 2, 2, prepare_expand, .keeps_position = true),
    KIND("SHAPE", 1, 1, prepare_shape, .run = NULL),
    KIND("PACK", 1, SIZE_MAX, prepare_pack, .run = run_join),
    KIND("CONCATENATION", 1, SIZE_MAX, prepare_concatenation, .run = run_join),
    KIND("TILE", 2, 2, prepare_tile, .run = run_walk),
    KIND("TRANSPOSE", 2, 2, prepare_transpose, .run = run_walk),
    {0},
};
