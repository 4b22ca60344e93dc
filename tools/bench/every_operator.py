# SPDX-License-Identifier: GPL-2.0 OR MIT
"""Each operator, small and large, on contiguous and transposed inputs: every_operator.py [NAME...]"""

import re
import sys
from contextlib import ExitStack
from typing import Any

import numpy as np

import aclnn
from timing import Array, prepare, random, rng, time_runs

SIDES = 16, 1024
F32, F16, I8 = np.float32, np.float16, np.int8


def arguments(n: int, transposed: bool) -> dict[str, tuple[Any, ...]]:
    """For an n by n matrix. Operators that are not listed work on each element."""

    def matrix(array: Array) -> Array:
        return array.T if transposed else array

    x, y, row = matrix(np.abs(random(n, n)) + 0.5), random(n, n), random(n)
    mask, bytes_ = matrix(y > 0), matrix((y * 100).astype(I8))
    order, places = rng.permutation(n), rng.integers(n, size=(n, n))
    half, one, truths = random(n, n // 2), random(1), row > 0
    image, pixels = x.reshape(1, n // 16, 16, n), y.reshape(1, n // 16, 16, n)
    heads, scores = x.reshape(1, n, -1, 16), y.reshape(1, n, -1, 16)
    channel, pooled = random(n // 16), random(1, n // 16, 8, n // 2)
    table: dict[str, tuple[Any, ...]] = {
        "AddRmsNorm": (x, x, row, 1e-5, y, row, y),
        "Addmm": (x, x, x, 1, 1, y, 0),
        "All Any": (mask, [1], False, truths),
        "Amax Amin": (x, [1], False, row),
        "Arange": (0, n * n, 1, y),
        "ArgMax ArgMin": (x, 1, False, order),
        "Argsort": (x, 1, False, places),
        "AscendAntiQuant": (bytes_, row, None, 0, False, y),
        "AscendQuant": (x, row, None, False, "round", aclnn.acl_type(I8), y.astype(I8)),
        "AvgPool2d": (image, [2], [2], [0], False, True, 0, 0, pooled),
        "BatchMatMul": (x[None], x[None], y[None], 0),
        "BatchNorm": (image, channel, channel, None, None, True, 0.1, 1e-5, pixels, None, None),
        "Cast": (x, F16, y.astype(F16)),
        "Cat": ([x[:, : n // 2]] * 2, 1, y),
        "ConstantPadNd": (x[2:, 2:], [1] * 4, 0, y),
        "Convolution": (
            image,
            random(n // 16, n // 16, 3, 3),
            None,
            [1],
            [1],
            [1],
            False,
            [0],
            1,
            pixels,
            0,
        ),
        "Cumsum": (x, 1, F32, y),
        "Embedding": (x, order, y),
        "ExtAttention": (
            *[heads.swapaxes(1, 2)] * 3,
            None,
            None,
            1,
            True,
            False,
            scores.swapaxes(1, 2),
        ),
        "ExtShiftMatmul": (bytes_, bytes_, None, None, places.astype(np.int32), one),
        "FusedInferAttentionScoreV2": (
            heads,
            [heads],
            [heads],
            *[None] * 21,
            n // 16,
            1,
            0,
            0,
            "BSND",
            *[0] * 8,
            scores,
            None,
        ),
        "Gather": (x, 1, places, y),
        "GatherV2 IndexSelect": (x, 0, order, y),
        "GeGlu": (x, 1, 1, half, half),
        "GeGluV3": (x, 1, 1, True, half, half),
        "GeluV2 LogSoftmax Softmax Tril Triu": (x, 1, y),
        "Ger": (row, row, y),
        "GroupNorm": (image, channel, channel, 1, n // 16, 16 * n, 1, 1e-5, pixels, None, None),
        "Im2col": (image, [2], [1], [0], [2], y.reshape(1, n // 4, 4 * n)),
        "IndexCopy": (x, 0, order, x, y),
        "IndexFillTensor": (x, 0, [1, 5], 0, y),
        "InplaceMaskedFillScalar": (x, mask, 0),
        "LayerNorm": (x, [n], row, row, 1e-5, y, None, None),
        "Matmul Mm": (x, x, y, 0),
        "Max Min": (x, one),
        "MaxDim MinDim": (x, 1, False, row, order),
        "MaxPool": (image, [3], [2], 0, [1], [1], 0, pooled),
        "Mean ReduceSum": (x, [1], False, F32, row),
        "Mv": (x, row, row, 0),
        "Norm": (x, 2, [1], False, row),
        "Permute": (x, [1, 0], y),
        "QuantMatmulV3": (bytes_, bytes_, row, None, None, False, False, y),
        "Quantize": (x, row, None, I8, 1, y.astype(I8)),
        "ReflectionPad1d": (x[:, 2:], [1, 1], y),
        "Repeat": (x[:, : n // 2], [1, 2], y),
        "RepeatInterleaveInt": (x[: n // 2], 2, 0, y.ravel()),
        "RepeatInterleaveIntWithDim": (x[: n // 2], 2, 0, 0, y),
        "RmsNorm": (x, row, 1e-5, y, row),
        "Roll": (x, [3], [1], y),
        "RotaryPositionEmbedding": (heads, *[random(1, n, 1, 16)] * 2, 1, scores),
        "SWhere": (mask, x, x, y),
        "Scatter": (x, 1, places, x, 0, y),
        "ScatterValue": (x, 1, places, 0, 0, y),
        "Slice": (x, 1, 0, n, 2, half),
        "SoftmaxCrossEntropyWithLogits": (x, x, row, y),
        "Sort": (x, True, 1, False, y, places),
        "Sum": ([x, x], y),
        "SwiGlu": (x, 1, half),
        "Topk": (x, 8, 1, True, True, random(n, 8), places[:, :8]),
        "TriangularSolve": (x, matrix(np.eye(n, dtype=F32)), False, False, False, y, y),
        "UpsampleBilinear2d": (image[:, :, :8, : n // 2], [16, n], False, 0, 0, pixels),
        "UpsampleNearest2d": (image[:, :, :8, : n // 2], [16, n], pixels),
        "WeightQuantBatchMatmulV2": (
            row[None],
            bytes_.T,
            row,
            None,
            None,
            None,
            None,
            0,
            row[None],
        ),
    }
    listed = {name: values for names, values in table.items() for name in names.split()}

    def for_each_element(name: str) -> tuple[Any, ...]:
        result = y > 0 if re.match("(Eq|Ne|[LG][te])[TS]|Logical", name) else y
        return tuple(
            1.5 if kind == "aclScalar" else result if parameter == "out" else x
            for kind, parameter in aclnn.SIGNATURES[name]
        )

    # An in-place form runs the same kernels as the other.
    twins = {"Inplace" + name for name in aclnn.SIGNATURES}
    return {
        name: listed.get(name) or for_each_element(name)
        for name in aclnn.SIGNATURES
        if name not in twins
    }


def measure(name: str, values: tuple[Any, ...]) -> float:
    with ExitStack() as owner:
        call = prepare(owner, name, *values)
        call()
        return time_runs(call) * 1e6


def main() -> None:
    aclnn.open_device()
    variants = [arguments(side, transposed) for side in SIDES for transposed in (False, True)]
    times = {
        name: [measure(name, variant[name]) for variant in variants]
        for name in sys.argv[1:] or variants[0]
    }
    print(f"{'us, slowest first':30}", *(f"{side:>10}{'transposed':>11}" for side in SIDES))
    for name, own in sorted(times.items(), key=lambda item: -max(item[1])):
        print(f"{name:30}", *(f"{time:10.1f}" for time in own))


if __name__ == "__main__":
    main()
