# SPDX-License-Identifier: GPL-2.0 OR MIT
"""Families of operators against the faster of ONNX Runtime and NumPy: families.py [FAMILY...]"""

import os
import statistics
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import onnx
import onnxruntime

import aclnn
from timing import Array, Run, compare, missed, prepare, random, verdict

OPSET = 23
OUT = object()
MATRICES = [(32, 128), (512, 768), (197, 3001), (4096, 1024)]


@dataclass
class Node:
    """One node of ONNX. Its constants are initializers, which the peer may pack beforehand."""

    kind: str
    inputs: list[Array]
    constants: list[Array | None] = field(default_factory=list)
    attributes: dict[str, Any] = field(default_factory=dict)
    # Of a node in Microsoft's domain, whose result has another layout and is not compared.
    contributed_outputs: int = 0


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
    outputs = [f"out{i}" for i in range(node.contributed_outputs or 1)]
    domain = "com.microsoft" if node.contributed_outputs else ""
    fed = dict(zip(names, node.inputs, strict=False))
    graph = onnx.helper.make_graph(
        [onnx.helper.make_node(node.kind, names, outputs, domain=domain, **node.attributes)],
        node.kind,
        [
            onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, array.shape)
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


def attention() -> Iterator[Case]:
    heads = 8
    for depth in 64, 128:
        for length in 512, 1024, 2048, 4096:
            q, k, v = (random(1, heads, length, depth) for _ in range(3))
            flat = [x.swapaxes(1, 2).reshape(1, length, -1) for x in (q, k, v)]
            lengths: list[Array | None] = [
                None,
                None,
                np.array([length - 1], np.int32),
                np.array([length], np.int32),
            ]
            yield Case(
                f"{heads} heads of {depth}, length {length}",
                ("ExtAttention", q, k, v, None, None, depth**-0.5, True, False, OUT),
                [
                    Node("Attention", [q, k, v], [], {"is_causal": 1}),
                    Node(
                        "MultiHeadAttention", flat, [], {"num_heads": heads, "unidirectional": 1}, 1
                    ),
                    Node(
                        "GroupQueryAttention",
                        flat,
                        lengths,
                        {"num_heads": heads, "kv_num_heads": heads},
                        3,
                    ),
                ],
            )


def softmax() -> Iterator[Case]:
    for name in "Softmax", "LogSoftmax":
        for shape, axis in [
            *((shape, 1) for shape in MATRICES),
            ((1, 49152), 1),
            ((8, 21, 4096), 1),
        ]:
            x = random(*shape)
            yield Case(
                f"{name} {shape}, axis {axis}",
                (name, x, axis, OUT),
                [Node(name, [x], [], {"axis": axis})],
            )


def norms() -> Iterator[Case]:
    for rows, columns in MATRICES:
        x, weight, bias = random(rows, columns), random(columns), random(columns)
        ours: tuple[Any, ...] = ("LayerNorm", x, [columns], weight, bias, 1e-5, OUT, None, None)
        yield Case(f"LayerNorm {x.shape}", ours, [Node("LayerNormalization", [x], [weight, bias])])
        ours = ("RmsNorm", x, weight, 1e-5, OUT, random(rows, 1))
        yield Case(f"RmsNorm {x.shape}", ours, [Node("RMSNormalization", [x], [weight])])
    for x in random(1, 64, 56, 56), random(8, 256, 14, 14):
        batch, channels = x.shape[:2]
        weight, bias, mean, variance = (np.abs(random(channels)) for _ in range(4))
        ours = ("BatchNorm", x, weight, bias, mean, variance, False, 0, 1e-5, OUT, None, None)
        yield Case(
            f"BatchNorm {x.shape}",
            ours,
            [Node("BatchNormalization", [x], [weight, bias, mean, variance])],
        )
        ours = (
            "GroupNorm",
            x,
            weight,
            bias,
            batch,
            channels,
            x[0, 0].size,
            32,
            1e-5,
            OUT,
            None,
            None,
        )
        yield Case(
            f"GroupNorm {x.shape}",
            ours,
            [Node("GroupNormalization", [x], [weight, bias], {"num_groups": 32})],
        )


def activations() -> Iterator[Case]:
    for shape in MATRICES[:2] + MATRICES[3:]:
        x = random(*shape) * 4
        yield Case(
            f"Relu {shape}", ("Relu", x, OUT), [Node("Relu", [x])], partial(np.maximum, x, 0)
        )
        for name, function in ("Tanh", np.tanh), ("Exp", np.exp):
            yield Case(f"{name} {shape}", (name, x, OUT), [Node(name, [x])], partial(function, x))
        for name, kind in ("Sigmoid", "Sigmoid"), ("Gelu", "Gelu"), ("Hardswish", "HardSwish"):
            yield Case(f"{name} {shape}", (name, x, OUT), [Node(kind, [x])])
        yield Case(
            f"Gelu by tanh {shape}",
            ("GeluV2", x, 1, OUT),
            [Node("Gelu", [x], [], {"approximate": "tanh"})],
        )


def reductions() -> Iterator[Case]:
    kinds: list[tuple[str, str, Callable[..., object], list[type]]] = [
        ("ReduceSum", "ReduceSum", np.sum, [np.float32]),
        ("Mean", "ReduceMean", np.mean, [np.float32]),
        ("Amax", "ReduceMax", np.max, []),
    ]
    for shape in MATRICES[:2] + MATRICES[3:]:
        x = random(*shape)
        for axes in (1,), (0,), (0, 1):
            for name, kind, function, dtype in kinds:
                yield Case(
                    f"{name} {shape}, axes {axes}",
                    (name, x, axes, True, *dtype, OUT),
                    [Node(kind, [x], [np.array(axes)])],
                    partial(function, x, axes, keepdims=True),
                )
        yield Case(
            f"ArgMax {shape}",
            ("ArgMax", x, 1, True, OUT),
            [Node("ArgMax", [x], [], {"axis": 1})],
            partial(np.argmax, x, 1, keepdims=True),
        )


def transposes() -> Iterator[Case]:
    for shape, order in [
        *((shape, (1, 0)) for shape in MATRICES),
        ((1, 3, 224, 224), (0, 2, 3, 1)),
        ((8, 56, 56, 64), (0, 3, 1, 2)),
        ((4, 512, 12, 64), (0, 2, 1, 3)),
        ((4, 512, 12, 64), (0, 2, 3, 1)),
    ]:
        x = random(*shape)
        yield Case(
            f"{shape} to {order}",
            ("Permute", x, order, OUT),
            [Node("Transpose", [x], [], {"perm": order})],
            partial(np.positive, x.transpose(order)),
        )


def convolutions() -> Iterator[Case]:
    for shape, outputs, size, stride, groups in [
        ((1, 3, 224, 224), 64, 7, 2, 1),
        ((1, 64, 56, 56), 64, 3, 1, 1),
        ((1, 64, 56, 56), 256, 1, 1, 1),
        ((1, 128, 56, 56), 128, 3, 2, 1),
        ((4, 256, 14, 14), 256, 3, 1, 1),
        ((1, 512, 7, 7), 512, 3, 1, 1),
        ((1, 1024, 14, 14), 256, 1, 1, 1),
        ((1, 128, 28, 28), 128, 3, 1, 8),
        ((1, 144, 56, 56), 144, 3, 1, 144),
        ((1, 96, 112, 112), 96, 3, 2, 96),
        ((1, 8, 12, 12), 16, 5, 1, 1),
        ((1, 80, 3000), 384, 3, 1, 1),
    ]:
        axes = len(shape) - 2
        x, w, bias = (
            random(*shape),
            random(outputs, shape[1] // groups, *[size] * axes),
            random(outputs),
        )
        yield Case(
            f"{shape} by {w.shape}, stride {stride}",
            ("Convolution", x, w, bias, [stride], [size // 2], [1], False, [0], groups, OUT, 0),
            [
                Node(
                    "Conv",
                    [x],
                    [w, bias],
                    {"strides": [stride] * axes, "pads": [size // 2] * 2 * axes, "group": groups},
                )
            ],
        )
    x, w = random(1, 128, 32, 32), random(128, 64, 4, 4)
    yield Case(
        f"{x.shape} by {w.shape}, transposed",
        ("Convolution", x, w, None, [2], [1], [1], True, [0], 1, OUT, 0),
        [Node("ConvTranspose", [x], [w], {"strides": [2, 2], "pads": [1] * 4})],
    )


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
    np.testing.assert_allclose(result, results[0], atol=1e-3 * max(np.abs(result).max(), 1))
    print(
        f"{case.title:58}{own * 1e6:10.1f}{min(others) * 1e6:10.1f} us{min(others) / own:7.2f}",
        flush=True,
    )
    return min(others) / own


FAMILIES = [attention, softmax, norms, activations, reductions, transposes, convolutions]


def main() -> int:
    aclnn.open_device()
    print(f"Peers: ONNX Runtime {onnxruntime.__version__}, NumPy {np.__version__}")
    print(f"{'':58}{'ours':>10}{'peer':>10}   {'ratio':>7}")
    for family in FAMILIES:
        if family.__name__ in sys.argv or len(sys.argv) == 1:
            ratios = [measure(case) for case in family()]
            if family is attention:
                verdict("causal attention, worst shape", min(ratios), 2)
            else:
                verdict(f"{family.__name__}, geometric mean", statistics.geometric_mean(ratios), 1)
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())
