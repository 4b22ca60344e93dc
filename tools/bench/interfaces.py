# SPDX-License-Identifier: GPL-2.0 OR MIT
"""What Python and the command line add: small and large jobs, each beside its nearest peer."""

import subprocess
import sys
import tempfile
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import numpy as np
import onnxruntime

import acl
import aclnn
import amla
import om
from builder import Builder
from peers import Node, run_with_peer
from timing import Run, compare, random


def show(title: str, ours: Run, peer: Run, seconds: float = 0.02) -> None:
    own, other = compare([ours, peer], seconds)
    print(f"{title:58}{own * 1e6:10.1f}{other * 1e6:10.1f} us{other / own:7.2f}", flush=True)


def command(*words: str | Path) -> Run:
    return partial(subprocess.run, words, check=True, capture_output=True)


def copies(owner: ExitStack) -> None:
    for size in 1000, 100_000, 30_000_000:
        source, target = np.ones(size, np.uint8), np.ones(size, np.uint8)
        upload = (aclnn.allocate(owner, size), size, source.ctypes.data, size, 1)
        show(
            f"acl.rt.memcpy of {size} bytes, against NumPy's",
            partial(acl.rt.memcpy, *upload),
            partial(np.copyto, target, source),
        )


def products() -> None:
    with amla.Context() as context:
        for m, k, n in (5, 40, 23), (300, 700, 500):
            a, b = ((random(*shape) * 100).astype(np.int8) for shape in ((m, k), (k, n)))
            show(
                f"amla of {m} x {n} x {k}, against MatMulInteger",
                partial(context.mm, a, b),
                run_with_peer(Node("MatMulInteger", [a, b]))[0],
            )


def small_model(owner: ExitStack, folder: Path) -> None:
    net, x = Builder(), random(1, 20)
    hidden = net.Relu(net.MatMul(net.input("x", x.shape), net.weights(20, 50)))
    om.convert(net.model(net.Softmax(net.MatMul(hidden, net.weights(50, 10)))), folder)
    session = onnxruntime.InferenceSession(folder / "model.onnx")
    model = owner.enter_context(om.Model(folder / "model.om"))
    model(x)
    show(
        "acl.mdl.execute of two small layers, against a session",
        partial(acl.mdl.execute, model.id, model.inputs, model.outputs),
        partial(session.run, None, {"x": x}),
    )
    show(
        "atc on it, against a process that makes a session",
        partial(om.convert, folder / "model.onnx", folder),
        command(
            sys.executable,
            "-c",
            f"import onnxruntime as o; o.InferenceSession('{folder}/model.onnx')",
        ),
        0.2,
    )


def tools(examples: Path, folder: Path) -> None:
    tool, source = (
        aclnn.TOOLKIT / "bin",
        Path(__file__).resolve().parents[2] / "examples/kernels/linear_gelu.c",
    )
    native = [
        "clang-22",
        "--target=riscv64",
        "-O2",
        "-std=gnu23",
        "-ffreestanding",
        "-c",
        f"-I{aclnn.TOOLKIT}/device/include",
    ]
    show(
        "npu-cc, against clang without a link",
        command(tool / "npu-cc", source, "-o", folder / "k.elf"),
        command(*native, source, "-o", folder / "k.o"),
        0.2,
    )
    program = examples / "overlap"
    show(
        "npu-sanitize on a short program, against the program",
        command(tool / "npu-sanitize", program),
        command(program),
        0.1,
    )
    show(
        "msprof on it, likewise",
        command(tool / "msprof", f"--output={folder}", program),
        command(program),
        0.1,
    )


def main() -> None:
    aclnn.open_device()
    print(f"{'':58}{'ours':>10}{'peer':>10}   {'ratio':>7}")
    with ExitStack() as owner, tempfile.TemporaryDirectory() as folder:
        copies(owner)
        products()
        small_model(owner, Path(folder))
        tools(Path(sys.argv[1]), Path(folder))


if __name__ == "__main__":
    main()
