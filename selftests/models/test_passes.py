# SPDX-License-Identifier: GPL-2.0 OR MIT
"""Each pass leaves the results of random graphs unchanged, and each fusion finds its pattern."""

import re

import numpy as np
import pytest

import om
from builder import Builder
from reference import check, error_of, expected, floats, kernels, settings

SWITCHES = [
    "ConvBNReLU", "MatMulBiasActivation", "LayerNorm", "FusedLayerNormMatMul", "GELU", "Attention", "ElementwiseChain",
    "IdentityRemoval", "WeightPacking", "Winograd", "ConcatInPlace", "MemoryReuse", "MultiStream",
]  # fmt: skip


class Patterns(Builder):
    """Each takes a tensor and its shape, and returns another."""

    def pick(self, *choices):
        return choices[self.rng.integers(len(choices))]

    def layer_norm(self, x, shape):
        centred = self.Sub(x, self.ReduceMean(x, axes=[-1]))
        deviation = self.Sqrt(self.Add(self.ReduceMean(self.Pow(centred, 2.0), axes=[-1]), 1e-2))
        return self.Add(
            self.Mul(self.Div(centred, deviation), self.weights(shape[-1])), self.weights(shape[-1])
        ), shape

    def rms_norm(self, x, shape):
        inverse = self.Reciprocal(
            self.Sqrt(self.Add(self.ReduceMean(self.Mul(x, x), axes=[-1]), 1e-2))
        )
        return self.Mul(self.weights(shape[-1]), self.Mul(x, inverse)), shape

    def gelu(self, x, shape):
        if self.pick(0, 1):
            return self.Mul(self.Mul(x, self.Add(self.Erf(self.Div(x, 2**0.5)), 1.0)), 0.5), shape
        inner = self.Mul(self.Add(x, self.Mul(self.Pow(x, 3.0), 0.044715)), (2 / np.pi) ** 0.5)
        return self.Mul(self.Mul(x, 0.5), self.Add(self.Tanh(inner), 1.0)), shape

    def linear(self, x, shape):
        outputs = self.pick(shape[-1], 5, 32)
        y = self.MatMul(x, self.weights(shape[-1], outputs, terms=shape[-1]))
        return self.Add(y, self.weights(outputs)), (*shape[:-1], outputs)

    def norm_and_linear(self, x, shape):
        return self.linear(*self.layer_norm(x, shape))

    def attention(self, x, shape):
        keys = self.Transpose(self.Tanh(x), perm=[0, 1, 3, 2])
        scores = self.Div(self.MatMul(x, keys), float(shape[-1]))
        scores = self.pick(scores, self.Add(scores, self.weights(shape[-2])))
        return self.MatMul(self.Softmax(scores, axis=-1), x), shape

    def convolution(self, x, shape):
        size, groups = self.pick(1, 3, 3), self.pick(1, 1, shape[1])
        outputs = self.pick(shape[1], 16) if groups == 1 else groups
        terms = shape[1] // groups * size * size
        y = self.Conv(
            x,
            self.weights(outputs, shape[1] // groups, size, size, terms=terms),
            pads=[size // 2] * 4,
            group=groups,
        )
        if self.pick(0, 1):
            y = self.BatchNormalization(
                y, *(self.weights(outputs) for _ in range(3)), self.rng.uniform(1, 2, outputs)
            )
        return y, (shape[0], outputs, *shape[2:])

    def activation(self, x, shape):
        unary = self.pick(
            self.Relu,
            self.Tanh,
            self.HardSwish,
            self.Softsign,
            self.Neg,
            self.LeakyRelu,
            self.Identity,
            self.Abs,
        )
        return self.pick(
            unary(x),
            unary(x),
            self.Mul(x, self.Sigmoid(x)),
            self.Clip(x, -1.0, 2.0),
            self.Mul(x, 1.0),
        ), shape

    def with_constant(self, x, shape):
        constant = self.Tanh(
            self.weights(*(self.pick(1, size) for size in shape[self.pick(0, 1, 3) :]))
        )
        return self.pick(self.Add, self.Mul, self.Sub, self.Max)(
            *self.pick((x, constant), (constant, x))
        ), shape

    def pool(self, x, shape):
        return self.pick(self.MaxPool, self.AveragePool)(
            x, kernel_shape=[3, 3], pads=[1] * 4
        ), shape

    def squeeze_and_excite(self, x, shape):
        return self.Mul(x, self.Sigmoid(self.GlobalAveragePool(x))), shape

    def shuffle(self, x, shape):
        order = [int(axis) for axis in self.rng.permutation(4)]
        moved, turned = self.Transpose(x, perm=order), tuple(shape[axis] for axis in order)
        flipped = self.Slice(x, [-1], [-1000], [self.pick(1, 2, 3)], [-1])
        return self.pick((moved, turned), (self.Reshape(moved, shape), shape), (flipped, shape))

    def mask(self, x, shape):
        return self.Where(
            self.Greater(self.weights(*shape), 0.0), x, self.Softmax(x, axis=self.pick(1, -1))
        ), shape


STEPS = ["layer_norm", "rms_norm", "gelu", "linear", "norm_and_linear", "attention", "pool"]
STEPS += ["squeeze_and_excite", "shuffle", "mask"]
STEPS += ["convolution", "activation", "with_constant"] * 3


def random_graph(rng):
    net = Patterns(rng)
    shape = (net.pick(1, 2), net.pick(3, 16, 16), net.pick(5, 8, 14), net.pick(6, 16))
    values = [(net.input("x", shape), shape)]
    for _ in range(rng.integers(4, 24)):
        x, own = net.pick(values[-1], values[-1], net.pick(*values))
        other = net.pick(*(name for name, size in values if size == own))
        kind = rng.integers(6)
        if kind == 0:
            values.append(
                (
                    net.pick(net.Add, net.Sub, net.Min)(
                        *net.pick((x, other), (net.Tanh(other), x))
                    ),
                    own,
                )
            )
        elif kind == 1 and np.prod(own) < 4000:
            axis = net.pick(1, 1, 2, 3)
            for parts in ([x, other], [x, other, net.Neg(x)])[: net.pick(1, 2)]:
                grown = (*own[:axis], len(parts) * own[axis], *own[axis + 1 :])
                values.append((net.Concat(*parts, axis=axis), grown))
        else:
            values.append(getattr(net, net.pick(*STEPS))(x, own))
    outputs = dict.fromkeys([values[-1][0], net.pick(*values[1:])[0], net.pick(*values[1:])[0]])
    return net.model(*outputs), {"x": floats(rng, *shape)}


@pytest.mark.parametrize("switch", SWITCHES)
def test_a_pass_changes_no_result(switch, rng, tmp_path, rounds):
    for _ in rounds:
        model, feed = random_graph(rng)
        wanted = expected(model, feed)
        for level, state in (("O0", "true"), ("O2", "false"), ("O2", "true")):
            option = settings(tmp_path, "fusion_switch_file", f"{switch}={state}")
            assert (
                error_of(
                    om.run(model, tmp_path, [feed["x"]], option, f"--optimize_level={level}"),
                    wanted,
                )
                < 1e-4
            )


@pytest.mark.parametrize("mode", ["allow_fp32_to_fp16", "force_fp16"])
def test_half_precision_stays_close(mode, rng, tmp_path, rounds):
    for _ in rounds:
        check(*random_graph(rng), tmp_path, f"--precision_mode={mode}", bound=3e-2)


@pytest.mark.parametrize(
    ("pattern", "switch", "fused"),
    [
        ("layer_norm", "LayerNorm", ["LayerNorm"]),
        ("rms_norm", "LayerNorm", ["RmsNorm"]),
        ("attention", "Attention", ["Elementwise", "FlashAttention"]),
        ("linear", "MatMulBiasActivation", ["Dense"]),
    ],
)
def test_a_fusion_finds_its_pattern_unless_it_is_off(pattern, switch, fused, rng, tmp_path):
    net, shape = Patterns(rng), (2, 3, 9, 16)
    model, feed = (
        net.model(getattr(net, pattern)(net.input("x", shape), shape)[0]),
        {"x": floats(rng, *shape)},
    )
    assert kernels(check(model, feed, tmp_path)) == fused
    assert len(
        kernels(
            check(
                model, feed, tmp_path, settings(tmp_path, "fusion_switch_file", f"{switch}=false")
            )
        )
    ) > len(fused)


def test_the_stage_lines_have_true_counts(rng, tmp_path):
    net, shape = Patterns(rng), (1, 16, 12, 12)
    x = net.input("x", shape)
    y = net.Conv(x, net.weights(16, 16, 3, 3), pads=[1] * 4)
    y = net.BatchNormalization(y, *(net.weights(16) for _ in range(3)), np.ones(16))
    y = net.Relu(net.Add(y, x))
    y = net.gelu(*net.norm_and_linear(y, shape))[0]
    said = om.convert(net.model(y), tmp_path, "--log=info")
    assert f"import: {len(net.nodes)} nodes" in said
    assert (
        "fusion: 1 norms, 1 GELU, 0 attention, 4 batch norms and biases, 1 norms into matmuls, 3 element-wise; 3 operations"
        in said
    )
    assert "weight packing: 2 layers, 1 of them for Winograd" in said
    assert re.findall(r"OP_SELECT (\w+)", said) == [node.name for node in net.nodes]


def test_memory_is_close_to_what_the_live_ranges_need(rng, tmp_path, rounds):
    used = least = 0
    for _ in rounds:
        sizes = re.search(
            r"memory: ([\d.]+) MB.* need ([\d.]+) MB", om.convert(random_graph(rng)[0], tmp_path)
        )
        used, least = used + float(sizes[1]), least + float(sizes[2])
    assert used <= 1.2 * least


@pytest.mark.parametrize(("size", "streams"), [(16, 1), (16000, 3), (400000, 1)])
def test_branches_get_streams_only_where_that_pays(size, streams, rng, tmp_path):
    net = Builder()
    branches = [net.input("x", [size])] * 3
    for step in range(30):
        branches = [net.Sin(net.Add(branch, float(step + i))) for i, branch in enumerate(branches)]
    operations = check(net.model(net.Concat(*branches, axis=0)), {"x": floats(rng, size)}, tmp_path)
    assert len({operation["stream"] for operation in operations}) == streams


def test_a_reshape_that_copies_can_be_concatenated_with_its_source(rng, tmp_path):
    net, shape = Builder(), (1, 3, 5, 6)
    source = net.Neg(net.input("x", shape))
    copy = net.Reshape(net.Transpose(source, perm=[0, 2, 3, 1]), shape)
    check(
        net.model(net.Neg(net.Concat(copy, source, axis=1))), {"x": floats(rng, *shape)}, tmp_path
    )
