/* Runs a loaded model. */
#include <stdlib.h>
#include <string.h>

#include "graph.h"

void model_free(struct model *model)
{
    if (!model)
        return;
    for (size_t i = 0; i < model->block_count; i++)
        free(model->blocks[i]);
    free(model->blocks);
    free(model);
}

size_t model_input_count(const struct model *model)
{
    return model->input_count;
}

const struct tensor_spec *model_input(const struct model *model, size_t input)
{
    return &model->inputs[input].spec;
}

size_t model_output_count(const struct model *model)
{
    return model->output_count;
}

const struct tensor_spec *model_output(const struct model *model, size_t output)
{
    return &model->outputs[output].spec;
}

void model_set_input(struct model *model, size_t input, const void *bytes)
{
    const struct tensor_spec *spec = &model->inputs[input].spec;
    const struct tensor *tensor = model->inputs[input].tensor;
    if (tensor->type == TYPE_FLOAT32 || tensor->type == TYPE_INT64)
        memcpy(tensor->data, bytes, spec->size);
    else
        for (size_t i = 0; i < spec->count; i++)
            tensor->integers[i] = type_narrow(tensor->type, tensor_get(spec, bytes, i).integer);
}

bool model_samples(const struct model *model)
{
    return model->samples;
}

bool model_run(struct model *model, const struct model_chance *chance, struct error *error)
{
    bool ran = true;
    model->chance = chance;
    for (size_t i = 0; ran && i < model->node_count; i++) {
        const struct node *node = &model->nodes[i];
        if (node->kind->run && !node->output->is_constant && !node->kind->run(node, error))
            ran = FAIL_PREFIX(error, "operator %zu, %s", i, node->kind->name);
    }
    model->chance = NULL;
    return ran;
}

static struct number element_of(const struct tensor *tensor, size_t element)
{
    return tensor_is_real(tensor) ? number_from_real(tensor->reals[element])
                                  : number_from_integer(tensor->integers[element]);
}

struct number model_result(const struct model *model, size_t output, size_t element)
{
    return element_of(model->outputs[output].tensor, element);
}

struct model_ranking model_ranking(const struct model *model, size_t output)
{
    const struct node *node = model->outputs[output].tensor->ranking;
    if (!node)
        return (struct model_ranking){0};
    return (struct model_ranking){.count = node->split.along,
                                  .lowest_wins = node->kind->lowest_wins,
                                  .chosen = (size_t)node->output->integers[0]};
}

double model_score(const struct model *model, size_t output, size_t position)
{
    return number_to_real(element_of(model->outputs[output].tensor->ranking->inputs[0], position));
}
