# SPDX-License-Identifier: GPL-2.0 OR MIT
"""Exact int8 matrix products, with shifts and adds in the place of multiplies where the weights allow."""

import ctypes
import functools
import operator
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

import acl
from acl._library import LIBRARIES, bind

__all__ = ["Context", "Stats", "mm", "register_pattern", "stats"]

_FLOAT, _INT8, _INT32, _FORMAT_ND = 0, 2, 3, 2
_TO_DEVICE, _TO_HOST = 1, 2

_operators = ctypes.CDLL(str(LIBRARIES / "libopapi.so"))
_create = {
    kind: bind(f"aclCreate{kind}", ctypes.c_uint64, _operators)
    for kind in ("Tensor", "Scalar", "IntArray")
}
_destroy = {kind: bind(f"aclDestroy{kind}", source=_operators) for kind in _create}
_plan = bind("aclnnExtShiftMatmulGetWorkspaceSize", source=_operators)
_launch = bind("aclnnExtShiftMatmul", source=_operators)


@dataclass(frozen=True)
class Stats:
    """Over all of a context's products."""

    calls: int = 0
    shifted_calls: int = 0  # that used shifts and adds
    weights: int = 0
    matching_weights: int = 0  # that shifts can stand for

    @property
    def match_rate(self) -> float:
        return self.matching_weights / max(self.weights, 1)


def _check(code: int) -> None:
    if code:
        raise RuntimeError(f"error {code}: {acl.get_recent_err_msg()}")


def _as_int8(name: str, values: ArrayLike) -> NDArray[np.int8]:
    array = np.asarray(values)
    if array.dtype.kind not in "iub":
        raise TypeError(f"{name} is {array.dtype}: quantise it to int8 first")
    if array.dtype != np.int8 and array.size and (array.min() < -128 or array.max() > 127):
        raise ValueError(f"{name} has values that int8 cannot hold")
    return np.ascontiguousarray(array, np.int8)


def _allocate(owner: ExitStack, size: int) -> int:
    address, code = acl.rt.malloc(max(size, 1), 0)
    _check(code)
    owner.callback(acl.rt.free, address)
    return address


def _object(owner: ExitStack, kind: str, *values: Any) -> int:
    handle: int = _create[kind](*values)
    _check(0 if handle else -1)
    owner.callback(_destroy[kind], handle)
    return handle


def _tensor(owner: ExitStack, array: NDArray[Any], acl_type: int) -> tuple[int, int]:
    """One of the array's shape, and its memory."""
    address = _allocate(owner, array.nbytes)
    shape = (ctypes.c_int64 * array.ndim)(*array.shape)
    return _object(
        owner,
        "Tensor",
        shape,
        array.ndim,
        acl_type,
        None,
        0,
        _FORMAT_ND,
        shape,
        array.ndim,
        address,
    ), address


def _copy(destination: int, source: int, size: int, kind: int) -> None:
    if size:
        _check(acl.rt.memcpy(destination, size, source, size, kind))


class Context:
    """A device, and the patterns and counts that go with it.

    A product uses shifts if at least `threshold` of its weights are 0, +-2^n, +-(2^n +- 1) or of
    a registered pattern. The result is the same either way.
    """

    def __init__(self, device: int = 0, threshold: float = 0.75) -> None:
        self.threshold = threshold
        self._patterns: set[int] = set()
        self._stats = Stats()
        self._lock = threading.Lock()
        with self._keeping_current():
            self._context, code = acl.rt.create_context(device)
            _check(code)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        with self._lock:
            if self._context:
                _check(acl.rt.destroy_context(self._context))
            self._context = 0

    @staticmethod
    @contextmanager
    def _keeping_current() -> Iterator[None]:
        previous, code = acl.rt.get_context()
        if code:
            acl.get_recent_err_msg()
        try:
            yield
        finally:
            if not code:
                acl.rt.set_context(previous)

    def register_pattern(self, shift: int) -> None:
        """Adds the weights 2^n + 2^(n - shift); or for a negative shift, 2^n - 2^(n + shift)."""
        if not 1 <= abs(operator.index(shift)) <= 7:
            raise ValueError(f"shift is {shift}, not 1 to 7 with a sign")
        self._patterns.add(shift)

    def stats(self) -> Stats:
        return self._stats

    def mm(self, x: ArrayLike, weight: ArrayLike) -> NDArray[np.int32]:
        """x @ weight, for matrices or stacks of them."""
        left, right = _as_int8("x", x), _as_int8("weight", weight)
        if min(left.ndim, right.ndim) < 2 or left.shape[-1] != right.shape[-2]:
            raise ValueError(f"{left.shape} and {right.shape} cannot be multiplied")
        batch = np.broadcast_shapes(left.shape[:-2], right.shape[:-2])
        out, share = (
            np.empty((*batch, left.shape[-2], right.shape[-1]), np.int32),
            np.empty(1, np.float32),
        )
        with self._lock, self._keeping_current(), ExitStack() as owner:
            if not self._context:
                raise ValueError("the context is closed")
            _check(acl.rt.set_context(self._context))
            self._multiply(owner, [left, right], [out, share])
            old = self._stats
            self._stats = Stats(
                old.calls + 1,
                old.shifted_calls + bool(share[0] >= np.float32(self.threshold)),
                old.weights + right.size,
                old.matching_weights + round(float(share[0]) * right.size),
            )
        return out

    def _multiply(
        self, owner: ExitStack, inputs: list[NDArray[Any]], outputs: list[NDArray[Any]]
    ) -> None:
        tensors, addresses = zip(
            *map(
                functools.partial(_tensor, owner), inputs + outputs, (_INT8, _INT8, _INT32, _FLOAT)
            ),
            strict=True,
        )
        threshold = _object(owner, "Scalar", ctypes.byref(ctypes.c_float(self.threshold)), _FLOAT)
        shifts = (ctypes.c_int64 * len(self._patterns))(*self._patterns)
        patterns = _object(owner, "IntArray", shifts, len(shifts))
        size, executor = ctypes.c_uint64(), ctypes.c_uint64()
        for array, address in zip(inputs, addresses[:2], strict=True):
            _copy(address, array.ctypes.data, array.nbytes, _TO_DEVICE)
        _check(
            _plan(
                *tensors[:2],
                threshold,
                patterns,
                *tensors[2:],
                ctypes.byref(size),
                ctypes.byref(executor),
            )
        )
        _check(_launch(_allocate(owner, size.value), size.value, executor.value, None))
        _check(acl.rt.synchronize_stream(0))
        for array, address in zip(outputs, addresses[2:], strict=True):
            _copy(array.ctypes.data, address, array.nbytes, _TO_HOST)


@functools.cache
def _default_context() -> Context:
    return Context()


def mm(x: ArrayLike, weight: ArrayLike) -> NDArray[np.int32]:
    """This and the next two use a context of their own, on device 0."""
    return _default_context().mm(x, weight)


def register_pattern(shift: int) -> None:
    _default_context().register_pattern(shift)


def stats() -> Stats:
    return _default_context().stats()
