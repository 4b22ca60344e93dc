# SPDX-License-Identifier: GPL-2.0 OR MIT
"""The networks that the tests and the benchmarks convert.

ResNet-50 and MiniLM have their trained weights. MobileNetV3 and YOLOv5s are the published
architectures with seeded random ones.
"""

import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnxruntime import quantization

from builder import Builder

Feed = dict[str, NDArray[Any]]
TOKENS = 128


class Layers(Builder):
    """An image is its name and its channels."""

    def convolve(
        self,
        x: tuple[str, int],
        outputs: int,
        size: int = 1,
        stride: int = 1,
        groups: int = 1,
        activation: str = "",
        gain: float = 1,
    ) -> tuple[str, int]:
        name, channels = x
        terms = channels // groups * size * size
        weights = (
            self.rng.standard_normal((outputs, channels // groups, size, size))
            * gain
            / np.sqrt(terms)
        )
        name = self.Conv(
            name,
            weights,
            self.weights(outputs, terms=100),
            strides=[stride] * 2,
            pads=[(size - 1) // 2] * 4,
            group=groups,
        )
        if activation == "SiLU":
            return self.Mul(name, self.Sigmoid(name)), outputs
        return getattr(self, activation)(name) if activation else name, outputs


def mobilenet_v3() -> onnx.ModelProto:
    """The large one."""
    # The window, the expanded and the output channels, those of the squeeze, and the stride.
    blocks = [
        (3, 16, 16, 0, 1), (3, 64, 24, 0, 2), (3, 72, 24, 0, 1), (5, 72, 40, 24, 2), (5, 120, 40, 32, 1),
        (5, 120, 40, 32, 1), (3, 240, 80, 0, 2), (3, 200, 80, 0, 1), (3, 184, 80, 0, 1), (3, 184, 80, 0, 1),
        (3, 480, 112, 120, 1), (3, 672, 112, 168, 1), (5, 672, 160, 168, 2), (5, 960, 160, 240, 1), (5, 960, 160, 240, 1),
    ]  # fmt: skip
    net = Layers()
    x = net.convolve((net.input("input", ["N", 3, 224, 224]), 3), 16, 3, 2, activation="HardSwish")
    for number, (size, expanded, outputs, squeezed, stride) in enumerate(blocks):
        activation = "Relu" if number < 6 else "HardSwish"
        y = net.convolve(x, expanded, activation=activation, gain=1.5) if expanded != x[1] else x
        y = net.convolve(y, expanded, size, stride, expanded, activation, gain=1.5)
        if squeezed:
            gate = net.convolve(
                (net.GlobalAveragePool(y[0]), expanded), squeezed, activation="Relu"
            )
            y = (
                net.Mul(y[0], net.HardSigmoid(net.convolve(gate, expanded)[0], alpha=1 / 6)),
                expanded,
            )
        y = net.convolve(y, outputs)
        x = (net.Add(y[0], x[0]), outputs) if stride == 1 and outputs == x[1] else y
    features = net.Flatten(net.GlobalAveragePool(net.convolve(x, 960, activation="HardSwish")[0]))
    features = net.HardSwish(
        net.Gemm(features, net.weights(1280, 960, terms=960), net.weights(1280), transB=1)
    )
    return net.model(
        net.Gemm(
            features, net.weights(1000, 1280, terms=1280), net.weights(1000, terms=100), transB=1
        )
    )


class Yolo(Layers):
    def unit(
        self, x: tuple[str, int], outputs: int, size: int = 1, stride: int = 1
    ) -> tuple[str, int]:
        return self.convolve(x, outputs, size, stride, activation="SiLU", gain=1.4)

    def join(self, *parts: tuple[str, int]) -> tuple[str, int]:
        return self.Concat(*(name for name, _ in parts), axis=1), sum(
            channels for _, channels in parts
        )

    def stage(
        self, x: tuple[str, int], outputs: int, repeats: int, residual: bool
    ) -> tuple[str, int]:
        y = self.unit(x, outputs // 2)
        for _ in range(repeats):
            z = self.unit(self.unit(y, y[1]), y[1], 3)
            y = (self.Add(y[0], z[0]), y[1]) if residual else z
        return self.unit(self.join(y, self.unit(x, outputs // 2)), outputs)

    def enlarge(self, x: tuple[str, int]) -> tuple[str, int]:
        return self.Resize(
            x[0],
            "",
            [1.0, 1, 2, 2],
            coordinate_transformation_mode="asymmetric",
            nearest_mode="floor",
        ), x[1]

    def detect(self, x: tuple[str, int], stride: int, anchors: list[int]) -> str:
        side = 640 // stride
        y = self.Reshape(self.convolve(x, 255)[0], [-1, 3, 85, side, side])
        centre, extent, scores = self.Split(
            self.Sigmoid(self.Transpose(y, perm=[0, 1, 3, 4, 2])), [2, 2, 81], axis=4, outputs=3
        )
        grid = np.stack(np.meshgrid(np.arange(side), np.arange(side)), -1) - 0.5
        centre = self.Mul(self.Add(self.Mul(centre, 2.0), grid), float(stride))
        extent = self.Mul(
            self.Pow(self.Mul(extent, 2.0), 2.0), np.reshape(anchors, (3, 1, 1, 2)) * 1.0
        )
        return str(
            self.Reshape(self.Concat(centre, extent, scores, axis=4), [-1, 3 * side * side, 85])
        )


def yolov5s() -> onnx.ModelProto:
    net = Yolo()
    x = net.unit((net.input("input", ["N", 3, 640, 640]), 3), 32, 6, 2)
    levels = []
    for channels, repeats in ((64, 1), (128, 2), (256, 3), (512, 1)):
        x = net.stage(net.unit(x, channels, 3, 2), channels, repeats, True)
        levels.append(x)
    pools = [net.unit(x, 256)]
    for _ in range(3):
        pools.append((net.MaxPool(pools[-1][0], kernel_shape=[5, 5], pads=[2] * 4), 256))
    coarse = net.unit(net.unit(net.join(*pools), 512), 256)
    middle = net.unit(net.stage(net.join(net.enlarge(coarse), levels[2]), 256, 1, False), 128)
    small = net.stage(net.join(net.enlarge(middle), levels[1]), 128, 1, False)
    medium = net.stage(net.join(net.unit(small, 128, 3, 2), middle), 256, 1, False)
    large = net.stage(net.join(net.unit(medium, 256, 3, 2), coarse), 512, 1, False)
    boxes = (
        net.detect(small, 8, [10, 13, 16, 30, 33, 23]),
        net.detect(medium, 16, [30, 61, 62, 45, 59, 119]),
        net.detect(large, 32, [116, 90, 156, 198, 373, 326]),
    )
    return net.model(net.Concat(*boxes, axis=1))


def downloads() -> Path:
    script = Path(__file__).parents[1] / "setup/download"
    return Path(
        subprocess.run(
            [script, "models"], stdout=subprocess.PIPE, text=True, check=True
        ).stdout.strip()
    )


def feed_for(name: str, batch: int, seed: int = 0) -> Feed:
    rng = np.random.default_rng(seed)
    if name != "MiniLM":
        side = 640 if name == "YOLOv5s" else 224
        return {"input": rng.standard_normal((batch, 3, side, side), np.float32)}
    mask = np.arange(TOKENS) < rng.integers(TOKENS // 2, TOKENS, (batch, 1))
    ids = rng.integers(1000, 30000, (batch, TOKENS))
    return {
        "input_ids": ids * mask,
        "attention_mask": mask.astype(np.int64),
        "token_type_ids": 0 * ids,
    }


def shape_option(feed: Feed) -> str:
    return "--input_shape=" + ";".join(
        f"{name}:{','.join(map(str, array.shape))}" for name, array in feed.items()
    )


def quantise(source: Path, target: Path, feeds: list[Feed], **options: Any) -> None:
    """With ONNX Runtime's own tool: U8 activations, and I8 weights with a scale for each channel."""

    class Calibration:
        remaining = iter(feeds)

        def get_next(self) -> Feed | None:
            return next(self.remaining, None)

    defaults = {"per_channel": True, "activation_type": quantization.QuantType.QUInt8}
    quantization.quantize_static(source, target, Calibration(), **defaults | options)


def resnet50_int8(folder: Path) -> Path:
    path = folder / "resnet50_int8.onnx"
    # This folds the batch norms.
    quantization.quant_pre_process(downloads() / "resnet50.onnx", path, skip_symbolic_shape=True)
    quantise(path, path, [feed_for("ResNet-50", 1, seed) for seed in range(2)])
    return path


def saved(make: Callable[[], onnx.ModelProto]) -> Callable[[Path], Path]:
    def save(folder: Path) -> Path:
        path = folder / f"{make.__name__}.onnx"
        onnx.save(make(), path)
        return path

    return save


# Each gives the path of its file, which it may write in the folder.
NETWORKS: dict[str, Callable[[Path], Path]] = {
    "ResNet-50": lambda _: downloads() / "resnet50.onnx",
    "MobileNetV3": saved(mobilenet_v3),
    "YOLOv5s": saved(yolov5s),
    "MiniLM": lambda _: downloads() / "minilm.onnx",
}
