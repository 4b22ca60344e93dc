# SPDX-License-Identifier: GPL-2.0 OR MIT
"""The element-wise operators."""

import math

import numpy as np
import pytest

import aclnn
import cases
from cases import (
    BF16,
    FLOATS,
    INTEGERS,
    INVALID,
    TYPES,
    InOut,
    U,
    any_shape,
    assert_close,
    assert_refused,
    assert_same,
    between,
    broadcast_source,
    flip,
    is_float,
    numbers,
    out,
    pick,
    run,
    wide,
)

erf = np.vectorize(math.erf, otypes=[float])


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def gelu(x):
    return x * (1 + erf(x / math.sqrt(2))) / 2


def gelu_tanh(x):
    return x * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3))) / 2


def relative(units):
    return lambda x, y: units * U * np.abs(y) + 2.0**-126 * (units > 0)


def of_argument(units):
    """For a result that is the argument times a factor from 0 to 1."""
    return lambda x, y: units * U * np.minimum(np.abs(x), 100) + units * U * np.abs(y)


def sine_error(x, y):
    return 4 * U


# The scalar arguments, the reference, and its error.
UNARY = {
    "Abs": ((), np.abs, relative(0)),
    "Neg": ((), np.negative, relative(0)),
    "Sign": ((), lambda x: np.sign(np.where(np.isnan(x), 0, x)), relative(0)),
    "Round": ((), np.round, relative(0)),
    "Floor": ((), np.floor, relative(0)),
    "Ceil": ((), np.ceil, relative(0)),
    "Trunc": ((), np.trunc, relative(0)),
    "Relu": ((), lambda x: np.maximum(x, 0), relative(0)),
    "Clamp": ((1, 3), lambda x: np.clip(x, 1, 3), relative(0)),
    "ClampMin": ((1,), lambda x: np.maximum(x, 1), relative(0)),
    "ClampMax": ((2,), lambda x: np.minimum(x, 2), relative(0)),
    "Threshold": ((1, 9), lambda x: np.where(x <= 1, 9, x), relative(0)),
    "Reciprocal": ((), lambda x: 1 / x, relative(1)),
    "Sqrt": ((), np.sqrt, relative(1)),
    "Rsqrt": ((), lambda x: 1 / np.sqrt(x), relative(2)),
    "Exp": ((), np.exp, relative(4)),
    "Expm1": ((), np.expm1, relative(8)),
    "Log": ((), np.log, relative(8)),
    "Log1p": ((), np.log1p, relative(8)),
    "Tanh": ((), np.tanh, relative(8)),
    "Erf": ((), erf, relative(8)),
    "Sin": ((), np.sin, sine_error),
    "Cos": ((), np.cos, sine_error),
    "Sigmoid": ((), sigmoid, relative(8)),
    "Silu": ((), lambda x: x * sigmoid(x), of_argument(8)),
    "Gelu": ((), gelu, of_argument(8)),
    "GeluV2": ((1,), gelu_tanh, of_argument(8)),
    "Hardsigmoid": ((), lambda x: np.clip(x + 3, 0, 6) / 6, relative(2)),
    "Hardswish": ((), lambda x: x * (np.clip(x + 3, 0, 6) / 6), relative(4)),
    "LeakyRelu": ((0.25,), lambda x: np.where(x > 0, x, x / 4), relative(1)),
    "Elu": ((1.5, 0.5, 2.0), lambda x: np.where(x > 0, x, 1.5 * np.expm1(2 * x)) / 2, relative(12)),
    "Softplus": (
        (2.0, 20.0),
        lambda x: np.where(x > 10, x, np.log1p(np.exp(2 * x)) / 2),
        relative(12),
    ),
}
KEEP_INTEGERS = list(UNARY)[:12]


def either_form(name, first, rest, shape, dtype):
    """Runs the in-place form now and then, if there is one."""
    possible = "Inplace" + name in aclnn.SIGNATURES and (first.shape, first.dtype) == (shape, dtype)
    if possible and ("Inplace" + name not in cases.probed or flip()):
        in_place = run("Inplace" + name, InOut(first), *rest)
        assert_same(in_place, run(name, first, *rest, out(shape, dtype)))
        return in_place
    return run(name, first, *rest, out(shape, dtype))


@pytest.mark.parametrize("name", UNARY)
def test_unary(name):
    scalars, reference, error = UNARY[name]
    for _ in cases.rounds:
        x = numbers(any_shape(), pick(*FLOATS), pick(0.01, 4, 30), edges=True)
        expected = reference(wide(x))
        assert_close(
            either_form(name, x, scalars, x.shape, x.dtype), expected, error(wide(x), expected)
        )

    x = numbers(any_shape(), pick(*INTEGERS) if name in KEEP_INTEGERS else np.int8)
    if name in KEEP_INTEGERS:
        assert_close(run(name, x, *scalars, out(x.shape, x.dtype)), reference(x))
    else:
        expected = reference(wide(x))
        assert_close(
            run(name, x, *scalars, out(x.shape, np.float32)), expected, error(wide(x), expected)
        )
        assert_refused(INVALID, "cannot hold", name, x, *scalars, out(x.shape, np.int8))


def promoted(*types):
    floats = {np.dtype(dtype) for dtype in types if is_float(dtype)}
    if floats:
        return floats.pop() if len(floats) == 1 else np.dtype(np.float32)
    return np.result_type(*types)


def operands(count, types=TYPES):
    shape, usual = any_shape(), pick(*types)
    shapes = [shape] + [broadcast_source(shape) for _ in range(count - 1)]
    shapes = shapes[::-1] if between(0, 3) == 0 else shapes
    return shape, [numbers(own, pick(usual, usual, pick(*types)), edges=True) for own in shapes]


def computed_as(dtype, *arrays):
    """Floats are computed from their binary32 values, and integers wrap."""
    return [wide(a.astype(np.float32)) if is_float(dtype) else a.astype(np.int64) for a in arrays]


# The form with a tensor, that with a scalar, further scalars, and the reference.
BINARY = [
    ("Add", "Adds", (-1,), lambda a, b: a - b),
    ("Sub", "Subs", (-1,), lambda a, b: a + b),
    ("Mul", "Muls", (), np.multiply),
    ("Div", "Divs", (), np.divide),
    ("Maximum", None, (), np.maximum),
    ("Minimum", None, (), np.minimum),
]


@pytest.mark.parametrize(
    ("name", "with_scalar", "scalars", "reference"), BINARY, ids=[row[0] for row in BINARY]
)
def test_arithmetic(name, with_scalar, scalars, reference):
    for _ in cases.rounds:
        shape, (a, b) = operands(2, TYPES[:-1])
        dtype = promoted(a.dtype, b.dtype)
        dtype = np.dtype(np.float32) if name == "Div" and not is_float(dtype) else dtype
        expected = np.asarray(reference(*computed_as(dtype, a, b)))
        got = either_form(name, a, (b, *scalars), shape, dtype)
        assert_close(
            got, expected if is_float(dtype) else expected.astype(dtype), U * np.abs(expected)
        )
        if with_scalar and is_float(a.dtype):
            expected = reference(wide(a), 0.375)
            got = either_form(with_scalar, a, (0.375, *scalars), a.shape, a.dtype)
            assert_close(got, expected, U * np.abs(expected))


@pytest.mark.parametrize(
    ("name", "reference"),
    [
        ("Eq", np.equal),
        ("Ne", np.not_equal),
        ("Lt", np.less),
        ("Le", np.less_equal),
        ("Gt", np.greater),
        ("Ge", np.greater_equal),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_comparison(name, reference):
    for _ in cases.rounds:
        shape, (a, b) = operands(2)
        expected = reference(*computed_as(promoted(a.dtype, b.dtype), a, b))
        assert_close(
            either_form(name + "Tensor", a, (b,), shape, pick(np.bool_, a.dtype)), expected
        )
        expected = reference(computed_as(a.dtype, a)[0], 1)
        assert_close(
            either_form(name + "Scalar", a, (1,), a.shape, pick(np.bool_, a.dtype)), expected
        )
    neighbours = np.array([2**53, 2**53 + 1, 2**53 + 2])
    assert_close(
        run(name + "Scalar", neighbours, 2**53 + 1, out(3, np.bool_)),
        reference(neighbours, 2**53 + 1),
    )


def test_logic_and_choice():
    for _ in cases.rounds:
        shape, (a, b) = operands(2)
        for name, reference in (
            ("And", np.logical_and),
            ("Or", np.logical_or),
            ("Xor", np.logical_xor),
        ):
            got = either_form("Logical" + name, a, (b,), shape, pick(np.bool_, a.dtype))
            assert_close(got, reference(a != 0, b != 0))
        assert_close(either_form("LogicalNot", a, (), a.shape, pick(np.bool_, a.dtype)), a == 0)
        mask, dtype = numbers(broadcast_source(shape), np.bool_), promoted(a.dtype, b.dtype)
        assert_close(
            run("SWhere", mask, a, b, out(shape, dtype)), np.where(mask, *computed_as(dtype, a, b))
        )
        mask = numbers(broadcast_source(a.shape), np.bool_)
        assert_close(
            run("InplaceMaskedFillScalar", InOut(a), mask, 1), np.where(mask, np.ones_like(a), a)
        )


def test_powers():
    for _ in cases.rounds:
        shape, (a, b) = operands(2, FLOATS)
        b = np.asarray(np.round(b)) if flip() else b
        for got, expected in [
            (
                either_form("PowTensorTensor", a, (b,), shape, promoted(a.dtype, b.dtype)),
                np.float_power(wide(a), wide(b)),
            ),
            (either_form("PowTensorScalar", a, (2.0,), a.shape, a.dtype), wide(a) ** 2),
            (
                either_form("PowTensorScalar", a, (-1.25,), a.shape, a.dtype),
                np.power(wide(a), -1.25),
            ),
            (run("PowScalarTensor", 1.5, a, out(a.shape, a.dtype)), np.power(1.5, wide(a))),
        ]:
            assert_close(got, expected, relative(8)(None, expected))
    bases = numbers(50, np.int32)
    assert_close(run("PowTensorScalar", bases, 5, out(50, np.int32)), bases**5)


def test_sums_of_several():
    for _ in cases.rounds:
        shape, dtype = any_shape(), pick(*FLOATS)
        terms = [
            numbers(own, dtype) for own in (shape, broadcast_source(shape), broadcast_source(shape))
        ]
        a, b, c = map(wide, terms)
        for name, term in ("Addcmul", b * c / 2), ("Addcdiv", b / c / 2):
            got = either_form(name, terms[0], (*terms[1:], 0.5), shape, dtype)
            assert_close(got, a + term, 2 * U * (np.abs(a) + np.abs(term)))
        assert_close(run("Sum", terms, out(shape, dtype)), a + b + c, 24 * U)


def test_casts_and_fills():
    for _ in cases.rounds:
        shape, source, target = any_shape(), pick(*TYPES), pick(*TYPES)
        x = numbers(shape, source, 100, edges=is_float(target) or target == np.bool_)
        x = np.asarray(np.abs(x)) if target == np.uint8 else x
        expected = x.astype(np.float32).astype(target) if is_float(target) else x.astype(target)
        assert_close(run("Cast", x, target, out(shape, target)), expected)
        assert_close(
            run("InplaceCopy", out((2, *shape)[-8:], target), x),
            np.broadcast_to(expected, (2, *shape)[-8:]),
        )
        assert_close(run("InplaceFillScalar", InOut(x), 1.0), np.ones(shape))
        assert_close(run("InplaceOne", InOut(x)), np.ones(shape))
        assert_close(run("InplaceZero", InOut(x)), np.zeros(shape))
    edges = np.array([np.nan, np.inf, -1e9, -1.9], np.float32)
    assert_close(run("Cast", edges, np.int8, out(4, np.int8)), [0, 127, -128, -1])
    assert_close(run("InplaceFillScalar", out(1, np.int64), 2**62 + 1), [2**62 + 1])


@pytest.mark.parametrize("dtype", INTEGERS)
def test_a_float_scalar_saturates_as_an_integer_element(dtype):
    limits, zeros = np.iinfo(dtype), np.zeros(1, dtype)
    for value in -math.inf, -1e30, -3e9, -300.0, 7.0, 300.0, 3e9, 2.0**63, math.inf:
        expected = [int(min(max(value, limits.min), limits.max))]
        for got in (
            run("InplaceFillScalar", InOut(zeros), value),
            run("InplaceMaskedFillScalar", InOut(zeros), np.ones(1, bool), value),
            run("InplaceThreshold", InOut(zeros), math.inf, value),
            run("InplaceIndexFillTensor", InOut(zeros), 0, [0], value),
            run("ConstantPadNd", zeros[:0], [1, 0], value, out(1, dtype)),
        ):
            assert got.tolist() == expected
    assert run("InplaceFillScalar", out(1, dtype), math.nan) == 0


def test_scalars_that_would_be_misread_are_refused():
    assert_refused(INVALID, "step is 0.5", "Arange", 0, 2, 0.5, out(4, np.int32))
    assert_refused(INVALID, "start is -1.5", "Arange", -1.5, 2, 1, out(4, np.int32))
    assert_refused(
        INVALID, "value is 9223372036854775808", "InplaceFillScalar", out(1, BF16), 2**63
    )


@pytest.mark.parametrize(
    ("limits", "dtype"),
    [
        ((0, 70_001, 1), np.int32),
        ((2**60, 2**60 - 9, -2), np.int64),
        ((-1.5, 30.0, 0.25), np.float32),
        ((3, 3, 1), BF16),
    ],
)
def test_arange(limits, dtype):
    expected = np.arange(*limits)
    assert_close(run("Arange", *limits, out(expected.shape, dtype)), expected)


def test_gates():
    for _ in cases.rounds:
        shape, dtype = any_shape(1), pick(*FLOATS)
        axis = between(-len(shape), len(shape) - 1)
        halves = numbers(shape, dtype), numbers(shape, dtype)
        x, (left, right) = np.concatenate(halves, axis), map(wide, halves)
        assert_close(
            run("SwiGlu", x, axis, out(shape, dtype)), left * sigmoid(left) * right, 200 * U
        )
        for name, side, gate, value in (
            ("GeGlu", (), right, left),
            ("GeGluV3", (True,), left, right),
        ):
            exact = between(0, 1)
            got, activated = run(name, x, axis, exact, *side, out(shape, dtype), out(shape, dtype))
            assert_close(activated, (gelu if exact else gelu_tanh)(gate), 64 * U)
            assert_close(got, wide(activated) * value, 16 * U)


def test_rotary_embedding():
    for _ in cases.rounds:
        shape, mode = (*any_shape(3, 3), 2 * between(1, 20)), between(0, 1)
        x = numbers(shape, pick(*FLOATS))
        cos, sin = (numbers((1, shape[1], 1, shape[3]), np.float32, 1) for _ in range(2))
        first, second = (
            (wide(x)[..., ::2], wide(x)[..., 1::2]) if mode else np.split(wide(x), 2, -1)
        )
        turned = np.stack([-second, first], -1 if mode else -2).reshape(shape)
        got = run("RotaryPositionEmbedding", x, cos, sin, mode, out(shape, x.dtype))
        assert_close(got, wide(x) * cos + turned * sin, 16 * U)


@pytest.mark.parametrize("name", ["Tanh", "Erf"])
def test_saturation_is_exact(name):
    """GELU multiplies what is missing from 1 by its argument, which may be huge."""
    x = np.geomspace(10, 1e38, 1000, dtype=np.float32)
    assert (run(name, -x, out(x.shape, x.dtype)) == -1).all()


@pytest.mark.parametrize(("name", "reference"), [("Sin", np.sin), ("Cos", np.cos)])
def test_angles_of_every_size(name, reference):
    x = np.ldexp(numbers((128, 50), np.float32, scale=1), np.arange(128)[:, None])
    assert_close(run(name, x, out(x.shape, np.float32)), reference(x.astype(np.float64)), 4 * U)
