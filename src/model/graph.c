#include "graph.h"

#include <float.h>
#include <inttypes.h>
#include <string.h>

enum {
    MOST_ELEMENTS = 1 << 27,
    BLOCK_OVERHEAD = 32,
};

void *graph_allocate(struct model *model, size_t count, size_t size, struct error *error)
{
    uint64_t bytes = (uint64_t)count * size + BLOCK_OVERHEAD;
    if (bytes > model->memory_left) {
        error_set(error, "its tensors need more memory than the limit for a file of this size");
        return NULL;
    }
    model->memory_left -= bytes;
    model->blocks =
        memory_grow(model->blocks, &model->block_capacity, model->block_count + 1, sizeof(void *));
    return model->blocks[model->block_count++] = memory_allocate(count ? count : 1, size);
}

bool graph_spend(struct model *model, uint64_t work, struct error *error)
{
    if (work > model->work_left)
        return FAIL(error, "one run needs more operations than the limit for a file of this size");
    model->work_left -= work;
    return true;
}

bool shape_append(struct shape *shape, int64_t size, struct error *error)
{
    if (shape->rank == TENSOR_MAX_RANK)
        return FAIL(error, "a tensor's rank is above the limit of %d", TENSOR_MAX_RANK);
    if (size < 0)
        return FAIL(error, "a tensor has a dimension of %" PRId64, size);
    /* Zeros are passed over, so that no partial product can overflow either. */
    uint64_t room = MOST_ELEMENTS;
    for (size_t i = 0; i < shape->rank; i++)
        room /= shape->sizes[i] ? shape->sizes[i] : 1;
    if ((uint64_t)size > room)
        return FAIL(error, "a tensor has more than the limit of %d elements", MOST_ELEMENTS);
    shape->sizes[shape->rank++] = (size_t)size;
    return true;
}

size_t shape_product(const struct shape *shape, size_t first, size_t end)
{
    size_t product = 1;
    for (size_t i = first; i < end; i++)
        product *= shape->sizes[i];
    return product;
}

struct split shape_split(const struct shape *shape, size_t axis)
{
    return (struct split){.outer = shape_product(shape, 0, axis),
                          .along = shape->sizes[axis],
                          .inner = shape_product(shape, axis + 1, shape->rank)};
}

bool shape_equal(const struct shape *left, const struct shape *right)
{
    return left->rank == right->rank &&
           memcmp(left->sizes, right->sizes, left->rank * sizeof *left->sizes) == 0;
}

bool shape_axis(int64_t axis, size_t rank, size_t *resolved, struct error *error)
{
    if (axis < -(int64_t)rank || axis >= (int64_t)rank)
        return FAIL(error, "axis %" PRId64 " is out of range for rank %zu", axis, rank);
    *resolved = (size_t)(axis < 0 ? axis + (int64_t)rank : axis);
    return true;
}

void walk_add(struct walk *walk, size_t size, int64_t stride)
{
    walk->sizes[walk->rank] = size;
    walk->strides[walk->rank++] = stride;
}

const uint32_t *walk_map(struct model *model, const struct walk *walk, struct error *error)
{
    size_t count = 1;
    for (size_t axis = 0; axis < walk->rank; axis++)
        count *= walk->sizes[axis];
    uint32_t *map = graph_allocate(model, count, sizeof *map, error);
    size_t counters[COUNT_OF(walk->sizes)] = {0};
    int64_t position = walk->start;
    for (size_t i = 0; map && i < count; i++) {
        map[i] = (uint32_t)position;
        for (size_t axis = walk->rank; axis--;) {
            position += walk->strides[axis];
            if (++counters[axis] < walk->sizes[axis])
                break;
            position -= walk->strides[axis] * (int64_t)counters[axis];
            counters[axis] = 0;
        }
    }
    return map;
}

const uint32_t *broadcast_map(struct model *model, const struct shape *from, const struct shape *to,
                              struct error *error)
{
    struct walk walk = {0};
    size_t missing = to->rank - from->rank;
    for (size_t axis = 0; axis < to->rank; axis++) {
        bool moves = axis >= missing && from->sizes[axis - missing] != 1;
        walk_add(&walk, to->sizes[axis],
                 moves ? (int64_t)shape_split(from, axis - missing).inner : 0);
    }
    return walk_map(model, &walk, error);
}

bool tensor_is_real(const struct tensor *tensor)
{
    return tensor->type == TYPE_FLOAT32;
}

size_t tensor_width(const struct tensor *tensor)
{
    return tensor_is_real(tensor) ? sizeof(float) : sizeof(int64_t);
}

int64_t type_narrow(enum data_type type, int64_t value)
{
    switch (type) {
    case TYPE_BOOL:
        return value != 0;
    case TYPE_INT8:
        return ((value & UINT8_MAX) ^ 0x80) - 0x80;
    case TYPE_UINT8:
        return (uint8_t)value;
    case TYPE_INT16:
        return (int16_t)value;
    case TYPE_UINT16:
        return (uint16_t)value;
    case TYPE_INT32:
        return (int32_t)value;
    case TYPE_UINT32:
        return (uint32_t)value;
    default:
        return value;
    }
}

bool tensor_define(struct model *model, struct tensor *tensor, const struct shape *shape,
                   struct error *error)
{
    tensor->shape = *shape;
    tensor->count = shape_product(shape, 0, shape->rank);
    tensor->data = graph_allocate(model, tensor->count, tensor_width(tensor), error);
    return tensor->data != NULL;
}

bool node_define(struct model *model, struct node *node, enum data_type type,
                 const struct shape *shape, struct error *error)
{
    if (node->output->type != type)
        return FAIL(error, "its output is declared with the wrong type");
    return tensor_define(model, node->output, shape, error);
}

const struct tensor *node_parameter(const struct node *node, size_t input, struct error *error)
{
    const struct tensor *tensor = node->inputs[input];
    if (tensor->is_constant && !tensor_is_real(tensor))
        return tensor;
    error_set(error,
              "its input %zu must be constant integers; for shapes that depend on the features, "
              "run the model with exec:",
              input);
    return NULL;
}

bool node_read_activation(struct node *node, int field, struct error *error)
{
    /* None, RELU, RELU_N1_TO_1 and RELU6. Even the first clamps an infinity. */
    static const float ranges[][2] = {{-FLT_MAX, FLT_MAX}, {0, FLT_MAX}, {-1, 1}, {0, 6}};
    int64_t activation = flat_integer(node->options, field, 1);
    if (activation < 0 || activation >= (int64_t)COUNT_OF(ranges))
        return FAIL(
            error,
            "fused activation %" PRId64 " is not supported; run the model with exec:", activation);
    node->least = ranges[activation][0];
    node->most = ranges[activation][1];
    return true;
}
