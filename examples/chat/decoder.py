# SPDX-License-Identifier: GPL-2.0 OR MIT
"""A LLaMA-style model from its publisher's files, as a stack of vdtf's layers."""

import json
from collections.abc import Mapping, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401 (NumPy needs it to read bfloat16)
import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from safetensors.numpy import load_file

import vdtf

NAMES = {
    "attention_norm": "input_layernorm",
    "query": "self_attn.q_proj",
    "key": "self_attn.k_proj",
    "value": "self_attn.v_proj",
    "output": "self_attn.o_proj",
    "mlp_norm": "post_attention_layernorm",
    "gate": "mlp.gate_proj",
    "up": "mlp.up_proj",
    "down": "mlp.down_proj",
}


def read_json(repository: str, name: str) -> Any:
    return json.loads(Path(hf_hub_download(repository, name)).read_bytes())


class Decoder:
    def __init__(
        self, repository: str, devices: vdtf.Devices, weight_type: Any, cache_pages: int = 32
    ) -> None:
        sizes = read_json(repository, "config.json")
        tensors = load_file(hf_hub_download(repository, "model.safetensors"))
        config = vdtf.Config(
            sizes["hidden_size"],
            sizes["intermediate_size"],
            sizes["num_attention_heads"],
            sizes["num_key_value_heads"],
            epsilon=sizes["rms_norm_eps"],
            rope_base=sizes["rope_theta"],
            weight_type=weight_type,
            cache_pages=cache_pages,
        )
        self.devices, self.embedding = devices, tensors["model.embed_tokens.weight"]
        self.layers = [
            vdtf.TransformerLayer(
                config,
                vdtf.Weights(
                    **{
                        ours: tensors[f"model.layers.{i}.{theirs}.weight"]
                        for ours, theirs in NAMES.items()
                    }
                ),
                devices,
            )
            for i in range(sizes["num_hidden_layers"])
        ]
        self.head = vdtf.Head(config, tensors["model.norm.weight"], self.embedding, devices)

    def __call__(self, tokens: Mapping[int, Sequence[int]]) -> NDArray[np.float32]:
        """Adds tokens to each sequence, and gives a row of logits for what follows them."""
        batch = {sequence: len(new) for sequence, new in tokens.items()}
        rows = self.embedding[[token for new in tokens.values() for token in new]]
        with vdtf.Hidden(self.devices, rows) as hidden:
            for layer in self.layers:
                layer.run(hidden, batch)
            return self.head(hidden, [end - 1 for end in accumulate(batch.values())])

    def forget(self, sequence: int, kept_tokens: int = 0) -> None:
        for layer in self.layers:
            layer.truncate(sequence, kept_tokens)
