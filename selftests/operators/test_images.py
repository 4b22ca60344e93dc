# SPDX-License-Identifier: GPL-2.0 OR MIT
"""Convolutions, pools and resizes."""

from contextlib import ExitStack

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

import aclnn
import cases
from cases import (
    FLOATS,
    INVALID,
    U,
    assert_close,
    assert_refused,
    assert_same,
    between,
    flip,
    numbers,
    out,
    pick,
    run,
    wide,
)

FORMAT_NHWC = 1


def pair(low, high):
    return [between(low, high), between(low, high)]


def windows(x, size, stride, pads, dilation, value=0):
    """As [N][C][rows][columns][kH][kW]. Each of the pads is a pair: before and after."""
    x = np.pad(x, [(0, 0), (0, 0), *pads], constant_values=value)
    reach = [(k - 1) * d + 1 for k, d in zip(size, dilation, strict=True)]
    return sliding_window_view(x, reach, (2, 3))[
        :, :, :: stride[0], :: stride[1], :: dilation[0], :: dilation[1]
    ]


def convolve(x, w, stride, pads, dilation, groups):
    patches = np.split(windows(x, w.shape[2:], stride, pads, dilation), groups, 1)
    parts = zip(patches, np.split(w, groups), strict=True)
    return np.concatenate(
        [np.einsum("nchwij,ocij->nohw", *part, optimize=True) for part in parts], 1
    )


def convolve_transposed(x, w, stride, padding, dilation, extra, groups):
    """As an ordinary one, over an image with zeros between its pixels."""
    spread = np.zeros((*x.shape[:2], *((np.array(x.shape[2:]) - 1) * stride + 1)))
    spread[:, :, :: stride[0], :: stride[1]] = x
    w = np.concatenate([part.swapaxes(0, 1) for part in np.split(w[:, :, ::-1, ::-1], groups)])
    reach = (np.array(w.shape[2:]) - 1) * dilation
    full = convolve(
        spread, w, (1, 1), list(zip(reach, reach + extra, strict=True)), dilation, groups
    )
    return full[
        :, :, padding[0] : full.shape[2] - padding[0], padding[1] : full.shape[3] - padding[1]
    ]


def check_convolution(
    shape, outputs, size, stride, padding, dilation, groups, transposed=False, flat=False
):
    dtype, extra = pick(*FLOATS), [between(0, step - 1) for step in stride]
    x, bias = numbers(shape, dtype, 1), pick(None, numbers(outputs, dtype))
    w = numbers(
        (shape[1], outputs // groups, *size)
        if transposed
        else (outputs, shape[1] // groups, *size),
        dtype,
        1,
    )

    def reference(x, w):
        if transposed:
            return convolve_transposed(x, w, stride, padding, dilation, extra, groups)
        return convolve(x, w, stride, [(pad, pad) for pad in padding], dilation, groups)

    expected = reference(wide(x), wide(w)) + (0 if bias is None else wide(bias)[:, None, None])
    error = 16 * U * (4 + reference(np.abs(wide(x)), np.abs(wide(w))))
    lists = [stride, padding, dilation, extra]
    if flat:
        x, w, expected, error = (array[:, :, 0] for array in (x, w, expected, error))
        lists = [values[1:] for values in lists]
    got = run(
        "Convolution",
        x,
        w,
        bias,
        *lists[:3],
        transposed,
        lists[3],
        groups,
        out(expected.shape, dtype),
        1,
    )
    assert_close(got, expected, error)


@pytest.mark.parametrize("transposed", [False, True])
@pytest.mark.parametrize("flat", [False, True])
def test_convolution(transposed, flat):
    for _ in cases.rounds:
        groups = pick(1, 1, 2, 5)
        shape = [between(1, 2), groups * pick(1, 1, 3, 17), *pair(9, 24)]
        size, stride, padding, dilation = (
            pair(1, 4),
            pick([1, 1], pair(1, 3)),
            pair(0, 2),
            pick([1, 1], pair(1, 2)),
        )
        if flat:
            shape[2], size[0], stride[0], padding[0] = 1, 1, 1, 0
        check_convolution(
            shape,
            groups * pick(1, 2, 7, 20),
            size,
            stride,
            padding,
            dilation,
            groups,
            transposed,
            flat,
        )


@pytest.mark.large
@pytest.mark.parametrize(
    ("shape", "outputs", "size", "stride", "groups"),
    [
        ((1, 64, 56, 56), 64, 3, 1, 1),
        ((2, 130, 29, 31), 70, 3, 1, 1),
        ((1, 3, 224, 224), 64, 7, 2, 1),
        ((2, 1100, 7, 7), 300, 3, 1, 1),
        ((1, 256, 28, 28), 128, 1, 2, 1),
        ((2, 96, 112, 112), 96, 3, 2, 96),
        ((1, 4, 5, 9000), 8, 3, 1, 2),
        ((1, 3, 64, 64), 20, 16, 16, 1),
        ((1, 2000, 5, 5), 7, 3, 1, 1),
        ((1, 3, 300, 500), 6, 5, 1, 3),
    ],
)
def test_convolutions_of_real_networks(shape, outputs, size, stride, groups):
    check_convolution(shape, outputs, [size] * 2, [stride] * 2, [size // 2] * 2, [1, 1], groups)


def image():
    return numbers((between(1, 2), between(1, 5), *pair(19, 40)), pick(*FLOATS))


def test_im2col():
    for _ in cases.rounds:
        x, size, stride, padding, dilation = image(), pair(1, 4), pair(1, 3), pair(0, 2), pair(1, 2)
        patches = windows(x, size, stride, [(pad, pad) for pad in padding], dilation).transpose(
            0, 1, 4, 5, 2, 3
        )
        expected = patches.reshape(len(x), -1, patches.shape[4] * patches.shape[5])
        assert_same(
            run("Im2col", x, size, dilation, padding, stride, out(expected.shape, x.dtype)),
            expected,
        )


def overhang(x, size, stride, padding, dilation):
    """What ceil mode adds: room for one more window, if that starts before the end of the image."""
    slack = np.array(x.shape[2:]) + 2 * np.array(padding) - (np.array(size) - 1) * dilation - 1
    more = -slack % stride
    return np.where(slack + more < np.add(x.shape[2:], padding), more, 0)


def test_pools():
    for _ in cases.rounds:
        x, size, stride, dilation, ceil = (
            image(),
            pick(pair(1, 5), pair(1, 5), pair(8, 10)),
            pair(1, 3),
            pair(1, 2),
            flip(),
        )
        padding = [between(0, k // 2) for k in size]
        pads = list(
            zip(padding, padding + ceil * overhang(x, size, stride, padding, dilation), strict=True)
        )
        expected = windows(wide(x), size, stride, pads, dilation, -np.inf).max((4, 5))
        assert_close(
            run(
                "MaxPool", x, size, stride, 0, padding, dilation, ceil, out(expected.shape, x.dtype)
            ),
            expected,
        )

        with_padding, divisor = flip(), pick(0, 0, 3)
        extra = [(0, more) for more in ceil * overhang(x, size, stride, padding, 1)]
        inner = [(0, 0), (0, 0), *((pad, pad) for pad in padding)]
        sums = windows(np.pad(wide(x), inner), size, stride, extra, (1, 1)).sum((4, 5))
        counted = np.pad(np.ones(x.shape), inner, constant_values=with_padding)
        counts = divisor or windows(counted, size, stride, extra, (1, 1)).sum((4, 5))
        got = run(
            "AvgPool2d",
            x,
            size,
            stride,
            padding,
            ceil,
            with_padding,
            divisor,
            0,
            out(sums.shape, x.dtype),
        )
        assert_close(got, sums / counts, 200 * U)


def test_a_small_max_pool_takes_no_workspace():
    """ggml allocates too little for the image that it pads, and puts the workspace right behind it."""
    with ExitStack() as owner:
        x, y = (
            aclnn.Tensor.upload(owner, numbers((1, 3, side, side), np.float32)) for side in (12, 10)
        )
        assert not aclnn.Call(owner, "MaxPool", x, [3], [1], 0, [0], [1], 0, y).size


def test_resizes():
    for _ in cases.rounds:
        x, size, corners = image(), pair(1, 60), flip()
        nearest, linear = x, wide(x)
        for axis, (old, new) in enumerate(zip(x.shape[2:], size, strict=True), 2):
            places = np.arange(new, dtype=np.float32) * (np.float32(old) / np.float32(new))
            nearest = nearest.take(places.astype(int), axis)
            places = (
                np.linspace(0, old - 1, new)
                if corners
                else (np.arange(new) + 0.5) * old / new - 0.5
            )
            weights = np.array([np.interp(places, range(old), row) for row in np.eye(old)])
            linear = np.moveaxis(np.tensordot(linear, weights, (axis, 0)), -1, axis)
        assert_same(run("UpsampleNearest2d", x, size, out(nearest.shape, x.dtype)), nearest)
        assert_close(
            run("UpsampleBilinear2d", x, size, corners, 0, 0, out(linear.shape, x.dtype)),
            linear,
            1e-4,
        )


def test_an_average_pool_heeds_its_math_type():
    x = np.full((1, 2, 2), 1 + 2**-12, np.float32)
    pool, y = ("AvgPool2d", x, [2], [2], [0], False, True, 0), out((1, 1, 1), x.dtype)
    assert run(*pool, 1, y) == x.mean()
    assert run(*pool, 2, y) == x.astype(np.float16).mean()
    assert_refused(INVALID, "cubeMathType is 4", *pool, 4, y)


def test_channels_that_come_last_are_refused(monkeypatch):
    """Each shape would also do as [N][C][H][W]."""
    x, y = numbers((3, 3, 3, 3), np.float32), out((3, 3, 3, 3), np.float32)
    monkeypatch.setattr(aclnn, "FORMAT_ND", FORMAT_NHWC)
    for call in [
        ("Convolution", x, x, None, [1], [1], [1], False, [0], 1, y, 1),
        ("Im2col", x, [1], [1], [0], [1], out((3, 3, 9), x.dtype)),
        ("MaxPool", x, [3], [1], 0, [1], [1], 0, y),
        ("AvgPool2d", x, [3], [1], [1], False, True, 0, 1, y),
        ("UpsampleNearest2d", x, [3, 3], y),
        ("UpsampleBilinear2d", x, [3, 3], False, 0, 0, y),
        ("GroupNorm", x, None, None, 3, 3, 9, 1, 1e-5, y, None, None),
        ("BatchNorm", x, None, None, None, None, True, 0.1, 1e-5, y, None, None),
    ]:
        assert_refused(INVALID, "format 1, which is not supported", *call)


def test_mismatches_are_named():
    x, w, y = (
        numbers((1, 4, 5, 5), np.float32),
        numbers((2, 4, 3, 3), np.float32),
        out((1, 2, 3, 3), np.float32),
    )
    assert_refused(
        INVALID,
        "input has 4 channels",
        "Convolution",
        x,
        w,
        None,
        [1],
        [0],
        [1],
        False,
        [0],
        2,
        y,
        1,
    )
    assert_refused(
        INVALID, "stride has 0", "Convolution", x, w, None, [0], [0], [1], False, [0], 1, y, 1
    )
    assert_refused(
        INVALID, "output is", "Convolution", x, w, None, [1], [1], [1], False, [0], 1, y, 1
    )
    assert_refused(INVALID, "larger than self", "MaxPool", x, [6], [1], 0, [0], [1], 0, y)
