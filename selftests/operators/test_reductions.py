# SPDX-License-Identifier: GPL-2.0 OR MIT
"""Reductions, sorting, softmax and the norms."""

from contextlib import ExitStack
from dataclasses import replace

import numpy as np
import pytest

import aclnn
import cases
from cases import (
    FLOATS,
    INVALID,
    TYPES,
    InOut,
    U,
    any_shape,
    assert_close,
    assert_refused,
    assert_same,
    between,
    flip,
    is_float,
    numbers,
    out,
    pick,
    rng,
    run,
    wide,
)


def some_axes(x):
    return tuple(rng.permutation(x.ndim)[: between(1, x.ndim)].tolist())


def sum_error(x, axes, keep=False):
    """Of a sum in 32 lanes, or in blocks of other sizes, with room to spare."""
    count = x.size / max(np.sum(x, axes).size, 1)
    return (8 + count**0.5) * U * np.sum(np.abs(x), axes, keepdims=keep)


def test_sums_and_means():
    for _ in cases.rounds:
        x = numbers(any_shape(1), pick(*TYPES))
        axes, keep, dtype = some_axes(x), flip(), x.dtype if is_float(x.dtype) else np.int64
        terms = wide(x) if is_float(x.dtype) else x.astype(np.int64)
        expected, error = np.asarray(terms.sum(axes, keepdims=keep)), sum_error(wide(x), axes, keep)
        assert_close(
            run("ReduceSum", x, axes, keep, dtype, out(expected.shape, dtype)), expected, error
        )
        scale = sum_error(wide(x), axes[0], True)
        assert_close(
            run("Cumsum", x, axes[0], dtype, out(x.shape, dtype)), terms.cumsum(axes[0]), scale
        )
        if is_float(x.dtype) and x.size:
            count = x.size / expected.size
            got = run("Mean", x, axes, keep, dtype, out(expected.shape, dtype))
            assert_close(got, expected / count, error / count)


@pytest.mark.parametrize("p", [0, 1, 2, 3.5, np.inf, -np.inf])
def test_norm(p):
    for _ in cases.rounds:
        x = numbers(any_shape(1, least=1), pick(*FLOATS))
        axes = some_axes(x)
        expected = np.asarray(np.linalg.vector_norm(wide(x), axis=axes, ord=p))
        assert_close(
            run("Norm", x, p, axes, False, out(expected.shape, np.float32)),
            expected,
            400 * U * expected,
        )


@pytest.mark.parametrize("name", ["Max", "Min"])
def test_extremes(name):
    for _ in cases.rounds:
        x = numbers(any_shape(1, least=1), pick(*TYPES), edges=flip())
        axes, values = some_axes(x), wide(x) if is_float(x.dtype) else x
        best, place = getattr(values, name.lower()), getattr(values, "arg" + name.lower())(axes[0])
        assert_close(run(name, x, out((), x.dtype)), best())
        assert_close(
            run("A" + name.lower(), x, axes, False, out(best(axes).shape, x.dtype)), best(axes)
        )
        assert_close(run("Arg" + name, x, axes[0], False, out(place.shape, np.int64)), place)
        got = run(
            name + "Dim", x, axes[0], False, out(place.shape, x.dtype), out(place.shape, np.int32)
        )
        assert_close(got[0], best(axes[0]))
        assert_close(got[1], place)
    assert_refused(INVALID, "nothing to choose", name, numbers(0, np.float32), out((), np.float32))


def test_all_and_any():
    for _ in cases.rounds:
        x = (rng.random(any_shape(1)) < pick(0.02, 0.98)).astype(pick(*TYPES))
        axes = some_axes(x)
        for name, expected in ("All", (x != 0).all(axes)), ("Any", (x != 0).any(axes)):
            assert_close(run(name, x, axes, False, out(expected.shape, np.bool_)), expected)


def check_sorts(x, axis, descending):
    ranks = np.unique(wide(x) if is_float(x.dtype) else x, return_inverse=True)[1].reshape(x.shape)
    order = np.argsort(-ranks if descending else ranks, axis, stable=True)
    assert_close(run("Argsort", x, axis, descending, out(x.shape, np.int64)), order)
    values, places = run(
        "Sort", x, True, axis, descending, out(x.shape, x.dtype), out(x.shape, np.int64)
    )
    assert_close(places, order)
    assert_same(values, np.take_along_axis(x, order, axis))
    k = between(0, pick(x.shape[axis], min(x.shape[axis], 4)))
    order = order.take(range(k), axis)
    values, places = run(
        "Topk",
        x,
        k,
        axis,
        descending,
        True,
        out(order.shape, x.dtype),
        out(order.shape, np.int32),
    )
    assert_close(places, order)
    assert_same(values, np.take_along_axis(x, order, axis))


def test_sorting():
    for _ in cases.rounds:
        x = numbers(any_shape(1), pick(*TYPES), edges=True)
        check_sorts(x, between(0, x.ndim - 1), flip())


@pytest.mark.large
@pytest.mark.parametrize("dtype", [np.float32, np.int32, np.int64])
@pytest.mark.parametrize("shape", [(2**16,), (2**16 + 1,), (2, 2**17), (3, 150001), (300007,)])
def test_sorting_in_pieces(shape, dtype):
    for descending in False, True:
        check_sorts(numbers(shape, dtype, edges=True), len(shape) - 1, descending)


def log_softmax(x, axis):
    shifted = x - x.max(axis, keepdims=True, initial=-np.inf)
    return shifted - np.log(np.exp(shifted).sum(axis, keepdims=True))


def test_softmax():
    for _ in cases.rounds:
        x = numbers(any_shape(1), pick(*FLOATS), pick(1, 30), edges=between(0, 3) == 0)
        axis = between(-x.ndim, x.ndim - 1)
        logs = log_softmax(wide(x), axis)
        error = U * (64 + 2 * np.abs(logs))
        assert_close(run("LogSoftmax", x, axis, out(x.shape, x.dtype)), logs, error)
        assert_close(
            run("Softmax", x, axis, out(x.shape, x.dtype)),
            np.exp(logs),
            error * np.exp(logs) + 2.0**-126,
        )


def test_cross_entropy():
    for _ in cases.rounds:
        shape = any_shape(2, 2, least=1)
        x, labels = numbers(shape, np.float32), np.abs(numbers(shape, np.float32, 1 / shape[1]))
        logs = log_softmax(wide(x), 1)
        loss, gradient = run(
            "SoftmaxCrossEntropyWithLogits", x, labels, out(shape[0], x.dtype), out(shape, x.dtype)
        )
        assert_close(loss, -(logs * labels).sum(1), 1000 * U)
        assert_close(gradient, np.exp(logs) - labels, 100 * U)


EPS = 1e-3
# Of results near 1, from inputs and weights up to 4.
NORM_ERROR = 1e-4


def standardised(x, axes):
    mean, rstd = x.mean(axes, keepdims=True), 1 / np.sqrt(x.var(axes, keepdims=True) + EPS)
    return (x - mean) * rstd, mean, rstd


def maybe(array):
    return pick(array, array, None)


def affine(x, weight, bias, shape):
    x = x if weight is None else x * wide(weight).reshape(shape)
    return x if bias is None else x + wide(bias).reshape(shape)


def assert_norm(results, *expected):
    for result, wanted in zip(results, expected, strict=True):
        assert_close(result, wanted, NORM_ERROR)


def test_layer_and_rms_norms():
    for _ in cases.rounds:
        x = numbers(any_shape(1, least=1), pick(*FLOATS))
        axes = tuple(range(between(0, x.ndim - 1), x.ndim))
        row = x.shape[axes[0] :]
        gamma, bias = numbers(row, x.dtype), maybe(numbers(row, x.dtype))
        weight = maybe(gamma)
        y, mean, rstd = standardised(wide(x), axes)
        statistic, like_x = out(mean.shape, np.float32), out(x.shape, x.dtype)
        got = run("LayerNorm", x, row, weight, bias, EPS, like_x, statistic, statistic)
        assert_norm(got, affine(y, weight, bias, row), mean, rstd)

        other = numbers(x.shape, x.dtype)
        *normed, total = run("AddRmsNorm", x, other, gamma, EPS, like_x, statistic, like_x)
        assert_close(total, wide(x) + wide(other), 8 * U)
        for source, got in (x, run("RmsNorm", x, gamma, EPS, like_x, statistic)), (total, normed):
            rstd = 1 / np.sqrt((wide(source) ** 2).mean(axes, keepdims=True) + EPS)
            assert_norm(got, wide(source) * rstd * wide(gamma), rstd)


def test_layer_norm_survives_a_large_mean():
    x = numbers((3, 500), np.float32) + 10_000
    got = run("LayerNorm", x, [500], None, None, EPS, out(x.shape, x.dtype), None, None)
    assert_close(got, standardised(wide(x), 1)[0], 2e-3)


def test_the_statistics_of_empty_rows_are_nan():
    x, statistic, nans = np.zeros((3, 0), np.float32), out(3, np.float32), np.full(3, np.nan)
    got = run("LayerNorm", x, [0], None, None, EPS, InOut(x), statistic, statistic)
    assert_norm(got, x, nans, nans)


def test_a_second_output_may_overlap_the_weight():
    side = 300
    x, weight = numbers((side, side), np.float32), numbers(side, np.float32)
    y, statistic = out(x.shape, x.dtype), out(side, x.dtype)
    rms = wide(x) / np.sqrt((wide(x) ** 2).mean(1, keepdims=True) + EPS)

    with ExitStack() as owner:

        def weight_and_output(shape):
            whole = aclnn.Tensor.upload(owner, np.broadcast_to(weight, shape).copy())
            return replace(whole, shape=[side], strides=[1]), whole

        gamma, mean = weight_and_output(side)
        got = run("LayerNorm", x, [side], gamma, None, EPS, y, mean, None)
        assert_close(got, standardised(wide(x), 1)[0] * weight, NORM_ERROR)
        gamma, mean = weight_and_output(side)
        got = run("GroupNorm", x, gamma, None, side, side, 1, 1, EPS, y, mean, None)
        assert_close(got, standardised(wide(x), 1)[0] * weight, NORM_ERROR)
        gamma, rstd = weight_and_output(side)
        assert_close(run("RmsNorm", x, gamma, EPS, y, rstd), rms * weight, NORM_ERROR)
        gamma, total = weight_and_output(x.shape)
        got = run("AddRmsNorm", x / 2, x / 2, gamma, EPS, y, statistic, total)
        assert_close(got[0], rms * weight, NORM_ERROR)
        gamma, running = weight_and_output(side)
        got = run("BatchNorm", x, gamma, None, running, None, True, 0.5, EPS, y, None, None)
        assert_close(got, standardised(wide(x), 0)[0] * weight, NORM_ERROR)


def test_group_and_batch_norms():
    for _ in cases.rounds:
        batch, groups = between(2, 3), between(1, 4)
        channels = groups * between(1, 3)
        x = numbers((batch, channels, *any_shape(0, 3, least=1)), pick(*FLOATS))
        weight, bias = maybe(numbers(channels, x.dtype)), maybe(numbers(channels, x.dtype))
        per_channel, like_x = (channels,) + (1,) * (x.ndim - 2), out(x.shape, x.dtype)
        y, mean, rstd = standardised(wide(x).reshape(batch, groups, -1), 2)
        statistic = out((batch, groups), np.float32)
        got = run(
            "GroupNorm",
            x,
            weight,
            bias,
            batch,
            channels,
            x[0, 0].size,
            groups,
            EPS,
            like_x,
            statistic,
            statistic,
        )
        y = affine(y.reshape(x.shape), weight, bias, per_channel)
        assert_norm(got, y, mean[..., 0], rstd[..., 0])

        others, statistic = (0, *range(2, x.ndim)), out(channels, np.float32)
        means, variances = numbers(channels, np.float32), np.abs(numbers(channels, np.float32))
        y, mean, rstd = standardised(wide(x), others)
        got = run(
            "BatchNorm",
            x,
            weight,
            bias,
            InOut(means),
            InOut(variances),
            True,
            0.25,
            EPS,
            like_x,
            statistic,
            statistic,
        )
        blends = 0.75 * means + mean.ravel() / 4, 0.75 * variances + wide(x).var(others, ddof=1) / 4
        assert_norm(got, *blends, affine(y, weight, bias, per_channel), mean.ravel(), rstd.ravel())
        y = (wide(x) - means.reshape(per_channel)) / np.sqrt(
            wide(variances).reshape(per_channel) + EPS
        )
        got = run(
            "BatchNorm", x, weight, bias, means, variances, False, 0.25, EPS, like_x, None, None
        )
        assert_close(got, affine(y, weight, bias, per_channel), NORM_ERROR)
