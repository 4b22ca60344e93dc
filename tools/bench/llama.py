# SPDX-License-Identifier: GPL-2.0 OR MIT
"""llama.cpp on the device, and our own layers, against its CPU backend: llama.py LLAMA-BENCH"""

import json
import os
import statistics
import subprocess
import sys
import time

import llama_cpp

import acl
import smollm
import vdtf
from decoder import Decoder
from timing import missed, rng, verdict

PROMPT_TOKENS, GENERATED_TOKENS = 512, 128
ROUNDS = 3


def tokens_per_second(model: llama_cpp.Llama, count: int, batch: int) -> float:
    """What llama-bench times: random tokens into an empty cache, without sampling."""
    tokens = rng.integers(model.n_vocab(), size=count).tolist()
    model.reset()
    start = time.perf_counter()
    for first in range(0, count, batch):
        model.eval(tokens[first : first + batch])
        llama_cpp.llama_synchronize(model.ctx)
    return count / (time.perf_counter() - start)


def on_device(models: list[llama_cpp.Llama]) -> list[float]:
    # vdtf has made a context of its own current.
    acl.rt.set_device(0)
    work = (PROMPT_TOKENS, PROMPT_TOKENS), (GENERATED_TOKENS, 1)
    return [max(tokens_per_second(model, *sizes) for model in models) for sizes in work]


def in_layers(model: Decoder) -> list[float]:
    """The same; and then generation for eight sequences at once."""
    speeds = []
    for count, batch, sequences in (
        (PROMPT_TOKENS, PROMPT_TOKENS, 1),
        (GENERATED_TOKENS, 1, 1),
        (GENERATED_TOKENS, 1, 8),
    ):
        start = time.perf_counter()
        for _ in range(0, count, batch):
            model({i: rng.integers(1000, size=batch).tolist() for i in range(sequences)})
        speeds.append(sequences * count / (time.perf_counter() - start))
        for i in range(sequences):
            model.forget(i)
    return speeds


def on_cpu(program: str) -> list[float]:
    options = f"-p {PROMPT_TOKENS} -n {GENERATED_TOKENS} -t {len(os.sched_getaffinity(0))} -fa 0,1 -r 1 -o json"
    output = subprocess.run(
        [program, "-m", smollm.model_file("Q8_0"), *options.split()],
        check=True,
        capture_output=True,
    )
    results = json.loads(output.stdout)
    return [
        max(result["avg_ts"] for result in results if result[kind])
        for kind in ("n_prompt", "n_gen")
    ]


def main() -> int:
    """Each side gets the better of its speeds with and without flash attention."""
    models = [smollm.load("Q8_0", True, flash_attn=flash, verbose=False) for flash in (False, True)]
    with vdtf.Devices() as devices:
        layers = Decoder(smollm.REPOSITORY, devices, "int8")
        rounds = [
            (on_device(models), in_layers(layers), on_cpu(sys.argv[1])) for _ in range(ROUNDS)
        ]
    client, own, peer = (
        [statistics.median(x) for x in zip(*side, strict=True)]
        for side in zip(*rounds, strict=True)
    )
    for what, ours, other, target in [
        ("llama.cpp's prompt", client[0], peer[0], 1),
        ("llama.cpp's generation", client[1], peer[1], 0.8),
        ("our layers' prompt", own[0], peer[0], 1.3),
        ("our layers' generation", own[1], peer[1], 1),
        ("eight sequences over one", own[2], own[1], 3),
    ]:
        verdict(f"{what}, {ours:.0f} against {other:.0f} tokens/s", ours / other, target)
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())
