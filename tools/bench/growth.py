# SPDX-License-Identifier: GPL-2.0 OR MIT
"""Whether ten times as many of each thing take about ten times as long to make, use and destroy."""

import ctypes
import sys
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import acl
import aclnn
import timing
from acl._library import bind, giving
from aclnn import check

KERNELS = (Path(__file__).resolve().parents[2] / "selftests/tools/version_1.elf").read_bytes()
GRANULE, RELAXED, ANYONE = 2 << 20, 2, 1
BLOCK_ON_DEVICE = np.array([0, 0, 4, 0, 1, 0, 0, 0], np.uint32).tobytes()


def make(owner: ExitStack, created: tuple[Any, ...], destroy: Callable[[int], object]) -> int:
    handle, code = created
    check(code)
    owner.callback(destroy, handle)
    return int(handle)


def new_stream(owner: ExitStack) -> int:
    return make(owner, acl.rt.create_stream(), acl.rt.destroy_stream)


def new_memory(owner: ExitStack) -> int:
    return make(owner, acl.rt.malloc(64, 0), acl.rt.free)


def streams(owner: ExitStack, count: int) -> None:
    memory = new_memory(owner)
    for stream in [new_stream(owner) for _ in range(count)]:
        check(acl.rt.memset_async(memory, 8, 0, 8, stream) or acl.rt.synchronize_stream(stream))


def allocations(owner: ExitStack, count: int) -> None:
    for memory in [new_memory(owner) for _ in range(count)]:
        check(acl.rt.memset_async(memory, 8, 0, 8, 0))
    check(acl.rt.synchronize_stream(0))


def pinned_allocations(owner: ExitStack, count: int) -> None:
    for _ in range(count):
        make(owner, acl.rt.malloc_host(64), acl.rt.free_host)


def pooled_blocks(owner: ExitStack, count: int) -> None:
    take, give = giving("aclextMemPoolMallocAsync", 0), bind("aclextMemPoolFreeAsync")
    owner.callback(bind("aclextMemPoolTrimTo"), 0)
    for size in range(1, count + 1):
        make(owner, take(size % 3000 + 1, 0), lambda block: give(block, 0))


def mappings(owner: ExitStack, count: int) -> None:
    reserve, map_block = giving("aclrtReserveMemAddress", 0), bind("aclrtMapMem")
    base = make(owner, reserve(count * GRANULE, 0, 0, 0), bind("aclrtReleaseMemAddress"))
    created = giving("aclrtMallocPhysical", 0)(GRANULE, BLOCK_ON_DEVICE, 0)
    block, unmap = make(owner, created, bind("aclrtFreePhysical")), bind("aclrtUnmapMem")
    for address in range(base, base + count * GRANULE, GRANULE):
        make(owner, (address, map_block(address, GRANULE, 0, block, 0)), unmap)


def exports(owner: ExitStack, count: int) -> None:
    export, key = bind("aclrtIpcMemGetExportKey"), ctypes.create_string_buffer(65)
    for _ in range(count):
        check(export(new_memory(owner), 64, key, len(key), ANYONE))


def events(owner: ExitStack, count: int) -> None:
    stream = new_stream(owner)
    for _ in range(count):
        event = make(owner, acl.rt.create_event(), acl.rt.destroy_event)
        check(acl.rt.record_event(event, 0) or acl.rt.stream_wait_event(stream, event))
    check(acl.rt.synchronize_device())


def replay(owner: ExitStack, graph_count: int, task_count: int) -> None:
    stream, memory = new_stream(owner), new_memory(owner)
    begin, end = bind("aclmdlRICaptureBegin"), giving("aclmdlRICaptureEnd", 1)
    execute, destroy = bind("aclmdlRIExecuteAsync"), bind("aclmdlRIDestroy")
    for _ in range(graph_count):
        check(begin(stream, RELAXED))
        for _ in range(task_count):
            check(acl.rt.memset_async(memory, 8, 0, 8, stream))
        check(execute(make(owner, end(stream), destroy), stream))
    check(acl.rt.synchronize_stream(stream))


def kernel_files(owner: ExitStack, count: int) -> None:
    load, unload = giving("aclrtBinaryLoadFromData", 3), bind("aclrtBinaryUnLoad")
    for _ in range(count):
        make(owner, load(KERNELS, len(KERNELS), None), unload)


def concatenated_tensors(owner: ExitStack, count: int) -> None:
    row = aclnn.Tensor.upload(owner, timing.random(1, 16))
    timing.prepare(owner, "Cat", [row] * count, 0, timing.random(count, 16))()


JOBS: dict[str, tuple[Callable[[ExitStack, int], None], int]] = {
    "streams": (streams, 150),
    "allocations": (allocations, 2000),
    "pinned allocations": (pinned_allocations, 1000),
    "pooled blocks": (pooled_blocks, 2000),
    "mappings": (mappings, 1000),
    "exports": (exports, 40),
    "events": (events, 5000),
    "graphs": (lambda owner, count: replay(owner, count, 10), 150),
    "tasks of a graph": (lambda owner, count: replay(owner, 1, count), 10_000),
    "kernel files": (kernel_files, 400),
    "concatenated tensors": (concatenated_tensors, 500),
}


def run(job: Callable[[ExitStack, int], None], count: int) -> None:
    with ExitStack() as owner:
        job(owner, count)


def main() -> None:
    aclnn.open_device()
    for name, (job, usual) in JOBS.items():
        few, many = timing.compare([partial(run, job, count) for count in (usual, 10 * usual)])
        print(f"{name}: {usual} in {few * 1e3:.1f} ms, and {10 * usual} in {many * 1e3:.1f}")
        timing.verdict(f"{name}, their rate among ten times as many", 10 * few / many, 0.5)
    sys.exit(bool(timing.missed))


if __name__ == "__main__":
    main()
