# SPDX-License-Identifier: GPL-2.0 OR MIT
"""Writes ONNX graphs in a few lines."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
from numpy.typing import DTypeLike
from onnx import helper, numpy_helper


class Builder:
    """`builder.Relu(x)` adds that node and returns its output's name. Numbers and arrays become constants."""

    def __init__(self, rng: np.random.Generator | None = None, opset: int = 17) -> None:
        self.rng = rng or np.random.default_rng(0)
        self.opset = opset
        self.nodes: list[onnx.NodeProto] = []
        self.inputs: list[onnx.ValueInfoProto] = []
        self.constants: list[onnx.TensorProto] = []

    def input(self, name: str, shape: Sequence[int | str], dtype: DTypeLike = np.float32) -> str:
        self.inputs.append(
            helper.make_tensor_value_info(
                name, helper.np_dtype_to_tensor_dtype(np.dtype(dtype)), shape
            )
        )
        return name

    def constant(self, value: Any) -> str:
        if isinstance(value, str):
            return value
        array = np.asarray(value)
        array = array.astype(np.float32) if array.dtype == np.float64 else array
        self.constants.append(numpy_helper.from_array(array, f"c{len(self.constants)}"))
        return self.constants[-1].name

    def weights(self, *shape: int, terms: int = 1) -> str:
        """So that a sum of that many terms keeps its input's size."""
        return self.constant(self.rng.standard_normal(shape) / np.sqrt(terms))

    def __getattr__(self, kind: str) -> Any:
        def add(*inputs: Any, outputs: int = 1, **attributes: Any) -> str | list[str]:
            name = f"{kind}{len(self.nodes)}"
            names = [f"{name}_{i}" for i in range(outputs)]
            self.nodes.append(
                helper.make_node(kind, list(map(self.constant, inputs)), names, name, **attributes)
            )
            return names[0] if outputs == 1 else names

        return add

    def model(self, *outputs: str, dtype: DTypeLike = np.float32) -> onnx.ModelProto:
        element = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        declared = [helper.make_tensor_value_info(name, element, None) for name in outputs]
        graph = helper.make_graph(self.nodes, "graph", self.inputs, declared, self.constants)
        return helper.make_model(
            graph, opset_imports=[helper.make_opsetid("", self.opset)], ir_version=10
        )
