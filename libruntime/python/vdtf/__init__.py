# SPDX-License-Identifier: GPL-2.0 OR MIT
"""LLaMA-style decoder layers with a paged KV cache, on one device or several. See vdtf/vdtf.h."""

import ctypes
from collections.abc import Mapping, Sequence
from ctypes import byref, c_float, c_int, c_uint32, c_uint64, c_void_p
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

import acl
from acl._library import bind

from ._devices import CacheFullError, Devices, Hidden, borrow, check, download, give_back, library

__all__ = ["CacheFullError", "Config", "Devices", "Head", "Hidden", "TransformerLayer", "Weights"]

FloatType = Literal["fp32", "fp16", "bf16"]
_TYPES = {"fp32": 0, "fp16": 1, "bf16": 27, "int8": 2, "int4": 29}
_NORMS = {"rms": 0, "layer": 1}
_ON_DEVICE = 3
_calls = {
    name: bind(f"vdtf{name}", library)
    for name in (
        "CreateLayer",
        "RunLayer",
        "SharePrefix",
        "Truncate",
        "GetLength",
        "GetFreePages",
        "DestroyLayer",
        "CreateHead",
        "RunHead",
        "DestroyHead",
    )
}


def _call(name: str, *values: Any) -> None:
    check(_calls[name](*values))


@dataclass(frozen=True)
class Config:
    hidden_size: int
    intermediate_size: int
    heads: int
    kv_heads: int | None = None
    head_size: int | None = None
    norm: Literal["rms", "layer"] = "rms"
    epsilon: float = 1e-5
    rope_base: float = 10000.0
    rope_frequencies: Sequence[float] | None = None
    weight_type: FloatType | Literal["int8", "int4"] = "fp32"
    cache_pages: int = 0  # without any, each call has whole sequences
    page_size: int = 128
    cache_type: FloatType = "fp32"


@dataclass(frozen=True)
class Weights:
    """A matrix has a row for each output, as in PyTorch."""

    attention_norm: ArrayLike
    query: ArrayLike
    key: ArrayLike
    value: ArrayLike
    output: ArrayLike
    mlp_norm: ArrayLike
    gate: ArrayLike
    up: ArrayLike
    down: ArrayLike
    attention_norm_bias: ArrayLike | None = None
    mlp_norm_bias: ArrayLike | None = None


class _Config(ctypes.Structure):
    _fields_ = (
        ("sizes", c_uint32 * 5),
        ("norm", c_int),
        ("epsilon", c_float),
        ("rope_base", c_float),
        ("rope_frequencies", ctypes.POINTER(c_float)),
        ("weight_type", c_int),
        ("cache_pages", c_uint32),
        ("page_size", c_uint32),
        ("cache_type", c_int),
        ("comm", c_void_p),
    )


class _Sequence(ctypes.Structure):
    _fields_ = (("id", c_uint64), ("tokens", c_uint32))


def _choose(choices: Mapping[str, int], name: str) -> int:
    if name not in choices:
        raise ValueError(f"{name!r} is none of {', '.join(choices)}")
    return choices[name]


def _count(number: int) -> int:
    """ctypes would wrap it."""
    if not 0 <= number < 1 << 32:
        raise ValueError(f"{number} is not a count")
    return number


def _floats(name: str, values: ArrayLike | None, *shape: int) -> Any:
    """A pointer, which keeps its array."""
    if values is None:
        return None
    array = np.ascontiguousarray(values, np.float32)
    if array.shape != shape:
        raise ValueError(f"{name} has shape {array.shape}, not {shape}")
    return array.ctypes.data_as(ctypes.POINTER(c_float))


def _head_size(config: Config) -> int:
    return config.head_size or config.hidden_size // max(config.heads, 1)


def _describe(config: Config, comm: int | None) -> _Config:
    sizes = (
        config.hidden_size,
        config.intermediate_size,
        config.heads,
        config.kv_heads or 0,
        _head_size(config),
    )
    return _Config(
        tuple(map(_count, sizes)),
        _choose(_NORMS, config.norm),
        config.epsilon,
        config.rope_base,
        _floats("rope_frequencies", config.rope_frequencies, _head_size(config) // 2),
        _choose(_TYPES, config.weight_type),
        _count(config.cache_pages),
        _count(config.page_size),
        _choose(_TYPES, config.cache_type),
        comm,
    )


def _check_rows(hidden: Hidden, devices: Devices, *shape: int) -> None:
    if hidden.shape != shape or hidden.devices is not devices or not hidden.addresses:
        raise ValueError(
            f"the rows have shape {hidden.shape}, not {shape}; or they are not on these devices"
        )


class TransformerLayer:
    """A batch maps each sequence's id to its number of new tokens, in the order of the rows."""

    def __init__(self, config: Config, weights: Weights, devices: Devices) -> None:
        hidden, width = config.hidden_size, config.intermediate_size
        queries, keys = (
            _head_size(config) * heads for heads in (config.heads, config.kv_heads or config.heads)
        )
        shapes = {
            "attention_norm": [hidden],
            "attention_norm_bias": [hidden],
            "query": [queries, hidden],
            "key": [keys, hidden],
            "value": [keys, hidden],
            "output": [hidden, queries],
            "mlp_norm": [hidden],
            "mlp_norm_bias": [hidden],
            "gate": [width, hidden],
            "up": [width, hidden],
            "down": [hidden, width],
        }
        arrays = [_floats(name, getattr(weights, name), *shape) for name, shape in shapes.items()]
        # The first word is the type, which is 0 for floats.
        pointers = (ctypes.POINTER(c_float) * (1 + len(arrays)))(_floats("type", None), *arrays)
        self.config, self.devices = config, devices
        self._handles: list[c_void_p] = []
        devices.callback(self.close)
        for rank in devices:
            handle = c_void_p()
            _call("CreateLayer", byref(_describe(config, rank.comm)), pointers, byref(handle))
            self._handles.append(handle)

    def close(self) -> None:
        if self._handles:
            self.devices.synchronize()
        while self._handles:
            _call("DestroyLayer", self._handles.pop())

    def _live_handles(self) -> list[c_void_p]:
        if not self._handles:
            raise ValueError("the layer is closed")
        return self._handles

    def run(self, hidden: Hidden, batch: Mapping[int, int]) -> None:
        """Queues it, in place."""
        sequences = (_Sequence * len(batch))(*[_Sequence(i, _count(n)) for i, n in batch.items()])
        _check_rows(hidden, self.devices, sum(batch.values()), self.config.hidden_size)
        for handle, address, _ in zip(
            self._live_handles(), hidden.addresses, self.devices, strict=True
        ):
            _call("RunLayer", handle, sequences, len(batch), address, None)

    def __call__(
        self, rows: ArrayLike, batch: Mapping[int, int] | None = None
    ) -> NDArray[np.float32]:
        """Without a batch, all rows are of sequence 0."""
        with Hidden(self.devices, rows) as hidden:
            self.run(hidden, {0: hidden.shape[0]} if batch is None else batch)
            return hidden.numpy()

    def share_prefix(self, source: int, new: int, tokens: int) -> None:
        for handle in self._live_handles():
            _call("SharePrefix", handle, source, new, _count(tokens))

    def truncate(self, sequence: int, tokens: int = 0) -> None:
        """With no tokens, it leaves the cache."""
        for handle in self._live_handles():
            _call("Truncate", handle, sequence, _count(tokens))

    def length(self, sequence: int) -> int:
        tokens = c_uint32()
        _call("GetLength", self._live_handles()[0], sequence, byref(tokens))
        return tokens.value

    @property
    def free_pages(self) -> int:
        pages = c_uint32()
        _call("GetFreePages", self._live_handles()[0], byref(pages))
        return pages.value


class Head:
    """A model's last norm, and the matrix that gives its logits. It is on the first device."""

    def __init__(
        self,
        config: Config,
        norm: ArrayLike,
        matrix: ArrayLike,
        devices: Devices,
        norm_bias: ArrayLike | None = None,
    ) -> None:
        self.devices, self._size, self._outputs = devices, config.hidden_size, np.shape(matrix)[0]
        self._handle = c_void_p()
        devices.use_first()
        _call(
            "CreateHead",
            byref(_describe(config, None)),
            self._outputs,
            _TYPES["fp32"],
            _floats("norm", norm, self._size),
            _floats("norm_bias", norm_bias, self._size),
            _floats("matrix", matrix, self._outputs, self._size),
            byref(self._handle),
        )
        devices.callback(_call, "DestroyHead", self._handle)

    def __call__(self, hidden: Hidden, rows: Sequence[int]) -> NDArray[np.float32]:
        """The logits of those rows, which count as a list's indices do."""
        _check_rows(hidden, self.devices, hidden.shape[0], self._size)
        chosen, pitch = [range(hidden.shape[0])[row] for row in rows], 4 * self._size
        self.devices.use_first()
        memory = borrow(len(chosen) * (pitch + 4 * self._outputs))
        logits = memory + len(chosen) * pitch
        try:
            for place, row in enumerate(chosen):
                source = hidden.addresses[0] + row * pitch
                check(
                    acl.rt.memcpy_async(memory + place * pitch, pitch, source, pitch, _ON_DEVICE, 0)
                )
            _call("RunHead", self._handle, memory, len(chosen), logits, None)
            return download(logits, len(chosen), self._outputs)
        finally:
            give_back(memory)
