# SPDX-License-Identifier: GPL-2.0 OR MIT
"""Writes the inputs that the fuzzers start from, into a folder for each."""

import json
import shutil
import sys
import tempfile
import warnings
from collections import Counter
from pathlib import Path

import numpy as np
from onnx.backend.test.loader import load_model_tests

import om
from builder import Builder
from test_nodes import with_constants
from test_passes import random_graph

SERVER = {"server_id": "10.0.0.1", "device": [{"rank_id": "0", "host_port": "60001"}]}
TEXTS = [
    "r" + json.dumps({"status": "completed", "server_count": "2", "server_list": [SERVER, {"host_ip": "::1", "device": [{"rank_id": 1}]}]}, indent=1),
    'w{"host_ip": ["10.0.0.1", "fe80::1"]}',
    'c\ufeff{"dump": {}}',
    "s# known\r\nrace:kernel_*\n*:main.c:12",
    "e0,1\n2\n64\nAscend310P3\nbaseline\n1\n1",
    "fALL=false\r\nWinograd = on # fast",
    'f{"Switch": {"GraphFusion": {"GELU": "off", "ALL": true}}}',
    "nmy::Conv:Conv\n",
    "p[ByOpType]\nConv=high_precision\n[ByNodeName]\nRelu1=high_performance",
    "bimage:-1,4,4,4\n1,2\nRelu1:0\nFP16",
    "iimage:1,4,-1,-1\n4,4;5,6\nRelu1:0\nRelu1:0:INT8",
    "dimage:-1,4,-1,4\n1,4;2,3\nConv0:0;Relu1:0\nFP32",
]  # fmt: skip


def small_nodes():
    """A few of ONNX's tests for each type of node."""
    seen = Counter()
    with warnings.catch_warnings(action="ignore"):
        cases = load_model_tests(kind="node")
    for case in cases:
        model, _ = with_constants(case)
        kind = tuple(node.op_type for node in model.graph.node[:3])
        if model.ByteSize() < 4096 and seen[kind] < 3:
            seen[kind] += 1
            yield case.name, model


def main(seeds, scratch):
    for target in ("code", "elf", "om", "onnx", "text"):
        (seeds / target).mkdir(parents=True)
    graphs = ((f"graph{seed}", random_graph(np.random.default_rng(seed))[0]) for seed in range(100))
    for name, model in [*small_nodes(), *graphs]:
        if model.ByteSize() < 16384:
            (seeds / "onnx" / name).write_bytes(model.SerializeToString())

    net = Builder()
    image = net.input("image", ["N", 4, "H", "W"])
    gears = net.model(net.Relu(net.Conv(image, np.ones((16, 4, 3, 3)), pads=[1] * 4)))
    (seeds / "gears.onnx").write_bytes(gears.SerializeToString())
    for number, options in enumerate(
        [
            ["--input_shape=image:1,4,4,4", f"--tune={scratch / 'tuning'}"],
            ["--input_shape=image:-1,4,4,4", "--dynamic_batch_size=1,2"],
            ["--input_shape=image:1,4,-1,-1", "--dynamic_image_size=4,4;5,6"],
            ["--input_shape=image:-1,4,-1,4", "--dynamic_dims=1,4;2,3"],
        ]
    ):
        om.convert(gears, scratch, *options)
        shutil.copy(scratch / "model.om", seeds / "om" / str(number))
    shutil.copy("selftests/models/version_1.om", seeds / "om")

    for number, text in enumerate([*TEXTS, "t" + (scratch / "tuning").read_text()]):
        (seeds / "text" / str(number)).write_text(text)
    for kernel in [Path("selftests/tools/version_1.elf"), *Path("build/examples").glob("*.elf")]:
        shutil.copy(kernel, seeds / "elf")
        # The code follows the headers.
        for start in range(0x120, 0x1120, 0x200):
            code = kernel.read_bytes()[start : start + 0x200]
            (seeds / "code" / f"{kernel.stem}{start}").write_bytes(b"\2" + code)


with tempfile.TemporaryDirectory() as folder:
    main(Path(sys.argv[1]), Path(folder))
