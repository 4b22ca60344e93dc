# SPDX-License-Identifier: GPL-2.0 OR MIT
"""The chat recipe's logits, against those of transformers in fp32."""

import os
from functools import cache

import numpy as np
import pytest
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

import vdtf
from decoder import Decoder

os.environ["VDAVINCI_DEVICES"] = "3"
REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"
TEXT = "A harbour pilot boards each ship at dawn, and steers it past the sandbanks. " * 9
STEPS = 20


def round_to_int4(matrix):
    groups = matrix.view(-1, 32)
    scale = groups.gather(1, groups.abs().argmax(1, keepdim=True)) / -8
    return ((groups / scale).round().clamp(-8, 7) * scale).view_as(matrix)


@cache
def expected(in_int4):
    """Four bits change so small a model a lot, so there the reference has them too."""
    tokens = AutoTokenizer.from_pretrained(REPOSITORY)(TEXT).input_ids
    model = AutoModelForCausalLM.from_pretrained(REPOSITORY, dtype=torch.float32)
    with torch.no_grad():
        for module in model.modules():
            if in_int4 and isinstance(module, torch.nn.Linear):
                module.weight = torch.nn.Parameter(round_to_int4(module.weight))
        return tokens, model(torch.tensor([tokens])).logits[0, -STEPS:].numpy()


@pytest.mark.parametrize("count", [1, 3])
@pytest.mark.parametrize(
    ("weights", "bound"), [("bf16", 1e-4), ("fp16", 1e-4), ("int8", 0.1), ("int4", 1e-4)]
)
def test_logits(weights, bound, count):
    tokens, logits = expected(weights == "int4")
    with vdtf.Devices(range(count)) as devices:
        model = Decoder(REPOSITORY, devices, weights)
        steps = [tokens[: 1 - STEPS], *([token] for token in tokens[1 - STEPS :])]
        ours = np.concatenate([model({0: new}) for new in steps])
    error = np.abs(ours - logits).max() / np.abs(logits).max()
    print(f" {weights} on {count} differs by {error:.2g} of the largest logit")
    assert error <= bound
    assert (ours.argmax(1) == logits.argmax(1)).all()
