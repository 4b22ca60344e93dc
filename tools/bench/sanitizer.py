# SPDX-License-Identifier: GPL-2.0 OR MIT
"""The sanitizer's time and memory: sanitizer.py ResNet-50|SmolLM2. The second needs with-llama."""

import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import timing

ROUNDS, SECONDS, LONG_RUNS = 3, 1, 100
Runs = dict[str, Callable[[], object]]


def resnet(folder: Path) -> Runs:
    import aclnn
    import networks
    import om

    feed = networks.feed_for("ResNet-50", 1)
    if not (folder / "model.om").exists():
        om.convert(networks.NETWORKS["ResNet-50"](folder), folder, networks.shape_option(feed))
    aclnn.open_device()
    model = om.Model(folder / "model.om")
    return {"batch 1": lambda: model(*feed.values())}


def smollm2(folder: Path) -> Runs:
    import llama_cpp

    import smollm

    model = smollm.load("Q8_0", True, flash_attn=True, verbose=False)

    def evaluate(count: int, batch: int) -> None:
        model.reset()
        for _ in range(0, count, batch):
            model.eval([1000] * batch)
            llama_cpp.llama_synchronize(model.ctx)

    return {"prompt": lambda: evaluate(512, 512), "generation": lambda: evaluate(8, 1)}


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def measure(name: str, folder: Path, more_runs: int) -> None:
    runs = {"ResNet-50": resnet, "SmolLM2": smollm2}[name](folder)
    figures = {work: timing.time_runs(run, SECONDS) for work, run in runs.items()}
    figures["memory"] = peak_megabytes()
    for _ in range(more_runs):
        list(runs.values())[-1]()
    print(json.dumps([figures, peak_megabytes() - figures["memory"]]))


def main(name: str) -> None:
    with tempfile.TemporaryDirectory() as folder:

        def child(setting: str, more_runs: int = 0) -> tuple[dict[str, float], float]:
            command = [sys.executable, __file__, name, folder, str(more_runs)]
            environment = os.environ | {"VDAVINCI_SANITIZE": setting}
            figures, growth = json.loads(subprocess.check_output(command, env=environment))
            return figures, growth

        child("0")
        pairs = [(child("0")[0], child("no-leaks")[0]) for _ in range(ROUNDS)]
        for work in pairs[0][0]:
            cost = statistics.median(on[work] / off[work] for off, on in pairs)
            limit = 1.5 if work == "memory" else 2
            timing.verdict(f"{name}, {work}: {cost:.2f} times; {limit} over that", limit / cost, 1)
        print(f"{LONG_RUNS} more runs take {child('no-leaks', LONG_RUNS)[1]:.1f} MB more")
    sys.exit(bool(timing.missed))


if __name__ == "__main__":
    if len(sys.argv) > 2:
        measure(sys.argv[1], Path(sys.argv[2]), int(sys.argv[3]))
    else:
        main(sys.argv[1])
