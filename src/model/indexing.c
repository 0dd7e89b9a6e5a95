/* Operators that pick elements by their position. */
#include <inttypes.h>
#include <string.h>

#include "operators.h"

/* The fields of StridedSliceOptions. */
enum slice_option {
    BEGIN_MASK,
    END_MASK,
    ELLIPSIS_MASK,
    NEW_AXIS_MASK,
    SHRINK_MASK,
    END_IS_OFFSET,
};

enum {
    MASK_BITS = 32
};

/* A slice as it is read, entry by entry. */
struct slice {
    const struct node *node;
    const struct shape *from;
    size_t axis; /* the next of the input */
    struct shape shape;
    struct walk walk;
};

static bool has_bit(const struct slice *slice, enum slice_option mask, size_t entry)
{
    return (uint64_t)flat_integer(slice->node->options, (int)mask, 4) >> entry & 1;
}

static int64_t clamp(int64_t value, int64_t least, int64_t most)
{
    return value < least ? least : value > most ? most : value;
}

/* Limited to what cannot overflow; no axis is that long. */
static int64_t parameter(const struct slice *slice, size_t input, size_t entry)
{
    return clamp(slice->node->inputs[input]->integers[entry], INT32_MIN, INT32_MAX);
}

/* Takes `count` elements of the next axis. */
static void take(struct slice *slice, int64_t first, int64_t count, int64_t stride)
{
    int64_t inner = (int64_t)shape_split(slice->from, slice->axis++).inner;
    slice->walk.start += first * inner;
    walk_add(&slice->walk, (size_t)count, stride * inner);
}

static bool take_whole(struct slice *slice, size_t axes, struct error *error)
{
    for (size_t i = 0; i < axes; i++) {
        int64_t size = (int64_t)slice->from->sizes[slice->axis];
        take(slice, 0, size, 1);
        if (!shape_append(&slice->shape, size, error))
            return false;
    }
    return true;
}

static bool take_range(struct slice *slice, size_t entry, struct error *error)
{
    int64_t size = (int64_t)slice->from->sizes[slice->axis];
    int64_t stride = parameter(slice, 3, entry);
    if (!stride)
        return FAIL(error, "a stride is zero");
    int64_t least = stride > 0 ? 0 : -1;
    int64_t most = least + size;
    int64_t begin = parameter(slice, 1, entry);
    begin += begin < 0 ? size : 0;
    if (has_bit(slice, BEGIN_MASK, entry))
        begin = stride > 0 ? least : most;
    if (has_bit(slice, SHRINK_MASK, entry)) {
        take(slice, begin, 1, 0);
        return (begin >= 0 && begin < size) || FAIL(error, "an index is out of range");
    }
    begin = clamp(begin, least, most);
    int64_t end = parameter(slice, 2, entry);
    end += flat_integer(slice->node->options, END_IS_OFFSET, 1) ? begin : end < 0 ? size : 0;
    if (has_bit(slice, END_MASK, entry))
        end = stride > 0 ? most : least;
    int64_t span = (clamp(end, least, most) - begin) * (stride > 0 ? 1 : -1);
    int64_t count = span > 0 ? (span - 1) / imaxabs(stride) + 1 : 0;
    take(slice, begin, count, stride);
    return shape_append(&slice->shape, count, error);
}

static bool prepare_slice(struct model *model, struct node *node, struct error *error)
{
    size_t entries = node->inputs[1]->count;
    for (size_t input = 1; input <= 3; input++) {
        if (!node_parameter(node, input, error))
            return false;
        if (node->inputs[input]->count != entries || entries > MASK_BITS)
            return FAIL(error, "its begins, ends and strides do not match");
    }
    struct slice slice = {.node = node, .from = &node->inputs[0]->shape};
    size_t ranges = 0;
    for (size_t i = 0; i < entries; i++)
        ranges += !has_bit(&slice, ELLIPSIS_MASK, i) && !has_bit(&slice, NEW_AXIS_MASK, i);
    if (ranges > slice.from->rank)
        return FAIL(error, "it has more ranges than its input has axes");
    size_t unnamed = slice.from->rank - ranges;
    for (size_t i = 0; i < entries; i++) {
        bool ellipsis = has_bit(&slice, ELLIPSIS_MASK, i);
        bool taken = ellipsis                            ? take_whole(&slice, unnamed, error)
                     : has_bit(&slice, NEW_AXIS_MASK, i) ? shape_append(&slice.shape, 1, error)
                                                         : take_range(&slice, i, error);
        if (!taken)
            return false;
        unnamed = ellipsis ? 0 : unnamed;
    }
    return take_whole(&slice, unnamed, error) &&
           node_define_walk(model, node, &slice.shape, &slice.walk, error);
}

static bool append_sizes(struct shape *shape, const struct shape *from, size_t first, size_t end,
                         struct error *error)
{
    for (size_t i = first; i < end; i++)
        if (!shape_append(shape, (int64_t)from->sizes[i], error))
            return false;
    return true;
}

static bool prepare_gather(struct model *model, struct node *node, struct error *error)
{
    const struct shape *table = &node->inputs[0]->shape;
    const struct shape *indexes = &node->inputs[1]->shape;
    size_t axis = 0;
    if (!shape_axis(flat_integer(node->options, 0, 4), table->rank, &axis, error))
        return false;
    int64_t given = flat_integer(node->options, 1, 4);
    size_t batch_axes = (size_t)(given < 0 ? given + (int64_t)indexes->rank : given);
    if (tensor_is_real(node->inputs[1]) || batch_axes > axis || batch_axes > indexes->rank ||
        memcmp(table->sizes, indexes->sizes, batch_axes * sizeof *table->sizes) != 0)
        return FAIL(error, "its indexes do not fit its table");
    node->split = shape_split(table, axis);
    node->batches = shape_product(table, 0, batch_axes);
    struct shape shape = {0};
    return append_sizes(&shape, table, 0, axis, error) &&
           append_sizes(&shape, indexes, batch_axes, indexes->rank, error) &&
           append_sizes(&shape, table, axis + 1, table->rank, error) &&
           node_define(model, node, node->inputs[0]->type, &shape, error);
}

static bool run_gather(const struct node *node, struct error *error)
{
    if (!node->output->count)
        return true;
    const char *table = node->inputs[0]->data;
    struct split split = node->split;
    size_t size = split.inner * tensor_width(node->output);
    size_t picks = node->inputs[1]->count / node->batches;
    char *next = node->output->data;
    for (size_t row = 0; row < split.outer; row++) {
        const int64_t *indexes =
            node->inputs[1]->integers + row / (split.outer / node->batches) * picks;
        for (size_t i = 0; i < picks; i++, next += size) {
            if ((uint64_t)indexes[i] >= split.along)
                return FAIL(error, "index %" PRId64 " is out of range for %zu rows", indexes[i],
                            split.along);
            memcpy(next, table + (row * split.along + (size_t)indexes[i]) * size, size);
        }
    }
    return true;
}

const struct operator_kind indexing_operators[] = {
    KIND("STRIDED_SLICE", 4, 4, prepare_slice, .run = run_walk, .keeps_position = true),
    KIND("GATHER", 2, 2, prepare_gather, .run = run_gather),
    {0},
};
