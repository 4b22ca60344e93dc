# SPDX-License-Identifier: GPL-2.0 OR MIT
"""Each job runs in a process of its own, with a cap on its memory and its CPU time."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import helper

from aclnn import TOOLKIT
from builder import Builder

MEMORY, SECONDS = 512 << 20, 10
TOP = Path(__file__).parents[2]
PRELUDE = f"""
import acl, ctypes
from acl._library import bind, giving, number
hccl, operators, layers = (ctypes.CDLL("{TOOLKIT}/lib64/lib" + name + ".so") for name in ("hccl", "opapi", "vdtf"))
acl.rt.set_device(0)
"""
# What the calls below work on. A tensor's elements all lie in one place, so any size fits.
THINGS = f"""
import struct
binary = giving('aclrtBinaryLoadFromFile', 2)('{TOP}/selftests/tools/version_1.elf', None)[0]
kernel = giving('aclrtBinaryGetFunction', 2)(binary, 'tiled_matmul')[0]
memory, stream = acl.rt.malloc(64, 0)[0], acl.rt.create_stream()[0]
F32, I64 = 0, 9

def words(*values):
    return (ctypes.c_int64 * len(values))(*values)

def tensor(*shape, kind=F32, strides=True):
    strides = words(*[0] * len(shape)) if strides is True else strides
    return number('aclCreateTensor', operators)(words(*shape), len(shape), kind, strides, 0, 2, None, 0, memory)

def result(*shape, kind=F32):
    return tensor(*shape, kind=kind, strides=None)

def plan(name, *values):
    bind('aclnn' + name + 'GetWorkspaceSize', operators)(*values, words(0), words(0))

def attend(*tensors):
    handles = [*map(ctypes.c_void_p, tensors)]
    operators.aclnnExtAttentionGetWorkspaceSize(*handles[:3], None, None, ctypes.c_double(1), 0, 0, handles[3], words(0), words(0))

def export():
    key = bytes(65)
    bind('aclrtIpcMemGetExportKey')(memory, 8, key, 65, 0)
    return key

def capture_streams(count):
    event = acl.rt.create_event()[0]
    bind('aclmdlRICaptureBegin')(stream, 0) or acl.rt.record_event(event, stream)
    any(acl.rt.stream_wait_event(acl.rt.create_stream()[0], event) for _ in range(count))

def capture_group(tasks):
    bind('aclmdlRICaptureBegin')(stream, 0) or bind('aclmdlRICaptureTaskGrpBegin')(stream)
    any(acl.rt.memset_async(memory, 8, 0, 8, stream) for _ in range(tasks))
    giving('aclmdlRICaptureTaskGrpEnd', 1)(stream)

def map_often(count, size=2 << 20):
    base, map_block = giving('aclrtReserveMemAddress', 0)(count * size, 0, None, 0)[0], bind('aclrtMapMem')
    block = giving('aclrtMallocPhysical', 0)(size, struct.pack('8I', 0, 0, 4, 0, 1, 0, 0, 0), 0)[0]
    any(map_block(base + i * size, size, 0, block, 0) for i in range(count))

def layer(hidden=32, width=32, heads=1, head_size=0):
    config = struct.pack('6I2fQ4IQ', hidden, width, heads, 0, head_size, 0, 1e-5, 100, 0, 0, 1, 16, 0, 0)
    zeros = (ctypes.c_float * 1024)()
    weights = words(0, *[ctypes.addressof(zeros) * (i not in (1, 7)) for i in range(11)])
    handle = words(0)
    bind('vdtfCreateLayer', layers)(config, weights, handle)
    return handle[0]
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


def sum_of(inputs):
    net = Builder()
    return net.model(net.Sum(*(net.input(f"x{i}", [1]) for i in range(inputs))))


def nested_functions(depth):
    """Each calls the next twice, so that no quick refusal is an accident."""
    model, opsets = chain(1), [helper.make_opsetid("", 17), helper.make_opsetid("own", 1)]
    for level in range(depth):
        kind, domain = (f"f{level + 1}", "own") if level + 1 < depth else ("Relu", "")
        body = [helper.make_node(kind, [a], [b], domain=domain) for a, b in ("xt", "ty")]
        model.functions.append(helper.make_function("own", f"f{level}", ["x"], ["y"], body, opsets))
    model.graph.node[0].op_type, model.graph.node[0].domain = "f0", "own"
    model.opset_import.append(opsets[1])
    return model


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
    ("map_often(1_100_000)", "1048576"),
    ("any(giving('aclrtBinaryLoadFromFile', 2)('{elf}', None)[1] for _ in range(5000))", "4096"),
    ("bind('aclrtIpcMemSetImportPid')(export(), bytes(4), 1 << 40)", "4096"),
    ("capture_streams(100)", "64 streams"),
    ("capture_group(300_000)", "1024 MiB"),
    ("plan('Abs', tensor(*[2] * 9), result(*[2] * 9))", "limit is 8"),
    ("plan('Cat', number('aclCreateTensorList', operators)(words(*[tensor(1)] * 70_000), 70_000), 0, result(70_000))", "65536"),
    ("plan('IndexSelect', tensor(1 << 33), 0, tensor(1, kind=I64), result(1))", "2^32"),
    ("plan('Sort', tensor(1 << 32), 1, 0, 0, result(1 << 32), result(1 << 32, kind=I64))", "2^31"),
    ("attend(*[tensor(1, 1, 1, 1025)] * 3, result(1, 1, 1, 1025))", "1024"),
    ("bind('HcclBatchSendRecv', hccl)(bytes(32), 1 << 31, None, None)", "65537"),
    ("layer(heads=257)", "256"),
    ("layer(head_size=258)", "256"),
    ("layer(hidden=1 << 31)", "65536"),
    ("layer(width=1 << 31)", "65536"),
    ("bind('vdtfRunLayer', layers)(layer(), words(0, 20_000), 1, acl.rt.malloc(20_000 * 128, 0)[0], None)", "960 pages"),
]  # fmt: skip


@pytest.mark.parametrize(("call", "text"), CALLS)
def test_a_call_past_a_limit(call, text, vast, deep):
    status, output, _ = python(f"""{PRELUDE}{THINGS}
{call.format(vast=vast, deep=deep, elf=TOP / "selftests/tools/version_1.elf")}
print(acl.get_recent_err_msg().splitlines()[0].split(' ', 4)[4])""")
    assert status == 0 and text in output, output


@pytest.mark.parametrize(
    ("variable", "value", "text"),
    [("VDAVINCI_DEVICES", "17", "16"), ("VDAVINCI_MEMORY_MB", "1048577", "1048576")],
)
def test_a_setting_past_a_limit(variable, value, text):
    status, output, _ = python(f"{PRELUDE}print(acl.get_recent_err_msg())", **{variable: value})
    assert status == 0 and text in output.split("expected")[1].splitlines()[0], output


def test_a_vast_list_of_hosts(vast):
    status, output, _ = python(
        f"{PRELUDE}bind('HcclGetRootInfo', hccl)(bytes(4108)); print(acl.get_recent_err_msg())",
        HCCL_IF_IP="127.0.0.1",
        HCCL_WHITELIST_FILE=str(vast),
    )
    assert status == 0 and "1 MiB" in output, output


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ('void f(void) { asm(".fill 1100000, 4, 0x13"); }', "4 MiB"),
        ('const char c[17 << 20] = "x"; void f(const char **p) { *p = c; }', "16 MiB"),
        ("char s[1 << 20]; void f(char **p) { *p = s; }", "896 KiB"),
    ],
)
def test_a_kernel_past_a_limit(source, text, tmp_path):
    (tmp_path / "k.c").write_text(source)
    status, output, _ = capped(TOOLKIT / "bin/npu-cc", tmp_path / "k.c", "-o", tmp_path / "k.elf")
    assert status and text in output, output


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
        (sum_of(5000), [], "4096"),
        (nested_functions(40), [], "32 deep"),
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
