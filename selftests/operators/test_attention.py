# SPDX-License-Identifier: GPL-2.0 OR MIT
"""FlashAttention."""

from contextlib import ExitStack

import numpy as np
import pytest

import aclnn
import cases
from cases import (
    FLOATS,
    INVALID,
    assert_close,
    assert_refused,
    between,
    flip,
    numbers,
    out,
    pick,
    rng,
    run,
    wide,
)

# For values up to 1, and scores up to about 20.
ERROR = 1e-5


def attend(q, k, v, scale, bias=0, hidden=False):
    k, v = (wide(part).repeat(q.shape[1] // part.shape[1], 1) for part in (k, v))
    scores = np.where(hidden, -np.inf, scale * wide(q) @ k.mT + wide(bias))
    weights = np.exp(scores - scores.max(-1, keepdims=True, initial=-1e300))
    return weights @ v / np.maximum(weights.sum(-1, keepdims=True), 1e-300)


def operands():
    longest = 700 if len(cases.rounds) > 1 else 70
    batch, heads, depth, dtype = (
        between(1, 2),
        between(1, 2),
        pick(64, between(1, 80)),
        pick(*FLOATS),
    )
    queries, keys = (
        pick(1, between(2, 9), between(10, longest // 2)),
        pick(between(0, 40), between(1, longest)),
    )
    q = numbers((batch, heads * pick(1, 3, 5), queries, depth), dtype, 2)
    k, v = (
        numbers((batch, heads, keys, size), dtype, 1)
        for size in (depth, pick(depth, between(1, 70)))
    )
    return q, k, v, (*q.shape[:3], keys)


def beyond(scores, diagonal):
    return np.triu(np.ones(scores[2:], bool), diagonal + 1)


@pytest.mark.parametrize("add_exponents", [False, True])
def test_attention(add_exponents):
    for _ in cases.rounds:
        q, k, v, scores = operands()
        causal, shape = flip(), (*pick(scores[:2], scores[1:2], (1, 1), ()), *scores[2:])
        bias = np.where(
            beyond(scores, between(-3, 400)), -np.inf, numbers(shape, np.float32)
        ).astype(q.dtype)
        bias, mask = pick(None, bias), pick(None, rng.random(shape) < 0.3)
        hidden = beyond(scores, scores[3] - scores[2]) & causal | (mask is not None and mask)
        expected = attend(q, k, v, 0.3, 0 if bias is None else bias, hidden)
        got = run(
            "ExtAttention",
            q,
            k,
            v,
            bias,
            mask,
            0.3,
            causal,
            add_exponents,
            out(expected.shape, q.dtype),
        )
        assert_close(got, expected, ERROR)


@pytest.mark.parametrize("add_exponents", [False, True])
@pytest.mark.parametrize("queries", [1, 20])
def test_rescaling_at_the_ends_of_the_range(add_exponents, queries):
    """The greatest score keeps growing, by far more than an exponent holds."""
    q, k = np.zeros((1, 1, queries, 8), np.float32), np.zeros((1, 1, 2100, 8), np.float32)
    v = numbers((1, 1, 2100, 5), np.float32, 1) * np.float32([1, 0, 1e30, 1e-30, 1])
    v[0, 0, -1, 4] = np.inf
    for step in 0.001, 0.25, 300:
        bias = np.tile(np.arange(-2099, 1, dtype=np.float32) * np.float32(step), (queries, 1))
        got = run(
            "ExtAttention",
            q,
            k,
            v,
            bias,
            None,
            1,
            False,
            add_exponents,
            out((1, 1, queries, 5), q.dtype),
        )
        assert_close(got, attend(q, k, v, 1, bias), ERROR * np.array([1, 0, 1e30, 1e-30, 1]))


def test_bias_and_mask_broadcast_as_in_numpy():
    q, bias = numbers((2, 2, 3, 8), np.float32, 1), numbers((2, 3, 3), np.float32)
    mask, rest = np.array([False, True, False]), (0.3, False, False, out(q.shape, q.dtype))
    got = run("ExtAttention", q, q, q, bias, mask, *rest)
    assert_close(got, attend(q, q, q, 0.3, bias, mask), ERROR)
    longer = numbers((3, 4), np.float32)
    assert_refused(INVALID, "does not broadcast", "ExtAttention", q, q, q, longer, None, *rest)


def fused(q, k, v, bias, mask, lengths, heads, layout, mode, result):
    return (
        "FusedInferAttentionScoreV2",
        q,
        [k],
        [v],
        bias,
        mask,
        *lengths,
        *[None] * 17,
        heads[0],
        0.3,
        65535,
        65535,
        layout,
        heads[1],
        mode,
        0,
        0,
        0,
        False,
        0,
        0,
        result,
        None,
    )


def arranged(x, layout):
    x = x if layout == "BNSD" else x.swapaxes(1, 2)
    return x.reshape(*x.shape[:2], x.shape[2] * x.shape[3]) if layout == "BSH" else x


def test_fused_infer_attention():
    for _ in cases.rounds:
        q, k, v, scores = operands()
        layout, mode = pick("BSH", "BSND", "BNSD"), pick(0, 1, 2, 3)
        bias, mask = (
            numbers((1, *scores[1:]), q.dtype),
            rng.random((scores[0], 1, *scores[2:])) < 0.3,
        )
        lengths = [[between(0, size) for _ in q] for size in scores[2:]] if flip() else [None, None]
        expected = np.zeros((*scores[:3], v.shape[3]))
        for i in range(len(q)):
            rows, keys = (own[i] for own in lengths) if lengths[0] else scores[2:]
            hidden = (
                mask[i, :, :rows, :keys]
                if mode < 2
                else beyond((1, 1, rows, keys), (keys - rows) * (mode == 3))
            )
            own = q[i : i + 1, :, :rows], k[i : i + 1, :, :keys], v[i : i + 1, :, :keys]
            expected[i, :, :rows] = attend(*own, 0.3, bias[:, :, :rows, :keys], hidden)
        expected, heads = arranged(expected, layout), (q.shape[1], k.shape[1])
        inputs = (arranged(part, layout) for part in (q, k, v))
        assert_close(
            run(
                *fused(
                    *inputs, bias, mask, lengths, heads, layout, mode, out(expected.shape, q.dtype)
                )
            ),
            expected,
            ERROR,
        )


def test_a_fused_mask_is_one_for_each_sequence_and_may_be_longer():
    q, mask = numbers((2, 2, 3, 8), np.float32, 1), rng.random((2, 5, 7)) < 0.3
    got = run(*fused(q, q, q, None, mask, [None, None], (2, 2), "BNSD", 0, out(q.shape, q.dtype)))
    assert_close(got, attend(q, q, q, 0.3, 0, mask[:, None, :3, :3]), ERROR)


def test_it_takes_no_workspace_at_any_length():
    with ExitStack() as owner:
        x = aclnn.Tensor(
            aclnn.allocate(owner, 64), 0, (1, 8, 1 << 20, 64), (1 << 29, 1 << 26, 64, 1)
        )
        y = aclnn.Tensor(x.address + (1 << 40), 0, x.shape, x.strides)
        assert not aclnn.Call(owner, "ExtAttention", x, x, x, None, None, 1, True, False, y).size


def test_mismatches_are_named():
    q, k = numbers((1, 3, 4, 8), np.float16), numbers((1, 2, 4, 8), np.float16)
    result, none = out(q.shape, q.dtype), [None, None]
    assert_refused(
        INVALID,
        "3 heads of queries cannot share 2",
        *fused(q, k, k, None, None, none, (3, 2), "BNSD", 0, result),
    )
    assert_refused(
        INVALID, 'inputLayout "TND"', *fused(q, q, q, None, None, none, (3, 3), "TND", 0, result)
    )
    assert_refused(
        INVALID, "sparseMode 4", *fused(q, q, q, None, None, none, (3, 3), "BNSD", 4, result)
    )
    assert_refused(
        INVALID,
        "actualSeqLengths has 5",
        *fused(q, q, q, None, None, [[5], None], (3, 3), "BNSD", 0, result),
    )
