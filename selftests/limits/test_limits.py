# SPDX-License-Identifier: GPL-2.0 OR MIT
"""Each job runs in a process of its own, with a cap on its memory and its CPU time."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest

from aclnn import TOOLKIT
from builder import Builder

MEMORY, SECONDS = 512 << 20, 10
TOP = Path(__file__).parents[2]
PRELUDE = f"""
import acl, ctypes
from acl._library import bind, giving
hccl, operators = (ctypes.CDLL("{TOOLKIT}/lib64/lib" + name + ".so") for name in ("hccl", "opapi"))
acl.rt.set_device(0)
"""


def capped(*command, **environment):
    """The status, the output, and the resident peak in KiB."""
    # Each worker has a stack, which counts as data.
    cpus = ",".join(map(str, sorted(os.sched_getaffinity(0))[:2]))
    command = "taskset", "-c", cpus, "prlimit", f"--data={MEMORY}", f"--cpu={SECONDS}", *command
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, env=os.environ | environment, **pipes) as child:
        output = child.stdout.read().decode()
        _, status, usage = os.wait4(child.pid, 0)
    return os.waitstatus_to_exitcode(status), output, usage.ru_maxrss


def python(code, **environment):
    return capped(sys.executable, "-S", "-c", code, **environment)


def convert(model, folder, *options):
    if not isinstance(model, Path):
        onnx.save(model, folder / "model.onnx")
        model = folder / "model.onnx"
    return capped(
        TOOLKIT / "bin/atc",
        f"--model={model}",
        "--framework=5",
        f"--output={folder}/model",
        "--soc_version=Ascend910",
        *options,
    )


def chain(nodes, shape=(4,)):
    net = Builder()
    x = net.input("x", shape)
    for _ in range(nodes):
        x = net.Softmax(x)
    return net.model(x)


@pytest.fixture
def vast(tmp_path):
    with open(tmp_path / "vast", "wb") as file:
        file.truncate(1 << 36)
    return tmp_path / "vast"


@pytest.fixture
def deep(tmp_path):
    (tmp_path / "deep").write_text('{"a":' * 100_000)
    return tmp_path / "deep"


CALLS = [
    ("acl.init('{vast}')", "10485760"),
    ("acl.init('{deep}')", "depth"),
    ("giving('aclrtBinaryLoadFromFile', 2)('{vast}', None)", "268435456"),
    ("acl.mdl.load_from_file('{vast}')", "not an .om file"),
    ("bind('HcclCommInitClusterInfo', source=hccl)('{vast}', 0, bytes(8))", "1 MiB"),
    ("bind('HcclCommInitClusterInfo', source=hccl)('{deep}', 0, bytes(8))", "depth"),
    ("bind('HcclCommInitAll', source=hccl)(17, bytes(68), bytes(136))", "17"),
    ("acl.rt.malloc(1 << 41, 0)", "out of memory"),
    ("acl.rt.malloc_host(1 << 46)", "memory"),
    ("bind('aclCreateTensor', source=operators)(bytes(8), 1 << 40, 0, None, 0, 2, None, 0, 64)", "limit is 64"),
    ("bind('aclrtLaunchKernel')(kernel, 65536, bytes(8), 8, None)", "65535"),
    ("bind('aclrtLaunchKernel')(kernel, 1, bytes(8), 1 << 40, None)", "4096"),
    ("all(not acl.rt.create_stream()[1] for _ in range(3000))", "2048"),
]  # fmt: skip


@pytest.mark.parametrize(("call", "text"), CALLS)
def test_a_call_past_a_limit(call, text, vast, deep):
    status, output, _ = python(f"""{PRELUDE}
binary = giving('aclrtBinaryLoadFromFile', 2)('{TOP}/selftests/tools/version_1.elf', None)[0]
kernel = giving('aclrtBinaryGetFunction', 2)(binary, 'tiled_matmul')[0]
{call.format(vast=vast, deep=deep)}
print(acl.get_recent_err_msg().splitlines()[0].split(' ', 4)[4])""")
    assert status == 0 and text in output, output


def test_vast_suppressions(vast):
    status, output, _ = python(
        PRELUDE, VDAVINCI_SANITIZE="1", VDAVINCI_SANITIZE_SUPPRESSIONS=str(vast)
    )
    assert status == 125 and "1 MiB" in output, output


def test_models_past_a_limit(vast, deep, tmp_path):
    gears = ",".join(map(str, range(1, 1000)))
    cases = [
        (vast, [], "2 GiB"),
        (chain(1, [2] * 9), [], "8"),
        (chain(1, [1 << 20] * 3), [], "elements"),
        (chain(1, ["N"]), ["--input_shape=x:-1", f"--dynamic_batch_size={gears}"], "100"),
        (chain(1), [f"--fusion_switch_file={deep}"], "depth"),
        *(
            (chain(1), [f"--{option}={vast}"], "1 MiB")
            for option in ("fusion_switch_file", "op_name_map", "op_precision_mode", "tune")
        ),
    ]
    for model, options, text in cases:
        status, output, _ = convert(model, tmp_path, *options)
        assert status == 1 and text in output.split("[ATC] E")[1], output


def test_too_many_nodes(tmp_path):
    """Two bytes each, so the file is small."""
    model = chain(1)
    graph = b"\x0a\x00" * ((1 << 20) + 1)
    size = len(graph)
    length = bytes([size & 127 | 128, size >> 7 & 127 | 128, size >> 14 & 127 | 128, size >> 21])
    model.ClearField("graph")
    (tmp_path / "many.onnx").write_bytes(model.SerializeToString() + b"\x3a" + length + graph)
    status, output, _ = convert(tmp_path / "many.onnx", tmp_path)
    assert status == 1 and "more than 1048576 nodes" in output, output


def weights(count):
    net = Builder()
    return net.model(net.MatMul(net.input("x", [1, 1024]), np.ones((1024, count), np.float32)))


JOBS = {
    "nodes": lambda n, folder: convert(chain(1000 * n), folder),
    "weights": lambda n, folder: convert(weights(512 * n), folder),
    "streams": lambda n, _: python(f"{PRELUDE}assert not any(acl.rt.create_stream()[1] for _ in range({100 * n}))"),
    "allocations": lambda n, _: python(f"{PRELUDE}assert not any(acl.rt.malloc(64, 0)[1] for _ in range({2000 * n}))"),
    "events": lambda n, _: python(f"{PRELUDE}assert not any(acl.rt.record_event(acl.rt.create_event()[0], 0) for _ in range({5000 * n}))"),
}  # fmt: skip


@pytest.mark.parametrize("job", JOBS)
def test_ten_times_the_usual_size(job, tmp_path):
    results = [JOBS[job](scale, tmp_path) for scale in (1, 10)]
    assert [status for status, _, _ in results] == [0, 0], results[1][1]
    assert results[1][2] <= 10 * results[0][2]
