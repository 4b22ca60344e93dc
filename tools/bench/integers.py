# SPDX-License-Identifier: GPL-2.0 OR MIT
"""The int8 product against the fp32 one, and what adds in place of multiplies gain."""

import statistics
import sys
from contextlib import ExitStack
from pathlib import Path

import numpy as np

import aclnn
from timing import Array, compare, missed, prepare, random, rng, verdict

SHAPES = [(256, 256, 256), (1024, 1024, 1024), (777, 1013, 555), (512, 3072, 768), (3136, 64, 576)]


def small_integers(*shape: int) -> Array:
    return rng.integers(-128, 128, shape, np.int8)


def int8_speedup(owner: ExitStack, m: int, n: int, k: int) -> float:
    a, b, scale = small_integers(m, k), small_integers(k, n), random(n)
    integers, floats = compare(
        [
            prepare(
                owner,
                "QuantMatmulV3",
                a,
                b,
                scale,
                None,
                None,
                False,
                False,
                np.empty((m, n), np.int32),
            ),
            prepare(owner, "Matmul", random(m, k), random(k, n), random(m, n), 0),
        ]
    )
    print(
        f"int8 {m} x {n} x {k}: {2e-9 * m * n * k / integers:.0f} GOPS, {floats / integers:.2f}x fp32"
    )
    return floats / integers


def shifts(owner: ExitStack) -> None:
    side = 512
    weights = rng.choice(np.array([0, 1, -2, 3, 4, -7, 9, 16, -64], np.int8), (side, side))
    operands = small_integers(side, side), weights
    results = np.empty((side, side), np.int32), random(1)
    shifted, multiplied = compare(
        [
            prepare(owner, "ExtShiftMatmul", *operands, threshold, None, *results)
            for threshold in (0.0, 2.0)
        ]
    )
    print(f"shifts and adds over multiplies: {multiplied / shifted:.2f}x")


def exponents(owner: ExitStack, queries: int, keys: int) -> None:
    q, k = random(1, 8, queries, 128), random(1, 8, keys, 128)
    added, multiplied = compare(
        [
            prepare(owner, "ExtAttention", q, k, k, None, None, 0.1, True, add, q)
            for add in (True, False)
        ]
    )
    print(f"adding to exponents over multiplying, {queries} queries: {multiplied / added:.2f}x")


def main() -> int:
    aclnn.open_device()
    has_vnni = "avx512_bf16" in Path("/proc/cpuinfo").read_text()
    with ExitStack() as owner:
        ratios = [int8_speedup(owner, *shape) for shape in SHAPES]
        verdict(
            "int8 over fp32, geometric mean",
            statistics.geometric_mean(ratios),
            3.5 if has_vnni else 1.6,
        )
        shifts(owner)
        exponents(owner, 2048, 2048)
        exponents(owner, 1, 8192)
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())
