#!/usr/bin/env python3
"""Writes a model of random operators, with the results that TensorFlow Lite gives for it.

usage: make_operator_cases.py FOLDER SEED CASES_PER_OPERATOR

It needs TensorFlow, so its output is kept in tests/data/operators. To check the evaluator on
other cases, give that folder to test_model in $OPERATOR_CASES.
"""

import json
import random
import sys

import flatbuffers
import numpy as np
import tensorflow as tf
from tensorflow.lite.python import schema_py_generated as schema

TYPES = {"float32": 0, "int32": 2, "int64": 4, "bool": 6}
NUMBERS = ["float32", "float32", "int32", "int64"]
FUSED = {"ADD": "Add", "SUB": "Sub", "MUL": "Mul", "DIV": "Div"}
TESTS = "EQUAL NOT_EQUAL LESS LESS_EQUAL GREATER GREATER_EQUAL".split()
UNARY = "NEG ABS SQUARE SQRT RSQRT LOG EXP TANH LOGISTIC RELU RELU6".split()
FOLDS = "SUM MEAN REDUCE_MAX REDUCE_MIN".split()
OTHERS = (
    "MAXIMUM MINIMUM SQUARED_DIFFERENCE LOGICAL_AND LOGICAL_OR LOGICAL_NOT SELECT SELECT_V2 CAST "
    "ARG_MAX ARG_MIN RESHAPE SQUEEZE EXPAND_DIMS SHAPE PACK CONCATENATION TILE TRANSPOSE "
    "STRIDED_SLICE GATHER FULLY_CONNECTED SOFTMAX BUCKETIZE"
).split()


def sizes(least=1, most=3):
    return [random.randint(1, 3) for _ in range(random.randint(least, most))]


def fed(shape, kind="float32", low=-4, high=4):
    values = np.random.randint(low * 2, high * 2 + 1, shape) / 2
    return np.asarray(values > 0 if kind == "bool" else values).astype(kind), False


def constant(values):
    return np.array(values, "int32"), True


def narrowed(shape):
    return [random.choice([size, size, 1]) for size in shape[random.randint(0, len(shape)):]]


def axis_of(rank):
    return random.randrange(-rank, rank)


def options(name, **fields):
    table = getattr(schema, name + "OptionsT")()
    vars(table).update(fields)
    return getattr(schema.BuiltinOptions, name + "Options"), table


def draw_slice(shape, kind):
    count = random.randint(1, len(shape))
    masks = {name: random.getrandbits(count) for name in ("beginMask", "endMask")}
    special = random.choice(["shrinkAxisMask", "newAxisMask", "ellipsisMask", None])
    begins, ends = ([random.randint(-4, 3) for _ in range(count)] for _ in range(2))
    strides = [random.choice([1, 1, 2, -1, -2]) for _ in range(count)]
    if special:
        entry = random.randrange(count)
        masks[special] = 1 << entry
        begins[entry], strides[entry] = random.choice([0, -1]), 1
    inputs = [fed(shape, kind), constant(begins), constant(ends), constant(strides)]
    return inputs, kind, options("StridedSlice", **masks)


def draw_elementwise(name, shape, kind):
    pair = [fed(narrowed(shape), kind), fed(narrowed(shape), kind, low=1 if name == "DIV" else -4)]
    if name in FUSED:
        return pair, kind, options(FUSED[name], fusedActivationFunction=random.randint(0, 3))
    if name in TESTS:
        return pair, "bool", None
    if name in ("MAXIMUM", "MINIMUM"):
        return pair, kind, None
    if name == "SQUARED_DIFFERENCE":
        return [fed(shape), fed(narrowed(shape))], "float32", None
    if name in UNARY:
        low = 1 if name in ("SQRT", "RSQRT", "LOG") else -8
        return [fed(shape, low=low, high=8)], "float32", None
    if name.startswith("LOGICAL"):
        count = 1 if name == "LOGICAL_NOT" else 2
        return [fed(narrowed(shape), "bool") for _ in range(count)], "bool", None
    if name == "SELECT":
        condition = fed(random.choice([shape, shape[:1], []]), "bool")
        return [condition, fed(shape, kind), fed(shape, kind)], kind, None
    if name == "SELECT_V2":
        return [fed(narrowed(shape), "bool")] + pair, kind, None
    if name == "CAST":
        return [fed(shape, random.choice(list(TYPES)))], random.choice(list(TYPES)), None
    return None


def draw_layout(name, shape, kind):
    rank, value = len(shape), fed(shape, kind)
    if name == "RESHAPE":
        return [value, constant([-1] + shape[:-1])], kind, None
    if name == "SQUEEZE":
        listed = random.choice([[], [0], [-rank - 1]])
        return [fed([1] + shape, kind)], kind, options("Squeeze", squeezeDims=listed)
    if name == "EXPAND_DIMS":
        return [value, constant(axis_of(rank + 1))], kind, None
    if name == "SHAPE":
        return [value], "int32", options("Shape", outType=TYPES["int32"])
    if name == "PACK":
        inputs = [fed(shape, kind) for _ in range(random.randint(1, 3))]
        return inputs, kind, options("Pack", valuesCount=len(inputs), axis=axis_of(rank + 1))
    if name == "CONCATENATION":
        axis, other = axis_of(rank), list(shape)
        other[axis] = random.randint(1, 3)
        return [value, fed(other, kind)], kind, options("Concatenation", axis=axis)
    if name == "TILE":
        return [value, constant([random.randint(1, 2) for _ in shape])], kind, None
    if name == "TRANSPOSE":
        return [value, constant(random.sample(range(rank), rank))], kind, None
    return draw_slice(shape, kind) if name == "STRIDED_SLICE" else None


def draw_other(name, shape, kind):
    rank, value = len(shape), fed(shape, kind)
    if name in FOLDS:
        axes = constant([axis_of(rank) for _ in range(random.randint(1, 2))])
        return [value, axes], kind, options("Reducer", keepDims=random.random() < 0.5)
    if name.startswith("ARG_"):
        result = random.choice(["int32", "int64"])
        table = options("ArgMax" if name == "ARG_MAX" else "ArgMin", outputType=TYPES[result])
        return [value, constant(axis_of(rank))], result, table
    if name == "GATHER":
        axis = axis_of(rank)
        batch = random.randint(0, axis % rank)
        indexes = np.array(np.random.randint(0, shape[axis], shape[:batch] + sizes(0, 2)), "int64")
        return [value, (indexes, False)], kind, options("Gather", axis=axis, batchDims=batch)
    if name == "FULLY_CONNECTED":
        depth, units = random.choice([2, 9, 17]), random.randint(1, 3)
        inputs = [fed(sizes(1, 2) + [depth]), (fed([units, depth])[0], True), fed([units])]
        table = options("FullyConnected", fusedActivationFunction=random.randint(0, 3),
                        keepNumDims=random.random() < 0.5)
        return inputs[:random.randint(2, 3)], "float32", table
    if name == "SOFTMAX":
        return [fed(shape)], "float32", options("Softmax", beta=random.choice([1, 0.5]))
    boundaries = sorted(random.choices([-2, -0.5, 0, 1, 1, 3], k=5))
    return [value], "int32", options("Bucketize", boundaries=boundaries)


def build(cases):
    model, graph = schema.ModelT(), schema.SubGraphT()
    model.version, model.subgraphs, model.buffers = 3, [graph], [schema.BufferT()]
    model.operatorCodes = []
    graph.tensors, graph.inputs, graph.outputs, graph.operators = [], [], [], []

    def add(kind, shape, name=None, data=None):
        tensor = schema.TensorT()
        tensor.type, tensor.shape, tensor.name = TYPES[kind], list(shape), name
        if data is not None:
            tensor.buffer = len(model.buffers)
            model.buffers.append(schema.BufferT())
            model.buffers[-1].data = list(data.tobytes())
        graph.tensors.append(tensor)
        return len(graph.tensors) - 1

    for name, inputs, result, table in cases:
        code, operator = schema.OperatorCodeT(), schema.OperatorT()
        code.builtinCode = getattr(schema.BuiltinOperator, name)
        code.deprecatedBuiltinCode = min(code.builtinCode, 127)
        code.version = 6 if name == "FULLY_CONNECTED" else 1
        operator.opcodeIndex, operator.inputs = len(model.operatorCodes), []
        for value, is_constant in inputs:
            number = add(value.dtype.name, value.shape, data=value if is_constant else None)
            operator.inputs.append(number)
            graph.inputs += [] if is_constant else [number]
        # Only a SELECT of single elements keeps the shape that is declared for its output.
        rank = max(value.ndim for value, _ in inputs)
        operator.outputs = [add(result, [1] * rank, name)]
        operator.builtinOptionsType, operator.builtinOptions = table or (0, None)
        graph.outputs += operator.outputs
        graph.operators.append(operator)
        model.operatorCodes.append(code)
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())


def listed(value):
    return {"shape": list(value.shape), "values": (value.flatten() * 1).tolist()}


def run(cases):
    plain = tf.lite.experimental.OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
    interpreter = tf.lite.Interpreter(model_content=build(cases),
                                      experimental_op_resolver_type=plain)
    interpreter.allocate_tensors()
    values = [value for case in cases for value, is_constant in case[1] if not is_constant]
    for port, value in zip(interpreter.get_input_details(), values):
        interpreter.set_tensor(port["index"], value)
    interpreter.invoke()
    results = [interpreter.get_tensor(port["index"]) for port in interpreter.get_output_details()]
    return {"inputs": [listed(value)["values"] for value in values],
            "outputs": [listed(value) for value in results]}


def draw(name):
    """A case that TensorFlow Lite accepts, and whose result is not empty."""
    for _ in range(200):
        given = name, sizes(), random.choice(NUMBERS)
        case = (name, *(draw_elementwise(*given) or draw_layout(*given) or draw_other(*given)))
        try:
            if run([case])["outputs"][0]["values"]:
                return case
        except (RuntimeError, ValueError):
            continue
    sys.exit(f"TensorFlow Lite accepts no case of {name}")


def main():
    folder, seed, count = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
    random.seed(seed)
    np.random.seed(seed)
    names = [*FUSED, *TESTS, *UNARY, *FOLDS, *OTHERS] + ["STRIDED_SLICE"] * 4 + ["GATHER"]
    cases = [draw(name) for name in names for _ in range(count)]
    with open(folder + "/model.tflite", "wb") as file:
        file.write(build(cases))
    with open(folder + "/cases.json", "w") as file:
        print(json.dumps(run(cases), separators=(",", ":")).replace("},{", "},\n{"), file=file)


if __name__ == "__main__":
    main()
