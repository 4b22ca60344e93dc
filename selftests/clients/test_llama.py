# SPDX-License-Identifier: GPL-2.0 OR MIT
"""llama-cpp-python, as pip builds it with its CANN backend, against its own CPU backend."""

import re

import numpy as np
import pytest

import smollm

PROMPT = (
    "<|im_start|>system\nYou answer in a single short sentence, and you never make things up."
    "<|im_end|>\n<|im_start|>user\nWhat is the capital of France?<|im_end|>\n<|im_start|>assistant\n"
)
# The last tokens go one at a time, as in generation.
SINGLE_TOKENS = 8
# Of the root mean square difference, over the logits' deviation.
BOUND = 0.005
# With quantised weights the CPU backend rounds activations to 8 bits, and the CANN backend does not.
# So the close comparison is with the same weights as F16.
BOUND_WITH_8_BITS = 0.1


def logits(model):
    tokens = model.tokenize(PROMPT.encode(), add_bos=False, special=True)
    model.eval(tokens[:-SINGLE_TOKENS])
    for token in tokens[-SINGLE_TOKENS:]:
        model.eval([token])
    return model.scores[: len(tokens)].copy()


@pytest.mark.parametrize("flash_attention", [False, True])
@pytest.mark.parametrize("weights", ["F16", "Q8_0", "Q4_0"])
def test_logits_match_the_cpu_backend(weights, flash_attention, capfd):
    bounds = (
        {weights: BOUND}
        if weights == "F16"
        else {weights: BOUND_WITH_8_BITS, weights + "-F16": BOUND}
    )
    references = {name: logits(smollm.load(name, False, logits_all=True)) for name in bounds}
    capfd.readouterr()
    model = smollm.load(weights, True, logits_all=True, flash_attn=flash_attention)
    log = capfd.readouterr().err
    assert "offloaded 31/31 layers" in log
    assert re.search(r"CANN0 compute buffer", log)
    # Only the look-up of the embeddings stays on the CPU.
    assert re.search(r"splits = 2\b", log)

    got = logits(model)
    for name, expected in references.items():
        difference = np.sqrt(np.mean((got - expected) ** 2)) / expected.std()
        with capfd.disabled():
            print(f" {weights} differs by {difference:.4f} from the CPU's {name}")
        assert difference < bounds[name]
    assert "Paris" in model(PROMPT, max_tokens=16, temperature=0)["choices"][0]["text"]
