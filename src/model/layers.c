/* The layers of a network. */
#include <math.h>

#include "operators.h"

/* The fields of FullyConnectedOptions. */
enum {
    DENSE_ACTIVATION,
    DENSE_WEIGHTS_FORMAT,
    DENSE_KEEPS_RANK,
};

enum {
    LANES = 8
};

static bool prepare_dense(struct model *model, struct node *node, struct error *error)
{
    const struct tensor *input = node->inputs[0];
    const struct shape *weights = &node->inputs[1]->shape;
    for (size_t i = 0; i < node->input_count; i++)
        if (!tensor_is_real(node->inputs[i]) ||
            flat_integer(node->options, DENSE_WEIGHTS_FORMAT, 1))
            return FAIL(error, "only plain floats are supported; run the model with exec:");
    size_t units = weights->sizes[0];
    size_t depth = weights->sizes[1];
    if (weights->rank != 2 || !depth || input->count % depth ||
        (node->input_count == 3 && node->inputs[2]->count != units))
        return FAIL(error, "its weights do not fit its input or its bias");
    node->split = (struct split){.outer = input->count / depth, .along = depth, .inner = units};
    struct shape shape = {.rank = 1, .sizes = {node->split.outer}};
    if (flat_integer(node->options, DENSE_KEEPS_RANK, 1)) {
        shape = input->shape;
        if (!shape.rank || shape.sizes[--shape.rank] != depth)
            return FAIL(error, "its weights do not fit its input's last axis");
    }
    return shape_append(&shape, (int64_t)units, error) &&
           graph_spend(model, (uint64_t)input->count * units, error) &&
           node_read_activation(node, DENSE_ACTIVATION, error) &&
           node_define(model, node, TYPE_FLOAT32, &shape, error);
}

/* Separate sums let the compiler use vector instructions without reordering any addition. */
static float dot(const float *left, const float *right, size_t count)
{
    float lanes[LANES] = {0};
    size_t i = 0;
    for (; i + LANES <= count; i += LANES)
        for (size_t lane = 0; lane < LANES; lane++)
            lanes[lane] += left[i + lane] * right[i + lane];
    float sum = 0;
    for (size_t lane = 0; lane < LANES; lane++)
        sum += lanes[lane];
    for (; i < count; i++)
        sum += left[i] * right[i];
    return sum;
}

static bool run_dense(const struct node *node, struct error *error)
{
    (void)error;
    const float *weights = node->inputs[1]->reals;
    const float *bias = node->input_count == 3 ? node->inputs[2]->reals : NULL;
    size_t depth = node->split.along;
    float *next = node->output->reals;
    for (size_t row = 0; row < node->split.outer; row++) {
        const float *values = node->inputs[0]->reals + row * depth;
        for (size_t unit = 0; unit < node->split.inner; unit++)
            *next++ = node_activate(node, dot(values, weights + unit * depth, depth) +
                                              (bias ? bias[unit] : 0));
    }
    return true;
}

static bool prepare_softmax(struct model *model, struct node *node, struct error *error)
{
    const struct tensor *input = node->inputs[0];
    if (!tensor_is_real(input) || !input->shape.rank)
        return FAIL(error, "it needs floats with at least one axis");
    node->split = shape_split(&input->shape, input->shape.rank - 1);
    node->beta = flat_real(node->options, 0);
    return node_define(model, node, TYPE_FLOAT32, &input->shape, error);
}

static bool run_softmax(const struct node *node, struct error *error)
{
    (void)error;
    size_t depth = node->split.along;
    for (size_t start = 0; start < node->output->count; start += depth) {
        const float *values = node->inputs[0]->reals + start;
        float *results = node->output->reals + start;
        float largest = -INFINITY;
        for (size_t i = 0; i < depth; i++)
            largest = real_maximum(values[i], largest);
        float sum = 0;
        for (size_t i = 0; i < depth; i++) {
            results[i] = expf((values[i] - largest) * node->beta);
            sum += results[i];
        }
        for (size_t i = 0; i < depth; i++)
            results[i] /= sum;
    }
    return true;
}

static bool prepare_bucketize(struct model *model, struct node *node, struct error *error)
{
    struct flat_vector given = flat_vector(node->options, 0, sizeof(float));
    float *boundaries = graph_allocate(model, given.count, sizeof(float), error);
    if (!boundaries)
        return false;
    for (size_t i = 0; i < given.count; i++) {
        boundaries[i] = flat_decode_real(given.file->bytes + given.start + i * sizeof(float));
        if (i && boundaries[i] < boundaries[i - 1])
            return FAIL(error, "its boundaries are not in order");
    }
    node->boundaries = boundaries;
    node->boundary_count = given.count;
    return node_define(model, node, TYPE_INT32, &node->inputs[0]->shape, error);
}

/* A value's bucket is the number of boundaries that are not above it. */
static bool run_bucketize(const struct node *node, struct error *error)
{
    (void)error;
    const struct tensor *input = node->inputs[0];
    for (size_t i = 0; i < input->count; i++) {
        float value = input->type == TYPE_FLOAT32 ? input->reals[i] : (float)input->integers[i];
        size_t low = 0;
        for (size_t high = node->boundary_count; low < high;) {
            size_t middle = (low + high) / 2;
            if (value < node->boundaries[middle])
                high = middle;
            else
                low = middle + 1;
        }
        node->output->integers[i] = (int64_t)low;
    }
    return true;
}

const struct operator_kind layer_operators[] = {
    KIND("FULLY_CONNECTED", 2, 3, prepare_dense, .run = run_dense),
    KIND("SOFTMAX", 1, 1, prepare_softmax, .run = run_softmax),
    KIND("BUCKETIZE", 1, 1, prepare_bucketize, .run = run_bucketize),
    {0},
};
