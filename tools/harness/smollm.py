# SPDX-License-Identifier: GPL-2.0 OR MIT
"""HuggingFaceTB/SmolLM2-135M-Instruct as GGUF files, made from the publisher's own."""

import json
from ctypes import byref
from pathlib import Path
from typing import Any

import gguf
import llama_cpp
import ml_dtypes  # noqa: F401 (NumPy needs it to read bfloat16)
import numpy as np
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file

REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"
FOLDER = Path(__file__).parents[2] / "build/clients"


def read_json(name: str) -> Any:
    return json.loads(Path(hf_hub_download(REPOSITORY, name)).read_bytes())


def add_tokenizer(writer: gguf.GGUFWriter, config: Any) -> None:
    tokenizer = read_json("tokenizer.json")
    vocabulary, special = (
        tokenizer["model"]["vocab"],
        {token["content"] for token in tokenizer["added_tokens"]},
    )
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens]
    )
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])


def convert(path: Path) -> None:
    config, writer = read_json("config.json"), gguf.GGUFWriter(path, "llama")
    depth = config["hidden_size"] // config["num_attention_heads"]
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    add_tokenizer(writer, config)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, weight in load_file(hf_hub_download(REPOSITORY, "model.safetensors")).items():
        # The publisher's rotary embedding pairs a head's halves, and llama.cpp's pairs neighbours.
        if "q_proj" in name or "k_proj" in name:
            weight = (
                weight.reshape(-1, 2, depth // 2, weight.shape[1])
                .swapaxes(1, 2)
                .reshape(weight.shape)
            )
        writer.add_tensor(
            str(names.get_name(name, [".weight"])),
            weight.astype(np.float16 if weight.ndim > 1 else np.float32),
        )
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def model_file(weights: str) -> str:
    """For "F16", "Q8_0" or "Q4_0"; or "Q8_0-F16" for that one's values as F16. Each is made once."""
    path = FOLDER / f"smollm2-{weights}.gguf"
    partial = path.with_suffix(".partial")
    source, _, target = weights.rpartition("-")
    if path.exists():
        return str(path)
    FOLDER.mkdir(parents=True, exist_ok=True)
    if weights == "F16":
        convert(partial)
    else:
        settings = llama_cpp.llama_model_quantize_default_params()
        settings.ftype = getattr(llama_cpp, f"LLAMA_FTYPE_MOSTLY_{target}")
        settings.allow_requantize = True
        original = model_file(source or "F16").encode()
        if llama_cpp.llama_model_quantize(original, bytes(partial), byref(settings)):
            raise RuntimeError(f"cannot convert the model to {weights}")
    return str(partial.rename(path))


def load(weights: str, on_device: bool, **settings: Any) -> llama_cpp.Llama:
    return llama_cpp.Llama(
        model_file(weights),
        n_gpu_layers=-1 if on_device else 0,
        offload_kqv=on_device,
        op_offload=on_device,
        n_ctx=1024,
        **settings,
    )
