# SPDX-License-Identifier: GPL-2.0 OR MIT
"""The operators that move elements, or choose them by index. They keep every bit."""

from contextlib import ExitStack
from ctypes import c_size_t, c_void_p

import numpy as np
import pytest

import aclnn
import cases
from cases import (
    INVALID,
    TYPES,
    VECTOR_FAULT,
    InOut,
    any_shape,
    assert_refused,
    assert_same,
    between,
    flip,
    numbers,
    out,
    pick,
    rng,
    run,
)


def anything(least_rank=1, most_rank=8, least=0):
    x = numbers(any_shape(least_rank, most_rank, least), pick(*TYPES), edges=True)
    return x, between(-x.ndim, x.ndim - 1) if x.ndim else 0


def check(name, expected, x, *arguments):
    assert_same(run(name, x, *arguments, out(expected.shape, expected.dtype)), expected)


def test_permute_slice_and_cat():
    for _ in cases.rounds:
        x, axis = anything()
        order = rng.permutation(x.ndim).tolist()
        check("Permute", x.transpose(order), x, order)
        start, end, step = between(-9, 9), between(-9, 400), between(1, 3)
        part = np.take(x, np.arange(x.shape[axis])[start:end:step], axis)
        check("Slice", part, x, axis, start, end, step)
        check("Cat", np.concatenate([part, x, part], axis), [part, x, part], axis)


def test_repeats_and_rolls():
    for _ in cases.rounds:
        x, axis = anything()
        repeats = [pick(1, 1, 1, 2, 3) for _ in range(between(x.ndim, 8))]
        check("Repeat", np.tile(x, repeats), x, repeats)
        times = between(0, 3)
        check("RepeatInterleaveIntWithDim", np.repeat(x, times, axis), x, times, axis, 0)
        check("RepeatInterleaveInt", np.repeat(x, times), x, times, 0)
        shifts = [between(-50, 50), between(-5, 5)]
        check("Roll", np.roll(x, shifts, (axis, 0)), x, shifts, [axis, 0])
        check("Roll", np.roll(x, shifts[0]), x, shifts[:1], [])


def test_pads():
    for _ in cases.rounds:
        x, _ = anything(1, 4, least=1)
        pads = [(between(0, 3), between(-1, 2)) for _ in x.shape]
        grown = np.pad(x, np.maximum(pads, 0), constant_values=np.ones((), x.dtype))
        expected = grown[tuple(slice(after if after < 0 else None) for _, after in pads)]
        check("ConstantPadNd", expected, x, np.ravel(pads[::-1]).tolist(), 1)
        sides = [between(0, x.shape[-1] - 1) for _ in range(2)]
        check("ReflectionPad1d", np.pad(x, [(0, 0)] * (x.ndim - 1) + [sides], "reflect"), x, sides)


@pytest.mark.parametrize("name", ["Tril", "Triu"])
def test_triangles(name):
    for _ in cases.rounds:
        x, diagonal = anything(2)[0], pick(0, between(-5, 5), 1000)
        expected = getattr(np, name.lower())(x, diagonal)
        check(name, expected, x, diagonal)
        assert_same(run("Inplace" + name, InOut(x), diagonal), expected)


def indices(shape, size):
    return np.asarray(rng.integers(size, size=shape), pick(np.int32, np.int64))


def test_gathers():
    for _ in cases.rounds:
        x, axis = anything(1, 6, least=1)
        index = indices(between(0, 9), x.shape[axis])
        check("IndexSelect", np.take(x, index, axis), x, axis, index)
        index = indices((between(1, 3), between(1, 3)), x.shape[axis])
        check("GatherV2", np.take(x, index, axis), x, axis, index)
        table = x.reshape(len(x), -1)
        index = indices((2, 3), len(table))
        check("Embedding", table[index], table, index)
        shape = list(x.shape)
        shape[axis] = between(1, 7)
        index = indices(shape, x.shape[axis])
        check("Gather", np.take_along_axis(x, index, axis), x, axis, index)


def check_update(name, expected, x, *arguments):
    check(name, expected, x, *arguments)
    assert_same(run("Inplace" + name, InOut(x), *arguments), expected)


def test_scatters():
    for _ in cases.rounds:
        x, axis = anything(least=1)
        shape = list(x.shape)
        shape[axis] = between(1, 5)
        source, index, expected = numbers(shape, x.dtype), indices(shape, x.shape[axis]), x.copy()
        for place in range(shape[axis]):
            np.put_along_axis(expected, index.take([place], axis), source.take([place], axis), axis)
        check_update("Scatter", expected, x, axis, index, source, 0)
        np.put_along_axis(expected, index, np.ones((), x.dtype), axis)
        check_update("ScatterValue", expected, x, axis, index, 1, 0)

        index, expected = indices(shape[axis], x.shape[axis]), x.copy()
        for place, target in enumerate(index):
            np.moveaxis(expected, axis, 0)[target] = source.take(place, axis)
        check_update("IndexCopy", expected, x, axis, index, source)
        np.moveaxis(expected, axis, 0)[index] = 1
        check_update(
            "IndexFillTensor", expected, x, axis, (index - flip() * x.shape[axis]).tolist(), 1
        )


def test_an_output_can_move_away_from_the_input_that_it_was_planned_on():
    x, result, library = numbers(5, np.float32), np.zeros(5, np.float32), aclnn.library
    with ExitStack() as owner:
        source, target = (aclnn.Tensor.upload(owner, array) for array in (x, result))
        call = aclnn.Call(owner, "IndexFillTensor", source, 0, [2], 9, source)
        aclnn.check(
            call.first(*call.arguments)
            or library.aclSetAclOpExecutorRepeatable(call.executor)
            or library.aclSetOutputTensorAddr(
                call.executor, c_size_t(0), call.arguments[4], c_void_p(target.address)
            )
            or call.second(call.workspace, call.size, call.executor, None)
            or library.aclDestroyAclOpExecutor(call.executor)
        )
        aclnn.synchronise()
        target.download(result)
    assert_same(result, np.where(np.arange(5) == 2, 9, x))


@pytest.mark.parametrize("wrong", [4, -1, 2**32])
def test_an_index_outside_its_tensor_faults_and_names_the_operator(wrong):
    table, rows, index = numbers((4, 3), np.float32), out((2, 3), np.float32), np.array([0, wrong])
    assert_refused(VECTOR_FAULT, "aclnnEmbedding.*index", "Embedding", table, index, rows)
    assert_refused(
        VECTOR_FAULT,
        "aclnnInplaceIndexCopy",
        "InplaceIndexCopy",
        InOut(table),
        0,
        index,
        rows.array,
    )


def test_mismatches_are_named():
    x, same = numbers((4, 3), np.float32), out((4, 3), np.float32)
    assert_refused(INVALID, r"out is \[4, 3\], not \[3, 4\]", "Permute", x, [1, 0], same)
    assert_refused(INVALID, "dims has dimension 1 twice", "Permute", x, [1, -1], same)
    assert_refused(INVALID, "dim is 2", "Slice", x, 2, 0, 1, 1, same)
    assert_refused(INVALID, r"tensors\[1\]", "Cat", [x, x], 0, same)
    assert_refused(INVALID, "index is ACL_FLOAT", "Gather", x, 0, x, same)
    assert_refused(INVALID, "out is ACL_INT8", "Tril", x, 0, out((4, 3), np.int8))
