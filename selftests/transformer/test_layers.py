# SPDX-License-Identifier: GPL-2.0 OR MIT
"""Tiny random models, against NumPy in double precision."""

from dataclasses import fields, replace

import ml_dtypes
import numpy as np
import pytest

from vdtf import CacheFullError, Config, Head, Hidden, TransformerLayer, Weights

TINY = Config(96, 160, 6, 3, 32, cache_pages=60, page_size=16)
rng = np.random.default_rng(0)


def representable(kind, rows, columns):
    """Weights that the type holds exactly, also when they are split among ranks."""
    if kind == "int8":
        steps = rng.integers(-127, 128, (rows, columns))
        steps[:, ::16] = 127
        return steps * 2.0 ** rng.integers(-11, -9, (rows, 1))
    if kind == "int4":
        steps = rng.integers(-8, 8, (rows, columns // 32, 32))
        steps[..., 5] = -8
        return (steps * 2.0 ** rng.integers(-7, -5, (*steps.shape[:2], 1))).reshape(rows, -1)
    dtype = {"fp32": np.float32, "fp16": np.float16, "bf16": ml_dtypes.bfloat16}[kind]
    return rng.normal(0, columns**-0.5, (rows, columns)).astype(dtype).astype(float)


def random_weights(config):
    hidden, width, size = config.hidden_size, config.intermediate_size, config.head_size
    shapes = {
        "query": (config.heads * size, hidden),
        "key": (config.kv_heads * size, hidden),
        "value": (config.kv_heads * size, hidden),
        "output": (hidden, config.heads * size),
        "gate": (width, hidden),
        "up": (width, hidden),
        "down": (hidden, width),
    }
    vectors = [
        x.name
        for x in fields(Weights)
        if x.name.endswith(("norm", "bias" if config.norm == "layer" else "norm"))
    ]
    return Weights(
        **{name: representable(config.weight_type, *shape) for name, shape in shapes.items()},
        **{name: rng.uniform(0.5, 1, hidden).astype(np.float32) for name in vectors},
    )


def norm(config, x, weight, bias):
    x = x - x.mean(-1, keepdims=True) * (config.norm == "layer")
    return x / np.sqrt((x**2).mean(-1, keepdims=True) + config.epsilon) * weight + (
        0 if bias is None else bias
    )


def reference(config, w, x):
    """For one whole sequence."""
    tokens, size, half = len(x), config.head_size, config.head_size // 2
    frequencies = config.rope_frequencies or config.rope_base ** (-np.arange(half) / half)
    turn = np.exp(1j * np.outer(np.arange(tokens), frequencies))

    def heads(matrix, rotated):
        y = (normed @ matrix.T).reshape(tokens, -1, size).swapaxes(0, 1)
        z = (y[..., :half] + 1j * y[..., half:]) * (turn if rotated else 1)
        return np.concatenate([z.real, z.imag], -1).repeat(config.heads // len(y), 0)

    normed = norm(config, x.astype(float), w.attention_norm, w.attention_norm_bias)
    scores = heads(w.query, True) @ heads(w.key, True).swapaxes(1, 2) / size**0.5
    scores = np.tril(np.exp(scores))
    attended = scores / scores.sum(-1, keepdims=True) @ heads(w.value, False)
    x = x + attended.swapaxes(0, 1).reshape(tokens, -1) @ w.output.T
    normed = norm(config, x, w.mlp_norm, w.mlp_norm_bias)
    gate = normed @ w.gate.T
    return x + (gate / (1 + np.exp(-gate)) * (normed @ w.up.T)) @ w.down.T


def assert_close(result, expected, bound=2e-5):
    assert np.abs(result - expected).max() <= bound * np.abs(expected).max()


class Checked:
    """A layer, and all that each of its sequences has been given."""

    def __init__(self, config, devices, bound=2e-5):
        self.config, self.weights, self.bound = config, random_weights(config), bound
        self.layer, self.history = TransformerLayer(config, self.weights, devices), {}

    def step(self, batch):
        new = {
            i: rng.normal(size=(n, self.config.hidden_size)).astype(np.float32)
            for i, n in batch.items()
        }
        result = self.layer(np.concatenate(list(new.values())), batch)
        for i, rows in new.items():
            whole = np.concatenate([self.history.get(i, rows[:0]), rows])
            assert_close(
                result[: len(rows)],
                reference(self.config, self.weights, whole)[-len(rows) :],
                self.bound,
            )
            result = result[len(rows) :]
            if self.config.cache_pages:
                self.history[i] = whole


@pytest.mark.parametrize("kind", ["fp32", "fp16", "bf16", "int8", "int4"])
def test_a_prompt_and_then_tokens(devices, kind):
    checked = Checked(
        replace(TINY, weight_type=kind, norm="layer" if "16" in kind else "rms"), devices
    )
    for batch in [{1: 300}, {1: 1}, {1: 1, 2: 5}, {2: 1, 1: 1, 3: 19}, {3: 1}]:
        checked.step(batch)


@pytest.mark.parametrize(
    "config",
    [
        Config(1, 1, 1, 1, 2),
        Config(50, 33, 5, 1, 6, rope_frequencies=[1, 0.3, 0.01], weight_type="int8"),
        Config(70, 700, 2, 2, 256, page_size=256, weight_type="bf16"),
        Config(600, 20, 16, 2, 128, page_size=48),
    ],
)
def test_other_sizes_and_no_cache(device, config):
    checked = Checked(config, device)
    for batch in [{0: 1}, {0: 270, 7: 1, 8: 2}, {0: 3}]:
        checked.step(batch)


@pytest.mark.parametrize(("kind", "bound"), [("fp16", 1e-3), ("bf16", 1e-2)])
def test_a_narrow_cache(device, kind, bound):
    checked = Checked(replace(TINY, cache_type=kind), device, bound)
    checked.step({0: 40})
    checked.step({0: 1})


def test_more_sequences_than_one_launch_takes(device):
    checked = Checked(replace(TINY, cache_pages=300), device)
    for _ in range(2):
        checked.step({i: 1 + i % 2 for i in range(300)})


def test_sequences_join_share_and_leave(devices):
    checked, full = Checked(replace(TINY, cache_pages=12), devices), 0
    layer, history = checked.layer, checked.history
    for _ in range(150):
        one, other = map(int, rng.choice(5, 2, replace=False))
        tokens = int(rng.integers(layer.length(one) + 1))
        match rng.integers(4):
            case 0 if one in history:
                layer.truncate(one, tokens * int(rng.integers(2)))
                history[one] = history[one][: layer.length(one)]
                if not layer.length(one):
                    del history[one]
            case 1 if tokens and other not in history:
                free = layer.free_pages
                layer.share_prefix(one, other, tokens)
                history[other] = history[one][:tokens]
                assert layer.free_pages == free
            case _:
                try:
                    checked.step({one: int(rng.integers(1, 30)), other: 1})
                except CacheFullError:
                    full += 1
        assert [layer.length(i) for i in range(5)] == [len(history.get(i, ())) for i in range(5)]
    for sequence in history:
        layer.truncate(sequence)
    assert layer.free_pages == 12
    assert full


@pytest.mark.parametrize("kind", ["fp16", "int8", "int4"])
def test_a_whole_model(devices, kind):
    config = replace(TINY, weight_type=kind)
    stack, table = [random_weights(config) for _ in range(3)], representable(kind, 101, 96)
    layers = [TransformerLayer(config, weights, devices) for weights in stack]
    x, scale = table[rng.integers(101, size=20)].astype(np.float32), rng.uniform(0.5, 1, 96)
    with Hidden(devices, x) as hidden:
        for layer, weights in zip(layers, stack, strict=True):
            layer.run(hidden, {0: 20})
            x = reference(config, weights, x)
        logits = Head(config, scale, table, devices)(hidden, [-1, 3])
    assert_close(logits, norm(config, x[[-1, 3]], scale, None) @ table.T)


def test_a_head_of_each_size(device):
    x, scale = rng.normal(size=(2, 96)).astype(np.float32), rng.uniform(0.5, 1, 96)
    with Hidden(device, x) as hidden:
        for outputs in range(1, 140):
            table = representable(TINY.weight_type, outputs, 96)
            logits = Head(TINY, scale, table, device)(hidden, [0, 1])
            assert_close(logits, norm(TINY, x, scale, None) @ table.T)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"epsilon": 0}, "epsilon"),
        ({"page_size": 20}, "pageSize is 20"),
        ({"rope_base": 0}, "ropeBase"),
        ({"kv_heads": 4}, "does not divide"),
        ({"head_size": 3}, "headSize is 3"),
        ({"cache_type": "int8"}, "cacheType"),
        ({"cache_pages": -1}, "not a count"),
    ],
)
def test_a_wrong_config(device, changes, words):
    config = replace(TINY, **changes)
    with pytest.raises(ValueError, match=words):
        TransformerLayer(config, random_weights(config), device)


def test_wrong_weights_and_calls(device):
    weights = random_weights(TINY)
    for kind, change, words in [
        ("fp32", {"up": weights.down}, "up has shape"),
        ("int8", {"key": weights.key * np.nan}, "key has a NaN"),
        ("fp16", {"gate": weights.gate * 1e9}, "too large"),
        ("fp32", {"mlp_norm_bias": weights.mlp_norm}, "no bias"),
        ("int2", {}, "none of"),
    ]:
        with pytest.raises(ValueError, match=words):
            TransformerLayer(replace(TINY, weight_type=kind), replace(weights, **change), device)
    layer, rows = TransformerLayer(TINY, weights, device), np.ones((2, 96))
    layer(rows)
    for call, words in [
        (lambda: layer(rows, {0: 3}), "shape"),
        (lambda: layer(rows, {0: 2, 1: 0}), "sequence 1 has no tokens"),
        (lambda: layer(np.ones((16000, 96))), "the limit is 960 pages"),
        (lambda: layer.truncate(5), "not in the cache"),
        (lambda: layer.truncate(0, 3), "has 2 tokens"),
        (lambda: layer.share_prefix(0, 0, 1), "already"),
    ]:
        with pytest.raises(ValueError, match=words):
            call()
    assert (layer.length(0), layer.free_pages) == (2, 59)
    layer.close()
    with pytest.raises(ValueError, match="closed"):
        layer(rows)
