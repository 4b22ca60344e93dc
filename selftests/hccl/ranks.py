# SPDX-License-Identifier: GPL-2.0 OR MIT
"""One rank, for the tests. As a program, it runs a scenario: ranks.py NAME RANK COUNT SOURCE"""

import ctypes
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from ctypes import byref, c_uint32, c_uint64, c_void_p
from pathlib import Path

import ml_dtypes
import numpy as np

import acl
import aclnn
from acl._library import bind

library = ctypes.CDLL(str(aclnn.TOOLKIT / "lib64/libhccl.so"))
NAMES = "int8 int16 int32 float16 float32 int64 uint64 uint8 uint16 uint32 float64"
TYPES = [*map(np.dtype, NAMES.split()), np.dtype(ml_dtypes.bfloat16)]
FP32 = TYPES.index(np.dtype(np.float32))
OPS = [np.add, np.multiply, np.maximum, np.minimum]
ROOT_INFO_BYTES = 4108


class Item(ctypes.Structure):
    _fields_ = (
        ("receives", ctypes.c_int),
        ("buffer", c_uint64),
        ("count", c_uint64),
        ("type", ctypes.c_int),
        ("rank", c_uint32),
    )


def call(name, *values):
    aclnn.check(
        library["Hccl" + name](
            *(c_uint64(int(x)) if isinstance(x, int | np.integer) else x for x in values)
        )
    )


def root_info():
    info = ctypes.create_string_buffer(ROOT_INFO_BYTES)
    call("GetRootInfo", info)
    return info.raw


def config(name=b""):
    words = np.array([320, 0, 0xF0F0F0F0, 6, 0, 0, 200, 0], np.uint32)
    return ctypes.create_string_buffer(words.tobytes() + name, 320)


def numbers(seed, rank, count, dtype):
    rng = np.random.default_rng([seed, rank])
    if dtype.kind in "iu":
        return rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, count, dtype, endpoint=True)
    return rng.uniform(-1.5, 1.5, count).astype(dtype)


def combine(op, arrays):
    """In the order of the ranks. Halves are rounded once, at the end."""
    wide = (
        np.float32
        if arrays[0].dtype.kind not in "iu" and arrays[0].itemsize == 2
        else arrays[0].dtype
    )
    result = arrays[0].astype(wide)
    for array in arrays[1:]:
        result = OPS[op](result, array.astype(wide))
    return result.astype(arrays[0].dtype)


class Rank(ExitStack):
    def __init__(self, rank, count, source, device=0):
        """The source is root info, the path of a rank table, or a communicator."""
        super().__init__()
        self.rank, self.count, self.comm = rank, count, c_void_p()
        aclnn.check(acl.rt.set_device(device))
        self.stream = self.new_stream()
        if isinstance(source, bytes):
            call("CommInitRootInfo", count, source, rank, byref(self.comm))
        elif isinstance(source, Path):
            call("CommInitClusterInfo", bytes(source), rank, byref(self.comm))
        else:
            self.comm = source
        self.callback(call, "CommDestroy", self.comm)

    def new_stream(self):
        stream = acl.rt.create_stream()[0]
        self.callback(acl.rt.destroy_stream, stream)
        return stream

    def __call__(self, name, *values, stream=None):
        call(name, *values, self.comm, stream or self.stream)

    def wait(self):
        aclnn.check(acl.rt.synchronize_stream(self.stream))

    def upload(self, array):
        return aclnn.Tensor.upload(self, array.view(np.uint8)).address

    def expect(self, address, expected):
        self.wait()
        result = np.empty_like(expected)
        aclnn.copy(result.ctypes.data, address, result.nbytes)
        assert result.tobytes() == expected.tobytes()

    def subgroup(self, members, number):
        comm, ids = c_void_p(), (c_uint32 * len(members))(*members)
        place = members.index(self.rank)
        call(
            "CreateSubCommConfig",
            byref(self.comm),
            len(members),
            ids,
            number,
            place,
            config(),
            byref(comm),
        )
        return Rank(place, len(members), comm, acl.rt.get_device()[0])


def in_threads(count, scenario):
    """Each rank's result, or its exception."""
    info = root_info()

    def run(rank):
        with Rank(rank, count, info, rank % acl.rt.get_device_count()[0]) as own:
            return scenario(own)

    with ThreadPoolExecutor(count) as pool:
        futures = [pool.submit(run, rank) for rank in range(count)]
    return [future.exception() or future.result() for future in futures]


def check_reductions(own, seed, count, kind, op, in_place):
    n, rank, dtype = own.count, own.rank, TYPES[kind]
    inputs = [numbers(seed, each, n * count, dtype) for each in range(n)]
    total = combine(op, inputs)
    mine = slice(rank * count, (rank + 1) * count)
    for name, arguments, expected, start in [
        ("AllReduce", (count, kind, op), total[:count], 0),
        (
            "Reduce",
            (count, kind, op, seed % n),
            (total if rank == seed % n else inputs[rank])[:count],
            0,
        ),
        ("ReduceScatter", (count, kind, op), total[mine], seed % 2 * mine.start),
    ]:
        source = own.upload(inputs[rank])
        target = source + start * dtype.itemsize if in_place else own.upload(inputs[rank][:count])
        own(name, source, target, *arguments)
        own.expect(target, expected)


def check_moves(own, seed, count, kind, in_place):
    n, rank, dtype, root = own.count, own.rank, TYPES[kind], seed % own.count
    inputs = [numbers(seed, each, n * count, dtype) for each in range(n)]
    mine = slice(rank * count, (rank + 1) * count)

    def buffers():
        source = own.upload(inputs[rank])
        return source, source if in_place else own.upload(np.zeros(n * count, dtype))

    source, target = buffers()
    own("Broadcast", source, count, kind, root)
    own.expect(source, inputs[root][:count])
    source, target = buffers()
    own("AllGather", source + seed % 2 * mine.start * dtype.itemsize, target, count, kind)
    own.expect(
        target, np.concatenate([x[seed % 2 * i * count :][:count] for i, x in enumerate(inputs)])
    )
    source, target = buffers()
    own("Scatter", source, target, count, kind, root)
    own.expect(target, inputs[root][mine])
    source, target = buffers()
    own("AlltoAll", source, count, kind, target, count, kind)
    own.expect(target, np.concatenate([x[mine] for x in inputs]))


def check_uneven(own, seed, count, kind, op):
    n, rank, dtype = own.count, own.rank, TYPES[kind]
    counts = np.random.default_rng(seed).integers(0, count + 1, (n, n), np.uint64)
    inputs = [numbers(seed, each, n * count, dtype) for each in range(n)]
    source, target = own.upload(inputs[rank]), own.upload(np.zeros(n * count, dtype))

    def spread(sizes):
        return sizes.tobytes(), (np.arange(n, dtype=np.uint64) * np.uint64(count)).tobytes()

    def packed(sizes):
        return sizes.tobytes(), (sizes.cumsum() - sizes).tobytes()

    own("AlltoAllV", source, *spread(counts[rank]), kind, target, *packed(counts[:, rank]), kind)
    own.expect(
        target, np.concatenate([inputs[i][rank * count :][: counts[i, rank]] for i in range(n)])
    )
    own("AllGatherV", source, counts[0, rank], target, *packed(counts[0]), kind)
    own.expect(target, np.concatenate([inputs[i][: counts[0, i]] for i in range(n)]))
    own("ReduceScatterV", source, *spread(counts[0]), target, counts[0, rank], kind, op)
    own.expect(target, combine(op, inputs)[rank * count :][: counts[0, rank]])


def check_pairs(own, seed, count, kind):
    n, rank, dtype = own.count, own.rank, TYPES[kind]
    before, after = (rank - 1) % n, (rank + 1) % n
    source = own.upload(numbers(seed, rank, 2 * count, dtype))
    target, half = own.upload(np.zeros(2 * count, dtype)), count * dtype.itemsize
    items = [Item(1, target + half * i, count, kind, before) for i in range(2)]
    items += [Item(0, source + half * i, count, kind, after) for i in range(2)]
    own("BatchSendRecv", (Item * 4)(*items), 4)
    own.expect(target, numbers(seed, before, 2 * count, dtype))
    if rank:
        own("Recv", source, 2 * count, kind, before)
    if after:
        own("Send", source, 2 * count, kind, after)
    own("Barrier")
    own.expect(source, numbers(seed, 0, 2 * count, dtype))


def everything(own, rounds=6):
    rng = np.random.default_rng(own.count)
    for seed in range(rounds):
        count = (
            [0, 1, 1_300_003 // own.count][seed]
            if seed < 3
            else int(10 ** rng.uniform(0, 5.5)) // own.count
        )
        kind, op, in_place = (
            FP32 if seed == 2 else rng.integers(len(TYPES)),
            rng.integers(4),
            rng.integers(2),
        )
        check_reductions(own, seed, count, kind, op, in_place)
        check_moves(own, seed, count, kind, in_place)
        check_uneven(own, seed, count, kind, op)
        check_pairs(own, seed, count, kind)
    members = list(range(own.rank % 2, own.count, 2))[::-1]
    for group in (members, list(range(own.count)), members):
        with own.subgroup(group, 7) as part:
            check_reductions(part, 1, 1000, FP32, 0, False)


def sum_once(own, count=4):
    memory = own.upload(np.ones(8, np.float32))
    own("AllReduce", memory, memory, count, FP32, 0)
    own.wait()


def last_dies(own):
    sum_once(own)
    if own.rank == own.count - 1:
        os._exit(0)
    sum_once(own)


def last_is_idle(own):
    if own.rank == own.count - 1:
        time.sleep(2)
    else:
        sum_once(own)


def last_disagrees(own):
    sum_once(own, 4 + (own.rank == own.count - 1))


def spans_two_blocks(own):
    """UCX patches the C library's mremap(), which joins such blocks."""
    granule, base, handle = 2 << 20, c_uint64(), c_uint64()
    properties = np.array([0, 0, 4, 0, 1, 0, 0, 0], np.uint32).tobytes()
    aclnn.check(bind("aclrtReserveMemAddress")(byref(base), 2 * granule, 0, 0, 1))
    for offset in (0, granule):
        aclnn.check(bind("aclrtMallocPhysical")(byref(handle), granule, properties, 0))
        aclnn.check(bind("aclrtMapMem")(base.value + offset, granule, 0, handle.value, 0))
    memory = base.value + granule - 16
    own("AllReduce", own.upload(np.ones(8, np.float32)), memory, 8, FP32, 0)
    own.expect(memory, np.full(8, own.count, np.float32))


def shows_listeners(own):
    os.system("ss -Htln")
    assert "libucs" not in Path("/proc/self/maps").read_text()


if __name__ == "__main__":
    scenario, rank, count, path = sys.argv[1], int(sys.argv[2]), int(sys.argv[3]), Path(sys.argv[4])
    try:
        if path.suffix != ".json" and not rank and not path.exists():
            path.with_suffix(".new").write_bytes(root_info())
            path.with_suffix(".new").rename(path)
        while not path.exists():
            time.sleep(0.01)
        with Rank(rank, count, path if path.suffix == ".json" else path.read_bytes()) as own:
            globals()[scenario](own)
    except aclnn.AclError as error:
        sys.exit(str(error))
