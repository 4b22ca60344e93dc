# SPDX-License-Identifier: GPL-2.0 OR MIT
"""Chats with SmolLM2: each line that you type gets an answer.

pip install huggingface_hub jinja2 ml_dtypes numpy safetensors 'tokenizers>=1'; python3 chat.py
"""

import argparse
import os
import re
import sys
from collections.abc import Iterator

from huggingface_hub import hf_hub_download
from jinja2.sandbox import SandboxedEnvironment
from tokenizers import Tokenizer

import vdtf
from decoder import Decoder, read_json

REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"
CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class Chat:
    def __init__(self, model: Decoder) -> None:
        settings = read_json(REPOSITORY, "tokenizer_config.json")
        self.model, self.tokenizer = (
            model,
            Tokenizer.from_file(hf_hub_download(REPOSITORY, "tokenizer.json")).compile(),
        )
        self.template = SandboxedEnvironment().from_string(settings["chat_template"])
        self.end = self.tokenizer.token_to_id(settings["eos_token"])
        self.messages: list[dict[str, str]] = []
        self.cached: list[int] = []

    def answer(self, question: str, most_tokens: int) -> Iterator[str]:
        """Piece by piece. The cache keeps all of the conversation that has not changed."""
        self.messages.append({"role": "user", "content": question})
        text = self.template.render(messages=self.messages, add_generation_prompt=True)
        tokens, stream, pieces = (
            self.tokenizer.encode(text).ids,
            self.tokenizer.decode_stream(skip_special_tokens=True),
            [],
        )
        kept = len(os.path.commonprefix([self.cached, tokens[:-1]]))
        if self.cached:
            self.model.forget(0, kept)
        self.cached, new = tokens[:kept], tokens[kept:]
        for _ in range(most_tokens):
            token = int(self.model({0: new}).argmax())
            self.cached, new = self.cached + new, [token]
            if token == self.end:
                break
            pieces.append(stream.step(token) or "")
            yield pieces[-1]
        self.messages.append({"role": "assistant", "content": "".join(pieces)})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weights", choices=["fp16", "bf16", "int8", "int4"], default="int8")
    parser.add_argument("--devices", type=int, choices=[1, 2, 3], default=1)
    parser.add_argument("--most-tokens", type=int, default=256, help="for each answer")
    options = parser.parse_args()
    os.environ.setdefault("VDAVINCI_DEVICES", str(options.devices))
    with vdtf.Devices(range(options.devices)) as devices:
        chat = Chat(Decoder(REPOSITORY, devices, options.weights))
        print("Ask away. Ctrl-D ends the chat.", file=sys.stderr)
        for line in filter(None, map(str.strip, sys.stdin)):
            for piece in chat.answer(line, options.most_tokens):
                print(CONTROLS.sub("", piece), end="", flush=True)
            print(flush=True)


if __name__ == "__main__":
    try:
        main()
    except vdtf.CacheFullError:
        sys.exit("The conversation has filled the cache. Start a new one.")
