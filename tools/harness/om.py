# SPDX-License-Identifier: GPL-2.0 OR MIT
"""Converts ONNX models with atc, and runs them through pyACL. For the tests and the benchmarks."""

import os
import subprocess
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

import numpy as np
import onnx
from numpy.typing import NDArray

import acl
from aclnn import ACL_TYPES, TOOLKIT, allocate, check, copy

Array = NDArray[Any]
DTYPES = {number: dtype for dtype, number in ACL_TYPES.items()}


class ConversionError(Exception):
    """Holds what atc said."""


def atc(*options: str) -> str:
    """Its output. It was built with its sanitizer, if any, and needs none preloaded."""
    environment = {name: value for name, value in os.environ.items() if name != "LD_PRELOAD"}
    done = subprocess.run(
        [TOOLKIT / "bin/atc", *options],
        check=False,
        capture_output=True,
        text=True,
        errors="replace",
        env=environment,
    )
    if done.returncode == 1 and done.stderr.endswith("ATC run failed\n"):
        raise ConversionError(done.stderr)
    if done.returncode:
        raise RuntimeError(f"atc crashed with {done.returncode}: {done.stderr}")
    return done.stdout + done.stderr


def convert(model: onnx.ModelProto | Path, folder: Path, *options: str) -> str:
    """Makes model.om in the folder."""
    if not isinstance(model, Path):
        (folder / "model.onnx").write_bytes(model.SerializeToString())
        model = folder / "model.onnx"
    return atc(
        f"--model={model}",
        "--framework=5",
        f"--output={folder / 'model'}",
        "--soc_version=Ascend910",
        *options,
    )


class Model(ExitStack):
    """A loaded model, with device memory for its inputs and outputs."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.id, code = acl.mdl.load_from_file(str(path))
        check(code)
        self.callback(acl.mdl.unload, self.id)
        self.description = acl.mdl.create_desc()
        self.callback(acl.mdl.destroy_desc, self.description)
        check(acl.mdl.get_desc(self.description, self.id))
        self.inputs, self.input_memory = self.make_dataset("input")
        self.outputs, self.output_memory = self.make_dataset("output")

    def __enter__(self) -> Self:
        return self

    def make_dataset(self, side: str) -> tuple[int, list[int]]:
        dataset, memory = acl.mdl.create_dataset(), []
        self.callback(acl.mdl.destroy_dataset, dataset)
        for index in range(getattr(acl.mdl, f"get_num_{side}s")(self.description)):
            size = getattr(acl.mdl, f"get_{side}_size_by_index")(self.description, index)
            memory.append(allocate(self, size))
            buffer = acl.create_data_buffer(memory[-1], size)
            self.callback(acl.destroy_data_buffer, buffer)
            check(acl.mdl.add_dataset_buffer(dataset, buffer)[1])
        return dataset, memory

    def upload(self, arrays: Sequence[Array], memory: Sequence[int] = ()) -> None:
        for array, address in zip(
            map(np.ascontiguousarray, arrays), memory or self.input_memory, strict=False
        ):
            copy(address, array.ctypes.data, array.nbytes)

    def download(self, memory: Sequence[int] = ()) -> list[Array]:
        results = []
        for index, address in enumerate(memory or self.output_memory):
            shape = acl.mdl.get_cur_output_dims(self.description, index)[0]["dims"]
            results.append(
                np.empty(shape, DTYPES[acl.mdl.get_output_data_type(self.description, index)])
            )
            copy(results[-1].ctypes.data, address, results[-1].nbytes)
        return results

    def __call__(self, *arrays: Array) -> list[Array]:
        self.upload(arrays)
        check(acl.mdl.execute(self.id, self.inputs, self.outputs))
        return self.download()


def run(
    model: onnx.ModelProto | Path, folder: Path, arrays: Sequence[Array], *options: str
) -> list[Array]:
    convert(model, folder, *options)
    with Model(folder / "model.om") as loaded:
        return loaded(*arrays)
