# SPDX-License-Identifier: GPL-2.0 OR MIT
"""ONNX Runtime without its optimisations, which runs each node as the standard says."""

import json
from pathlib import Path

import numpy as np
import onnxruntime

import om

onnxruntime.set_default_logger_severity(3)


def expected(model, feed):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    source = model if isinstance(model, Path) else model.SerializeToString()
    return onnxruntime.InferenceSession(source, options).run(None, feed)


def error_of(actual, wanted):
    """As a share of each output's largest element."""
    assert [array.shape for array in actual] == [array.shape for array in wanted]
    return max(
        np.abs(found.astype(np.float64) - right).max()
        / max(np.abs(right.astype(np.float64)).max(), 1e-6)
        for found, right in zip(actual, wanted, strict=True)
    )


def check(model, feed, folder, *options, bound=1e-4):
    """Returns the operations of the converted model."""
    actual = om.run(model, folder, list(feed.values()), f"--json={folder / 'model.json'}", *options)
    assert error_of(actual, expected(model, feed)) <= bound
    return json.loads((folder / "model.json").read_text())["operations"]


def kernels(operations):
    views = ("Reshape", "Permute", "Slice", "Expand")
    return [operation["kernel"] for operation in operations if operation["kernel"] not in views]


def floats(rng, *shape):
    return rng.standard_normal(shape, np.float32)


def settings(folder, option, text):
    path = folder / option
    path.write_bytes(text.encode())
    return f"--{option}={path}"
