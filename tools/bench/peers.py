# SPDX-License-Identifier: GPL-2.0 OR MIT
"""Times an operator beside ONNX Runtime and NumPy, and checks it against the first."""

import os
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import onnx
import onnxruntime

import aclnn
from timing import Array, Run, compare, prepare

OPSET = 23
OUT = object()


@dataclass
class Node:
    """One node of ONNX. Its constants are initializers, which the peer may pack beforehand."""

    kind: str
    inputs: list[Array]
    constants: list[Array | None] = field(default_factory=list)
    attributes: dict[str, Any] = field(default_factory=dict)
    # Of a node in Microsoft's domain, whose result has another layout and is not compared.
    contributed_outputs: int = 0
    outputs: int = 1


@dataclass
class Case:
    title: str
    ours: tuple[Any, ...]  # the operator's name and arguments, with OUT for the result
    nodes: list[Node]
    numpy: Callable[..., object] | None = None


def run_with_peer(node: Node) -> tuple[Run, Array]:
    """Bound to its inputs and outputs, so that a run neither copies nor allocates them."""
    operands = {f"in{i}": array for i, array in enumerate([*node.inputs, *node.constants])}
    names = [name if array is not None else "" for name, array in operands.items()]
    outputs = [f"out{i}" for i in range(node.contributed_outputs or node.outputs)]
    domain = "com.microsoft" if node.contributed_outputs else ""
    fed = dict(zip(names, node.inputs, strict=False))
    graph = onnx.helper.make_graph(
        [onnx.helper.make_node(node.kind, names, outputs, domain=domain, **node.attributes)],
        node.kind,
        [
            onnx.helper.make_tensor_value_info(
                name, onnx.helper.np_dtype_to_tensor_dtype(array.dtype), array.shape
            )
            for name, array in fed.items()
        ],
        [onnx.helper.make_empty_tensor_value_info(name) for name in outputs],
        [
            onnx.numpy_helper.from_array(array, name)
            for name, array in operands.items()
            if name not in fed and array is not None
        ],
    )
    opsets = [onnx.helper.make_opsetid("", OPSET), onnx.helper.make_opsetid("com.microsoft", 1)]
    model = onnx.helper.make_model(graph, opset_imports=opsets, ir_version=11)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = len(os.sched_getaffinity(0))
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    results, binding = session.run(None, fed), session.io_binding()
    for name, array in fed.items():
        binding.bind_cpu_input(name, array)
    for name, array in zip(outputs, results, strict=True):
        binding.bind_output(name, "cpu", 0, array.dtype, array.shape, array.ctypes.data)
    return lambda: (session.run_with_iobinding(binding), results), results[0]


def measure(case: Case) -> float:
    """How many times faster than the fastest peer it is."""
    peers, results = zip(*map(run_with_peer, case.nodes), strict=True)
    result = np.empty_like(results[0])
    numpy = [partial(case.numpy, out=np.empty_like(result))] if case.numpy else []
    with ExitStack() as owner:
        tensor = aclnn.Tensor.upload(owner, result)
        name, *values = case.ours
        ours = prepare(owner, name, *(tensor if value is OUT else value for value in values))
        own, *others = compare([ours, *peers, *numpy])
        tensor.download(result)
    np.testing.assert_allclose(result, results[0], atol=1e-3 * max(float(np.abs(result).max()), 1))
    print(
        f"{case.title:58}{own * 1e6:10.1f}{min(others) * 1e6:10.1f} us{min(others) / own:7.2f}",
        flush=True,
    )
    return min(others) / own
