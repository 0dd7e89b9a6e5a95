/* The operators that mlgodb evaluates. Each list ends with a kind that has no name. */
#ifndef MLGODB_MODEL_OPERATORS_H
#define MLGODB_MODEL_OPERATORS_H

#include "graph.h"

extern const struct operator_kind elementwise_operators[], reducing_operators[], layout_operators[],
    indexing_operators[], layer_operators[], sampling_operators[];

/* An entry in such a list: the name, the least and most inputs, `prepare`, and other fields. */
#define KIND(text, least, most, preparation, ...)                                                  \
    {                                                                                              \
        .name = (text), .least_inputs = (least), .most_inputs = (most), .prepare = (preparation),  \
        __VA_ARGS__                                                                                \
    }

/* The kind with TensorFlow Lite's builtin code. For one that is not supported, the error is its
 * name alone. */
const struct operator_kind *operator_find(int64_t code, struct error *error);

/* Arithmetic that the element-wise and the reducing operators share. Integers wrap. */
float real_add(float left, float right);
float real_maximum(float left, float right);
float real_minimum(float left, float right);
int64_t integer_add(int64_t left, int64_t right);
int64_t integer_maximum(int64_t left, int64_t right);
int64_t integer_minimum(int64_t left, int64_t right);

/* For an operator whose output is what a walk over its first input meets. */
bool node_define_walk(struct model *model, struct node *node, const struct shape *shape,
                      const struct walk *walk, struct error *error);
bool run_walk(const struct node *node, struct error *error);

#endif
