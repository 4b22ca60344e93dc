# SPDX-License-Identifier: GPL-2.0 OR MIT
"""The examples' kernels against the built-in operators: templates.py EXAMPLES-FOLDER"""

import struct
import sys
from contextlib import ExitStack
from ctypes import byref, c_size_t, c_void_p
from dataclasses import replace

import aclnn
from aclnn import Tensor, check, library
from timing import Run, compare, missed, prepare, random, verdict

BLOCKS = 64
TARGET = 0.95


def example(name: str, *words: int) -> Run:
    binary, kernel, args = c_void_p(), c_void_p(), struct.pack(f"{len(words)}q", *words)
    check(
        library.aclrtBinaryLoadFromFile(f"{sys.argv[1]}/{name}.elf".encode(), None, byref(binary))
    )
    check(library.aclrtBinaryGetFunction(binary, name.encode(), byref(kernel)))

    def run() -> None:
        check(library.aclrtLaunchKernel(kernel, BLOCKS, args, c_size_t(len(args)), None))
        aclnn.synchronise()

    return run


def linear(owner: ExitStack, m: int, n: int, k: int) -> None:
    x, weight, bias, y = (
        Tensor.upload(owner, random(*shape)) for shape in ((m, k), (k, n), (n,), (m, n))
    )
    words = *(tensor.address for tensor in (x, weight, bias, y)), m, n, k
    addmm, gelu = prepare(owner, "Addmm", bias, x, weight, 1, 1, y, 0), prepare(owner, "Gelu", y, y)

    def both() -> None:
        addmm()
        gelu()

    times = compare(
        [example("linear_gelu", *words, 0), addmm, example("linear_gelu", *words, 1), both]
    )
    verdict(f"matmul with bias, {m} x {n} x {k}", times[1] / times[0], TARGET)
    verdict(f"matmul with bias and GELU, {m} x {n} x {k}", times[3] / times[2], TARGET)


def attention(owner: ExitStack, heads: int, length: int) -> None:
    q, k, v, out = (Tensor.upload(owner, random(1, heads, length, 64)) for _ in range(4))
    table = Tensor.upload(owner, random(heads, 2 * length - 1))
    bias = replace(
        table,
        shape=(1, heads, length, length),
        strides=(0, 2 * length - 1, -1, 1),
        offset=length - 1,
    )
    own, built_in = compare(
        [
            example(
                "relative_attention",
                *(tensor.address for tensor in (q, k, v, out, table)),
                heads,
                length,
            ),
            prepare(owner, "ExtAttention", q, k, v, bias, None, 0.125, False, False, out),
        ]
    )
    verdict(f"attention with a relative bias, length {length}", built_in / own, TARGET)


def main() -> int:
    aclnn.open_device()
    with ExitStack() as owner:
        linear(owner, 512, 3072, 768)
        linear(owner, 1000, 1000, 1000)
        attention(owner, 8, 512)
        attention(owner, 8, 2000)
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())
