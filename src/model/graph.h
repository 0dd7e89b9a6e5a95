/* A loaded model: its tensors, and the nodes that compute them. The model owns all their memory. */
#ifndef MLGODB_MODEL_GRAPH_H
#define MLGODB_MODEL_GRAPH_H

#include "flatbuffer.h"
#include "mlgodb/model/model.h"

/* The numbers are TensorFlow Lite's. */
enum data_type {
    TYPE_FLOAT32 = 0,
    TYPE_INT32 = 2,
    TYPE_UINT8 = 3,
    TYPE_INT64 = 4,
    TYPE_BOOL = 6,
    TYPE_INT16 = 7,
    TYPE_INT8 = 9,
    TYPE_UINT32 = 15,
    TYPE_UINT16 = 16,
};

struct shape {
    size_t rank;
    size_t sizes[TENSOR_MAX_RANK];
};

struct tensor {
    enum data_type type;
    struct shape shape;
    size_t count;
    /* NULL until it is defined. Every type but float is held as int64. */
    union {
        void *data;
        float *reals;
        int64_t *integers;
    };
    bool is_constant;
    const struct node *ranking; /* the argmax, argmin or sample that it holds, or NULL */
};

enum {
    MOST_MAPPED = 3
};

/* Sizes around an axis: the elements before it, along it and after it. */
struct split {
    size_t outer;
    size_t along;
    size_t inner;
};

struct node {
    const struct model *model;
    const struct operator_kind *kind;
    struct tensor **inputs;
    size_t input_count;
    struct tensor *output;
    struct flat_table options; /* only while it is prepared */

    /* What `prepare` leaves for `run`; each kind uses a few. */
    const uint32_t *maps[MOST_MAPPED]; /* from the elements of one tensor to those of another */
    struct split split;
    size_t batches;
    float least, most; /* of the fused activation */
    float beta;
    const float *boundaries;
    size_t boundary_count;
};

struct operator_kind {
    const char *name;
    size_t least_inputs;
    size_t most_inputs;
    /* Checks the inputs and defines the output, whose declared type is already set. */
    bool (*prepare)(struct model *model, struct node *node, struct error *error);
    /* NULL if the output is complete after `prepare`. */
    bool (*run)(const struct node *node, struct error *error);
    /* The arithmetic of those that work element by element, or that fold elements. */
    float (*real)(float left, float right);
    int64_t (*integer)(int64_t left, int64_t right);
    bool divides;        /* so an integer zero on the right is an error */
    bool lowest_wins;    /* argmin, not argmax */
    bool samples;        /* so even constants give no constant */
    bool keeps_position; /* what it makes of an argmax is still the choice */
};

struct port {
    struct tensor_spec spec;
    struct tensor *tensor;
};

struct model {
    struct node *nodes;
    size_t node_count;
    struct port *inputs;
    size_t input_count;
    struct port *outputs;
    size_t output_count;
    bool samples;
    const struct model_chance *chance; /* only during a run */

    void **blocks;
    size_t block_count;
    size_t block_capacity;
    uint64_t memory_left;
    uint64_t work_left;
};

/* Zeroed memory, or NULL once the model needs more than its file's size can justify. */
void *graph_allocate(struct model *model, size_t count, size_t size, struct error *error);
/* Counts the operations of one run against a limit of the same kind. */
bool graph_spend(struct model *model, uint64_t work, struct error *error);

bool shape_append(struct shape *shape, int64_t size, struct error *error);
/* The product of the sizes from `first` up to `end`. shape_append keeps it from overflowing. */
size_t shape_product(const struct shape *shape, size_t first, size_t end);
struct split shape_split(const struct shape *shape, size_t axis);
bool shape_equal(const struct shape *left, const struct shape *right);
/* Resolves an axis that may count from the end. */
bool shape_axis(int64_t axis, size_t rank, size_t *resolved, struct error *error);

/* A walk over `sizes` in row-major order that moves by `strides` through another tensor. */
struct walk {
    size_t rank;
    size_t sizes[2 * TENSOR_MAX_RANK];
    int64_t strides[2 * TENSOR_MAX_RANK];
    int64_t start;
};

void walk_add(struct walk *walk, size_t size, int64_t stride);
/* The position in that other tensor at each step. */
const uint32_t *walk_map(struct model *model, const struct walk *walk, struct error *error);
/* For each element of `to`, the element of `from` that is broadcast to it. */
const uint32_t *broadcast_map(struct model *model, const struct shape *from, const struct shape *to,
                              struct error *error);

bool tensor_is_real(const struct tensor *tensor);
size_t tensor_width(const struct tensor *tensor);
/* Wraps an integer to the range of the type. */
int64_t type_narrow(enum data_type type, int64_t value);
/* Gives the tensor its shape and zeroed data. */
bool tensor_define(struct model *model, struct tensor *tensor, const struct shape *shape,
                   struct error *error);

/* Defines the node's output, which must have been declared with that type. */
bool node_define(struct model *model, struct node *node, enum data_type type,
                 const struct shape *shape, struct error *error);
/* An input that holds shapes or axes, and so must be constant integers; or NULL. */
const struct tensor *node_parameter(const struct node *node, size_t input, struct error *error);
/* Sets `least` and `most` from that field of the options. */
bool node_read_activation(struct node *node, int field, struct error *error);

/* A NaN passes through, as in TensorFlow Lite. */
static inline float node_activate(const struct node *node, float value)
{
    return value < node->least ? node->least : value > node->most ? node->most : value;
}

#endif
