#!/usr/bin/env python3
"""Writes a small policy that samples for each advisor, in the form that the trainer collects with.

usage: make_sampling_models.py FOLDER

It needs TensorFlow, so its output is kept in tests/models/sampling.
"""

import json
import os
import sys

import tensorflow as tf

TYPE_NAMES = {"int64": "int64_t", "float32": "float"}


def inline(callee_users):
    """The odds of yes are one to the number of users."""
    logits = tf.math.log(tf.cast(callee_users, tf.float32))[:, None] * [[0.0, -1.0]]
    return {"inlining_decision": tf.random.categorical(logits, 1)[:, 0], "logits": logits}


def evict(mask, use_def_density):
    """The logit of a legal position is the negative of its density."""
    logits = tf.where(mask > 0, -use_def_density, tf.float32.min)
    return {"index_to_evict": tf.random.categorical(logits, 1)[:, 0], "logits": logits}


def priority(li_size):
    """Normal, with a mean of 1000 more than the size, and a deviation of 10."""
    mean = tf.cast(li_size, tf.float32) + 1000
    return {"priority": mean + 10 * tf.random.normal([1]), "mean": mean}


def save(folder, action, **inputs):
    specs = [tf.TensorSpec(shape, kind, name) for name, (kind, shape) in inputs.items()]
    module = tf.Module()
    module.action = tf.function(action, input_signature=specs)
    function = module.action.get_concrete_function()
    model = tf.lite.TFLiteConverter.from_concrete_functions([function], module).convert()
    outputs = tf.lite.Interpreter(model_content=model).get_signature_runner().get_output_details()
    entries = []
    for name in function.structured_outputs:
        tensor, port = outputs[name]["name"].split(":")
        entries.append({"logging_name": name, "tensor_spec": {
            "name": tensor, "port": int(port), "type": TYPE_NAMES[outputs[name]["dtype"].__name__],
            "shape": outputs[name]["shape"].tolist()}})
    entries.sort(key=lambda entry: entry["logging_name"] in ("logits", "mean"))
    folder = os.path.join(folder, action.__name__)
    os.makedirs(folder, exist_ok=True)
    with open(folder + "/model.tflite", "wb") as file:
        file.write(model)
    with open(folder + "/output_spec.json", "w") as file:
        print(json.dumps(entries, indent=1), file=file)


def main():
    save(sys.argv[1], inline, callee_users=(tf.int64, [1]))
    save(sys.argv[1], evict, mask=(tf.int64, [1, 33]), use_def_density=(tf.float32, [1, 33]))
    save(sys.argv[1], priority, li_size=(tf.int64, [1]))


if __name__ == "__main__":
    main()
