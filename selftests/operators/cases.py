# SPDX-License-Identifier: GPL-2.0 OR MIT
"""Random operands in random layouts, a way to run an operator on them, and the error bounds."""

import zlib
from contextlib import ExitStack
from dataclasses import dataclass, replace

import ml_dtypes
import numpy as np
import pytest

import aclnn

BF16 = ml_dtypes.bfloat16
FLOATS = [np.float32, np.float16, BF16]
INTEGERS = [np.int8, np.uint8, np.int16, np.int32, np.int64]
TYPES = [*FLOATS, *INTEGERS, np.bool_]
NULL_POINTER, INVALID, VECTOR_FAULT = 161001, 161002, 507035
# Half a unit in the last place of binary32.
U = 2.0**-24

rng = np.random.default_rng()
rounds = range(0)
digests = []
probed = set()


def pick(*choices):
    return choices[rng.integers(len(choices))]


def between(low, high):
    return int(rng.integers(low, high + 1))


def flip():
    return pick(False, True)


def any_shape(least_rank=0, most_rank=8, least=0):
    """Mostly small, now and then empty, and now and then of several tiles."""
    rank = between(least_rank, most_rank)
    shape = [between(1, [1, 300, 40, 12, 6, 4, 3, 3, 3][rank]) for _ in range(rank)]
    if rank and len(rounds) > 1 and between(0, 7) == 0:
        shape[between(0, rank - 1)] = (
            between(least, 1) if flip() else 90_000 // int(np.prod(shape)) + 5
        )
    return tuple(shape)


def broadcast_source(shape):
    return tuple(pick(size, size, 1) for size in shape[pick(0, 0, between(0, len(shape))) :])


def is_float(dtype):
    return np.dtype(dtype) in FLOATS


def numbers(shape, dtype, scale=4, edges=False):
    if dtype == np.bool_:
        return np.asarray(rng.integers(2, size=shape), dtype)
    if not is_float(dtype):
        return rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)
    values = np.asarray(rng.uniform(-scale, scale, shape))
    if edges:
        info = ml_dtypes.finfo(dtype)
        tiny, huge = float(info.smallest_subnormal), float(info.max)
        special = [
            np.nan,
            np.inf,
            -np.inf,
            0,
            -0.0,
            1,
            -1,
            0.5,
            2.5,
            -3,
            tiny,
            -77 * tiny,
            huge,
            -huge,
            80,
            -95,
            1e-4,
        ]
        values = np.where(rng.random(shape) < 0.1, rng.choice(special, shape), values)
    return values.astype(dtype)


def wide(array):
    return np.asarray(array).astype(np.float64)


def laid_out(array):
    """A copy with its axes in any order, and perhaps with gaps or reversed; and its storage."""
    plain = between(0, 2) == 0
    order = np.arange(array.ndim) if plain or flip() else rng.permutation(array.ndim)
    steps = [1 if plain else pick(1, 1, 1, 1, 1, 1, -1, 2) for _ in order]
    gaps = [0 if plain else pick(0, 0, 0, 1) for _ in order]
    sizes = [array.shape[axis] * abs(step) for axis, step in zip(order, steps, strict=True)]
    storage = np.ones(np.add(sizes, gaps).astype(int), array.dtype)
    view = storage[(*map(slice, sizes), ...)][(*(slice(None, None, step) for step in steps), ...)]
    view = view.transpose(np.argsort(order))
    view[...] = array
    return view, storage


@dataclass
class InOut:
    array: np.ndarray


def out(shape, dtype):
    return InOut(np.full(shape, 77, dtype))


def probe(name, arguments):
    """Spoils each tensor argument in turn. Each mistake has to be refused, and named."""

    def refused(position, value, code):
        parameter = aclnn.SIGNATURES[name][position][1]
        with ExitStack() as owner:
            try:
                aclnn.Call(owner, name, *arguments[:position], value, *arguments[position + 1 :])
            except aclnn.AclError as error:
                assert error.code == code, error
                assert f"aclnn{name}GetWorkspaceSize: {parameter}" in str(error)
                return True
        return False

    for position, tensor in enumerate(arguments):
        if isinstance(tensor, aclnn.Tensor):
            required = refused(position, None, NULL_POINTER)
            assert required or position, "only a later tensor can be optional"
            assert refused(
                position, replace(tensor, acl_type=aclnn.acl_type(np.complex64)), INVALID
            )
            assert refused(position, replace(tensor, shape=[1] * 9, strides=[1] * 9), INVALID)


def run(name, *values):
    """Returns the outputs, having checked that nothing between their elements has changed."""
    outputs = []

    with ExitStack() as owner:

        def place(value):
            if isinstance(value, list) and value and isinstance(value[0], np.ndarray):
                return [place(member) for member in value]
            if not isinstance(value, np.ndarray | InOut):
                return value
            view, storage = laid_out(getattr(value, "array", value))
            tensor = aclnn.Tensor.upload(owner, view)
            if isinstance(value, InOut):
                outputs.append((tensor, view, storage))
            return tensor

        arguments = [place(value) for value in values]
        aclnn.Call(owner, name, *arguments)()
        if name not in probed:
            probed.add(name)
            probe(name, arguments)
        results = []
        for tensor, view, storage in outputs:
            tensor.download(view)
            results.append(view.copy())
            digests.append(f"{name} {zlib.crc32(results[-1].tobytes()):08x}\n")
            view[...] = 1
            assert (storage == 1).all(), "it wrote outside its output"
    return results[0] if len(results) == 1 else results


def assert_close(got, expected, error=0.0):
    """Within the error of the computation, and then that of rounding to the output's type."""
    assert got.shape == np.shape(expected)
    if not is_float(got.dtype):
        np.testing.assert_array_equal(got, expected)
        return
    info = ml_dtypes.finfo(got.dtype)
    expected, actual = wide(expected), wide(got)
    bound = (
        np.nan_to_num(error)
        + np.abs(expected) * float(info.eps) / 2 * 1.001
        + float(info.smallest_subnormal)
    )
    overflows = np.isinf(actual) & (np.sign(actual) * expected + bound > float(info.max))
    right = (actual == expected) | (np.isnan(actual) & np.isnan(expected)) | overflows
    right |= np.isfinite(expected) & (np.abs(actual - expected) <= bound)
    assert right.all(), f"{got.dtype}{got.shape}: {actual[~right][:4]}, not {expected[~right][:4]}"


def assert_same(got, expected):
    assert got.shape == expected.shape
    assert got.tobytes() == expected.astype(got.dtype).tobytes()


def assert_refused(code, text, name, *values):
    with pytest.raises(aclnn.AclError, match=text) as caught:
        run(name, *values)
    assert caught.value.code == code
