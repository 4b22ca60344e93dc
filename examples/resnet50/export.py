# SPDX-License-Identifier: GPL-2.0 OR MIT
"""Writes resnet50.onnx and labels.txt, from the weights of timm/resnet50.a1_in1k (Apache-2.0).

pip install huggingface_hub onnx safetensors; python3 export.py [FOLDER]
"""

import json
import sys
from pathlib import Path
from typing import Any

import onnx
from huggingface_hub import hf_hub_download
from onnx import helper, numpy_helper
from safetensors.numpy import load_file


def export() -> onnx.ModelProto:
    weights = load_file(hf_hub_download("timm/resnet50.a1_in1k", "model.safetensors"))
    nodes: list[onnx.NodeProto] = []

    def add(kind: str, name: str, *inputs: str, **attributes: Any) -> str:
        nodes.append(helper.make_node(kind, inputs, [name], name, **attributes))
        return name

    def convolve(x: str, name: str, norm: str, stride: int = 1) -> str:
        size = weights[f"{name}.weight"].shape[-1]
        x = add("Conv", name, x, f"{name}.weight", strides=[stride] * 2, pads=[size // 2] * 4)
        statistics = (
            f"{norm}.{part}" for part in ("weight", "bias", "running_mean", "running_var")
        )
        return add("BatchNormalization", norm, x, *statistics)

    x = add("Relu", "act1", convolve("input", "conv1", "bn1", 2))
    x = add("MaxPool", "maxpool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    for stage, blocks in enumerate((3, 4, 6, 3), 1):
        for block in range(blocks):
            name, stride = f"layer{stage}.{block}", 2 if stage > 1 and not block else 1
            y = add("Relu", f"{name}.act1", convolve(x, f"{name}.conv1", f"{name}.bn1"))
            y = add("Relu", f"{name}.act2", convolve(y, f"{name}.conv2", f"{name}.bn2", stride))
            y = convolve(y, f"{name}.conv3", f"{name}.bn3")
            if not block:
                x = convolve(x, f"{name}.downsample.0", f"{name}.downsample.1", stride)
            x = add("Relu", f"{name}.act3", add("Add", f"{name}.add", y, x))
    x = add("Flatten", "flatten", add("GlobalAveragePool", "pool", x))
    add("Gemm", "output", x, "fc.weight", "fc.bias", transB=1)

    used = {name for node in nodes for name in node.input}
    graph = helper.make_graph(
        nodes,
        "resnet50",
        [helper.make_tensor_value_info("input", onnx.TensorProto.FLOAT, ["N", 3, 224, 224])],
        [helper.make_tensor_value_info("output", onnx.TensorProto.FLOAT, ["N", 1000])],
        [numpy_helper.from_array(array, name) for name, array in weights.items() if name in used],
    )
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)


def main() -> None:
    folder = Path(sys.argv[1] if len(sys.argv) > 1 else ".")
    # This one's description names ImageNet's classes.
    description = Path(hf_hub_download("microsoft/resnet-50", "config.json"))
    names = json.loads(description.read_text())["id2label"]
    (folder / "labels.txt").write_text("".join(f"{names[str(i)]}\n" for i in range(len(names))))
    onnx.save(export(), folder / "resnet50.onnx")


if __name__ == "__main__":
    main()
