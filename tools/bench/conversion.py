# SPDX-License-Identifier: GPL-2.0 OR MIT
"""How long atc takes, and a load."""

import sys
import tempfile
from functools import partial
from pathlib import Path

import onnx
import onnxruntime

import aclnn
import networks
import om
import timing
from builder import Builder


def chain_of(nodes: int) -> onnx.ModelProto:
    """Residual blocks of five nodes."""
    net = Builder()
    x = net.input("x", [8, 16])
    for _ in range(nodes // 5):
        y = net.Relu(net.Add(net.MatMul(x, net.weights(16, 16)), net.weights(16)))
        x = net.Softmax(net.Add(x, y))
    return net.model(x)


def fan_of(nodes: int) -> onnx.ModelProto:
    """Branches of two nodes, whose results are all live at once."""
    net = Builder()
    x = net.input("x", [8, 16])
    return net.model(
        net.Concat(*(net.Transpose(net.Add(x, float(i))) for i in range(nodes // 2)), axis=0)
    )


def main() -> None:
    aclnn.open_device()
    with tempfile.TemporaryDirectory() as temporary:
        folder, path = Path(temporary), networks.downloads() / "resnet50.onnx"
        (converting,) = timing.compare(
            [partial(om.convert, path, folder, "--input_shape=input:1,3,224,224")]
        )
        ours, peer = timing.compare(
            [
                lambda: om.Model(folder / "model.om").close(),
                partial(onnxruntime.InferenceSession, path),
            ]
        )
        print(
            f"ResNet-50: converted in {converting:.2f} s; loaded in {ours * 1e3:.0f} ms, and by the peer in {peer * 1e3:.0f}"
        )
        timing.verdict("2 s over converting ResNet-50", 2 / converting, 1)
        timing.verdict("loading ResNet-50", peer / ours, 1)
        for make in (chain_of, fan_of):
            seconds = []
            for nodes in (5000, 50000):
                onnx.save(make(nodes), folder / "graph.onnx")
                seconds.append(
                    timing.time_runs(partial(om.convert, folder / "graph.onnx", folder), 1)
                )
            print(
                f"{make.__name__}: 5,000 nodes in {seconds[0]:.2f} s, and 50,000 in {seconds[1]:.2f}"
            )
            timing.verdict(
                f"{make.__name__}, nodes per second at 50,000 over those at 5,000",
                10 * seconds[0] / seconds[1],
                0.67,
            )
    sys.exit(bool(timing.missed))


if __name__ == "__main__":
    main()
