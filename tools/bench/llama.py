# SPDX-License-Identifier: GPL-2.0 OR MIT
"""llama.cpp on the device against its CPU backend, with Q8_0 weights: llama.py LLAMA-BENCH"""

import json
import os
import statistics
import subprocess
import sys
import time

import llama_cpp

import smollm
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
    work = (PROMPT_TOKENS, PROMPT_TOKENS), (GENERATED_TOKENS, 1)
    return [max(tokens_per_second(model, *sizes) for model in models) for sizes in work]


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
    rounds = [(on_device(models), on_cpu(sys.argv[1])) for _ in range(ROUNDS)]
    for i, (what, target) in enumerate([("prompt", 1), ("generation", 0.8)]):
        ours, peer = (statistics.median(speeds[side][i] for speeds in rounds) for side in (0, 1))
        verdict(f"llama.cpp {what}, {ours:.0f} against {peer:.0f} tokens/s", ours / peer, target)
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())
