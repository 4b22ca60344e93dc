# SPDX-License-Identifier: GPL-2.0 OR MIT
"""Exact int8 matrix products, with shifts and adds in the place of multiplies where the weights allow."""

import ctypes
import functools
import math
import operator
import os
import threading
import weakref
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

import acl
from acl._library import LIBRARIES, bind, current_context, number
from acl._native import address

__all__ = ["Context", "Stats", "mm", "register_pattern", "stats"]

_FLOAT, _INT8, _INT32, _FORMAT_ND = 0, 2, 3, 2
_TO_DEVICE, _TO_HOST = 1, 2
# A context keeps its last product, up to this size. The sanitizer would take that for a leak.
_MOST_KEPT = 0 if os.environ.get("VDAVINCI_SANITIZE") else 32 << 20
_Key = tuple[tuple[int, ...], tuple[int, ...], float, tuple[int, ...]]

_operators = ctypes.CDLL(str(LIBRARIES / "libopapi.so"))
_create = {
    kind: number(f"aclCreate{kind}", _operators) for kind in ("Tensor", "Scalar", "IntArray")
}
_destroy = {kind: bind(f"aclDestroy{kind}", _operators) for kind in _create}
_make_repeatable = bind("aclSetAclOpExecutorRepeatable", _operators)
_destroy_executor = bind("aclDestroyAclOpExecutor", _operators)
_plan = bind("aclnnExtShiftMatmulGetWorkspaceSize", _operators)
_launch = bind("aclnnExtShiftMatmul", _operators)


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


def _object(owner: ExitStack, kind: str, *values: Any) -> int:
    handle: int = _create[kind](*values)
    _check(0 if handle else -1)
    owner.callback(_destroy[kind], handle)
    return handle


def _allocate(owner: ExitStack, size: int) -> int:
    memory, code = acl.rt.malloc(max(size, 1), 0)
    _check(code)
    owner.callback(acl.rt.free, memory)
    return memory


def _tensor(owner: ExitStack, shape: tuple[int, ...], acl_type: int) -> tuple[int, int]:
    """A new one, and its memory."""
    memory = _allocate(owner, math.prod(shape) * acl.data_type_size(acl_type))
    sizes = (ctypes.c_int64 * len(shape))(*shape), len(shape)
    return _object(owner, "Tensor", *sizes, acl_type, None, 0, _FORMAT_ND, *sizes, memory), memory


class _Product:
    """The plan and the memory for one pair of shapes. Making them takes far longer than a small run."""

    def __init__(self, owner: ExitStack, key: _Key) -> None:
        left, right, threshold, patterns = self.key = key
        self.shape = (*np.broadcast_shapes(left[:-2], right[:-2]), left[-2], right[-1])
        layouts = (left, _INT8), (right, _INT8), (self.shape, _INT32), ((1,), _FLOAT)
        tensors, self.memory = zip(*(_tensor(owner, *layout) for layout in layouts), strict=True)
        self.threshold = ctypes.c_float(threshold)
        least = _object(owner, "Scalar", ctypes.byref(self.threshold), _FLOAT)
        shifts = _object(
            owner, "IntArray", (ctypes.c_int64 * len(patterns))(*patterns), len(patterns)
        )
        size, executor = ctypes.c_uint64(), ctypes.c_uint64()
        _check(
            _plan(*tensors[:2], least, shifts, *tensors[2:], *map(ctypes.byref, (size, executor)))
        )
        _check(_make_repeatable(executor.value))
        owner.callback(_destroy_executor, executor.value)
        self.size = math.prod(left) + math.prod(right) + 4 * math.prod(self.shape) + size.value
        self.launch = functools.partial(
            _launch, _allocate(owner, size.value), size.value, executor.value, None
        )

    def run(self, x: NDArray[np.int8], weight: NDArray[np.int8]) -> tuple[NDArray[np.int32], float]:
        """The result, and the share of the weights that shifts can stand for."""
        out, share = np.empty(self.shape, np.int32), ctypes.c_float()
        left, right, result, matches = self.memory
        _check(
            acl.rt.memcpy(left, x.size, address(x), x.size, _TO_DEVICE)
            or acl.rt.memcpy(right, weight.size, address(weight), weight.size, _TO_DEVICE)
            or self.launch()
            or acl.rt.synchronize_stream(0)
            or acl.rt.memcpy(address(out), out.nbytes, result, out.nbytes, _TO_HOST)
            or acl.rt.memcpy(address(share), 4, matches, 4, _TO_HOST)
        )
        return out, share.value


def _return_to(context: int) -> None:
    if context:
        acl.rt.set_context(context)


def _release(owner: ExitStack, context: int) -> int:
    owner.close()
    return acl.rt.destroy_context(context)


class Context:
    """A device, and the patterns and counts that go with it.

    A product uses shifts if at least `threshold` of its weights are 0, +-2^n, +-(2^n +- 1) or of
    a registered pattern. The result is the same either way.
    """

    def __init__(self, device: int = 0, threshold: float = 0.75) -> None:
        self.threshold = threshold
        self._patterns: set[int] = set()
        self._counts = (0, 0, 0, 0)  # the fields of Stats
        self._lock = threading.Lock()
        self._product: _Product | None = None
        self._owner = ExitStack()  # of the product
        previous = current_context()
        self._context, code = acl.rt.create_context(device)
        _check(code)
        _return_to(previous)
        self._release = weakref.finalize(self, _release, self._owner, self._context)
        self._release.atexit = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        with self._lock:
            _check(self._release() or 0)

    def register_pattern(self, shift: int) -> None:
        """Adds the weights 2^n + 2^(n - shift); or for a negative shift, 2^n - 2^(n + shift)."""
        if not 1 <= abs(operator.index(shift)) <= 7:
            raise ValueError(f"shift is {shift}, not 1 to 7 with a sign")
        self._patterns.add(shift)

    def stats(self) -> Stats:
        return Stats(*self._counts)

    def mm(self, x: ArrayLike, weight: ArrayLike) -> NDArray[np.int32]:
        """x @ weight, for matrices or stacks of them."""
        left, right = _as_int8("x", x), _as_int8("weight", weight)
        if min(left.ndim, right.ndim) < 2 or left.shape[-1] != right.shape[-2]:
            raise ValueError(f"{left.shape} and {right.shape} cannot be multiplied")
        with self._lock:
            if not self._release.alive:
                raise ValueError("the context is closed")
            previous = current_context()
            _check(acl.rt.set_context(self._context))
            try:
                return self._multiply(left, right)
            finally:
                if not self._product or self._product.size > _MOST_KEPT:
                    self._drop_product()
                _return_to(previous)

    def _multiply(self, x: NDArray[np.int8], weight: NDArray[np.int8]) -> NDArray[np.int32]:
        key = x.shape, weight.shape, self.threshold, tuple(self._patterns)
        if not self._product or self._product.key != key:
            self._drop_product()
            self._product = _Product(self._owner, key)
        out, share = self._product.run(x, weight)
        calls, shifted_calls, weights, matching_weights = self._counts
        self._counts = (
            calls + 1,
            shifted_calls + (share >= self._product.threshold.value),
            weights + weight.size,
            matching_weights + round(share * weight.size),
        )
        return out

    def _drop_product(self) -> None:
        self._product = None
        self._owner.close()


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
