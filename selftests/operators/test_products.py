# SPDX-License-Identifier: GPL-2.0 OR MIT
"""Products of floats and of small integers. matmul.c has more on aclnnMatmul."""

from contextlib import ExitStack

import numpy as np
import pytest

import aclnn
import cases
from cases import (
    FLOATS,
    InOut,
    U,
    assert_close,
    assert_same,
    between,
    broadcast_source,
    flip,
    numbers,
    out,
    pick,
    rng,
    run,
    wide,
)


def sizes():
    return (
        pick(1, between(2, 5), between(6, 70)),
        between(1, 140),
        pick(between(0, 70), between(1, 1300)),
    )


def product(a, b):
    """With its error, which is far below the worst case's k units."""
    a, b = wide(a), wide(b)
    return a @ b, 16 * U * (np.abs(a) @ np.abs(b))


def test_products_of_floats():
    for _ in cases.rounds:
        (m, n, k), dtype = sizes(), pick(*FLOATS)
        a, b = numbers((2, m, k), dtype, 1), numbers((2, k, n), dtype, 1)
        for name, left, right in (
            ("Matmul", a, b[0]),
            ("BatchMatMul", a, b),
            ("Mm", a[0], b[0]),
            ("Mv", a[0], b[0, :, 0]),
        ):
            expected, error = product(left, right)
            assert_close(run(name, left, right, out(expected.shape, dtype), 1), expected, error)

        expected, error = product(a[0], b[0])
        addend = numbers(broadcast_source((m, n)), dtype)
        got = run("Addmm", addend, a[0], b[0], 0.5, -2, out((m, n), dtype), 1)
        assert_close(got, wide(addend) / 2 - 2 * expected, 2 * error + 4 * U)
        ignored = np.full((m, n), np.nan, dtype)
        assert_close(run("InplaceAddmm", InOut(ignored), a[0], b[0], 0, 1, 1), expected, error)
        column, row = numbers(m, dtype), numbers(n, dtype)
        assert_close(
            run("Ger", column, row, out((m, n), dtype)), np.outer(wide(column), wide(row)), 16 * U
        )
        assert_same(run("TransMatmulWeight", InOut(b[0])), b[0])


def test_triangular_solve():
    for _ in cases.rounds:
        size, upper, transpose, unit = between(1, 40), flip(), flip(), flip()
        a = numbers((2, size, size), np.float32, 1 / size) + np.eye(size, dtype=np.float32) * 2
        b = numbers((2, size, between(1, 9)), np.float32)
        matrix = (np.triu if upper else np.tril)(wide(a))
        matrix = np.where(np.eye(size) * unit, 1, matrix.mT if transpose else matrix)
        x, copy = run(
            "TriangularSolve",
            b,
            a,
            upper,
            transpose,
            unit,
            out(b.shape, b.dtype),
            out(a.shape, a.dtype),
        )
        assert_close(x, np.linalg.solve(matrix, b), 200 * U)
        assert_same(copy, a)


def test_quantise_and_dequantise():
    for _ in cases.rounds:
        shape, dtype = cases.any_shape(1, 4, least=1), pick(np.int8, np.uint8, np.int32)
        # Powers of two, so that no rounding decides a tie.
        scale, zero = (
            (2.0 ** rng.integers(-6, 2, shape[-1])).astype(np.float32),
            rng.integers(9, size=shape[-1], dtype=np.int32),
        )
        x, limits = numbers(shape, np.float16), np.iinfo(dtype)
        expected = np.clip(np.round(wide(x) / scale) + zero, limits.min, limits.max)
        assert_close(run("Quantize", x, scale, zero, dtype, -1, out(shape, dtype)), expected)
        mode, offset = pick("round", "floor", "ceil", "trunc"), zero.astype(np.float32)
        expected = np.clip(getattr(np, mode)(wide(x) / scale + offset), -128, 127)
        got = run(
            "AscendQuant",
            x,
            1 / scale,
            offset,
            False,
            mode,
            aclnn.acl_type(np.int8),
            out(shape, np.int8),
        )
        assert_close(got, expected)
        restored = run(
            "AscendAntiQuant",
            got,
            scale,
            -offset,
            aclnn.acl_type(np.float16),
            True,
            out(shape, np.float16),
        )
        assert_close(restored, (expected - offset) * scale**2)


def test_int8_by_int8():
    for _ in cases.rounds:
        (m, n, k), transposes = sizes(), (flip(), flip())
        a, b = numbers((2, m, k), np.int8), numbers((k, n), np.int8)
        sums, bias = a.astype(np.int64) @ b, numbers(n, np.int16).astype(np.int32)
        a, b = (
            matrix.mT if transposed else matrix
            for matrix, transposed in zip((a, b), transposes, strict=True)
        )
        scale, dtype = numbers(pick(1, n), np.float32, 1e-3), pick(*FLOATS)
        assert_close(
            run("QuantMatmulV3", a, b, scale, None, bias, *transposes, out(sums.shape, np.int32)),
            sums + bias,
        )
        got = run(
            "QuantMatmulV3",
            a,
            b,
            scale.view(np.uint32).astype(np.uint64),
            None,
            bias,
            *transposes,
            out(sums.shape, dtype),
        )
        assert_close(
            got, (sums + bias) * wide(scale), 4 * U * np.abs((np.abs(sums) + np.abs(bias)) * scale)
        )
        scale, offset = np.float32([2**-10]), np.float32([3])
        got = run("QuantMatmulV3", a, b, scale, offset, None, *transposes, out(sums.shape, np.int8))
        assert_close(got, np.clip(np.round(sums / 1024 + 3), -128, 127))


def test_int8_sums_are_exact_at_the_extremes():
    a, b = np.full((7, 5001), -128, np.int8), np.tile(np.int8([-128, 127]), (5001, 20))
    got = run(
        "QuantMatmulV3", a, b, np.float32([1]), None, None, False, False, out((7, 40), np.int32)
    )
    assert_close(got, a.astype(np.int64) @ b)


@pytest.mark.parametrize("nibbles", [False, True])
def test_quantised_weights(nibbles):
    for _ in cases.rounds:
        m, n, k = (
            pick(1, 3, between(4, 60)),
            2 * between(1, 150),
            pick(32 * between(1, 40), 2 * between(1, 99)),
        )
        group, dtype, by_columns = pick(32, 32, 0, 64, 20), pick(*FLOATS), pick(True, True, False)
        x, bias = numbers((m, k), dtype, 1), pick(None, numbers(n, dtype))
        weights = numbers((k, n), np.int8) >> (4 * nibbles)
        groups = -(-k // (group or k))
        scale, offset = (
            numbers((groups, n), dtype, 0.1),
            pick(None, None, None, numbers((groups, n), dtype)),
        )
        factor, shift = (
            0 if part is None else wide(part).repeat(group or k, 0)[:k] for part in (scale, offset)
        )
        expected, error = product(x, (weights + shift) * factor)

        stored = np.ascontiguousarray(weights.T if by_columns else weights)
        stored = stored[:, ::2] & 15 | stored[:, 1::2] << 4 if nibbles else stored
        with ExitStack() as owner:
            tensor = aclnn.Tensor.upload(owner, stored)
            tensor = tensor.nibbles() if nibbles else tensor
            tensor = tensor.transposed() if by_columns else tensor
            got = run(
                "WeightQuantBatchMatmulV2",
                x,
                tensor,
                scale,
                offset,
                None,
                None,
                bias,
                group,
                out((m, n), dtype),
            )
        assert_close(got, expected + (0 if bias is None else wide(bias)), error + 4 * U)


def shiftable(patterns):
    sizes = {0} | {2**n + step for n in range(8) for step in (-1, 0, 1)}
    sizes |= {2**n + np.sign(s) * 2 ** (n - abs(s)) for s in patterns for n in range(abs(s), 8)}
    return [weight for weight in range(-128, 128) if abs(weight) in sizes]


@pytest.mark.parametrize("patterns", [[], [1], [2, -3]])
def test_shifts_give_the_exact_product_and_report_their_share(patterns):
    for _ in cases.rounds:
        m, n, k = sizes()
        x, easy = numbers((m, k + 1), np.int8), rng.choice(shiftable(patterns), (k + 1, n))
        weights = np.where(
            rng.random(easy.shape) < pick(0.3, 0.9, 1), easy, numbers(easy.shape, np.int8)
        )
        got, share = run(
            "ExtShiftMatmul",
            x,
            weights.astype(np.int8),
            pick(None, 0.0, 2.0),
            patterns,
            out((m, n), np.int32),
            out((), np.float32),
        )
        assert_close(got, x.astype(np.int64) @ weights)
        assert_close(share, np.isin(weights, shiftable(patterns)).mean(), 2 * U)
