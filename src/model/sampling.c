/* Operators that draw at random. Each draw is a hash of the run's seed, the node and the element,
 * so nothing is kept from one run to the next. */
#include <math.h>

#include "mlgodb/base/hash.h"
#include "operators.h"

/* Strictly between 0 and 1. */
static double uniform(const struct node *node, uint64_t number)
{
    const struct model *model = node->model;
    uint64_t stream = hash_mix(hash_mix(model->chance->seed) ^ (uint64_t)(node - model->nodes));
    return ((double)(hash_mix(stream ^ number) >> 12) + 0.5) * 0x1p-52;
}

static bool prepare_normal(struct model *model, struct node *node, struct error *error)
{
    const struct tensor *sizes = node_parameter(node, 0, error);
    struct shape shape = {0};
    for (size_t i = 0; sizes && i < sizes->count; i++)
        if (!shape_append(&shape, sizes->integers[i], error))
            return false;
    return sizes && node_define(model, node, TYPE_FLOAT32, &shape, error);
}

/* By the Box-Muller transform. */
static bool run_normal(const struct node *node, struct error *error)
{
    (void)error;
    for (size_t i = 0; i < node->output->count; i++)
        node->output->reals[i] = node->model->chance
                                     ? (float)(sqrt(-2 * log(uniform(node, 2 * i))) *
                                               cos(2 * M_PI * uniform(node, 2 * i + 1)))
                                     : 0;
    return true;
}

static bool prepare_multinomial(struct model *model, struct node *node, struct error *error)
{
    const struct tensor *logits = node->inputs[0];
    const struct tensor *samples = node_parameter(node, 1, error);
    if (!samples)
        return false;
    if (!tensor_is_real(logits) || logits->shape.rank != 2 || !logits->shape.sizes[1] ||
        samples->count != 1)
        return FAIL(error, "it needs rows of floats, and one number of samples");
    struct shape shape = {.rank = 1, .sizes = {logits->shape.sizes[0]}};
    if (!shape_append(&shape, samples->integers[0], error))
        return false;
    node->split = shape_split(&logits->shape, 1);
    if (shape.sizes[0] * shape.sizes[1] == 1)
        node->output->ranking = node;
    enum data_type type = node->output->type == TYPE_INT32 ? TYPE_INT32 : TYPE_INT64;
    return graph_spend(model, (uint64_t)logits->count * shape.sizes[1], error) &&
           node_define(model, node, type, &shape, error);
}

/* The largest of logit plus Gumbel noise follows the softmax. NaN counts as impossible, and where
 * nothing is possible the noise alone decides. */
static size_t draw_position(const struct node *node, const float *logits, const bool *allowed,
                            uint64_t first_draw)
{
    size_t count = node->split.along;
    double largest = -INFINITY;
    for (size_t i = 0; i < count; i++)
        if ((!allowed || allowed[i]) && logits[i] > largest)
            largest = logits[i];
    size_t best = 0;
    double best_key = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        if (allowed && !allowed[i])
            continue;
        double key = largest == -INFINITY || logits[i] == largest ? 0 : logits[i] - largest;
        if (node->model->chance)
            key -= log(-log(uniform(node, first_draw + i)));
        if (key > best_key) {
            best = i;
            best_key = key;
        }
    }
    return best;
}

static bool run_multinomial(const struct node *node, struct error *error)
{
    (void)error;
    const struct model *model = node->model;
    const struct model_chance *chance = model->chance;
    bool limited = chance && model->outputs[chance->output].tensor->ranking == node;
    size_t count = node->split.along;
    for (size_t i = 0; i < node->output->count; i++) {
        const float *logits = node->inputs[0]->reals + i / node->output->shape.sizes[1] * count;
        node->output->integers[i] =
            (int64_t)draw_position(node, logits, limited ? chance->allowed : NULL, i * count);
    }
    return true;
}

const struct operator_kind sampling_operators[] = {
    KIND("MULTINOMIAL", 2, 2, prepare_multinomial, .run = run_multinomial, .samples = true),
    KIND("RANDOM_STANDARD_NORMAL", 1, 1, prepare_normal, .run = run_normal, .samples = true),
    {0},
};
