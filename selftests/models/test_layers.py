# SPDX-License-Identifier: GPL-2.0 OR MIT
"""Convolutions, pools and products of random sizes, in floats and in integers."""

import numpy as np
import onnx
import pytest
from onnxruntime.quantization import QuantFormat, QuantType

import networks
import om
from builder import Builder
from reference import check, error_of, expected, floats, kernels


def window(rng, dimensions):
    def numbers(low, high, count=dimensions):
        return [int(number) for number in rng.integers(low, high, count)]

    if dimensions == 2 and rng.integers(3) == 0:
        return {"kernel_shape": [3, 3], "pads": numbers(0, 3, 4)}
    return {
        "kernel_shape": numbers(1, 5),
        "strides": numbers(1, 3),
        "dilations": numbers(1, 3),
        "pads": numbers(0, 3, 2 * dimensions),
    }


def random_convolution(rng, dimensions):
    """The shapes of an input and of weights, and the attributes."""
    attributes = window(rng, dimensions)
    groups = int(rng.choice([1, 1, 1, 2, 6, 24]))
    channels, outputs = rng.choice([1, 1, 3]), rng.choice([1, 1, 2])
    if groups < 24:
        channels, outputs = rng.choice([1, 3, 16, 32, 80]), rng.choice([1, 7, 16, 48, 144])
    sizes = rng.integers(7, 40 if dimensions < 3 else 10, dimensions)
    shape = [int(size) for size in (rng.integers(1, 4), groups * channels, *sizes)]
    return (
        shape,
        [int(groups * outputs), int(channels), *attributes["kernel_shape"]],
        attributes | {"group": groups},
    )


@pytest.mark.parametrize("dimensions", [1, 2, 3])
def test_convolutions(dimensions, rng, tmp_path, rounds):
    for _ in range(len(rounds) * (3 if dimensions == 2 else 1)):
        net = Builder(rng)
        shape, weights, attributes = random_convolution(rng, dimensions)
        y = net.Conv(
            net.input("x", shape), net.weights(*weights), net.weights(weights[0]), **attributes
        )
        check(
            net.model(net.Relu(y) if rng.integers(2) else y), {"x": floats(rng, *shape)}, tmp_path
        )


@pytest.mark.parametrize(
    ("size", "channels", "groups"), [(7, 64, 1), (30, 32, 1), (70, 16, 1), (9, 32, 8)]
)
@pytest.mark.parametrize("value", [np.nan, -np.inf])
def test_a_value_that_is_not_finite_stays_in_its_windows(
    size, channels, groups, value, rng, tmp_path
):
    net, x = Builder(rng), floats(rng, 2, channels, size, size)
    weights = net.weights(channels, channels // groups, 3, 3, terms=9 * channels)
    y = net.Conv(
        net.input("x", x.shape), weights, net.weights(channels), pads=[1] * 4, group=groups
    )
    model = net.model(net.Add(y, "x"))
    for row, column in (0, 0), (size - 1, 2), (3, size - 3):
        x[1, 5, row, column] = value
    assert ("Winograd" in str(check(model, {"x": np.nan_to_num(x, neginf=0) + 1}, tmp_path))) == (
        groups == 1
    )
    with om.Model(tmp_path / "model.om") as loaded:
        np.testing.assert_allclose(loaded(x)[0], expected(model, {"x": x})[0], atol=1e-4)


def test_pools_after_a_convolution(rng, tmp_path, rounds):
    for _ in rounds:
        net, shape, channels = (
            Builder(rng, opset=19),
            [2, 3, *map(int, rng.integers(8, 30, 2))],
            int(rng.choice([2, 20, 130])),
        )
        attributes = window(rng, 2)
        attributes["pads"] = [
            min(pad, attributes["kernel_shape"][i % 2] - 1)
            for i, pad in enumerate(attributes["pads"])
        ]
        x = net.Conv(net.input("x", shape), net.weights(channels, 3, 1, 1))
        check(
            net.model(
                net.MaxPool(x, **attributes),
                net.AveragePool(x, **attributes),
                net.GlobalAveragePool(x),
            ),
            {"x": floats(rng, *shape)},
            tmp_path,
        )


@pytest.mark.parametrize(
    ("rows", "depth", "columns"),
    [(1, 1, 1), (1, 2048, 1000), (7, 70000, 3), (500, 33, 700), (49, 20000, 80), (70000, 4, 4)],
)
def test_products_with_constant_weights(rows, depth, columns, rng, tmp_path):
    net = Builder(rng)
    y = net.Gemm(
        net.input("x", [rows, depth]),
        net.weights(columns, depth),
        net.weights(columns),
        transB=1,
        alpha=0.5,
    )
    check(net.model(y), {"x": floats(rng, rows, depth)}, tmp_path)


def integers(rng, dtype, *shape):
    return rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max + 1, shape).astype(dtype)


@pytest.mark.parametrize("types", [(np.uint8, np.int8), (np.uint8, np.uint8), (np.int8, np.int8)])
def test_integer_layers_are_exact(types, rng, tmp_path, rounds):
    """Against floats, in which these sums are exact too."""
    for round in rounds:
        shape, sizes, attributes = random_convolution(rng, 2)
        sizes, attributes, kind = (
            (sizes, attributes, "Conv") if round % 2 else ([shape[-1], sizes[0]], {}, "MatMul")
        )
        x, weights = integers(rng, types[0], *shape), integers(rng, types[1], *sizes) // 8
        zeros = integers(rng, types[0]), integers(rng, types[1]) // 8 * types[1](round % 3 == 0)
        net, plain = Builder(), Builder()
        y = getattr(net, f"{kind}Integer")(
            net.input("x", shape, types[0]), weights, *zeros, **attributes
        )
        z = getattr(plain, kind)(
            plain.input("x", shape), weights - np.float64(zeros[1]), **attributes
        )
        wanted = expected(plain.model(z), {"x": x - np.float32(zeros[0])})
        assert error_of(om.run(net.model(y, dtype=np.int32), tmp_path, [x]), wanted) == 0


@pytest.mark.parametrize("form", [QuantFormat.QDQ, QuantFormat.QOperator])
@pytest.mark.parametrize("activations", [QuantType.QUInt8, QuantType.QInt8])
def test_a_quantised_network_runs_on_integers(form, activations, rng, tmp_path):
    net = networks.Layers(rng)
    x = net.convolve((net.input("x", [2, 3, 20, 20]), 3), 32, 3, activation="Relu")
    y = net.convolve(net.convolve(x, 32, 3, groups=32, activation="Relu"), 32)
    y = net.Flatten(net.MaxPool(net.Relu(net.Add(y[0], x[0])), kernel_shape=[5, 5], strides=[5, 5]))
    path, feed = tmp_path / "quantised.onnx", {"x": floats(rng, 2, 3, 20, 20)}
    onnx.save(net.model(net.MatMul(y, net.weights(512, 10, terms=512))), path)
    # In this form the others would become nodes of ONNX Runtime's own.
    kinds = ["Conv", "MatMul"] if form == QuantFormat.QOperator else None
    networks.quantise(
        path,
        path,
        [feed],
        quant_format=form,
        activation_type=activations,
        op_types_to_quantize=kinds,
        reduce_range=True,
    )
    operations = check(path, feed, tmp_path, bound=0.02)
    assert [operation["weights"] for operation in operations if operation["kernel"] == "Dense"] == [
        "ACL_INT8"
    ] * 3
    assert "MatMul" not in kernels(operations)
