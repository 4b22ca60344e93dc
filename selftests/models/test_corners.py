# SPDX-License-Identifier: GPL-2.0 OR MIT
"""Values, types and opsets that ONNX's node tests leave out."""

import json

import numpy as np
import onnx
import pytest
from numpy import float16, float32, int8, int32, int64, uint8
from onnx.reference import ReferenceEvaluator

import om
from aclnn import AclError
from builder import Builder
from reference import expected, floats


def graph(build, *arrays, opset=17):
    """A model whose output has the type that ONNX infers, and its feed."""
    net, feed = Builder(opset=opset), {f"x{i}": array for i, array in enumerate(arrays)}
    model = net.model(build(net, *(net.input(name, x.shape, x.dtype) for name, x in feed.items())))
    model.graph.output[0].ClearField("type")
    return onnx.shape_inference.infer_shapes(model), feed


def by_the_reference(model, feed):
    return ReferenceEvaluator(model).run(None, feed)


def agrees(folder, model, feed, judge=expected, tolerance=0, options=()):
    (actual,), (wanted,) = om.run(model, folder, list(feed.values()), *options), judge(model, feed)
    assert (actual.shape, actual.dtype) == (wanted.shape, wanted.dtype)
    if tolerance:
        np.testing.assert_allclose(actual, wanted, tolerance)
    else:
        np.testing.assert_array_equal(actual, wanted)


@pytest.mark.parametrize(
    ("kind", "function"),
    [
        ("Sign", np.sign),
        ("Sinh", np.sinh),
        ("Cosh", np.cosh),
        ("Asinh", np.arcsinh),
        ("Acosh", np.arccosh),
    ],
)
def test_a_function_holds_over_all_floats(kind, function, tmp_path):
    sizes = [0, 1e-20, 1e-4, 0.5, 1, 1.0000001, 1.0001, 3, 88, 89.4, 90, 1e20, 3e38, np.inf, np.nan]
    x = float32([sizes, np.negative(sizes)])
    with np.errstate(all="ignore"):
        wanted = float32(function(np.float64(x)))
    model, feed = graph(lambda net, x: getattr(net, kind)(x), x)
    agrees(tmp_path, model, feed, lambda *_: [wanted], 2e-6)


def test_a_square_has_the_rank_of_its_exponent(tmp_path):
    agrees(tmp_path, *graph(lambda net, x: net.Pow(x, [[2.0]]), float32([1, 2, 3])))


def test_powers_of_integers(tmp_path):
    bases = int64([7, 1001, -3, 2, 10, 64, *np.arange(60) ** 2])
    exponents = float32([2, 3, 3, -1, 0.5, 3.5] + [0.5] * 60)
    agrees(tmp_path, *graph(lambda net, x, y: net.Pow(x, y), bases, exponents))


@pytest.mark.parametrize(
    ("build", "x"),
    [
        (lambda net, x: net.ReduceMean(x), int32([2**30] * 4)),
        (lambda net, x: net.Add(x, net.Range(2**60, 2**60 + 3, 1)), int64([0])),
    ],
    ids=["mean", "range"],
)
def test_large_integers(build, x, tmp_path):
    agrees(tmp_path, *graph(build, x))


@pytest.mark.parametrize("dtype", [int32, int64])
@pytest.mark.parametrize(
    "shapes",
    [
        ((2, 1, 5, 70), (3, 70, 9)),
        ((7,), (2, 7, 3)),
        ((3, 7), (7,)),
        ((2, 20000), (20000, 3)),
        ((2, 1, 5, 64), (3, 64, 9)),
        ((2, 0), (0, 3)),
    ],
    ids=str,
)
def test_a_product_of_integers_is_exact_and_wraps(shapes, dtype, rng, tmp_path):
    a, b = (rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, each, dtype) for each in shapes)
    agrees(tmp_path, *graph(lambda net, a, b: net.MatMul(a, b), a, b), lambda *_: [a @ b])


@pytest.mark.parametrize(
    "build",
    [
        lambda net, a, b: net.MatMul(a, b),
        lambda net, a, b: net.Gemm(a, b, transA=1),
        lambda net, a, b: net.Einsum(a, b, equation="ki,jk->ij"),
    ],
    ids=["MatMul", "Gemm", "Einsum"],
)
def test_a_product_of_integers_stores_no_terms(build, tmp_path):
    x = np.zeros((1024, 1024), int32)
    om.convert(graph(build, x, x)[0], tmp_path, f"--json={tmp_path / 'model.json'}")
    assert json.loads((tmp_path / "model.json").read_text())["work_size"] <= 4 * x.nbytes


def test_a_whole_factor_keeps_integers_exact(tmp_path):
    model, feed = graph(lambda net, x: net.Gemm(x, int32([[1]]), alpha=3.0), int32([[2**26 + 1]]))
    agrees(tmp_path, model, feed, lambda *_: [3 * feed["x0"]])


def test_the_old_clip_has_finite_defaults(tmp_path):
    agrees(tmp_path, *graph(lambda net, x: net.Clip(x), float32([np.inf, -np.inf]), opset=10))


@pytest.mark.parametrize("scales", [(0.6, 0.6), (0.75, 1.5), (2.5, 0.4)])
def test_the_old_resize_rounds_by_its_scale(scales, rng, tmp_path):
    x = floats(rng, 1, 2, 7, 9)
    agrees(tmp_path, *graph(lambda net, x: net.Resize(x, [1, 1, *scales]), x, opset=10))


def test_a_resize_rounds_integers(tmp_path):
    model, feed = graph(
        lambda net, x: net.Resize(x, "", [1, 1, 1.7, 2.3], mode="linear"),
        np.full((1, 1, 9, 9), 201, uint8),
    )
    agrees(tmp_path, model, feed, by_the_reference)


def same_padding(total, mode):
    """What goes in front. Half of a negative total rounds towards zero."""
    return int(total / 2) + (mode == "SAME_LOWER" and total > 0 and total % 2)


SAME = pytest.mark.parametrize("mode", ["SAME_UPPER", "SAME_LOWER"])
WINDOWS = pytest.mark.parametrize(
    ("size", "stride", "dilation"), [(3, 1, 2), (2, 2, 3), (2, 3, 1), (1, 2, 1), (1, 4, 1)]
)


@SAME
@WINDOWS
@pytest.mark.parametrize(
    ("kind", "function"),
    [("MaxPool", np.max), ("AveragePool", np.mean), ("LpPool", np.linalg.norm)],
    ids=["max", "average", "lp"],
)
def test_a_pool_pads_by_its_reach(kind, function, size, stride, dilation, mode, rng, tmp_path):
    x, reach = 3 + floats(rng, 1, 1, 11, 12), (size - 1) * dilation + 1

    def windows(length):
        starts = range(0, length, stride)
        before = same_padding(starts[-1] + reach - length, mode)
        taps = [range(start - before, start - before + reach, dilation) for start in starts]
        return [[tap for tap in window if 0 <= tap < length] for window in taps]

    wanted = [[function(x[0, 0][np.ix_(i, j)]) for j in windows(12)] for i in windows(11)]
    window = {"kernel_shape": [size] * 2, "strides": [stride] * 2, "dilations": [dilation] * 2}
    model, feed = graph(lambda net, x: getattr(net, kind)(x, auto_pad=mode, **window), x, opset=19)
    agrees(tmp_path, model, feed, lambda *_: [float32([[wanted]])], 1e-5)


@SAME
@WINDOWS
def test_a_transposed_convolution_grows_by_its_stride(size, stride, dilation, mode, tmp_path):
    x, weights = float32([[[1, 2, 3, 4, 5]]]), float32([[[1, 10, 100][:size]]])
    before = same_padding((size - 1) * dilation + 1 - stride, mode)
    wanted = np.zeros((1, 1, 5 * stride), float32)
    for i, tap in np.ndindex(5, size):
        if 0 <= (place := i * stride + tap * dilation - before) < wanted.size:
            wanted[..., place] += x[..., i] * weights[..., tap]
    window = {"auto_pad": mode, "strides": [stride], "dilations": [dilation]}
    model, feed = graph(lambda net, x: net.ConvTranspose(x, weights, **window), x)
    agrees(tmp_path, model, feed, lambda *_: [wanted])


@pytest.mark.parametrize(("kind", "gates"), [("RNN", 1), ("GRU", 3), ("LSTM", 4)])
def test_a_sequence_without_steps_gives_zeros(kind, gates, rng, tmp_path):
    def build(net, x, lengths):
        weights = [floats(rng, 2, gates * 2, 2) for _ in "WR"]
        states = [floats(rng, 2, 3, 2) for _ in range(1 + (kind == "LSTM"))]
        every, *last = getattr(net, kind)(
            x, *weights, "", lengths, *states,
            hidden_size=2, direction="bidirectional", outputs=1 + len(states),
        )  # fmt: skip
        return net.Concat(net.Reshape(every, [-1, 3, 2]), *last, axis=0)

    agrees(tmp_path, *graph(build, floats(rng, 3, 3, 2), int32([2, 0, 3])), tolerance=1e-3)


@pytest.mark.parametrize("corners", [0, 1])
def test_the_nearest_sample_is_chosen_before_it_is_reflected(corners, rng, tmp_path):
    options = {"mode": "nearest", "padding_mode": "reflection", "align_corners": corners}
    x, grid = floats(rng, 1, 1, 2, 4), float32(rng.integers(-8, 9, (1, 9, 9, 2)) / 2)
    agrees(tmp_path, *graph(lambda net, x, grid: net.GridSample(x, grid, **options), x, grid))


def test_a_sample_outside_reads_no_pixel(tmp_path):
    x, grid = float32([[[[np.inf, 2], [3, 4]]]]), float32([[[[-5, -5], [0.5, 0.5]]]])
    agrees(tmp_path, *graph(lambda net, x, grid: net.GridSample(x, grid), x, grid))


@pytest.mark.parametrize("types", [(float16, float32), (float32, float16)])
def test_an_rms_norm_has_the_type_of_its_scale(types, rng, tmp_path):
    x, scale = types[0](floats(rng, 2, 3)), types[1]([1, 2, 3])
    wanted = types[1](x / np.sqrt(np.mean(np.float64(x) ** 2, 1, keepdims=True) + 1e-5) * scale)
    model, feed = graph(lambda net, x: net.RMSNormalization(x, scale), x, opset=23)
    agrees(tmp_path, model, feed, lambda *_: [wanted], 2e-3)


def test_the_first_attention_broadcasts_its_mask(rng, tmp_path):
    def attention(mask):
        return graph(lambda net, x: net.Attention(x, x, x, mask), x, opset=23)

    x = 1 + np.abs(floats(rng, 1, 2, 3, 4))
    wanted = by_the_reference(*attention(np.ones((3, 3), bool)))
    agrees(tmp_path, *attention(np.ones((3, 1), bool)), lambda *_: wanted, 1e-5)


@pytest.mark.parametrize("place", [3, -4])
@pytest.mark.parametrize(
    "build",
    [
        lambda net, x, index: net.GatherND(x, net.Pad(index, [0, 1, 0, 0], 1)),
        lambda net, x, index: net.ScatterND(x, net.Pad(index, [0, 1, 0, 0], 1), [9.0]),
        lambda net, x, index: net.ScatterElements(
            x, net.Pad(index, [1, 0, 0, 0]), [[9.0]] * 2, axis=1
        ),
    ],
    ids=["GatherND", "ScatterND", "ScatterElements"],
)
def test_an_index_past_its_axis_does_not_reach_the_next_row(build, place, rng, tmp_path):
    model, feed = graph(build, floats(rng, 3, 3), int64([[-3]]))
    agrees(tmp_path, model, feed)
    with pytest.raises(AclError, match="Check the indices"):
        om.run(model, tmp_path, [feed["x0"], int64([[place]])])


def test_a_branch_may_use_the_name_of_a_later_value(tmp_path):
    model = onnx.parser.parse_model("""
        <ir_version: 10, opset_import: ["" : 18]>
        graph (float[2] x) => (float[2] z) {
            always = Constant<value = bool {1}>()
            y = If(always) <then_branch = yes () => (float[2] y) { z = Neg(x) y = Abs(z) },
                            else_branch = no () => (float[2] y) { y = Identity(x) }>
            z = Add(x, y)
        }
    """)
    onnx.checker.check_model(model, full_check=True)
    agrees(tmp_path, model, {"x": float32([-1, 2])}, by_the_reference)


@pytest.mark.parametrize(
    "layer",
    [
        lambda net, x: net.MatMul(x, np.eye(2)),
        lambda net, x: net.MaxPool(x, kernel_shape=[1, 1]),
        lambda net, x: net.MatMul(
            net.DequantizeLinear(net.QuantizeLinear(x, 0.25), 0.25),
            net.DequantizeLinear(np.eye(2, dtype=int8), 1.0),
        ),
    ],
    ids=["product", "pool", "quantised"],
)
def test_a_fused_cast_still_truncates(layer, tmp_path):
    def build(net, x):
        whole = net.Cast(layer(net, x), to=onnx.TensorProto.INT32)
        return net.Mul(net.Cast(whole, to=onnx.TensorProto.FLOAT), 2.0)

    agrees(tmp_path, *graph(build, float32([[[[0.75, 1.5], [2.25, 3]]]])))


@pytest.mark.parametrize(("size", "weight", "scale"), [(1e-3, 300, 300), (3e4, 1e-3, 1e-4)])
def test_a_scale_does_not_push_fp16_weights_out_of_range(size, weight, scale, tmp_path):
    weights, x = float16(np.eye(2) * weight), float16([[size, -size]])
    model, feed = graph(lambda net, x: net.Mul(net.MatMul(x, weights), float16(scale)), x)
    agrees(tmp_path, model, feed, tolerance=2e-3)


def test_nor_does_a_norm(tmp_path):
    model, feed = graph(
        lambda net, x: net.MatMul(
            net.LayerNormalization(x, float16([300, 1, 1])), float16(np.eye(3) * 300)
        ),
        float16([[0, 1, -1]]),
    )
    agrees(tmp_path, model, feed, tolerance=2e-3)


# fmt: off
WITH_INNER_VALUES = {
    "ArgMax": lambda net, x: net.ArgMax(x, axis=3),
    "Hardmax": lambda net, x: net.Hardmax(x),
    "Atan": lambda net, x: net.Atan(net.Div(x, 0.0)),
    "LpNormalization": lambda net, x: net.LpNormalization(x),
    "LRN": lambda net, x: net.LRN(x, size=3),
    "ReduceL2": lambda net, x: net.ReduceL2(x, axes=[3]),
    "ConvInteger": lambda net, x: net.ConvInteger(net.QuantizeLinear(x, 4.0), np.full((3, 1, 3, 3), 251, uint8), group=3),
}
# fmt: on


@pytest.mark.parametrize("level", ["O0", "O2"])
@pytest.mark.parametrize("kind", WITH_INNER_VALUES)
def test_fp16_leaves_the_inner_values_of_a_node_alone(kind, level, rng, tmp_path):
    model, feed = graph(WITH_INNER_VALUES[kind], 300 * floats(rng, 1, 3, 4, 50))
    options = ["--precision_mode=force_fp16", f"--optimize_level={level}"]
    agrees(tmp_path, model, feed, tolerance=1e-4, options=options)


def test_a_quantised_bias_may_have_a_scale_of_its_own(tmp_path):
    model, feed = graph(
        lambda net, x: net.Conv(
            net.DequantizeLinear(x, 1.0),
            net.DequantizeLinear(np.ones((2, 2, 1, 1), int8), 1.0),
            net.DequantizeLinear(int32([3, 14]), 0.125),
        ),
        np.ones((1, 2, 1, 1), uint8),
    )
    agrees(tmp_path, model, feed)


def test_a_dequantised_sum_may_exceed_int32(tmp_path):
    model, feed = graph(
        lambda net, x: net.MatMul(
            net.DequantizeLinear(x, 1.0), net.DequantizeLinear(np.full((70000, 2), 127, int8), 1.0)
        ),
        np.full((1, 70000), 255, uint8),
    )
    agrees(tmp_path, model, feed, lambda *_: [float32([[70000 * 127 * 255] * 2])], 2e-3)


def ones(*shape, dtype=float32):
    return np.ones(shape, dtype)


# fmt: off
WITH_AN_EMPTY_AXIS = {
    "Concat": ((2, 0), lambda net, x: net.Concat(x, ones(2, 3), x, axis=1)),
    "Slice": ((2, 0), lambda net, x: net.Slice(x, [-1], [-9], [1], [-1])),
    "Gather": ((2, 0), lambda net, x: net.Gather(ones(3, 2), net.Cast(x, to=onnx.TensorProto.INT64))),
    "Reshape": ((2, 0), lambda net, x: net.Reshape(x, [0, 3], allowzero=1)),
    "Add": ((2, 0), lambda net, x: net.Add(x, ones(3, 1, 1))),
    "ReduceSum": ((2, 0), lambda net, x: net.ReduceSum(x, [1])),
    "ReduceProd": ((2, 0), lambda net, x: net.ReduceProd(x, axes=[1])),
    "ReduceMax": ((2, 0), lambda net, x: net.ReduceMax(x, axes=[1])),
    "MatMul": ((2, 0), lambda net, x: net.Add(net.MatMul(x, ones(0, 3)), ones(3))),
    "MatMulInteger": ((2, 3), lambda net, x: net.MatMulInteger(net.QuantizeLinear(x, 1.0), ones(3, 0, dtype=int8))),
    "Hardmax": ((2, 0), lambda net, x: net.Hardmax(x)),
    "DepthToSpace": ((0, 8, 2, 3), lambda net, x: net.DepthToSpace(x, blocksize=2)),
    "SpaceToDepth": ((0, 3, 2, 4), lambda net, x: net.SpaceToDepth(x, blocksize=2)),
    "Conv": ((0, 2, 3, 3, 3), lambda net, x: net.Conv(x, ones(4, 2, 2, 2, 2))),
    "MaxPool": ((0, 2, 3, 3, 3), lambda net, x: net.MaxPool(x, kernel_shape=[2, 2, 2])),
    "InstanceNormalization": ((0, 2, 3), lambda net, x: net.InstanceNormalization(x, ones(2), ones(2))),
    "GridSample": ((0, 2, 3, 3), lambda net, x: net.GridSample(x, ones(0, 4, 5, 2))),
    "Resize": ((0, 2, 3, 3), lambda net, x: net.Resize(x, "", "", [0, 2, 4, 5])),
    "RNN": ((2, 0, 3), lambda net, x: net.RNN(x, ones(1, 4, 3), ones(1, 4, 4), hidden_size=4)),
}
# fmt: on


@pytest.mark.parametrize("kind", WITH_AN_EMPTY_AXIS)
def test_an_axis_may_be_empty(kind, tmp_path):
    shape, build = WITH_AN_EMPTY_AXIS[kind]
    agrees(tmp_path, *graph(build, ones(*shape)))
