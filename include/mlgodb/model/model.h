/* An evaluator for the TensorFlow Lite files that ml-compiler-opt makes.
 *
 * Loading checks every offset, works out every shape and allocates all memory, so a model that
 * loads can fail later only on a value, such as an index out of range. Returned pointers belong to
 * the model. */
#ifndef MLGODB_MODEL_MODEL_H
#define MLGODB_MODEL_MODEL_H

#include "mlgodb/wire/tensor.h"

enum {
    MODEL_MAX_SIZE = 256 << 20
};

struct model;

/* What goes into the argmax, argmin or multinomial that gives an output. */
struct model_ranking {
    size_t count; /* 0 if the output does not come from one */
    bool lowest_wins;
    size_t chosen;
};

/* What the operators that sample go by in one run. */
struct model_chance {
    uint64_t seed;
    size_t output;
    const bool *allowed; /* for each position of that output's ranking; NULL for all */
};

/* It keeps no pointer to the bytes. */
struct model *model_parse(const void *bytes, size_t size, struct error *error);
/* Accepts NULL. */
void model_free(struct model *model);

/* A spec has the tensor's own name, such as "action_mask:0". A bool is given as a uint8_t. */
size_t model_input_count(const struct model *model);
const struct tensor_spec *model_input(const struct model *model, size_t input);
size_t model_output_count(const struct model *model);
const struct tensor_spec *model_output(const struct model *model, size_t output);

/* The bytes are laid out as the input's spec says. Inputs start as zeros and keep their values. */
void model_set_input(struct model *model, size_t input, const void *bytes);
bool model_samples(const struct model *model);
/* Without `chance`, each sample is the likeliest one. */
bool model_run(struct model *model, const struct model_chance *chance, struct error *error);

/* These read the last run. */
struct number model_result(const struct model *model, size_t output, size_t element);
struct model_ranking model_ranking(const struct model *model, size_t output);
double model_score(const struct model *model, size_t output, size_t position);

#endif
