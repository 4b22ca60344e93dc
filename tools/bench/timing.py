# SPDX-License-Identifier: GPL-2.0 OR MIT
"""What the Python benchmarks share."""

import statistics
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

import aclnn

Array = NDArray[Any]
Run = Callable[[], object]

ROUNDS = 7
ROUND_SECONDS = 0.02
# A peer's threads spin for a while after its last run, so each contender starts with untimed ones.
WARM_UP_SECONDS = 0.04

rng = np.random.default_rng(0)
missed: list[str] = []


def random(*shape: int, dtype: DTypeLike = np.float32) -> Array:
    return rng.uniform(-1, 1, shape).astype(dtype)


def prepare(owner: ExitStack, name: str, *values: Any) -> aclnn.Call:
    """An operator's call, with each array among the values on the device."""

    def place(value: Any) -> Any:
        if isinstance(value, list):
            return [place(member) for member in value]
        return aclnn.Tensor.upload(owner, value) if isinstance(value, np.ndarray) else value

    return aclnn.Call(owner, name, *map(place, values))


def time_runs(run: Run, seconds: float = ROUND_SECONDS) -> float:
    """The median of as many runs as fit."""
    marks = [time.perf_counter()]
    while marks[-1] - marks[0] < seconds:
        run()
        marks.append(time.perf_counter())
    return float(np.median(np.diff(marks)))


def compare(runs: Sequence[Run], seconds: float = ROUND_SECONDS) -> list[float]:
    """Each one's seconds, from alternating rounds, so that a change in speed hits all alike."""
    rounds: list[list[float]] = [[] for _ in runs]
    for _ in range(ROUNDS):
        for run, times in zip(runs, rounds, strict=True):
            time_runs(run, max(WARM_UP_SECONDS, seconds / 2))
            times.append(time_runs(run, seconds))
    return [statistics.median(times) for times in rounds]


def verdict(what: str, ratio: float, target: float) -> None:
    print(f"{'met   ' if ratio >= target else 'MISSED'} {what}: {ratio:.3f}x (target >= {target}x)")
    if ratio < target:
        missed.append(what)
