# SPDX-License-Identifier: GPL-2.0 OR MIT
"""What holds for all operators. By its name, this file runs last."""

from contextlib import ExitStack
from dataclasses import replace

import numpy as np
import pytest

import aclnn
import cases
from cases import INVALID, VECTOR_FAULT, assert_close, assert_refused, numbers, out, run


@pytest.mark.large
def test_more_than_2_to_the_31_elements():
    shape = (2**15 + 1, 2**16 + 3)
    row = numbers(shape[1], np.int8) % 5
    with ExitStack() as owner:
        whole = aclnn.Tensor(
            aclnn.allocate(owner, shape[0] * shape[1]),
            aclnn.acl_type(np.int8),
            shape,
            (shape[1], 1),
        )
        flat = replace(whole, shape=[shape[0] * shape[1]], strides=[1])
        run("InplaceCopy", whole, row)
        run("InplaceAdds", flat, 1, 1)
        assert_close(
            run("Embedding", whole, np.array([shape[0] - 1]), out((1, shape[1]), np.int8))[0],
            row + 1,
        )
        assert (
            run("ReduceSum", flat, [0], False, np.int64, out((), np.int64))
            == (row + 1).sum() * shape[0]
        )


def test_a_tensor_larger_than_its_allocation_faults_and_names_the_operator():
    with ExitStack() as owner:
        short = aclnn.Tensor(aclnn.allocate(owner, 400), 0, (20, 20), (20, 1))
        assert_refused(
            VECTOR_FAULT,
            "aclnnSoftmax.*out-of-bounds",
            "Softmax",
            short,
            1,
            out((20, 20), np.float32),
        )


@pytest.mark.large
def test_work_of_too_many_launches_is_refused():
    with ExitStack() as owner:
        size, start = 1 << 20, aclnn.allocate(owner, 64)
        a = aclnn.Tensor(start, 0, (size, size), (size, 1))
        x = aclnn.Tensor(start + (1 << 44), 0, (size, 1), (1, 1))
        assert_refused(
            INVALID, "65536 launches", "TriangularSolve", x, a, False, False, False, x, a
        )


@pytest.mark.large
def test_each_operator_has_been_run():
    assert set(aclnn.SIGNATURES) == cases.probed
