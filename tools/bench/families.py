# SPDX-License-Identifier: GPL-2.0 OR MIT
"""Families of operators against the faster of ONNX Runtime and NumPy: families.py [FAMILY...]"""

import statistics
import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import onnx
import onnxruntime

import aclnn
from peers import OUT, Case, Node, measure
from timing import Array, missed, random, rng, verdict

MATRICES = [(32, 128), (512, 768), (197, 3001), (4096, 1024)]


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


def arithmetic() -> Iterator[Case]:
    for shape, other in (
        ((37, 53), (53,)),
        ((700, 901), (700, 1)),
        ((200000, 3), (3,)),
        ((3, 224, 224), (3, 1, 1)),
    ):
        x, y = random(*shape), random(*other)
        yield Case(
            f"Add {shape} and {other}",
            ("Add", x, y, 1, OUT),
            [Node("Add", [x, y])],
            partial(np.add, x, y),
        )
    x, y = random(700, 901), random(700, 901)
    for kind in np.int32, np.int64, np.uint8:
        i, j = ((np.abs(array) * 100).astype(kind) for array in (x, y))
        yield Case(
            f"Add of {i.dtype}", ("Add", i, j, 1, OUT), [Node("Add", [i, j])], partial(np.add, i, j)
        )
    for source, dtype in (
        (x, np.float16),
        (x * 100, np.int64),
        ((np.abs(x) * 255).astype(np.uint8), np.float32),
    ):
        to = {"to": onnx.helper.np_dtype_to_tensor_dtype(np.dtype(dtype))}
        yield Case(
            f"Cast {source.dtype} to {np.dtype(dtype)}",
            ("Cast", source, dtype, OUT),
            [Node("Cast", [source], [], to)],
        )
    yield Case(
        "Greater", ("GtTensor", x, y, OUT), [Node("Greater", [x, y])], partial(np.greater, x, y)
    )
    yield Case("Where", ("SWhere", x > 0, x, y, OUT), [Node("Where", [x > 0, x, y])])
    yield Case(
        "Square",
        ("PowTensorScalar", x, 2.0, OUT),
        [Node("Pow", [x], [np.array(2, np.float32)])],
        partial(np.square, x),
    )
    for name, function in ("Sin", np.sin), ("Log", np.log), ("Sqrt", np.sqrt):
        yield Case(name, (name, x + 2, OUT), [Node(name, [x + 2])], partial(function, x + 2))


def indexing() -> Iterator[Case]:
    for rows, columns in (37, 53), (700, 901):
        x, places = random(rows, columns), rng.integers(columns, size=(rows, columns))
        last = {"axis": 1}
        yield Case(
            f"Gather {x.shape}",
            ("Gather", x, 1, places, OUT),
            [Node("GatherElements", [x, places], [], last)],
        )
        places = rng.permuted(np.tile(np.arange(columns), (rows, 1)), axis=1)
        yield Case(
            f"Scatter {x.shape}",
            ("Scatter", x, 1, places, x, 0, OUT),
            [Node("ScatterElements", [x, places, x], [], last)],
        )
        for axis in 0, 1:
            chosen = rng.integers(x.shape[axis], size=[x.shape[axis]])
            yield Case(
                f"IndexSelect {x.shape}, axis {axis}",
                ("IndexSelect", x, axis, chosen, OUT),
                [Node("Gather", [x, chosen], [], {"axis": axis})],
                partial(np.take, x, chosen, axis, mode="wrap"),
            )
        yield Case(
            f"Cumsum {x.shape}",
            ("Cumsum", x, 1, np.float32, OUT),
            [Node("CumSum", [x], [np.array(1)])],
            partial(np.cumsum, x, 1),
        )
        yield Case(
            f"Cat {x.shape}",
            ("Cat", [x, x], 1, OUT),
            [Node("Concat", [x, x], [], last)],
            partial(np.concatenate, [x, x], 1),
        )
        yield Case(
            f"Pad {x.shape}",
            ("ConstantPadNd", x, [1] * 4, 0, OUT),
            [Node("Pad", [x], [np.array([1] * 4)])],
        )
        yield Case(f"Tril {x.shape}", ("Tril", x, 0, OUT), [Node("Trilu", [x], [], {"upper": 0})])


def sorting() -> Iterator[Case]:
    for shape, k in (
        ((37, 53), 4),
        ((700, 901), 8),
        ((1, 49152), 50),
        ((4, 151936), 40),
        ((37, 53), 53),
        ((700, 901), 901),
        ((1, 49152), 49152),
        ((1, 151936), 151936),
    ):
        x, places = random(*shape), np.empty((shape[0], k), np.int64)
        whole = [partial(lambda x, out: np.argsort(x), x)] if k == shape[1] else []
        yield Case(
            f"Top {k} of {shape}",
            ("Topk", x, k, 1, True, True, OUT, places),
            [Node("TopK", [x], [np.array([k])], outputs=2)],
            *whole,
        )


def images() -> Iterator[Case]:
    for x in random(1, 8, 14, 14), random(2, 48, 90, 120):
        size = [2 * x.shape[2], 2 * x.shape[3]]
        doubled = [None, np.array([1, 1, 2, 2], np.float32)]
        nearest = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
        window = {"kernel_shape": [3, 3], "strides": [2, 2], "pads": [1] * 4}
        yield Case(
            f"Nearest {x.shape}",
            ("UpsampleNearest2d", x, size, OUT),
            [Node("Resize", [x], doubled, nearest)],
        )
        yield Case(
            f"Bilinear {x.shape}",
            ("UpsampleBilinear2d", x, size, False, 0, 0, OUT),
            [Node("Resize", [x], doubled, {"mode": "linear"})],
        )
        yield Case(
            f"MaxPool {x.shape}",
            ("MaxPool", x, [3], [2], 0, [1], [1], 0, OUT),
            [Node("MaxPool", [x], [], window)],
        )
        yield Case(
            f"AvgPool {x.shape}",
            ("AvgPool2d", x, [3], [2], [1], False, False, 0, 0, OUT),
            [Node("AveragePool", [x], [], window)],
        )


FAMILIES = [
    attention,
    softmax,
    norms,
    activations,
    reductions,
    transposes,
    convolutions,
    arithmetic,
    indexing,
    sorting,
    images,
]


def main() -> int:
    known = {family.__name__: family for family in FAMILIES}
    if not known.keys() >= set(sys.argv[1:]):
        sys.exit(f"The families are {', '.join(known)}")
    aclnn.open_device()
    print(f"Peers: ONNX Runtime {onnxruntime.__version__}, NumPy {np.__version__}")
    print(f"{'':58}{'ours':>10}{'peer':>10}   {'ratio':>7}")
    for name in sys.argv[1:] or known:
        ratios = [measure(case) for case in known[name]()]
        if name == "attention":
            verdict("causal attention, worst shape", min(ratios), 2)
        else:
            verdict(f"{name}, geometric mean", statistics.geometric_mean(ratios), 1)
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())
