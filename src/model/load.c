/* From the bytes of a .tflite file to a graph that is ready to run. */
#include <inttypes.h>
#include <string.h>

#include "mlgodb/base/strings.h"
#include "operators.h"

/* The fields that are read, numbered as in TensorFlow Lite's schema.fbs. */
enum {
    MODEL_OPERATOR_CODES = 1,
    MODEL_SUBGRAPHS = 2,
    MODEL_BUFFERS = 4,
    CODE_SMALL = 0,
    CODE_CUSTOM = 1,
    CODE_BUILTIN = 3,
    GRAPH_TENSORS = 0,
    GRAPH_INPUTS = 1,
    GRAPH_OUTPUTS = 2,
    GRAPH_OPERATORS = 3,
    TENSOR_SHAPE = 0,
    TENSOR_TYPE = 1,
    TENSOR_BUFFER = 2,
    TENSOR_NAME = 3,
    TENSOR_QUANTIZATION = 4,
    TENSOR_SPARSITY = 6,
    QUANTIZATION_SCALE = 2,
    BUFFER_DATA = 0,
    BUFFER_OFFSET = 1,
    BUFFER_SIZE = 2,
    OPERATOR_CODE = 0,
    OPERATOR_INPUTS = 1,
    OPERATOR_OUTPUTS = 2,
    OPERATOR_OPTIONS = 4,
};

/* A file may use a fixed allowance, and more in proportion to its size. */
enum {
    BASE_MEMORY = 64 << 20,
    MEMORY_PER_BYTE = 3,
    BASE_WORK = 1 << 28,
    WORK_PER_BYTE = 256,
    MOST_NAMED = 8,
    LONGEST_QUOTED = 60,
};

static const struct type {
    const char *name;
    bool supported;
    enum element_type element;
} types[] = {
    [TYPE_FLOAT32] = {.name = "float32", .supported = true, .element = ELEMENT_FLOAT},
    [1] = {.name = "float16"},
    [TYPE_INT32] = {.name = "int32", .supported = true, .element = ELEMENT_INT32},
    [TYPE_UINT8] = {.name = "uint8", .supported = true, .element = ELEMENT_UINT8},
    [TYPE_INT64] = {.name = "int64", .supported = true, .element = ELEMENT_INT64},
    [5] = {.name = "string"},
    [TYPE_BOOL] = {.name = "bool", .supported = true, .element = ELEMENT_UINT8},
    [TYPE_INT16] = {.name = "int16", .supported = true, .element = ELEMENT_INT16},
    [TYPE_INT8] = {.name = "int8", .supported = true, .element = ELEMENT_INT8},
    [10] = {.name = "float64"},
    [12] = {.name = "uint64"},
    [TYPE_UINT32] = {.name = "uint32", .supported = true, .element = ELEMENT_UINT32},
    [TYPE_UINT16] = {.name = "uint16", .supported = true, .element = ELEMENT_UINT16},
};

struct loader {
    struct model *model;
    struct flat_file *file;
    struct flat_vector codes;
    struct flat_vector buffers;
    struct flat_vector declared; /* the tensors */
    struct flat_vector operators;
    struct tensor *tensors;
    struct error *error;
};

static const char *vector_text(struct flat_vector vector)
{
    return (const char *)vector.file->bytes + vector.start;
}

/* Sets the type, and gives the shape that the file declares. */
static bool declare(struct loader *loader, int64_t number, struct shape *shape)
{
    if (number < 0 || (uint64_t)number >= loader->declared.count)
        return FAIL(loader->error, "there is no tensor %" PRId64, number);
    if (loader->tensors[number].data)
        return FAIL(loader->error, "tensor %" PRId64 " is written twice", number);
    struct flat_table table = flat_table_at(loader->declared, (uint64_t)number);
    uint8_t type = (uint8_t)flat_integer(table, TENSOR_TYPE, 1);
    const char *unsupported = NULL;
    if (type >= COUNT_OF(types) || !types[type].supported)
        unsupported =
            type < COUNT_OF(types) && types[type].name ? types[type].name : "of a rare type";
    else if (flat_child(table, TENSOR_SPARSITY).start)
        unsupported = "sparse";
    else if (type != TYPE_FLOAT32 &&
             flat_vector(flat_child(table, TENSOR_QUANTIZATION), QUANTIZATION_SCALE, 4).count)
        unsupported = "quantised";
    if (unsupported)
        return FAIL(loader->error,
                    "tensor %" PRId64 " is %s, which is not supported; run the model with exec:",
                    number, unsupported);
    loader->tensors[number].type = type;
    struct flat_vector sizes = flat_vector(table, TENSOR_SHAPE, 4);
    for (size_t i = 0; shape && i < sizes.count; i++)
        if (!shape_append(shape, flat_integer_at(sizes, i), loader->error))
            return false;
    return true;
}

static bool load_constant(struct loader *loader, int64_t number)
{
    struct shape shape = {0};
    if (!declare(loader, number, &shape))
        return false;
    struct flat_table table = flat_table_at(loader->declared, (uint64_t)number);
    struct flat_table buffer =
        flat_table_at(loader->buffers, (uint64_t)flat_integer(table, TENSOR_BUFFER, 4));
    struct flat_vector data = flat_vector(buffer, BUFFER_DATA, 1);
    uint64_t offset = (uint64_t)flat_integer(buffer, BUFFER_OFFSET, 8);
    uint64_t size = offset > 1 ? (uint64_t)flat_integer(buffer, BUFFER_SIZE, 8) : data.count;
    const uint8_t *bytes = flat_bytes(loader->file, offset > 1 ? offset : data.start, size);
    struct tensor *tensor = &loader->tensors[number];
    size_t width = element_type_size(types[tensor->type].element);
    if (!bytes || size != shape_product(&shape, 0, shape.rank) * width)
        return FAIL(loader->error, "tensor %" PRId64 " %s", number,
                    size ? "has the wrong amount of data" : "is read before it is written");
    if (!tensor_define(loader->model, tensor, &shape, loader->error))
        return false;
    for (size_t i = 0; i < tensor->count; i++) {
        if (tensor_is_real(tensor))
            tensor->reals[i] = flat_decode_real(bytes + i * width);
        else
            tensor->integers[i] = type_narrow(tensor->type, flat_decode(bytes + i * width, width));
    }
    tensor->is_constant = true;
    return true;
}

/* A tensor that nothing has written yet must be a constant. */
static struct tensor *fetch(struct loader *loader, int64_t number)
{
    bool defined =
        number >= 0 && (uint64_t)number < loader->declared.count && loader->tensors[number].data;
    return defined || load_constant(loader, number) ? &loader->tensors[number] : NULL;
}

static const struct operator_kind *find_kind(const struct loader *loader, struct flat_table table,
                                             struct error *name)
{
    struct flat_table code =
        flat_table_at(loader->codes, (uint64_t)flat_integer(table, OPERATOR_CODE, 4));
    int64_t small = flat_integer(code, CODE_SMALL, 1);
    int64_t builtin = flat_integer(code, CODE_BUILTIN, 4);
    const struct operator_kind *kind = operator_find(small > builtin ? small : builtin, name);
    struct flat_vector custom = flat_vector(code, CODE_CUSTOM, 1);
    if (!kind && custom.count)
        error_set(name, "%.*s (custom)",
                  custom.count < LONGEST_QUOTED ? (int)custom.count : LONGEST_QUOTED,
                  vector_text(custom));
    return kind;
}

/* This comes first, so that the user learns of all such operators at once. */
static bool find_kinds(struct loader *loader)
{
    struct strings refused = {0};
    for (size_t i = 0; i < loader->model->node_count && refused.count < MOST_NAMED; i++) {
        struct error name;
        loader->model->nodes[i].kind =
            find_kind(loader, flat_table_at(loader->operators, i), &name);
        if (!loader->model->nodes[i].kind && !strings_contain(&refused, name.message))
            strings_add(&refused, name.message);
    }
    struct buffer list = {0};
    for (size_t i = 0; i < refused.count; i++)
        buffer_printf(&list, "%s%s", i ? ", " : "", refused.items[i]);
    bool supported =
        !refused.count ||
        FAIL(loader->error,
             "operator%s %s %s not supported; run the model in a program of your own, "
             "with --policy exec:COMMAND",
             refused.count > 1 ? "s" : "", list.data, refused.count > 1 ? "are" : "is");
    buffer_release(&list);
    strings_release(&refused);
    return supported;
}

static bool connect_inputs(struct loader *loader, struct node *node, struct flat_vector inputs)
{
    /* An optional input that is left out, such as a bias, is -1. */
    node->input_count = inputs.count;
    if (inputs.count && flat_integer_at(inputs, inputs.count - 1) == -1)
        node->input_count--;
    if (node->input_count < node->kind->least_inputs || node->input_count > node->kind->most_inputs)
        return FAIL(loader->error, "it cannot take %zu inputs", node->input_count);
    node->inputs =
        graph_allocate(loader->model, node->input_count, sizeof(struct tensor *), loader->error);
    for (size_t i = 0; node->inputs && i < node->input_count; i++) {
        node->inputs[i] = fetch(loader, flat_integer_at(inputs, i));
        if (!node->inputs[i] || !graph_spend(loader->model, node->inputs[i]->count, loader->error))
            return false;
    }
    return node->inputs != NULL;
}

static bool load_node(struct loader *loader, struct node *node, struct flat_table table)
{
    struct flat_vector outputs = flat_vector(table, OPERATOR_OUTPUTS, 4);
    if (outputs.count != 1)
        return FAIL(loader->error, "it cannot have %zu outputs", outputs.count);
    int64_t number = flat_integer_at(outputs, 0);
    if (!connect_inputs(loader, node, flat_vector(table, OPERATOR_INPUTS, 4)) ||
        !declare(loader, number, NULL))
        return false;
    node->model = loader->model;
    node->output = &loader->tensors[number];
    node->options = flat_child(table, OPERATOR_OPTIONS);
    bool prepared = node->kind->prepare(loader->model, node, loader->error);
    node->options = (struct flat_table){0};
    if (!prepared)
        return false;
    loader->model->samples |= node->kind->samples;
    bool is_constant = !node->kind->samples;
    for (size_t i = 0; i < node->input_count; i++) {
        is_constant = is_constant && node->inputs[i]->is_constant;
        if (node->kind->keeps_position && node->inputs[i]->ranking)
            node->output->ranking = node->inputs[i]->ranking;
    }
    /* What constants give is computed now, since later shapes may depend on it. */
    node->output->is_constant |= is_constant;
    return !is_constant || !node->kind->run || node->kind->run(node, loader->error);
}

static bool load_port(struct loader *loader, struct port *port, int64_t number, bool is_input)
{
    struct shape shape = {0};
    if (is_input &&
        !(declare(loader, number, &shape) &&
          tensor_define(loader->model, &loader->tensors[number], &shape, loader->error)))
        return false;
    port->tensor = fetch(loader, number);
    if (!port->tensor)
        return false;
    struct flat_vector name =
        flat_vector(flat_table_at(loader->declared, (uint64_t)number), TENSOR_NAME, 1);
    struct tensor_spec *spec = &port->spec;
    spec->name = graph_allocate(loader->model, name.count + 1, 1, loader->error);
    if (!spec->name)
        return false;
    memcpy(spec->name, vector_text(name), name.count);
    spec->type = types[port->tensor->type].element;
    spec->rank = port->tensor->shape.rank;
    for (size_t i = 0; i < spec->rank; i++)
        spec->shape[i] = (int64_t)port->tensor->shape.sizes[i];
    spec->count = port->tensor->count;
    spec->size = spec->count * element_type_size(spec->type);
    return true;
}

static struct port *load_ports(struct loader *loader, struct flat_vector numbers, bool are_inputs,
                               size_t *count)
{
    struct port *ports = graph_allocate(loader->model, numbers.count, sizeof *ports, loader->error);
    for (size_t i = 0; ports && i < numbers.count; i++)
        if (!load_port(loader, &ports[i], flat_integer_at(numbers, i), are_inputs))
            return NULL;
    *count = numbers.count;
    return ports;
}

static bool load_graph(struct loader *loader, struct flat_table graph)
{
    struct model *model = loader->model;
    loader->declared = flat_vector(graph, GRAPH_TENSORS, 4);
    loader->operators = flat_vector(graph, GRAPH_OPERATORS, 4);
    model->node_count = loader->operators.count;
    loader->tensors =
        graph_allocate(model, loader->declared.count, sizeof(struct tensor), loader->error);
    model->nodes = graph_allocate(model, model->node_count, sizeof(struct node), loader->error);
    if (!loader->tensors || !model->nodes || !find_kinds(loader))
        return false;
    model->inputs =
        load_ports(loader, flat_vector(graph, GRAPH_INPUTS, 4), true, &model->input_count);
    if (!model->inputs)
        return false;
    for (size_t i = 0; i < model->node_count; i++)
        if (!load_node(loader, &model->nodes[i], flat_table_at(loader->operators, i)))
            return FAIL_PREFIX(loader->error, "operator %zu, %s", i, model->nodes[i].kind->name);
    model->outputs =
        load_ports(loader, flat_vector(graph, GRAPH_OUTPUTS, 4), false, &model->output_count);
    return model->outputs && (model->output_count || FAIL(loader->error, "it has no output"));
}

struct model *model_parse(const void *bytes, size_t size, struct error *error)
{
    if (size < 8 || memcmp((const char *)bytes + 4, "TFL3", 4) != 0) {
        error_set(error, "it is not a TensorFlow Lite model");
        return NULL;
    }
    struct model *model = memory_allocate(1, sizeof *model);
    model->memory_left = BASE_MEMORY + (uint64_t)MEMORY_PER_BYTE * size;
    model->work_left = BASE_WORK + (uint64_t)WORK_PER_BYTE * size;
    struct flat_file file = {.bytes = bytes, .size = size};
    struct flat_table root = flat_root(&file);
    struct loader loader = {
        .model = model,
        .file = &file,
        .codes = flat_vector(root, MODEL_OPERATOR_CODES, 4),
        .buffers = flat_vector(root, MODEL_BUFFERS, 4),
        .error = error,
    };
    bool loaded = load_graph(&loader, flat_table_at(flat_vector(root, MODEL_SUBGRAPHS, 4), 0));
    /* Whatever else went wrong may only have followed from this. */
    if (file.damaged)
        error_set(error,
                  "it is damaged or cut off: a reference near byte %" PRIu64 " is out of bounds",
                  file.damage);
    if (loaded && !file.damaged)
        return model;
    model_free(model);
    return NULL;
}
